"""The report: one HTML file that holds its figures, scripts and styles, and may fetch nothing."""

import json
from collections.abc import Iterator, Sequence
from html import escape
from numbers import Integral, Real
from typing import Any

import pandas as pd

from genemine_core.analysis import Analysis
from genemine_core.reporting.assets import plotly_script, web_asset
from genemine_core.reporting.methods import flat_settings, methods_paragraph, preset_notice, references
from genemine_core.reporting.parts import Figure, Section, Table, file_stem

MOST_ROWS = 50
_POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"


def report_html(analysis: Analysis, sections: Sequence[Section], heading: str, command: str) -> bytes:
    """`command` is the shell command that repeats the run, and `heading` stands above it."""
    study = analysis.study
    notice = preset_notice(analysis.settings)
    answers = "".join(
        f'<li><a href="#part-{place}">{escape(section.title)}</a>. {escape(section.summary)}</li>'
        for place, section in enumerate(sections)
    )
    page = f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(study.name)} · GeneMine report</title>
<style>{web_asset("figure.css")}{web_asset("report.css")}</style></head>
<body><main>
<p class="brand">GeneMine report</p><h1>{escape(study.name)}</h1><p>{escape(study.summary())}</p>
{f'<p class="notice">{escape(notice)}</p>' if notice else ""}
<ul class="answers">{answers}<li><a href="#methods">Methods</a>, and how to repeat the run.</li></ul>
<noscript><p class="notice">The figures need JavaScript.</p></noscript>
{"".join(part for place, section in enumerate(sections) for part in _section(place, section))}
{"".join(_methods(analysis, sections))}
<h3>{escape(heading)}</h3><pre id="command">{escape(command)}</pre>
</main>
<script>"""
    own_scripts = f"</script>\n<script>{web_asset('figure.js')}{web_asset('report.js')}</script>\n</body></html>\n"
    return b"".join([page.encode(), plotly_script().read_bytes(), own_scripts.encode()])


def _section(place: int, section: Section) -> Iterator[str]:
    yield f'<h2 id="part-{place}">{escape(section.title)}</h2><p class="answer">{escape(section.summary)}</p>\n'
    yield from map(_figure, section.built_figures)
    yield from map(_table, section.tables)


def _figure(figure: Figure) -> str:
    content = json.dumps({"json": figure.json, "csv": figure.table.csv.decode()}).replace("<", "\\u003c")
    return f'<div class="figure"><script type="application/json">{content}</script></div>\n'


def _table(table: Table) -> str:
    frame, name = table.frame, f"{file_stem(table.name)}.csv"
    where = f"The first {MOST_ROWS} of {len(frame):,} rows; {name} has all." if len(frame) > MOST_ROWS else name
    body = _grid(frame.head(MOST_ROWS)) if len(frame) else "<p>None.</p>"
    return f'<h3>{escape(table.title)}</h3>{body}<p class="caption">{escape(table.caption)} {where}</p>\n'


def _grid(frame: pd.DataFrame) -> str:
    head = "".join(
        f"<th{' class=n' if column.dtype.kind in 'iuf' else ''}>{escape(str(name))}</th>"
        for name, column in frame.items()
    )
    rows = "".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in frame.itertuples(index=False, name=None))
    return f'<div class="grid"><table><thead><tr>{head}</tr></thead><tbody>{rows}</tbody></table></div>'


def _cell(value: Any) -> str:
    if pd.isna(value) is True:
        return "<td></td>"
    if pd.api.types.is_bool(value):
        return f"<td>{'yes' if value else 'no'}</td>"
    if isinstance(value, Real):
        number = float(value)
        return f"<td class=n>{number:{'.0f' if isinstance(value, Integral) or abs(number) >= 1000 else '.3g'}}</td>"
    return f"<td>{escape(str(value))}</td>"


def _methods(analysis: Analysis, sections: Sequence[Section]) -> Iterator[str]:
    yield f'<h2 id="methods">Methods</h2><p id="methods-text">{escape(methods_paragraph(analysis, sections))}</p>'
    if cited := references(sections):
        yield f"<h3>References</h3><ol>{''.join(f'<li>{escape(citation)}</li>' for citation in cited)}</ol>"
    settings = [
        (name, "default" if value is None else str(value)) for name, value in flat_settings(analysis.settings).items()
    ]
    grid = _grid(pd.DataFrame(settings, columns=["setting", "value"]))
    yield f"<details><summary>All settings</summary>{grid}</details>"
