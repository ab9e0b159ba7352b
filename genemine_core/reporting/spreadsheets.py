"""CSV files and the workbook, in which text stays text and numbers stay numbers."""

import math
import re
from collections.abc import Mapping
from typing import IO, Any

import numpy as np
import pandas as pd

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")
_HARMLESS = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?|[+-]+")
_SHEET_ROWS = 1_048_575
_SHEET_COLUMNS = 16_384


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """UTF-8, without the index. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    columns = {
        place: column.to_numpy() if column.dtype.kind == "f" else [_csv_cell(cell) for cell in _cells(column)]
        for place, (_, column) in enumerate(frame.items())
    }
    safe = pd.DataFrame(
        {place: pd.Series(cells, dtype=getattr(cells, "dtype", object)) for place, cells in columns.items()}
    )
    return safe.to_csv(
        index=False, header=[_csv_cell(str(name)) for name in frame.columns], lineterminator="\n"
    ).encode()


def _cells(column: pd.Series) -> list[Any]:
    """Plain Python values, with None for a gap."""
    cells = column.astype(object).where(column.notna(), None).tolist()
    return (
        [cell.item() if isinstance(cell, np.generic) else cell for cell in cells] if column.dtype == object else cells
    )


def _csv_cell(cell: Any) -> Any:
    if isinstance(cell, bool):
        return "true" if cell else "false"
    if not isinstance(cell, str):
        return cell
    cell = cell.replace("\r", " ")  # Left bare, it would start a new row.
    return f"'{cell}" if _FORMULA.match(cell) and not _HARMLESS.fullmatch(cell) else cell


def write_workbook(sheets: Mapping[str, pd.DataFrame], file: IO[bytes]) -> None:
    """A sheet a table. Text cells have Excel's Text format, so MARCH1 stays a gene even when it is edited."""
    import xlsxwriter

    with xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        text, bold = book.add_format({"num_format": "@"}), book.add_format({"num_format": "@", "bold": True})
        for name, whole in sheets.items():
            frame = whole.iloc[:_SHEET_ROWS, :_SHEET_COLUMNS]
            sheet = book.add_worksheet(_sheet_name(name, book.sheetnames))
            sheet.freeze_panes(1, 1)
            for place, header in enumerate(map(str, frame.columns)):
                sheet.set_column(place, place, min(max(len(header) + 3, 14), 40))
                _write_text(sheet, 0, place, header, bold)
            for row, cells in enumerate(zip(*(_cells(column) for _, column in frame.items()), strict=True), 1):
                for place, cell in enumerate(cells):
                    if isinstance(cell, bool):
                        sheet.write_boolean(row, place, cell)
                    elif isinstance(cell, int | float) and math.isfinite(cell):
                        sheet.write_number(row, place, cell)
                    elif cell is not None and cell != "":
                        _write_text(sheet, row, place, str(cell), text)


def _write_text(sheet: Any, row: int, place: int, cell: str, style: Any) -> None:
    # XlsxWriter takes <r>...</r> for its own markup, and would copy it into the file unescaped.
    sheet.write_string(row, place, f"{cell} " if cell.startswith("<r>") else cell, style)


def _sheet_name(name: str, taken: Mapping[str, Any]) -> str:
    short = name[:31]
    return f"{name[:27]}_{len(taken)}" if short.lower() in map(str.lower, taken) else short
