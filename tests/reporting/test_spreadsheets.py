import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from genemine_core.reporting.spreadsheets import csv_bytes, write_workbook

FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1+1", "\t=1", "-cmd|' /C calc'!A0"]
PLAIN = ["<b>x</b>", "$a_b$", "[x](y)", "../x", "MARCH1", "1e5", "007", "-1", "-", "a,b", 'a"b', "a\nb", "χ²"]


def read_csv(frame):
    return list(csv.reader(io.StringIO(csv_bytes(frame).decode(), newline="")))


def read_sheets(sheets):
    file = io.BytesIO()
    write_workbook(sheets, file)
    return openpyxl.load_workbook(file)


@pytest.mark.parametrize("dtype", ["str", object, "category"])
def test_csv_disarms_formulas_and_nothing_else(dtype):
    header, *rows = read_csv(pd.DataFrame({"=class": pd.Series(FORMULAS + PLAIN, dtype=dtype), "change": -1.5}))
    assert header == ["'=class", "change"]
    assert [row[0] for row in rows] == [f"'{name}" for name in FORMULAS] + PLAIN
    assert {row[1] for row in rows} == {"-1.5"}


def test_a_carriage_return_starts_no_row():
    assert read_csv(pd.DataFrame({"gene": ["a\r=1+1"], "n": [1]}))[1:] == [["a =1+1", "1"]]


def test_csv_keeps_numbers_exact_and_gaps_empty():
    frame = pd.DataFrame(
        {
            "q": [1 / 3e200, np.nan],
            "small": np.array([0.1, -2], dtype=np.float32),
            "count": pd.array([-3, None], dtype="Int64"),
            "selected": [True, False],
            "mixed": [np.True_, None],
            "name": ["a", None],
        },
        index=[7, 3],
    )
    assert read_csv(frame)[1:] == [
        [repr(1 / 3e200), "0.1", "-3", "true", "true", "a"],
        ["", "-2.0", "", "false", "", ""],
    ]


def test_an_empty_table_keeps_its_header():
    assert csv_bytes(pd.DataFrame({"gene_a": [], "gene_b": []})) == b"gene_a,gene_b\n"


def test_workbook_keeps_text_as_text_and_numbers_as_numbers():
    names = [*FORMULAS, *PLAIN, "{=1+1}", "http://example.org"]
    sheet = read_sheets({"genes": pd.DataFrame({"=gene": names, "change": -1.5, "selected": True})})["genes"]
    assert [(cell.value, cell.data_type, cell.number_format) for cell in sheet["A"]] == [
        (name, "s", "@") for name in ["=gene", *names]
    ]
    assert [cell.value for cell in sheet[2][1:]] == [-1.5, True]


def test_workbook_takes_gaps_infinities_markup_and_long_names():
    frame = pd.DataFrame({"x": [np.nan, np.inf], "gene": ["<r><</r>", None]})
    book = read_sheets({"a" * 40: frame, "a" * 41: frame})
    assert len(book.sheetnames) == 2
    assert list(book.worksheets[1].values)[1:] == [(None, "<r><</r> "), ("inf", None)]
