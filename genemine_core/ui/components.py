"""The parts of the dashboard that run in the browser."""

from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from genemine_core.reporting.assets import web_asset

_WEB = Path(__file__).parent / "web"


@cache
def style_sheet() -> str:
    return web_asset("figure.css") + (_WEB / "dashboard.css").read_text(encoding="utf-8")


@cache
def widget_script(name: str) -> str:
    """web/NAME_widget.js with all that it calls, as one module."""
    own = [(_WEB / file).read_text(encoding="utf-8") for file in ("bridge.js", f"{name}_widget.js")]
    return "\n".join([web_asset("figure.js"), *own])


def mount(name: str, *, key: str, data: dict[str, Any]) -> None:
    component = st.components.v2.component(f"genemine_{name}", js=widget_script(name), isolate_styles=False)
    component(key=key.replace("__", "-"), data=data)
