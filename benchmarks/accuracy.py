"""Accuracy figures for docs/accuracy.md, and the full table's speed against a plain scikit-learn loop.

python -m benchmarks.accuracy {simulated,chance,peers,shuffled,golub,batches,li2004,speed} [--threads N]
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_selection import SelectFromModel, SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, balanced_accuracy_score, precision_score, recall_score, roc_auc_score
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.parallel import Parallel, delayed

from benchmarks.accuracy_studies import SIMULATIONS, halves, simulate
from benchmarks.common import real_study, seconds
from benchmarks.replication import TABLE_2_ROWS
from genemine_core.analysis import Analysis
from genemine_core.preparing import Design, prepare
from genemine_core.runner import Runner, usable_cores
from genemine_core.settings import AccuracySettings, Settings
from genemine_core.study import Study
from genemine_core.validation import names
from genemine_core.validation.accuracy import nested_accuracy, optimistic_accuracy
from genemine_core.validation.headline import measure_headline
from genemine_core.validation.prediction import predict

STUDIES = ("colon", "leukemia", "srbct", "prostate", "hedenfalk", "vantveer")


def plain_pipelines() -> dict[str, Pipeline]:
    trees = SelectFromModel(ExtraTreesClassifier(random_state=0), max_features=20, threshold=-np.inf)
    selectors = {"top 20 by F": SelectKBest(k=20), "top 20 by ExtraTrees": trees}
    return {name: make_pipeline(step, StandardScaler(), LogisticRegression()) for name, step in selectors.items()}


def fold_values(study: Study, training: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Training and test samples × genes, prepared as GeneMine does it, and the genes' rows."""
    prepared = prepare(study, columns=study.used_columns[training])
    return prepared.values.T, prepared.apply(study.used_columns[~training]).T, prepared.rows


def simulated(runner: Runner, seeds: int = 40) -> pd.DataFrame:
    """The headline against the truth: the signature's balanced accuracy on 300 new samples."""
    rows = []
    for name, make in SIMULATIONS.items():
        for seed in range(seeds):
            study, cohort = make(seed)
            signature = Analysis(study).signature(runner)
            accuracy = predict(signature, cohort).accuracy
            assert accuracy
            low, high = signature.training.interval
            peer = plain_pipelines()["top 20 by F"].fit(study.values.T, study.classes)
            rows.append(
                {
                    "study": name,
                    "headline": signature.training.balanced_accuracy,
                    "new samples": accuracy.balanced_accuracy,
                    "below the interval": accuracy.balanced_accuracy < low,
                    "above it": accuracy.balanced_accuracy > high,
                    "top 20 by F": balanced_accuracy_score(cohort.classes, peer.predict(cohort.values.T)),
                }
            )
    return _with_mean(pd.DataFrame(rows).groupby("study", sort=False).mean())


def peers(runner: Runner, studies: tuple[str, ...] = STUDIES) -> pd.DataFrame:
    """Balanced accuracy on the same 20 × 5 folds, with the same preparation."""
    rows = {}
    for name in studies:
        study = real_study(name)
        headline = measure_headline(study, Settings(accuracy=AccuracySettings(repeats=20)), runner)
        folds = headline.folds
        calls = list(runner.map(_peer_calls, (study, folds.classes), list(folds.training), name))
        rows[name] = {
            "headline": headline.balanced_accuracy,
            **dict(zip(["low", "high"], headline.interval, strict=True)),
        }
        for peer in calls[0]:
            called = np.concatenate([fold[peer] for fold in calls])
            rows[name][peer] = balanced_accuracy_score(folds.classes[folds.tested], called)
    return _with_mean(pd.DataFrame(rows).T)


def _peer_calls(shared: tuple[Study, np.ndarray], training: np.ndarray) -> dict[str, np.ndarray]:
    study, classes = shared
    train, test, _ = fold_values(study, training)
    return {name: peer.fit(train, classes[training]).predict(test) for name, peer in plain_pipelines().items()}


def shuffled(runner: Runner, shuffles: int = 20) -> pd.DataFrame:
    """Colon with its labels shuffled, where the truth is 0.5."""
    colon, rows = real_study("colon"), []
    for seed in range(shuffles):
        study = colon.with_column("class", np.random.default_rng(seed).permutation(colon.classes).tolist())
        nested, optimistic = measure_headline(study, runner=runner), optimistic_accuracy(study, runner=runner)
        rows.append(
            {
                "nested headline": nested.balanced_accuracy,
                "optimistic headline": optimistic.headline.balanced_accuracy,
                "optimistic linear SVM": optimistic.performance(names.RELEVANT, "SVM, linear").balanced_accuracy,
                "interval above chance": nested.beats_chance,
            }
        )
    return pd.DataFrame(rows).astype(float).agg(["mean", "std"])


def chance(runner: Runner, seeds: int = 200) -> pd.DataFrame:
    """The share of studies without signal whose interval lies above chance. It should be 0.025 or less."""
    shares = {
        f"{first} + {second}": np.mean(
            [
                measure_headline(simulate(seed, [first, second], 0, 0, genes=500)[0], runner=runner).beats_chance
                for seed in range(seeds)
            ]
        )
        for first, second in ((6, 6), (15, 15), (30, 10))
    }
    return pd.Series(shares).to_frame("above chance")


def golub(runner: Runner) -> pd.DataFrame:
    """A signature from Golub's 38 training samples, on his 34 test samples."""
    study = real_study("leukemia")
    train, test = halves(study, np.array(study.column("split")) == "train")
    prediction = predict(Analysis(train).signature(runner), test)
    assert prediction.accuracy
    print(
        f"{prediction.accuracy.errors} errors in {prediction.accuracy.samples}", *prediction.notes, *prediction.warnings
    )
    return prediction.calls[prediction.calls["outcome"] != "right"]


def batches(runner: Runner, seeds: int = 20) -> pd.DataFrame:
    """No gene is related to the class, but a batch matches it in 80% of samples and moves a fifth of the genes."""
    rows = []
    for seed in range(seeds):
        study, rng = simulate(seed, [40, 40], markers=0, effect=0)[0], np.random.default_rng(seed)
        batch = (np.arange(80) >= 40) ^ (np.arange(80) % 5 == 0)
        moved = study.values + np.outer(rng.normal(size=2000) * (rng.random(2000) < 0.2), batch)
        study = replace(study, values=moved).with_column("batch", batch.tolist())
        studies = {"batch not named": study, "batch named": replace(study, batch_column="batch")}
        rows.append({name: measure_headline(it, runner=runner).balanced_accuracy for name, it in studies.items()})
    return pd.DataFrame(rows).agg(["mean", "std"])


def li2004(runner: Runner) -> pd.DataFrame:
    """Acc, pP and dP on colon under the preset, for Tables 5 and 6. 'Your genes' are the paper's own 20."""
    colon = real_study("colon")
    published = AccuracySettings(own_genes=tuple(colon.gene_names[row] for row in TABLE_2_ROWS))
    analysis = Analysis(colon, replace(Settings.preset("li2004"), accuracy=published))
    tables = [result.table() for result in (analysis.optimistic(runner), analysis.accuracy(runner))]
    columns = ["protocol", "classifier", "gene_set", "genes", "accuracy", "accuracy_sd", "precision", "recall"]
    return pd.concat(tables)[columns].set_index(columns[:3])


def speed(runner: Runner, studies: tuple[str, ...] = ("colon", "leukemia", "srbct")) -> pd.DataFrame:
    """The default nested table. The plain loop is handed each fold's genes, so it chooses none."""
    rows = {}
    for name in studies:
        study = real_study(name)
        result = nested_accuracy(study, runner=runner)
        loop = Parallel(n_jobs=runner.threads or usable_cores())
        tasks = [(study, *fold) for fold in zip(result.folds.training, result.chosen, strict=True)]
        loop(delayed(_plain_fold)(*task) for task in tasks[:4])  # Starts the workers, which is not timed.
        start = time.perf_counter()
        loop(delayed(_plain_fold)(*task) for task in tasks)
        plain = time.perf_counter() - start
        fits = seconds(lambda: nested_accuracy(study, None, runner, [result]).table())  # noqa: B023
        whole = seconds(lambda: nested_accuracy(study, None, runner).table())  # noqa: B023
        rows[name] = {"plain loop, s": plain, "same fits, s": fits, "times faster": plain / fits}
        rows[name] |= {"with gene selection, s": whole, "times faster with it": plain / whole}
    return pd.DataFrame(rows).T


def _plain_fold(study: Study, training: np.ndarray, chosen: dict[str, np.ndarray]) -> list[list[float]]:
    """scikit-learn has no Mahalanobis classifier, so the cheaper nearest centroid stands in for it."""
    train, test, rows = fold_values(study, training)
    classes = Design.of(study).classes
    sets = [np.flatnonzero(np.isin(rows, genes)) for genes in chosen.values() if len(genes)]
    sets += [np.random.default_rng(0).choice(len(rows), len(sets[0]), replace=False), np.arange(len(rows))]
    models = [SVC(kernel="linear"), *(SVC(kernel="poly", degree=d, gamma="auto", coef0=1) for d in names.DEGREES)]
    models += [
        LinearDiscriminantAnalysis(),
        LogisticRegression(max_iter=2000),
        NearestCentroid(),
        KNeighborsClassifier(3),
    ]
    truth, measures = classes[~training], []
    members = np.eye(classes.max() + 1)[truth]
    for genes in sets:
        for model in models:
            fitted = make_pipeline(StandardScaler(), model).fit(train[:, genes], classes[training])
            calls = fitted.predict(test[:, genes])
            scores = getattr(fitted, "decision_function", None) or fitted.predict_proba
            margins = scores(test[:, genes])
            measures.append(
                [
                    accuracy_score(truth, calls),
                    balanced_accuracy_score(truth, calls),
                    precision_score(truth, calls, average="macro", zero_division=0),
                    recall_score(truth, calls, average="macro"),
                    roc_auc_score(truth if margins.ndim == 1 else members, margins),
                ]
            )
    return measures


def _with_mean(table: pd.DataFrame) -> pd.DataFrame:
    return pd.concat([table, table.mean().to_frame("mean").T])


PARTS: dict[str, Callable[[Runner], pd.DataFrame]] = {
    part.__name__: part for part in (simulated, chance, peers, shuffled, golub, batches, li2004, speed)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=PARTS)
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    for part in arguments.parts:
        print(f"\n{part}: {PARTS[part].__doc__}")
        print(PARTS[part](Runner(threads=arguments.threads)).round(3).to_string())
