"""Workbooks. Each sheet becomes tab-separated text, a line a row, and is then read like any other file."""

import csv
import datetime
import io
import re
import zipfile
from contextlib import suppress
from typing import Any

from genemine_core.errors import InputError
from genemine_core.reading import limits
from genemine_core.reading.files import File
from genemine_core.study import MAX_SAMPLES

_LAST_CELL = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')


def sheet_names(file: File) -> list[str]:
    return list(_workbook(file).sheet_names)


def read_sheets(file: File) -> dict[str, File]:
    """The sheets that hold anything, by name."""
    import python_calamine

    workbook, sheets = _workbook(file), {}
    for name in workbook.sheet_names:
        text = io.StringIO()
        try:
            rows = _rows(workbook, name)
        except python_calamine.CalamineError as error:
            raise _damaged(file, error) from error
        csv.writer(text, delimiter="\t", lineterminator="\n").writerows(map(_as_text, row) for row in rows)
        if text.getvalue().strip('\t\n"'):
            shown = file.name if len(workbook.sheet_names) == 1 else f"{file.stem}, sheet {name}"
            sheets[name] = File.of(shown, text.getvalue().encode(), file.folder)
    if not sheets:
        raise InputError(f"'{file.name}' is empty. Save or export it again.")
    return sheets


def _rows(workbook: Any, name: str) -> list[list[Any]]:
    """In a sheet of labels, a class is often one cell merged down over its samples."""
    from python_calamine import MergedCellsNotSupported

    rows: list[list[Any]] = workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
    if 0 < len(rows) <= MAX_SAMPLES:
        with suppress(MergedCellsNotSupported):
            for (top, left), (bottom, right) in workbook.get_sheet_by_name(
                name, load_merged_cells=True
            ).merged_cell_ranges:
                for row in rows[top + 1 : bottom + 1] if left == right < len(rows[0]) else []:
                    row[left] = rows[top][left]
    return rows


def _workbook(file: File) -> Any:
    import python_calamine

    with file.binary() as stream:
        if file.start.startswith(b"PK"):
            _check_size(file, zipfile.ZipFile(stream))
        stream.seek(0)
        try:
            return python_calamine.CalamineWorkbook.from_filelike(stream)
        except python_calamine.CalamineError as error:
            raise _damaged(file, error) from error


def _check_size(file: File, archive: zipfile.ZipFile) -> None:
    limits.check_bytes(file.name, sum(entry.file_size for entry in archive.infolist()))
    for entry in archive.infolist():
        with archive.open(entry) as part:
            corner = _LAST_CELL.search(part.read(4096))
        if corner:
            columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(corner[1])))
            # A cell takes four times the memory of a value, and the whole rectangle is loaded.
            if columns * int(corner[2]) > limits.MAX_VALUES // 4:
                raise InputError(
                    f"A sheet of '{file.name}' reaches cell {corner[1].decode()}{corner[2].decode()}, past the limit "
                    f"of {limits.MAX_VALUES // 4:,} cells for a workbook. Delete stray cells, or save it as CSV."
                )


def _damaged(file: File, error: Exception) -> InputError:
    return InputError(f"'{file.name}' cannot be read as a workbook ({error}). Save it again as .xlsx, or as CSV.")


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ").removesuffix(" 00:00:00")
    return " ".join(str(cell).split())
