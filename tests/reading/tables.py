"""A small study, and its text in the formats that GeneMine reads."""

import csv
import io

import numpy as np
import openpyxl

from genemine_core.reading import Upload, read_study

GENES = ("TP53", "EGFR", "MYC", "ACTB", "GAPDH", "KRAS", "BRCA1", "CD4", "IL6", "TNF", "VEGFA", "PTEN")
SAMPLES = ("c1", "c2", "c3", "t1", "t2", "t3")
CLASSES = ("control",) * 3 + ("tumour",) * 3
LOGS = np.random.default_rng(0).normal(8, 2, (12, 6)).round(2)
COUNTS = np.random.default_rng(1).integers(0, 3000, (12, 6))
LABELS = [["sample", "group"], *map(list, zip(SAMPLES, CLASSES, strict=True))]


def matrix(values=LOGS, genes=GENES, samples=SAMPLES, corner="gene"):
    return [[corner, *samples], *([gene, *row] for gene, row in zip(genes, values.tolist(), strict=True))]


def turned(rows):
    return list(map(list, zip(*rows, strict=True)))


def text(rows, separator="\t", **dialect):
    written = io.StringIO()
    csv.writer(written, delimiter=separator, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return written.getvalue()


def upload(content, name="matrix.txt"):
    """`content` is rows, text or bytes."""
    content = text(content) if isinstance(content, list) else content
    return Upload(name, content.encode() if isinstance(content, str) else content)


def read(content, labels=None, **options):
    return read_study(upload(content), labels=None if labels is None else upload(labels, "labels.txt"), **options)


def workbook(merged=(), **sheets):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
    book.save(saved)
    return saved.getvalue()


def assert_is_the_study(study, values=LOGS, classes=CLASSES):
    np.testing.assert_array_equal(study.values, values)
    assert (study.gene_ids, study.samples, study.classes) == (GENES, SAMPLES, classes)


def said(study):
    return " ".join(study.notes)


def gct():
    return text([["#1.2"], [12, 6], *([row[0], "Description", *row[1:]] for row in matrix(corner="Name"))])


def gct13():
    header, *rows = ([row[0], "pr_gene_symbol", *row[1:]] for row in matrix(corner="id"))
    return text([["#1.3"], [12, 6, 1, 1], header, ["class", "na", *CLASSES], *rows])


def res():
    header = ["Description", "Accession", *(cell for sample in SAMPLES for cell in (sample, ""))]
    rows = (["a gene", gene, *(cell for value in row for cell in (value, "P"))] for gene, *row in matrix()[1:])
    return text([header, ["", *["scaled", ""] * 6], [12], *rows])


def arff():
    attributes = ["@attribute id string", *(f"@attribute '{gene}' numeric" for gene in GENES)]
    rows = [[*row, label] for row, label in zip(turned(matrix())[1:], CLASSES, strict=True)]
    top = ["% A comment", "@RELATION study", *attributes, "@attribute class {control, tumour}", "", "@data", ""]
    return "\n".join(top) + text(rows, ",")


def series(rows=None, characteristics=None):
    """A GEO series matrix. `rows=[]` gives one without values."""
    fields = [
        ["!Series_title", "A study"],
        ["!Sample_title", *(f"{label} rep{at % 3 + 1}" for at, label in enumerate(CLASSES))],
        ["!Sample_geo_accession", *SAMPLES],
        ["!Sample_platform_id", *["GPL97"] * 6],
        *(["!Sample_characteristics_ch1", *row] for row in characteristics or [[f"tissue: {c}" for c in CLASSES]]),
    ]
    top = "".join(f"{field}\t{text([cells], quoting=csv.QUOTE_ALL)}" for field, *cells in fields)
    table = text([["ID_REF", *SAMPLES], *(matrix()[1:] if rows is None else rows)], quoting=csv.QUOTE_NONNUMERIC)
    return f"{top}!series_matrix_table_begin\n{table}!series_matrix_table_end\n"


def gds():
    subsets = "".join(
        f"^SUBSET = {label}\n!subset_description = {label}\n!subset_sample_id = {members}\n"
        "!subset_type = disease state\n"
        for label, members in (("control", "c1,c2,c3"), ("tumour", "t1,t2,t3"))
    )
    header, *rows = matrix(corner="ID_REF")
    table = text([[header[0], "IDENTIFIER", *header[1:]], *([row[0], row[0].lower(), *row[1:]] for row in rows)])
    return f"^DATABASE = Geo\n^DATASET = GDS1\n{subsets}!dataset_table_begin\n{table}!dataset_table_end\n"


def platform():
    rows = [["ID", "Gene title", "Gene symbol"], *([gene, "a title", f"{gene}sym"] for gene in GENES[:10])]
    return (
        f"^Annotation\n!Annotation_platform = GPL97\n#ID = id\n!platform_table_begin\n{text(rows)}!platform_table_end\n"
    )


CLS = "6 2 1\n# control tumour\n0 0 0 1 1 1\n"
