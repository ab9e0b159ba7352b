"""Each format and layout gives the same small study."""

import csv
import datetime
import gzip
import io
import tarfile

import numpy as np
import pytest

from genemine_core.errors import InputError
from genemine_core.reading import read_study
from tests.reading import tables
from tests.reading.tables import (
    CLASSES,
    COUNTS,
    GENES,
    LABELS,
    LOGS,
    SAMPLES,
    assert_is_the_study,
    matrix,
    read,
    said,
    text,
    turned,
    upload,
    workbook,
)


def with_columns(rows, at=None, **columns):
    """Add columns that have one value for all genes."""
    header, *body = rows
    at = len(header) if at is None else at
    return [[*header[:at], *columns, *header[at:]], *([*row[:at], *columns.values(), *row[at:]] for row in body)]


def numbered(rows):
    return [[at or "", *row] for at, row in enumerate(rows)]


LONG = [
    ["sample", "group", "gene", "value"],
    *([s, CLASSES[j], g, LOGS[i, j]] for i, g in enumerate(GENES) for j, s in enumerate(SAMPLES)),
]
WITH_LABELS_INSIDE = {
    "GCT 1.3": tables.gct13(),
    "ARFF": tables.arff(),
    "series matrix": tables.series(),
    "GDS": tables.gds(),
    "long table": LONG,
    "row of classes": [matrix()[0], ["#CLASS", *CLASSES], *matrix()[1:]],
    "merged cells above the header": [["", "control", "", "", "tumour", "", ""], *matrix()],
    "clinical columns": turned(
        [matrix(corner="id")[0], ["BMI", *LOGS[0]], ["OS_time", *COUNTS[0]], *matrix()[1:], ["diagnosis", *CLASSES]]
    ),
}
WITH_A_SHEET = {
    "GCT 1.2": tables.gct(),
    "RES": tables.res(),
    "write.table": text([SAMPLES, *matrix()[1:]], " ", quoting=csv.QUOTE_NONNUMERIC),
    "write.csv with row numbers": text(numbered(matrix()), ",", quoting=csv.QUOTE_NONNUMERIC),
    "aligned with spaces": "".join("".join(f"{cell:>9}" for cell in row) + "\n" for row in matrix()),
    "each line in one cell": text([[line] for line in text(matrix(), ",").splitlines()], ",", quoting=csv.QUOTE_ALL),
    "guarded against Excel": text(matrix(genes=[f'="{gene}"' for gene in GENES]), ","),
    "Excel's separator line": "sep=;\n" + text(matrix(), ";"),
    "empty columns": [["", *row[:4], "", *row[4:]] for row in matrix()],
    "row of units": [matrix()[0], ["", *"------"], *matrix()[1:]],
    "totals and a footnote": [*matrix(), ["Total", *LOGS.sum(axis=0)], ["Values are log2 intensities"]],
    "totals of samples in rows": [*turned(matrix(corner="sample")), ["Mean", *LOGS.mean(axis=1)]],
    "annotation": with_columns(with_columns(matrix(), width=1200), 1, Chr="1", Start=5, End=90, Strand="+", Length=85),
    "limma's statistics": with_columns(
        matrix(), **{"logFC": 1.5, "t": 3.1, "P.Value": 0.1, "adj.P.Val": 0.3, "B": 2.2}
    ),
    "group means": with_columns(matrix(), mean_control=7.5, tumour_average=8.5),
    "two measures": [
        [*row, *other[1:]]
        for row, other in zip(
            matrix(COUNTS, samples=[f"FPKM.{s}" for s in SAMPLES]),
            matrix(samples=[f"TPM.{s}" for s in SAMPLES]),
            strict=True,
        )
    ],
    "featureCounts": "# Program:featureCounts\n"
    + text(with_columns(matrix(samples=[f"/data/{s}.sorted.bam" for s in SAMPLES], corner="Geneid"), 1, Length=9)),
}


@pytest.mark.parametrize("kind", WITH_LABELS_INSIDE)
def test_a_file_that_holds_its_labels(kind):
    assert_is_the_study(read(WITH_LABELS_INSIDE[kind]))


@pytest.mark.parametrize("kind", WITH_A_SHEET)
def test_a_file_with_and_without_its_sheet(kind):
    assert_is_the_study(read(WITH_A_SHEET[kind], LABELS))
    assert_is_the_study(read(WITH_A_SHEET[kind]), classes=("",) * 6)


def test_numbered_patients_with_detection_calls():
    patients = ["7", "2", "9", "4", "5", "1"]
    header = ["Gene Description", "Gene Accession Number", *(cell for name in patients for cell in (name, "call"))]
    rows = [["a gene", gene, *(c for value in row for c in (value, "A"))] for gene, *row in matrix(COUNTS - 500)[1:]]
    study = read([header, *rows])
    assert (study.gene_ids, list(study.samples), study.values.tolist()) == (GENES, patients, (COUNTS - 500).tolist())


def test_a_bare_matrix_with_signed_patient_numbers():
    study = read(text(LOGS.tolist(), " ", lineterminator="\n\n"), "-1\n1\n-2\n2\n-3\n4\n")
    np.testing.assert_array_equal(study.values, LOGS)
    assert study.classes == ("tumour", "normal") * 3
    assert study.sheet["patient"] == tuple("112234")


def test_coded_classes_are_never_a_gene():
    study = read(turned([*matrix(corner="sample"), ["relapsed", 0, 0, 0, 1, 1, 1]]))
    assert_is_the_study(study, classes=tuple("000111"))
    assert "'relapsed'" in said(study)


def test_coded_classes_in_a_bare_matrix_of_whole_numbers():
    study = read([*COUNTS.tolist(), [0, 0, 0, 1, 1, 1]])
    assert (study.values.tolist(), study.classes) == (COUNTS.tolist(), tuple("000111"))
    assert read([*matrix(COUNTS), ["ZZZ3", 0, 0, 0, 1, 1, 1]]).gene_ids[-1] == "ZZZ3"


def test_files_saved_by_numpy():
    values, labels = (text([[f"{cell:.18e}" for cell in row] for row in rows], " ") for rows in (LOGS, [[-1], [1]] * 3))
    study = read(values, labels)
    assert (study.values.tolist(), study.classes) == (LOGS.tolist(), ("-1", "1") * 3)


def test_a_header_of_classes():
    study = read(matrix(samples=CLASSES))
    assert (study.classes, study.samples[3]) == (CLASSES, "tumour_1")


def test_samples_that_are_named_like_statistics_stay_samples():
    names = ("A", "B", "SD", "T", "F", "P")
    assert read(matrix(samples=names)).samples == names
    assert len(read(matrix(samples=[f"{sample} mean" for sample in SAMPLES])).samples) == 6


MANY_GENES = [f"g{at}x" for at in range(1000)]
MANY_COUNTS = np.random.default_rng(0).integers(0, 900, (1000, 6))


@pytest.mark.parametrize(("separator", "cell", "value"), [(",", "12,345", 12345), (";", "8,25", 8.25)])
def test_a_first_comma_far_down_the_file(separator, cell, value):
    rows = matrix(MANY_COUNTS, MANY_GENES)
    rows[900][3] = cell
    assert read(text(rows, separator)).values[899].tolist() == [value if c == cell else c for c in rows[900][1:]]


def test_columns_that_start_far_down_the_file():
    rows = with_columns(matrix(MANY_COUNTS, MANY_GENES), 1, alias="NA")
    for row in rows[1:700]:
        row[2:] = ["NA"] * 6
    rows[900][1] = "ABC"
    np.testing.assert_array_equal(read(rows).values[699:], MANY_COUNTS[699:])


@pytest.mark.parametrize("first_row", [0, 1])
def test_unsorted_numeric_ids_are_no_sample(first_row):
    ids = np.random.default_rng(0).permutation(5000)[:1000]
    np.testing.assert_array_equal(read(matrix(MANY_COUNTS, ids, corner="Tag")[first_row:]).values, MANY_COUNTS)


@pytest.mark.parametrize("corner", ["Symbol", "miRNA", "Locus tag", ""])
def test_numbered_samples_above_counts(corner):
    names = ("101", "102", "205", "207", "310", "311")
    assert read(matrix(COUNTS, samples=names, corner=corner)).samples == names


def test_the_orientation_can_be_forced():
    np.testing.assert_array_equal(read(matrix(), orientation="samples_in_rows").values, LOGS.T)


def test_an_ambiguous_comma_is_asked_about():
    rows = [[f"{cell:.3f}".replace(".", ",") if isinstance(cell, float) else cell for cell in row] for row in matrix()]
    with pytest.raises(InputError, match="decimal mark or a thousands"):
        read(rows)
    np.testing.assert_array_equal(read(rows, decimal="comma").values, LOGS)
    np.testing.assert_array_equal(read(rows, decimal="point").values, (LOGS * 1000).round())


@pytest.mark.parametrize(("separator", "mark"), [(",", ","), (";", "."), ("\t", ","), (";", "'"), (";", "\u202f")])
def test_thousands_separators(separator, mark):
    rows = [[f"{c:,}".replace(",", mark) if isinstance(c, int) else c for c in row] for row in matrix(COUNTS)]
    np.testing.assert_array_equal(read(text(rows, separator)).values, COUNTS)


def test_codes_for_missing_values_and_for_the_log_of_zero():
    values = LOGS.copy()
    values[3, 2] = -999
    assert np.argwhere(np.isnan(read(matrix(values)).values)).tolist() == [[3, 2]]
    values[4, 2] = -700
    assert not np.isnan(read(matrix(values)).values).any()
    values[3, 2] = -np.inf
    assert read(matrix(values)).values[3, 2] == -700


def test_characteristics_are_read_by_key_where_geo_has_shifted_them():
    rows = [["sex: F", *(f"tissue: {label}" for label in CLASSES[1:])], ["tissue: control", "", "sex: M", "", "", ""]]
    study = read(tables.series(characteristics=rows))
    assert (study.classes, study.sheet["sex"]) == (CLASSES, ("F", "", "M", "", "", ""))


def test_a_series_without_values_labels_a_count_table_by_its_titles():
    titles = [f"{label}_rep{at % 3 + 1}" for at, label in enumerate(CLASSES)][::-1]
    study = read_study([upload(tables.series([]), "series.txt"), upload(matrix(COUNTS, samples=titles))])
    assert study.classes == CLASSES[::-1]


@pytest.mark.parametrize(
    ("ending", "make"),
    [
        (".htseq.counts", lambda genes: [*genes, ["__no_feature", 99], ["__ambiguous", 9]]),
        ("_ReadsPerGene.out.tab", lambda genes: [["N_unmapped", 9, 9, 9], *([g, n + 1, 1, n] for g, n in genes)]),
        (".txt", lambda genes: [["Geneid", "Chr", "Start", "Length", "a.bam"], *([g, "X", 5, 9, n] for g, n in genes)]),
        (".genes.results", lambda genes: [["gene_id", "expected_count", "FPKM"], *([g, n, 1.5] for g, n in genes)]),
        (".tab", lambda genes: [["Gene ID", "Coverage", "FPKM", "TPM"], *([g, 2.5, 1.5, n] for g, n in genes)]),
        (".quant.sf", lambda genes: [["Name", "Length", "TPM", "NumReads"], *([g, 100, 1.5, n] for g, n in genes)]),
    ],
)
def test_an_archive_with_a_file_a_sample(ending, make):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for sample, counts in zip(SAMPLES, COUNTS.T, strict=True):
            data = gzip.compress(text(make(list(zip(GENES, counts, strict=True)))).encode())
            entry = tarfile.TarInfo(f"{sample}{ending}.gz")
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    assert_is_the_study(read(packed.getvalue(), LABELS), COUNTS)


def test_matrices_are_joined_by_gene_id():
    first = upload(matrix(LOGS[:, :4], samples=SAMPLES[:4]), "a.tsv")
    second = matrix(LOGS[::-1, 4:], GENES[::-1], SAMPLES[4:])
    assert_is_the_study(read_study([first, upload(LABELS, "sheet.tsv"), upload(second, "b.tsv")]))
    with pytest.raises(InputError, match="only one has 'TP53'"):
        read_study([first, upload(second[:-1], "b.tsv")])
    with pytest.raises(InputError, match="in more than one file"):
        read_study([first, first])


def test_a_workbook_gives_its_values_and_its_labels():
    book = workbook(About=[["Our study"]], Samples=LABELS, Logs=matrix(), Few=matrix(COUNTS[:9], GENES[:9]))
    assert_is_the_study(read(book))
    np.testing.assert_array_equal(read(book, sheet="few").values, COUNTS[:9])
    with pytest.raises(InputError, match=r"no sheet 'Raw'\. Choose from 'About'"):
        read(book, sheet="Raw")


def test_a_date_in_a_workbook_is_kept_and_flagged():
    study = read(workbook(Sheet1=matrix(genes=[datetime.date(2020, 9, 2), *GENES[1:]])))
    assert study.gene_ids[0] == "2020-09-02"
    assert "into dates" in said(study)
