"""What `genemine run` and `genemine predict` write for accuracy."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.accuracy_studies import halves, simulate
from genemine_core.analysis import Analysis
from genemine_core.cli import main
from genemine_core.reporting.accuracy.signature import frozen_panel
from genemine_core.reporting.accuracy.words import OUT_OF_DATE
from genemine_core.reporting.prediction import prediction_section
from genemine_core.reporting.sections.accuracy import section
from genemine_core.settings import AccuracySettings, Settings, Threshold
from genemine_core.study import Study
from genemine_core.validation.headline import measure_headline
from genemine_core.validation.prediction import predict
from tests.simulation import input_arguments

TWO_FOLDS = Settings(accuracy=AccuracySettings(folds=2, repeats=1))


@pytest.fixture(scope="module")
def folder(tmp_path_factory, cohorts):
    folder = tmp_path_factory.mktemp("accuracy")
    inputs = input_arguments(cohorts[0], folder / "study")
    options = ["--only", "accuracy", "--accuracy-repeats", "1", "--signature-genes", "20"]
    assert main(["run", *inputs, "--out", str(folder / "run"), *options]) == 0
    return folder


def run_predict(folder, cohort, out, *options):
    inputs = input_arguments(cohort, out.with_name("cohort"))
    signature = folder / "run" / "signature.json"
    return main(["predict", str(signature), *inputs, "--out", str(out), *options])


def test_a_run_writes_both_protocols_one_headline_and_a_signature(folder):
    table = pd.read_csv(folder / "run" / "accuracy.csv")
    fixed = ["protocol", "gene_set", "classifier", "accuracy", "balanced_accuracy", "precision", "recall", "auc"]
    assert list(table.columns[:9]) == [*fixed, "headline"]
    assert table["protocol"].value_counts().to_dict() == {"nested": 74, "optimistic": 74}
    assert table["protocol"][table["headline"]].tolist() == ["nested"]
    assert table[fixed[3:]].stack().between(0, 1).all()
    panel = json.loads((folder / "run" / "signature.json").read_bytes())["panel"]
    assert pd.read_csv(folder / "run" / "signature_genes.csv")["id"].tolist() == panel
    assert len(panel) == 20


def test_predict_writes_calls_and_keeps_an_earlier_result(folder, cohorts, tmp_path, capsys):
    cohort, out = cohorts[1], tmp_path / "out"
    assert run_predict(folder, cohort, out) == 0
    calls = pd.read_csv(out / "predictions.csv")
    right = (calls["predicted"] == np.array(cohort.classes)).sum()
    assert calls["sample"].tolist() == list(cohort.samples)
    assert right > 255
    assert f"right for {right} of 300" in capsys.readouterr().out
    assert len(pd.read_csv(out / "fold_changes.csv")) == 20
    assert f"right for {right} of 300" in (out / "prediction_report.html").read_text(encoding="utf-8")
    assert run_predict(folder, cohort, out) == 2
    assert "--overwrite" in capsys.readouterr().err


def test_predict_refuses_another_platform_and_writes_nothing(folder, cohorts, tmp_path, capsys, rng):
    cohort, out = replace(cohorts[1], values=cohorts[1].values + rng.normal(0, 2, (600, 1))), tmp_path / "out"
    assert run_predict(folder, cohort, out) == 2
    assert "not on the signature's scale" in capsys.readouterr().err
    assert not out.exists()
    assert run_predict(folder, cohort, out, "--recentre") == 0
    assert (pd.read_csv(out / "predictions.csv")["outcome"] == "right").mean() > 0.85


def test_another_threshold_marks_the_section_as_out_of_date(cohorts):
    analysis = Analysis(cohorts[0], TWO_FOLDS)
    analysis.accuracy()
    assert OUT_OF_DATE not in section(analysis).summary
    assert OUT_OF_DATE in section(analysis.with_threshold(Threshold(level=0.01))).summary


def test_a_near_copy_outside_the_panel_is_offered_as_a_substitute(rng):
    values, classes = rng.normal(8, 1, (50, 40)), np.arange(40) % 2
    values[0] += 4 * classes
    values[1] = values[0] + rng.normal(0, 1, 40)
    analysis = Analysis(Study.from_arrays(values, classes), Settings(accuracy=AccuracySettings(signature_genes=1)))
    gene = frozen_panel(analysis, measure_headline(analysis.study)).table.frame.iloc[0]
    assert (gene["gene"], gene["pattern"], gene["share_of_folds"]) == ("G1", "high in 1", 1)
    assert gene["substitutes"] == f"G2 (r = {np.corrcoef(values[:2])[0, 1]:.2f})"


@pytest.mark.parametrize(("sizes", "genes"), [([5, 5], 20), ([6, 6, 6, 4], 40), ([12, 12], 1)])
def test_small_studies_with_markup_in_names_give_whole_sections(sizes, genes):
    def marked(study):
        labels, ids = ([f"<b>{name}" for name in names] for names in (study.classes, study.gene_ids[:genes]))
        samples = [f"<b>{name}" for name in study.samples]
        return Study.from_arrays(study.values[:genes], labels, genes=ids, samples=samples)

    study, cohort = simulate(0, sizes, markers=10, effect=2, shared=0, genes=40)
    analysis = Analysis(marked(study), TWO_FOLDS)
    analysis.accuracy(), analysis.optimistic()
    signature = analysis.signature()
    prediction = predict(signature, marked(halves(cohort, np.arange(300) < 24)[0]))
    figures = [*section(analysis).built_figures, *prediction_section(signature, prediction, "new").built_figures]
    assert len(figures) == 10
    for figure in figures:
        drawn = json.loads(figure.json)
        assert "<b>" not in json.dumps([drawn["data"], drawn["layout"]]), figure.name
        assert len(figure.table.frame), figure.name
