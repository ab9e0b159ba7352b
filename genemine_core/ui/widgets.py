"""Figures and tables with their downloads. Nothing is made for a download until the user asks for it."""

import secrets
from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from genemine_core.reporting.parts import Figure, Table, file_stem
from genemine_core.ui.components import mount
from genemine_core.ui.state import workspace
from genemine_core.ui.text import md

MOST_ROWS = 500


def show_figure(figure: Figure) -> None:
    """The title, the figure, its caption, and SVG, PDF, PNG and CSV downloads.

    The browser draws it once it is in view, and again only when it changes.
    """
    name = file_stem(figure.name)
    mount("figure", key=f"figure-{name}", data={"json": figure.json, "offer": offer(name, figure)})


def offer(name: str, content: Any) -> str:
    """Let this tab's browser fetch something from `ui.routes`. Returns the path under which it can."""
    space = workspace()
    token = f"{st.session_state.setdefault('tab_id', secrets.token_hex(4))}-{name}"
    space.offer(token, content)
    return f"{space.id}/{token}"


def show_table(table: Table, *, view: pd.DataFrame | None = None, most_rows: int = MOST_ROWS, **options: Any) -> Any:
    """The title, the first rows, and the whole table as a CSV download.

    `view` is shown in place of the table's own rows, which then may be a function that only the download calls.
    `options`, such as `column_config` or `on_select`, go to `st.dataframe`, whose value is returned.
    """
    shown = table.frame if view is None else view
    # On the left, since the grid's own toolbar covers the right of this row.
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{md(table.title)}**", width="content")
        download("CSV", f"{file_stem(table.name)}.csv", lambda: table.csv, size="small")
    selection = st.dataframe(shown.head(most_rows), **{"hide_index": True, "placeholder": "", **options})
    cut = (
        f"The first {most_rows:,} of {len(shown):,} rows are shown; the CSV has all." if len(shown) > most_rows else ""
    )
    if table.caption or cut:
        st.caption(md(f"{table.caption} {cut}"))
    return selection


def download(label: str, file_name: str, make: Callable[[], bytes | str], **options: Any) -> None:
    """A button for any file. `make` runs on the click, off the page's thread, so it must not call Streamlit."""
    options = {"key": f"download-{file_name.replace('.', '-')}", "icon": ":material/download:", **options}
    st.download_button(label, make, file_name, on_click="ignore", **options)
