"""The Gene pairs and Export pages where there is little or nothing to show."""

from pathlib import Path

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from genemine_core.analysis import Analysis
from genemine_core.reporting.export import Export
from genemine_core.reporting.writing import as_bytes
from genemine_core.runner import Runner
from genemine_core.settings import GeneSettings, PairSettings, Settings
from genemine_core.study import Study
from genemine_core.ui.server import WORKSPACES

APP = Path(__file__).resolve().parents[2] / "app.py"
QUICK = GeneSettings(repeats=1, permutations=20)


def analysed(genes, samples, settings, marker=0):
    classes = np.arange(samples) % 2
    values = np.random.default_rng(0).normal(size=(genes, samples))
    values[:2] += marker * classes
    analysis = Analysis(Study.from_arrays(values, classes), settings)
    analysis.genes(Runner(threads=1))
    return analysis


@pytest.fixture
def space():
    space = WORKSPACES.create()
    yield space
    space.clear()


def visit(space, page):
    app = AppTest.from_file(APP, default_timeout=120)
    app.session_state["workspace_id"] = space.id
    app.run().switch_page(f"pages/{page}.py").run()
    assert not app.exception
    return app


def words(app):
    return " ".join(part.value for kind in (app.markdown, app.caption, app.info, app.warning) for part in kind)


@pytest.mark.parametrize(
    ("genes", "samples", "settings", "marker", "expected"),
    [
        (5, 30, Settings(genes=QUICK), 0, "All 10 pairs of the 5 analysed genes"),
        (1, 30, Settings(genes=QUICK), 0, "The trees use fewer than two genes"),
        (2, 30, Settings(genes=QUICK), 20, "No tree holds two"),
        (40, 6, Settings(genes=QUICK), 0, "too small to search for gene pairs"),
        (40, 30, Settings(genes=QUICK, pairs=PairSettings(max_genes=10)), 0, "the 10 most variable of 40"),
        (40, 30, Settings(genes=QUICK, pairs=PairSettings(permutations=10)), 0, "With 10 permutations no pair"),
        (40, 30, Settings.preset("guo2006"), 2, "This preset grows no trees"),
        (40, 30, Settings.preset("li2004", permutations=2), 2, "Preset li2004"),
    ],
)
def test_the_page_says_what_there_is_and_the_export_still_works(space, genes, samples, settings, marker, expected):
    space.open_project(analysed(genes, samples, settings, marker))
    space.start("pairs").ended.wait()

    assert expected in words(visit(space, "gene_pairs"))
    assert "a report are ready" in words(visit(space, "export"))
    assert all(map(as_bytes, Export(space.analysis, extra=space.sections).files().values()))


def test_the_export_shows_as_many_genes_as_the_page(space):
    space.open_project(analysed(40, 30, Settings(genes=QUICK)))
    visit(space, "gene_pairs").slider[0].set_value(5).run()

    assert visit(space, "gene_pairs").slider[0].value == 5
    heatmap = Export(space.analysis, extra=space.sections).figures["joint_relevance_heatmap"]
    assert len(heatmap.traces[0]["x"]) == 5
