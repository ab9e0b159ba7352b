"""Figures, the zip and the report as a browser saves them, for a study with awkward names."""

import io
import re
import struct
import zipfile
from xml.etree import ElementTree

import pandas as pd
import pytest
from pypdf import PdfReader

from benchmarks.driver import Dashboard
from genemine_core.reporting.export import Export
from genemine_core.reporting.project import read_project
from genemine_core.reporting.writing import as_bytes
from scripts.make_project_fixture import AWKWARD, full_analysis

PAGES = ("Data", "Quality", "Run", "Genes", "Gene pairs", "Smallest panel", "Accuracy", "Predict", "Export")
SVG = "{http://www.w3.org/2000/svg}"
# What Markdown, KaTeX or Plotly would make of the awkward names.
INTERPRETED = 'b:text-is("x"), tspan:text-is("x"), a[href="y"], a[href$="/y"], .katex, mjx-container'


@pytest.fixture(scope="module")
def user(browser, server, tmp_path_factory):
    """In the dark theme, with a project of every stage open."""
    path = tmp_path_factory.mktemp("project") / "saved.genemine"
    path.write_bytes(as_bytes(Export(full_analysis()).project()))
    dashboard = Dashboard(browser, server.url, color_scheme="dark")
    dashboard.go("Export")
    dashboard.upload(path)
    yield dashboard
    assert not dashboard.close()


@pytest.fixture(scope="module")
def archive(user):
    user.go("Export")
    content = user.download("Download everything")
    assert user.last_file_name == "x_b_x_b_genemine.zip"
    return zipfile.ZipFile(io.BytesIO(content))


def svg_texts(svg):
    return {"".join(text.itertext()) for text in ElementTree.fromstring(svg).iter(f"{SVG}text")}


def png_width_and_dpi(png):
    assert png.startswith(b"\x89PNG")
    return struct.unpack_from(">I", png, 16)[0], round(
        struct.unpack_from(">I", png, png.index(b"pHYs") + 4)[0] * 0.0254
    )


def pdf_width_and_text(pdf):
    (page,) = PdfReader(io.BytesIO(pdf)).pages
    return round(float(page.mediabox.width) / 72 * 25.4), page.extract_text()


def draw_figures(dashboard):
    for figure in dashboard.page.locator("[data-figure]").filter(visible=True).all():
        dashboard.figure(figure.get_attribute("data-figure"))


@pytest.mark.parametrize("title", PAGES)
def test_names_stay_text_on_every_page(user, title):
    user.go(title)
    assert "../x <b>x</b>" in user.sidebar()
    assert all(f"{name} 1" in user.sidebar() for name in AWKWARD)
    tabs = user.page.locator("[role=tab], .st-key-gene_view button").filter(visible=True).all_inner_texts()
    for tab in [None, *tabs[1:]]:
        if tab:
            user.click(tab)
        draw_figures(user)
        assert user.page.locator(INTERPRETED).count() == 0, tab
    assert not user.problems


@pytest.mark.parametrize(("column", "millimetres", "pixels"), [("single", 89, 1051), ("double", 183, 2161)])
def test_a_figure_downloads_in_each_format(user, column, millimetres, pixels):
    user.go("Gene pairs")
    svg, pdf, png, table = (user.download_figure("pair_scatter", kind, column) for kind in ("SVG", "PDF", "PNG", "CSV"))

    assert ElementTree.fromstring(svg).get("width") == f"{millimetres}mm"
    assert set(AWKWARD) <= svg_texts(svg)
    assert b"rgb(255, 255, 255)" in svg and b"rgb(17, 21, 27)" not in svg  # On white, whatever the theme.
    width, text = pdf_width_and_text(pdf)
    assert width == millimetres
    assert all(name in text for name in AWKWARD)
    assert png_width_and_dpi(png) == (pixels, 300)
    assert svg.count(b'class="point"') == len(pd.read_csv(io.BytesIO(table))) == 79


def test_the_zip_holds_every_table_and_figure(archive):
    export = Export(full_analysis())
    images = {f"figures/{name}.{kind}" for name in export.figures for kind in ("svg", "pdf", "png")}
    assert set(archive.namelist()) == set(export.files()) | images
    for name, table in export.tables.items():
        assert archive.read(f"{name}.csv") == table.csv
    for name in export.figures:
        assert svg_texts(archive.read(f"figures/{name}.svg")), name
        assert "x" not in svg_texts(archive.read(f"figures/{name}.svg")), name
        assert pdf_width_and_text(archive.read(f"figures/{name}.pdf"))[0] == 183
        assert png_width_and_dpi(archive.read(f"figures/{name}.png")) == (2161, 300)
    assert read_project(io.BytesIO(archive.read(export.project_name))).settings == export.analysis.settings


def test_a_heatmap_exports_its_cells_as_vectors(archive):
    svg = archive.read("figures/joint_relevance_heatmap.svg")
    assert b"<image" not in svg
    assert len(set(re.findall(rb'<rect [^>]*fill="(rgb[^"]+)"', svg))) > 10


def test_the_report_works_offline(archive, new_dashboard, tmp_path):
    report = new_dashboard((tmp_path / archive.extract("report.html", tmp_path)).as_uri(), offline=True)
    draw_figures(report)
    assert report.page.locator('[data-state="drawn"]').count() == len(Export(full_analysis()).figures)
    assert report.page.locator("h1").inner_text() == "../x <b>x</b>"
    assert report.page.locator(INTERPRETED).count() == 0
    assert set(AWKWARD) <= svg_texts(report.download_figure("pair_1", "SVG"))
    assert png_width_and_dpi(report.download_figure("pair_1", "PNG", "single")) == (1051, 300)
    assert report.download_figure("pair_1", "CSV") == archive.read("figures/pair_1.csv")


def test_a_damaged_project_leaves_the_study_as_it_was(user, tmp_path):
    (tmp_path / "cut.genemine").write_bytes(b"PK")
    user.go("Export")
    user.upload(tmp_path / "cut.genemine")
    assert "'cut.genemine' is damaged" in user.text()
    assert "Run 1" in user.sidebar()


def test_uploaded_gene_sets_reach_the_export_until_they_are_put_away(user, tmp_path):
    (tmp_path / "own.gmt").write_text("[x](y)\t\tHK1\tGPI\tPFKL\tALDOA\n")
    user.go("Genes")
    user.click("Processes")
    assert "Gene Ontology" in user.text()
    user.upload(tmp_path / "own.gmt", label="GMT")
    assert pd.read_csv(io.BytesIO(user.download_table("enrichment")))["name"].tolist() == ["[x](y)"]
    user.go("Export")
    assert "from own.gmt" in user.text()
    user.go("Genes")
    user.click("Processes")
    user.click("Return to the Gene Ontology")
    assert "GO:" in user.download_table("enrichment").decode()
