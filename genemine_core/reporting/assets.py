"""The scripts and style sheets that draw figures in a browser."""

from functools import cache
from importlib.metadata import distribution
from pathlib import Path


@cache
def web_asset(name: str) -> str:
    return (Path(__file__).parent / "web" / name).read_text(encoding="utf-8")


def plotly_script() -> Path:
    """plotly.js, as the Plotly package ships it."""
    return Path(str(distribution("plotly").locate_file("plotly/package_data/plotly.min.js")))
