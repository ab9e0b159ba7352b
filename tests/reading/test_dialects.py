"""A seeded study, written in a seeded dialect, is read back equal."""

import bz2
import csv
import gzip
import io
import lzma
import random
import zipfile

import numpy as np
import pytest

from genemine_core.reading import body, read_study, scanning
from tests.reading.tables import matrix, read, text, turned, upload, workbook


def zipped(data):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("export/table.csv", data)
        archive.writestr("__MACOSX/._table.csv", b"\0\5")
    return packed.getvalue()


def random_study(pick):
    rng = np.random.default_rng(pick.getrandbits(32))
    genes, samples = pick.randint(30, 60), pick.randint(6, 14)
    values = rng.normal(5, 4, (genes, samples))
    values = pick.choice([values.round(2), values.round(4), values, np.exp2(values).round(), values * 1e-7])
    values[rng.random(values.shape) < pick.choice([0, 0, 0.05])] = np.nan
    gene = pick.choice(["GENE{}", "{}_at", "ENSG{:011}", "HLA-{}", "Hsa.{}", "{}a", "miR {}, 5p"])
    sample = pick.choice(["S{}", "GSM10{}", "patient {}", "6h-rep_{}", "Müller_{}", "TCGA-A1-{}"])
    names = pick.choice([("tumour", "normal"), ("0", "1"), ("traité", "None"), ("stage I, early", "10 µM", "ctrl")])
    classes = [names[at % len(names)] for at in range(samples)]
    return (
        values,
        [gene.format(at + 1) for at in range(genes)],
        [sample.format(at + 1) for at in range(samples)],
        classes,
    )


def as_text(pick, rows, *, may_have_title):
    separator = pick.choice("\t,;")
    mark = "," if separator == ";" and pick.random() < 0.6 else "."
    missing = pick.choice(["", "NA", "NaN", "null", "#N/A", "n/a", "?", "-", "#WERT!", "n.d."])

    def spelled(cell):
        if isinstance(cell, str):
            return cell
        return missing if np.isnan(cell) else repr(cell).removesuffix(".0").replace(".", mark)

    rows = [list(map(spelled, row)) for row in rows]
    if not rows[0][0] and pick.random() < 0.5:
        rows[0] = rows[0][1:]
    if pick.random() < 0.2:
        rows = [[*row, ""] for row in rows]
    if pick.random() < 0.2:
        rows.insert(pick.randint(1, len(rows)), pick.choice([[], [""] * len(rows[-1])]))
    if may_have_title and pick.random() < 0.25:
        rows = [*pick.choice([[["Normalised values"], []], [["# exported today"]], [["Table S1"], ["Run 2"]]]), *rows]
    quoting, end = pick.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), pick.choice(["\n", "\r\n", "\r"])
    written = text(rows, separator, quoting=quoting, lineterminator=end)
    written = pick.choice([written, written.removesuffix(end), written + end * 2])
    data = written.encode(pick.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    return pick.choice([bytes, bytes, gzip.compress, zipped, bz2.compress, lzma.compress])(data)


def as_file(pick, rows):
    if pick.random() < 0.1:
        cells = [[None if cell != cell else cell for cell in row] for row in rows]
        return workbook(Sheet1=pick.choice([[], [["Table S1"], []]]) + cells)
    return as_text(pick, rows, may_have_title=True)


@pytest.mark.parametrize("first_seed", range(0, 600, 100))
def test_a_study_is_read_back_equal(first_seed, monkeypatch):
    if first_seed % 200:
        monkeypatch.setattr(body, "scan", lambda *_: None)  # As for a block that is unusual.
    for seed in range(first_seed, first_seed + 100):
        pick = random.Random(seed)
        values, genes, samples, classes = random_study(pick)
        rows, sheet = matrix(values, genes, samples), list(map(list, zip(samples, classes, strict=True)))
        labels_inside, samples_in_rows = pick.random() < 0.3, pick.random() < 0.3
        if labels_inside:
            rows.insert(pick.choice([1, len(rows)]), [pick.choice(["class", "Group"]), *classes])
        rows = turned(rows) if samples_in_rows else rows
        rows[0][0] = pick.choice(["", "ID", "sample" if samples_in_rows else "Gene ID"])
        pick.shuffle(sheet)
        sheet = [[pick.choice(["sample", "", "Sample ID"]), pick.choice(["condition", "Class"])], *sheet]
        files = [upload(as_file(pick, rows))] + ([] if labels_inside else [upload(as_file(pick, sheet), "labels.txt")])
        try:
            study = read_study(files[0], labels=files[1:]) if pick.random() < 0.5 else read_study(files[::-1])
            np.testing.assert_allclose(study.values, values, rtol=1e-15)  # A workbook keeps 16 digits.
            assert [list(study.gene_ids), list(study.samples), list(study.classes)] == [genes, samples, classes]
        except Exception as error:
            error.add_note(f"seed {seed}")
            raise


@pytest.mark.parametrize("style", ["{:.0f}", "{:.1f}", "{:.4f}", "{:.8f}", "{:.9f}", "{!r}", "{:.6e}", "{:.3E}"])
def test_the_scanner_gives_the_same_bits_as_python(style):
    rng = np.random.default_rng(0)
    numbers = rng.choice([-1, 1], 20_000) * rng.uniform(1, 10, 20_000) * 10.0 ** rng.integers(-2, 9, 20_000)
    cells = [style.format(number) for number in numbers.tolist()]
    block = text([["g" * (at % 90), *cells[at : at + 10]] for at in range(0, len(cells), 10)])
    values, (names,) = scanning.scan(scanning.Shape(11, np.arange(1, 11), [0], "\t", "."), block)
    assert values.ravel().tolist() == list(map(float, cells))
    assert names == ["g" * (at % 90) for at in range(0, len(cells), 10)]


def test_the_scanner_never_accepts_what_python_refuses():
    pick, shape, accepted = random.Random(0), scanning.Shape(2, np.array([1]), [0], "\t", "."), 0
    for _ in range(5000):
        cell = "".join(
            pick.choices("0123456789.-+e:/ aé", [3] * 10 + [4, 2, 1, 1, 1, 1, 1, 1, 1], k=pick.randint(2, 22))
        )
        if (scanned := scanning.scan(shape, f"g\t{cell}\n")) and cell.strip("-. "):
            accepted += 1
            assert scanned[0][0, 0] == float(cell), cell
    assert accepted > 300


@pytest.mark.parametrize("samples_in_rows", [False, True])
def test_a_table_of_many_blocks_with_one_unusual_line(samples_in_rows):
    values = np.random.default_rng(0).normal(size=(2000, 40))
    rows = matrix(values, [f"gene{at}" for at in range(2000)], [f"GSM{at}" for at in range(40)])
    rows = turned(rows) if samples_in_rows else rows
    rows[30][5] = f" {rows[30][5]} "
    written = text(rows[:20], lineterminator="\r") + text(rows[20:])
    np.testing.assert_array_equal(read(written).values, values)
