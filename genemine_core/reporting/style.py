"""The one style of all figures: colour-blind-safe colours that read on white and on dark, and safe text.

Fonts, grid lines, margins and the legend come from a template (web/figure.js), so a figure's layout holds only
what is its own: axis titles, axis types, shapes.
"""

import html
from collections import Counter
from collections.abc import Iterable
from typing import Any

from genemine_core.study import Study

INK = "#1f2328"
"""Text and lines. Like PAPER and FAINT, it is swapped for its counterpart in the dark theme."""
PAPER = "#ffffff"
FAINT = "#e4e7eb"
"""Bands and backgrounds."""
MUTED = "#9aa1a9"
"""What is not selected, and what chance gives."""
ACCENT = "#0072b2"
"""What is selected."""
UP = "#d55e00"
DOWN = "#0072b2"

# Okabe and Ito's colours, then Paul Tol's.
COLOURS = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e6a100", "#56b4e9", "#7a5fd0", "#999933"),
    *("#aa3377", "#44aa99", "#a6611a", "#ee8877", "#117733", "#99a8e8", "#c9b458", "#777777"),
)
"""For series that are not classes, such as methods."""
SYMBOLS = ("circle", "diamond", "square", "triangle-up", "triangle-down", "cross", "x")
SEQUENTIAL = [[0, FAINT], [0.5, "#6bb1dc"], [1, "#0a5a9c"]]
GREENS = [[0, FAINT], [0.35, "#5cc2a0"], [1, "#00684b"]]
"""A sequential scale that stands apart from a diverging one beside it."""
DIVERGING = [[0, "#0a5a9c"], [0.25, "#6bb1dc"], [0.5, FAINT], [0.75, "#f0a060"], [1, "#b84500"]]


def class_colours(study: Study, column: str | None = None) -> dict[str, str]:
    """A colour for each class, or for each value of another column of the sheet.

    It follows from the whole column, so a class keeps it when samples are excluded or only two classes are compared.
    """
    colours = {name: COLOURS[i % len(COLOURS)] for i, name in enumerate(_levels(study, column))}
    return {"": MUTED, **dict.fromkeys(study.class_sizes, MUTED), **colours}


def class_symbols(study: Study, column: str | None = None) -> dict[str, str]:
    """A marker for each class. Colour and marker together tell any 32 classes apart, also in grey print."""
    symbols = {name: SYMBOLS[i % len(SYMBOLS)] for i, name in enumerate(_levels(study, column))}
    return {"": "circle-open", **dict.fromkeys(study.class_sizes, "circle-open"), **symbols}


def _levels(study: Study, column: str | None) -> list[str]:
    return sorted(set(study.column(column or study.class_column)) - {""})


def escape(text: object) -> str:
    """Users' text for a title, a trace's name or a hover text. Plotly would read tags and %{fields} in it."""
    return html.escape(str(text), quote=False).replace("%{", "&#37;{")


def labels(names: Iterable[object], most: int = 24) -> list[str]:
    """Escaped names for a category axis or a legend. Long ones lose their middle; distinct ones stay distinct."""
    full = [str(name) for name in names]
    tail = most // 3
    short = {name: name if len(name) <= most else f"{name[: most - tail - 1]}…{name[-tail:]}" for name in full}
    seen: Counter[str] = Counter()
    for name, label in short.items():
        seen[label] += 1
        short[name] = escape(label if seen[label] == 1 else f"{label} #{seen[label]}")
    return [short[name] for name in full]


def axis(title: str, **options: Any) -> dict[str, Any]:
    return {"title": {"text": title}, **options}


def vertical_line(at: float, **line: Any) -> dict[str, Any]:
    """A shape over the plot's whole height."""
    return {"type": "line", "x0": at, "x1": at, "yref": "paper", "y0": 0, "y1": 1, "line": line}


def horizontal_line(at: float, **line: Any) -> dict[str, Any]:
    """A shape over the plot's whole width."""
    return {"type": "line", "y0": at, "y1": at, "xref": "paper", "x0": 0, "x1": 1, "line": line}


def height_for(rows: int, *, per_row: int = 18, least: int = 260, most: int = 3800) -> int:
    """The height in pixels at which each of these bars or heatmap rows has room for its label."""
    return min(max(110 + per_row * rows, least), most)
