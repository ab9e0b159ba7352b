import io
import json
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.accuracy_studies import halves, simulate
from genemine_core.analysis import Analysis
from genemine_core.reading import read_study
from genemine_core.reporting.accuracy.words import headline_summary
from genemine_core.validation.headline import measure_headline
from genemine_core.validation.prediction import predict
from tests.simulation import write_study


def table(dashboard, name):
    return pd.read_csv(io.BytesIO(dashboard.download_table(name)))


def test_accuracy_then_a_second_cohort(dashboard, new_dashboard, server, tmp_path):
    study, cohort = simulate(1, [15, 15], markers=30, effect=1, genes=300)
    cohort = halves(cohort, np.arange(300) < 30)[0]
    study_files, cohort_files = write_study(study, tmp_path / "first"), write_study(cohort, tmp_path / "second")
    study = read_study(study_files)

    dashboard.upload(*study_files)
    dashboard.go("Accuracy")
    dashboard.click("Measure accuracy", jobs=False)
    dashboard.go("Genes", jobs=False)
    dashboard.click("Find genes")
    dashboard.go("Accuracy")
    assert headline_summary(measure_headline(study)) in dashboard.text()
    dashboard.figure("roc")

    dashboard.click("As published")
    assert "optimistic" in dashboard.text()
    assert table(dashboard, "accuracy")["protocol"].unique().tolist() == ["nested", "optimistic"]

    dashboard.go("Genes")
    dashboard.choose("Cut the list by", "Top N")
    dashboard.go("Accuracy")
    assert "out of date" in dashboard.text()
    dashboard.click("Measure again")
    assert "out of date" not in dashboard.text()

    dashboard.click("Your own genes, and settings")
    dashboard.page.get_by_role("textbox", name="Your own genes").fill("g1, G2 BRCA1")
    dashboard.click("Measure with these settings")
    dashboard.click("Classifiers and gene sets")
    assert "The study lacks 1 of your genes: 'BRCA1'" in dashboard.text()
    sizes = table(dashboard, "accuracy").groupby("gene_set")["genes"].mean()
    assert (sizes["Gene list"], sizes["Your genes"]) == (50, 2)

    dashboard.click("Panel and signature")
    dashboard.choose("Genes in the signature", "15")
    signature_file = tmp_path / "signature.json"
    signature_file.write_bytes(dashboard.download("Signature file"))
    assert len(json.loads(signature_file.read_bytes())["panel"]) == 15

    settings = Analysis(study).settings
    small = Analysis(study, replace(settings, accuracy=replace(settings.accuracy, signature_genes=15))).signature()
    expected = predict(small, read_study(cohort_files)).calls["predicted"].tolist()
    dashboard.go("Predict")
    dashboard.upload(*cohort_files, label="cohort")
    assert "of 30 new samples" in dashboard.text()
    assert table(dashboard, "predictions")["predicted"].tolist() == expected
    dashboard.figure("prediction_fold_changes")

    colleague = new_dashboard(server.url)
    colleague.go("Predict")
    colleague.upload(study_files[1], label="signature.json")
    assert "is not a signature" in colleague.text()
    colleague.upload(signature_file, label="signature.json")
    colleague.upload(cohort_files[0], label="cohort")
    assert "The signature's calls" in colleague.text()
    assert table(colleague, "predictions")["predicted"].tolist() == expected
