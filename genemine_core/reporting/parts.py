"""Figures, tables and sections. Each is defined once, for the pages, the report and the exported files."""

import base64
import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from genemine_core.reporting.spreadsheets import csv_bytes

Rows: TypeAlias = pd.DataFrame | Callable[[], pd.DataFrame]
"""A table, or a function that makes it when it is downloaded. Its index is never written."""

_SHORT_ARRAY = 200


def file_stem(text: str) -> str:
    """Any text as a harmless file name."""
    return re.sub(r"[^\w-]+", "_", text).strip("_-")[:60] or "unnamed"


@dataclass(frozen=True, eq=False)
class Table:
    """`Table("genes", "All genes, best first", frame)` is genes.csv, a sheet of the workbook and part of the report."""

    name: str
    title: str
    rows: Rows
    caption: str = ""

    @cached_property
    def frame(self) -> pd.DataFrame:
        return self.rows() if callable(self.rows) else self.rows

    @cached_property
    def csv(self) -> bytes:
        return csv_bytes(self.frame)


@dataclass(frozen=True, eq=False)
class Figure:
    """A Plotly figure as plain dicts, which cost next to nothing to build, with the table behind it.

        Figure(
            "relevance",
            "Relevance of the top genes",
            [{"type": "bar", "orientation": "h", "y": style.labels(names), "x": scores, "marker": {"color": ACCENT}}],
            {"xaxis": {"title": {"text": "Relevance"}}, "yaxis": {"type": "category", "autorange": "reversed"}},
            rows=lambda: pd.DataFrame({"gene": names, "relevance": scores}),
            height=style.height_for(len(names)),
        )

    The dicts are plotly.js's own JSON: spell out nesting (no `marker_color`), and give titles as {"text": ...}.
    NumPy arrays and Series may stand anywhere. Pass users' text through `style.escape` or `style.labels`.
    Use no WebGL trace, which would export as a bitmap; thin a cloud of more than a few thousand points instead.
    """

    name: str
    """The stem of its files, distinct on a page and in the export."""
    title: str
    """Plain text. Like the caption, it stands beside the figure and not in it, as journals ask."""
    traces: Sequence[Mapping[str, Any]]
    layout: Mapping[str, Any]
    rows: Rows
    caption: str = ""
    height: int = 400
    """In pixels, on screen. A legend of several rows adds to it."""
    least_width: int = 0
    """The pixels that its labels need. For a narrower column, a download is drawn wider and scaled down."""

    @cached_property
    def table(self) -> Table:
        return Table(self.name, self.title, self.rows)

    @cached_property
    def json(self) -> str:
        """What web/figure.js draws."""
        spec = {"name": file_stem(self.name), "title": self.title, "caption": self.caption, "height": self.height}
        spec |= {"least_width": self.least_width, "data": self.traces, "layout": self.layout}
        try:
            return json.dumps(spec, default=_jsonable, allow_nan=False, separators=(",", ":"))
        except ValueError:  # JSON has no NaN; Plotly leaves a gap at null.
            return json.dumps(json.loads(json.dumps(spec, default=_jsonable), parse_constant=lambda _: None))


def _jsonable(value: Any) -> Any:
    array = np.asarray(value)
    if array.dtype.kind != "f" or array.size <= _SHORT_ARRAY:
        if array.ndim == 0 and array.dtype == object:
            raise TypeError(f"A figure cannot hold a {type(value).__name__}.")
        return array.tolist()
    kind = "f8" if array.ndim == 1 else "f4"
    packed = base64.b64encode(np.ascontiguousarray(array, dtype=f"<{kind}").data).decode()
    return {"dtype": kind, "bdata": packed, "shape": ",".join(map(str, array.shape))}


@dataclass(frozen=True, eq=False)
class Section:
    """What one step adds to the export. All text is plain. See `reporting.sections`."""

    title: str
    summary: str
    """The answer, in a sentence or two."""
    methods: Sequence[str] = ()
    """Sentences for the methods paragraph, about what was really done."""
    citations: Sequence[str] = ()
    tables: Sequence[Table] = ()
    figures: Callable[[], Sequence[Figure]] = tuple
    """A function, so that a run that writes tables alone builds no figure."""
    files: Mapping[str, str | bytes] = field(default_factory=dict)
    """Other files by name, such as signature.json."""

    @cached_property
    def built_figures(self) -> tuple[Figure, ...]:
        return tuple(self.figures())
