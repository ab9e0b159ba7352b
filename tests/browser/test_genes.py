import io

import pandas as pd

from benchmarks.common import study_files
from tests.simulation import shifted_study, write_study


def genes_csv(dashboard):
    return pd.read_csv(io.BytesIO(dashboard.download_table("genes")))


def test_colon_from_upload_to_the_gene_table(dashboard, shared):
    dashboard.upload(*study_files("colon"))
    dashboard.go("Run")
    assert "will take about" in dashboard.text()
    dashboard.click("Find genes")
    dashboard.go("Genes")
    strict = genes_csv(dashboard)
    assert f"{strict['selected'].sum()} genes differ between tumour and normal" in dashboard.text()
    assert {"M26383", "M63391", "R87126"} <= set(strict["gene"][:10])

    dashboard.page.get_by_role("slider").first.press("ArrowRight")
    dashboard.page.get_by_text("false discovery rate of 7.5%").wait_for()
    dashboard.reload()
    loose = genes_csv(dashboard)
    assert loose["selected"].sum() == (strict["q_value"] <= 0.075).sum() > strict["selected"].sum()
    assert loose["relevance"].equals(strict["relevance"])

    dashboard.choose("Cut the list by", "Li's β")
    assert "Li's threshold with β = 0.01" in dashboard.text()
    assert "Chance alone would pass about 2" in dashboard.text()


def test_each_view_of_three_classes(dashboard, tmp_path):
    dashboard.upload(*write_study(shifted_study(samples=36, classes=3, shift=3), tmp_path))
    dashboard.go("Genes")
    dashboard.click("Find genes")
    for tab, figure in {
        "One gene": "gene_by_class",
        "Heatmap": "heatmap",
        "Methods": "method_agreement",
        "As published": "best_tree_1",
        "List": "volcano",
    }.items():
        dashboard.click(tab)
        assert dashboard.figure(figure).locator("svg").count()

    dashboard.click("Filters")
    dashboard.choose("Markers of one class", "A")
    assert "Your filters keep" in dashboard.text()
    dashboard.click("Clear filters")
    dashboard.page.keyboard.press("Escape")
    assert "Your filters keep" not in dashboard.text()

    dashboard.choose("Compare", "C")
    assert "between C and not C" in dashboard.text()
    dashboard.choose("Against", "B")
    assert set(genes_csv(dashboard)["row"][:10]) == set(range(1, 11))
    assert "between C and B" in dashboard.text()

    dashboard.go("Smallest panel")
    assert "does about as well as any larger one" in dashboard.text()


def test_a_long_run_outlives_a_reload_and_can_be_cancelled(dashboard, tmp_path):
    dashboard.upload(*write_study(shifted_study(), tmp_path))
    dashboard.go("Run")
    dashboard.click("Resampling and significance settings")
    field = dashboard.page.get_by_role("spinbutton", name="Permutations")
    field.fill("100000")
    field.press("Enter")
    dashboard.wait()
    dashboard.click("Find genes", jobs=False)
    dashboard.reload(jobs=False)
    dashboard.click("Cancel")
    assert "was cancelled" in dashboard.text()
