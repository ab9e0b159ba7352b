"""The parts of the dashboard that run in the browser. Their scripts are served once, by `ui.routes`."""

from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from genemine_core.reporting.assets import web_asset


@cache
def _script(name: str) -> str:
    folder = Path(__file__).parent / "web"
    own = [(folder / file).read_text(encoding="utf-8") for file in ("bridge.js", f"{name}_widget.js")]
    return "\n".join([web_asset("figure.js"), *own])


def mount(name: str, *, key: str, data: dict[str, Any]) -> None:
    """Show web/NAME_widget.js."""
    component = st.components.v2.component(
        f"genemine_{name}", js=_script(name), css=web_asset("figure.css"), isolate_styles=False
    )
    component(key=key.replace("__", "-"), data=data)
