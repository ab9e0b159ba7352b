import csv

import pytest

from genemine_core.errors import InputError
from genemine_core.reading import read_study
from genemine_core.reading.assembling import add_files
from genemine_core.reading.names import match_names, match_parts
from genemine_core.reading.sorting import OtherMatrixError
from tests.reading import tables
from tests.reading.tables import CLASSES, LABELS, SAMPLES, matrix, read, said, text, turned, upload, workbook

PAIRS = LABELS[1:]
SHEETS = {
    "another order, case and separator": text(
        [["Condition", "Sample Name"], *([c, f" {s.upper()}"] for s, c in PAIRS[::-1])], ";"
    ),
    "no header": PAIRS[::-1],
    "write.table": text([["group"], *PAIRS], " ", quoting=csv.QUOTE_ALL),
    "write.csv with row numbers": text([[at or "", *row] for at, row in enumerate(LABELS)], ","),
    "title and comments": [["My samples"], ["# made by hand"], [], *LABELS],
    "a column a sample": turned(LABELS),
    "a column a class": [["control", "tumour"], ["c2", "t3"], ["c1", "t1"], ["c3", "t2"]],
    "design matrix": [["sample", "control", "tumour"], *([s, int(c < "t"), int(c > "t")] for s, c in PAIRS)],
    "a row a run": [["sample", "fastq_1", "condition"], *([s, f"{s}_{lane}.fq", c] for s, c in PAIRS for lane in "12")],
    "sex before the class": [["id", "sex", "arm"], *([s, "FM"[at % 2], c] for at, (s, c) in enumerate(PAIRS))],
    "ArrayExpress": [
        ["Assay", "Characteristics[sex]", "Factor Value[disease]"],
        *([s, "FM"[s > "c2"], c] for s, c in PAIRS),
    ],
    "GEOquery": [["", "status", "disease state:ch1"], *([s, f"Public on day {s[1]}", c] for s, c in PAIRS)],
    "spellings of a class": [*LABELS[:-1], ["t3", "Tumour "]],
    "more samples than the matrix": [*LABELS, ["t4", "tumour"]],
    "list": "\n".join(CLASSES),
    "list with a heading": "\n".join(["class", *CLASSES]),
    "one line": ",".join(CLASSES),
    "CLS": tables.CLS,
    "CLS with names": f"6 2 1\n# tumour control\n{' '.join(CLASSES)}\n",
    "merged cells": workbook(["B2:B4", "B5:B7"], Sheet1=LABELS),
}


@pytest.mark.parametrize("kind", SHEETS)
def test_each_kind_of_sheet_however_it_arrives(kind):
    values, sheet = upload(matrix()), upload(SHEETS[kind], "sheet.txt")
    assert read_study(values, labels=sheet).classes == CLASSES
    assert read_study([sheet, values]).classes == CLASSES
    assert add_files(read_study(values), sheet).classes == CLASSES


@pytest.mark.parametrize(
    ("in_matrix", "in_sheet"),
    [
        ("X6h.rep.{}", "6h-rep {}"),
        ("S0{}", "s{}"),
        ("GSM10{}_liver.CEL.gz", "GSM10{}"),
        ("FPKM.s{}", "s{}"),
        ("s{0}_S{0}_L001", "s{}"),
        ("s{}", "s{}_R1.fastq.gz"),
        ("TCGA-AB-100{}-01A-11R-A00Z-07", "TCGA-AB-100{}-01"),
    ],
)
def test_names_that_differ_are_matched_and_reported(in_matrix, in_sheet):
    sheet = [["sample", "group"], *([in_sheet.format(at), CLASSES[at]] for at in (3, 0, 5, 1, 4, 2))]
    study = read(matrix(samples=[in_matrix.format(at) for at in range(6)]), sheet)
    assert study.classes == CLASSES
    assert "matched one to one" in said(study)


def test_a_loose_match_must_be_one_to_one():
    assert match_names(["a-1", "a_1", "b-1"], ["a.1", "b.1"]) == {2: 1}
    assert match_names(["1-11"], ["11-1"]) == {}
    assert match_parts(["P1_T", "P1_N", "P2_T"], ["P1", "P2"]) == {}
    assert match_parts(["S10_x", "S11_x"], ["S1", "S2"]) == {}


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ([LABELS[0], *([f"patient {s[::-1]}", c] for s, c in PAIRS)], "'patient 1c'.* do not match"),
        ("a\na\nb\nb\n", "has 4 labels, and the matrix has 6 samples"),
        ([*LABELS, ["c1", "tumour"]], "rows that differ for sample 'c1'"),
        ("\n".join(SAMPLES), "lists the samples, but no labels"),
        (LABELS[:1], "a header but no labels"),
    ],
    ids=range(5),
)
def test_labels_that_do_not_fit_are_refused(sheet, message):
    with pytest.raises(InputError, match=message):
        read(matrix(), sheet)


def test_samples_without_a_label_are_named():
    study = read(matrix(), [*LABELS[:-2], ["t2", "NA"]])
    assert study.classes == (*CLASSES[:4], "", "")
    assert "no class, and take no part: 't2', 't3'" in said(study)


@pytest.mark.parametrize("labels", [("01", "1"), ("None", "NA"), ("AA", "Aa"), ("1e3", "1000"), ("TRUE", "FALSE")])
def test_labels_stay_text(labels):
    assert read(matrix(), [LABELS[0], *zip(SAMPLES, labels * 3, strict=True)]).classes == labels * 3


def test_the_user_picks_the_columns_in_any_case():
    sheet = [["sample", "group", "Sex", "Donor"], *([s, c, "FM"[at % 2], s[1]] for at, (s, c) in enumerate(PAIRS))]
    study = read(matrix(), sheet, class_column="sex", subject_column="donor", batch_column="GROUP")
    assert (study.class_column, study.subject_column, study.batch_column) == ("Sex", "Donor", "group")
    with pytest.raises(InputError, match=r"no column 'stage'\. Choose from 'group', 'Sex', 'Donor'"):
        read(matrix(), sheet, class_column="stage")


def test_a_matrix_is_not_added_as_labels():
    with pytest.raises(OtherMatrixError):
        add_files(read(matrix()), upload(matrix(tables.COUNTS)))
