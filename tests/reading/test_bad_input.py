"""Bad input gives a plain message: never a traceback, and never a silently shortened study."""

import gzip
import random

import numpy as np
import pytest

from genemine_core.errors import InputError
from genemine_core.reading import limits, read_study
from tests.reading import tables
from tests.reading.tables import LABELS, LOGS, SAMPLES, matrix, read, said, text, turned, upload, workbook
from tests.reading.test_dialects import zipped
from tests.reading.test_formats import LONG

PLAIN = text(matrix()).encode()
KNOW_THEIR_END = {
    "gzip": gzip.compress(PLAIN),
    "zip": zipped(PLAIN),
    "workbook": workbook(Sheet1=matrix()),
    "GCT": tables.gct().encode(),
    "GCT 1.3": tables.gct13().encode(),
    "RES": tables.res().encode(),
    "series": tables.series().encode(),
    "GDS": tables.gds().encode(),
}
OPEN_ENDED = {
    "TSV": PLAIN,
    "samples in rows": text(turned(matrix(corner="sample")), ",").encode(),
    "bare": text(LOGS.tolist(), " ").encode(),
    "ARFF": tables.arff().encode(),
    "long": text(LONG).encode(),
}


def read_or_refuse(*contents):
    try:
        return read(*contents)
    except InputError as error:
        assert "\n" not in str(error)
        assert len(str(error)) < 600
        return None


@pytest.mark.parametrize("kind", [*KNOW_THEIR_END, *OPEN_ENDED])
def test_a_cut_file_is_refused_or_flagged(kind):
    """Only a plain table that is cut exactly at the end of a line cannot be told from a whole one."""
    data = (KNOW_THEIR_END | OPEN_ENDED)[kind]
    for end in range(0, len(data), 1 + len(data) // 400):
        study = read_or_refuse(data[:end])
        if study is None or np.array_equal(study.values, LOGS) or (kind in OPEN_ENDED and data[end - 1] == ord("\n")):
            continue
        assert "Check that the file is whole" in said(study), end
        assert kind in OPEN_ENDED or study.values.shape == LOGS.shape, end


def garbled(data, pick):
    data = bytearray(data)
    for _ in range(pick.randint(1, 3)):
        at = pick.randrange(len(data))
        junk = pick.choice([b"", b"\t", b"\n", b'"', b"\0", b"#", b",", b" ", b"x", pick.randbytes(3)])
        data[at : at + pick.choice([0, 1, 5])] = junk
    return bytes(data)


@pytest.mark.parametrize("kind", [*KNOW_THEIR_END, *OPEN_ENDED])
def test_a_garbled_file_is_refused_whole_or_explained(kind):
    data = (KNOW_THEIR_END | OPEN_ENDED)[kind]
    usual = set(read(data).notes)
    for seed in range(150):
        study = read_or_refuse(garbled(data, random.Random(seed)))
        assert study is None or study.values.size >= LOGS.size or set(study.notes) - usual, seed


@pytest.mark.parametrize("labels", [text(LABELS), tables.CLS, tables.series([]), "a\na\na\nb\nb\nb\n"], ids=range(4))
def test_garbled_labels_leave_the_values_whole(labels):
    for seed in range(150):
        study = read_or_refuse(PLAIN, garbled(labels.encode(), random.Random(seed)))
        assert study is None or np.array_equal(study.values, LOGS), seed


def with_cell(cell):
    rows = matrix()
    rows[5][3] = cell
    return rows


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (matrix()[:1], "only one row"),
        (with_cell("see notes"), r"'see notes' .* line 6 \(GAPDH\) in column 'c3'"),
        (with_cell("7,5"), "the same decimal mark"),
        (with_cell("1_000"), "'1_000' among its values"),
        (with_cell("Inf"), "'GAPDH' is infinite in sample 'c3'"),
        ([*matrix()[:5], matrix()[5][:-2], *matrix()[6:]], r"Line 6 .*'GAPDH'.* has 5 cells"),
        (matrix(samples=("c1", *SAMPLES[:5])), "More than one sample is named 'c1'"),
        (matrix(samples=["baseMean", "log2FoldChange", "lfcSE", "stat", "pvalue", "padj"]), "has no samples"),
        ([*LONG, LONG[1]], "more than one row for gene 'TP53' in sample 'c1'"),
        (tables.gct().replace("12\t6", "13\t6"), "says that it has 13 genes, but it has 12"),
        (gzip.compress(b"X\n\0\0\0\3"), "R data file"),
        (b"\x89HDF\r\n", "HDF5"),
        ("<!DOCTYPE html>\n<p>Not found", "web page"),
        ("%%MatrixMarket matrix coordinate\n3 3 1\n1 1 5\n", "single-cell"),
        (bytes(range(256)), "not text"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_the_message_names_the_cause(content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_path_that_is_not_there(tmp_path, inspect):
    assert "There is no file at" in inspect(tmp_path / "absent.csv")


def test_the_limits_are_above_what_users_bring():
    assert limits.MAX_GENES >= 60_000
    assert limits.MAX_SAMPLES_READ >= 2000
    assert limits.MAX_VALUES >= 60_000 * 2000
    assert limits.MAX_BYTES >= 2**30


def test_a_file_past_the_limit_is_refused_by_its_size(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    with pytest.raises(InputError, match="larger than the limit of 2 GB"):
        read_study(tmp_path / "huge.csv")


@pytest.mark.parametrize("pack", [gzip.compress, zipped, lambda data: gzip.compress(zipped(gzip.compress(data)))])
def test_the_unpacked_size_counts(pack, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 100_000)
    packed = pack(PLAIN * 1000)
    assert len(packed) < 10_000
    with pytest.raises(InputError, match="larger than the limit"):
        read(packed)


def test_too_many_genes_are_refused_before_the_values_are_parsed():
    with pytest.raises(InputError, match="genes, and the limit is 500,000"):
        read("gene\ta\tb\n" + "g\t1.5\t2\n" * 500_010 + "g\tbad\t2\n")


def test_too_many_files(monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILES", 2)
    with pytest.raises(InputError, match="more files than the limit"):
        read_study([upload(PLAIN)] * 3)
