import pytest

from genemine_core.errors import InputError
from genemine_core.reading import editing, read_study
from tests.reading import tables
from tests.reading.tables import COUNTS, GENES, matrix, read, said, text, upload

ENTREZ = [7157, 1956, 4609, 60, 2597, 3845, 672, 920, 3569, 7124, 7422, 5728]
PROBES = [f"{at}_at" for at in range(12)]


@pytest.mark.parametrize("corner", ["Entrez Gene ID", "GeneID", ""])
def test_entrez_ids_get_symbols_and_are_no_sample(corner):
    study = read(matrix(COUNTS, ENTREZ, corner=corner))
    assert (study.symbols, study.values.shape) == (GENES, (12, 6))


def test_ensembl_ids_get_symbols_with_or_without_a_version():
    study = read(matrix(genes=["ENSG00000141510.17", "ENSG00000146648", *(f"ENSG0999{at:07}" for at in range(10))]))
    assert study.gene_names[:3] == ("TP53", "EGFR", "ENSG09990000000")
    assert "2 of 12 ids got a gene symbol" in said(study)


def test_row_numbers_are_not_taken_for_entrez_ids():
    assert not read(matrix(genes=range(1, 13))).symbols


@pytest.mark.parametrize("form", ["{}|7157", "ENSG00000000001.4_{}"])
def test_symbols_inside_ids(form):
    assert read(matrix(genes=[form.format(gene) for gene in GENES])).symbols == GENES


@pytest.mark.parametrize(
    "table",
    [
        [["Probe Set ID", "Gene Symbol", "Gene Title"], *zip(PROBES, GENES, GENES, strict=True)],
        text([["symbol", "probe"], *zip(GENES[::-1], PROBES[::-1], strict=True)], ","),
        list(zip(PROBES, GENES, strict=True)),
        [["ID", "gene_assignment"], *([p, f"NM_1 // {g} // a title"] for p, g in zip(PROBES, GENES, strict=True))],
    ],
    ids=["CHIP", "symbol first", "no header", "gene_assignment"],
)
def test_a_table_of_symbols_however_it_arrives(table):
    values, annotation = upload(matrix(genes=PROBES)), upload(table, "chip.txt")
    assert read_study(values, annotation=annotation).symbols == GENES
    assert read_study([annotation, values]).symbols == GENES


def test_a_platform_says_how_many_ids_matched():
    study = read_study([upload(tables.series()), upload(tables.platform(), "GPL97.annot")])
    assert (study.gene_names[0], study.gene_names[-1], study.descriptions[0]) == ("TP53sym", "PTEN", "a title")
    assert "10 of 12 ids got a gene symbol from 'GPL97.annot'" in said(study)


def test_another_platform_is_refused():
    with pytest.raises(InputError, match="annotation of the matrix's own platform"):
        read(matrix(genes=PROBES), annotation=upload(tables.platform(), "GPL97.annot"))


def test_probes_without_symbols_get_a_hint():
    assert "no symbols" in editing.record(read(matrix(genes=PROBES)))[-1]
    assert editing.record(read(matrix())) == []


@pytest.mark.parametrize("name", ["2-Sep", "01.03.2020", "Mar-01", "44806", "2.31E+13"])
def test_names_that_excel_changed_are_kept_and_flagged(name):
    study = read(matrix(genes=[*GENES[:5], name, *GENES[6:]]))
    assert study.gene_ids[5] == name
    assert f"dates or numbers: '{name}'" in said(study)


def test_repeated_ids_are_kept_apart():
    study = read(matrix(genes=["TP53", *GENES[:11]]))
    assert study.gene_names[:2] == ("TP53 (row 1)", "TP53 (row 2)")
