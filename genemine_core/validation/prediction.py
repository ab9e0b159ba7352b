"""Applies a signature to another cohort."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from genemine_core.errors import InputError
from genemine_core.preparing.design import codes
from genemine_core.study import Study, some_of
from genemine_core.validation.cohort import MOST_WEIGHT_MISSING, Cohort, align_cohort
from genemine_core.validation.landmarks import FEWEST_FOR_A_LEVEL
from genemine_core.validation.measures import balanced_interval, effective_sizes, present_mean
from genemine_core.validation.signature import Signature

# Names such as S12 or tumour_3 recur in unrelated studies, so alone they prove nothing.
_COMMON_NAME = re.compile(r"[a-z]*[ _.-]?\d{1,3}")


@dataclass(frozen=True, eq=False)
class CohortAccuracy:
    """On the labelled samples that are new to the signature and got a call."""

    confusion: np.ndarray
    """True classes × calls."""
    balanced_accuracy: float
    """Over the classes that the cohort has."""
    interval: tuple[float, float]

    @property
    def samples(self) -> int:
        return int(self.confusion.sum())

    @property
    def errors(self) -> int:
        return self.samples - int(np.trace(self.confusion))


@dataclass(frozen=True, eq=False)
class Prediction:
    class_names: tuple[str, ...]
    calls: pd.DataFrame
    """A row a sample, in the file's order. `predicted` is empty where no call is safe, and `note` says why."""
    accuracy: CohortAccuracy | None
    fold_changes: pd.DataFrame | None
    """Each panel gene's log2 fold change in both cohorts, where labels allow it."""
    notes: tuple[str, ...]
    warnings: tuple[str, ...]


def predict(signature: Signature, study: Study, *, recentre: bool = False) -> Prediction:
    """Call each sample of a study. Its labels, if any, serve only to score the calls.

    `recentre` gives each gene its training mean and spread. That bridges platforms, but only holds for a cohort
    with a like mix of classes.
    """
    columns = np.array([i for i, sample in enumerate(study.samples) if sample not in study.excluded], dtype=np.intp)
    if not len(columns):
        raise InputError("The cohort has no samples to call. Include some.")
    cohort = align_cohort(signature, study, columns, recentre=recentre)
    names = signature.training.class_names
    samples = [study.samples[column] for column in columns]
    subjects = [study.column(study.subject_column)[column] for column in columns]
    labels = [study.column(study.class_column)[column] for column in columns]
    known = _known_samples(signature, cohort, samples, subjects)
    if not recentre and 0 < (known == "").sum() < len(known):
        cohort = _aligned_apart(signature, study, columns, cohort, known == "")

    scores = signature.discriminant.scores(cohort.values[: signature.size])
    withheld = _reasons_to_withhold(signature, cohort)
    called, best = withheld == "", scores.argmax(axis=1)
    probabilities = np.where(called[:, None], signature.probabilities(scores), np.nan)
    truth = _class_codes(signature, labels)
    scored = called & (known == "") & (truth >= 0)

    calls = pd.DataFrame({"sample": samples, "predicted": np.where(called, np.array(names)[best], "")})
    calls["confidence"] = probabilities.max(axis=1)
    if any(labels):
        calls["class"] = labels
        calls["outcome"] = np.where(scored, np.where(best == truth, "right", "wrong"), "not scored")
    calls["in_training"] = known != ""
    calls["note"] = [" ".join(filter(None, pair)) for pair in zip(withheld, known, strict=True)]
    calls[[f"probability_{name}" for name in names]] = probabilities

    units = codes(subject or index for index, subject in enumerate(subjects))
    return Prediction(
        names,
        calls,
        _accuracy(len(names), truth[scored], best[scored], units[scored]) if scored.any() else None,
        _fold_changes(signature, cohort.values[: signature.size, scored], truth[scored]),
        cohort.notes,
        (*cohort.warnings, *_warnings(signature, calls, labels, truth)),
    )


def with_known_classes(signature: Signature, study: Study) -> Study:
    """Take as the class column the one that names the signature's classes most often, if any does."""

    def known(column: str | None) -> int:
        return int((_class_codes(signature, list(study.column(column))) >= 0).sum())

    best = max([study.class_column, *study.sheet], key=known)
    return study if best == study.class_column else replace(study, class_column=best, compared=(), reference=None)


def left_out_samples(study: Study) -> Study | None:
    """As a cohort, the samples that took no part in a study's analysis."""
    if len(study.used_columns) == len(study.samples):
        return None
    trained = dict.fromkeys((study.samples[column] for column in study.used_columns), "in the training set")
    return replace(study, excluded=trained, compared=())


def _aligned_apart(signature: Signature, study: Study, columns: np.ndarray, whole: Cohort, new: np.ndarray) -> Cohort:
    """Training samples in the same file are on the right scale, and would hide that the new ones are not."""
    fresh, values = align_cohort(signature, study, columns[new]), whole.values.copy()
    values[:, new] = fresh.values
    return replace(fresh, values=values, residuals=signature.landmarks.compare(values))


def _reasons_to_withhold(signature: Signature, cohort: Cohort) -> np.ndarray:
    landmarks, residuals = signature.landmarks, cohort.residuals
    missing = signature.discriminant.shares @ np.isnan(cohort.values[: signature.size])
    many = (~np.isnan(cohort.values)).sum(axis=0) >= FEWEST_FOR_A_LEVEL
    reach = 6 * landmarks.level_deviation + np.where(many, 1, 4) * np.median(landmarks.deviations)
    unlike = (np.abs(residuals.levels) > reach) | (residuals.scatters > np.where(many, 3, 6) * landmarks.scatter)
    return np.select(
        [missing > MOST_WEIGHT_MISSING, unlike],
        ["No call: too many panel genes are missing.", "No call: its values are unlike any training sample's."],
        "",
    )


def _known_samples(signature: Signature, cohort: Cohort, samples: list[str], subjects: list[str]) -> np.ndarray:
    """For each sample, why it is not new to the signature; or nothing."""
    training = signature.training
    standard = cohort.residuals.standard
    shared = ~np.isnan(standard).all(axis=1)
    marks = signature.landmarks.bits()[:, shared] * 2.0 - 1
    signs = np.where(np.isnan(standard[shared]), 0, np.where(standard[shared] > 0, 1.0, -1.0))
    counts = np.abs(signs).sum(axis=0)
    likeness = marks @ signs / np.maximum(counts, 1)
    # How alike two different samples can be depends on the study: the training samples' nearest neighbours show it.
    usual = float(np.median(np.sort(marks @ marks.T, axis=1)[:, -2]) / shared.sum())
    by_name = {name.casefold(): index for index, name in enumerate(training.samples)}
    reasons = []
    for sample, subject, alike, count in zip(samples, subjects, likeness.T, counts, strict=True):
        namesake, telling = by_name.get(sample.casefold()), count >= FEWEST_FOR_A_LEVEL
        if namesake is not None and (
            not telling or not _COMMON_NAME.fullmatch(sample.casefold()) or alike[namesake] >= 0.4 + 0.6 * usual
        ):
            reasons.append("In the training set.")
        elif telling and alike.max() >= 0.7 + 0.3 * usual:
            reasons.append(f"In the training set, as '{training.samples[alike.argmax()]}'.")
        else:
            reasons.append("From a subject in the training set." if subject in training.subjects else "")
    return np.array(reasons)


def _class_codes(signature: Signature, labels: list[str]) -> np.ndarray:
    """Each label's class in the signature, or -1."""
    training = signature.training
    exact = {name: code for code, name in enumerate(training.class_names)}
    loose = {name.strip().casefold(): code for name, code in exact.items()}
    found = np.array([exact.get(label, loose.get(label.strip().casefold(), -1)) for label in labels])
    if training.against_rest and (found == 1).any():
        found[(found < 0) & np.array([bool(label) for label in labels])] = 0
    return found


def _warnings(signature: Signature, calls: pd.DataFrame, labels: list[str], truth: np.ndarray) -> list[str]:
    training, warnings = signature.training, []
    if training.interval[0] <= 1 / len(training.class_names):
        warnings.append("In its own study, this signature did not clearly beat chance.")
    if len(known := calls["sample"][calls["in_training"]]):
        warnings.append(
            f"Not new to the signature, and so left out of the accuracy ({len(known)} of {len(calls)} samples): "
            f"{some_of(known)}."
        )
    if len(uncalled := calls["sample"][calls["predicted"] == ""]):
        warnings.append(f"No call is safe for {len(uncalled)} of {len(calls)} samples: {some_of(uncalled)}.")
    if foreign := sorted({label for label, code in zip(labels, truth, strict=True) if label and code < 0}):
        warnings.append(
            f"Samples labelled {some_of(foreign)} are left out of the accuracy, as the signature knows only "
            f"{some_of(training.class_names, 12)}. Use those names, or choose another class column."
        )
    return warnings


def _accuracy(count: int, truth: np.ndarray, calls: np.ndarray, subjects: np.ndarray) -> CohortAccuracy:
    confusion = np.bincount(truth * count + calls, minlength=count * count).reshape(count, count)
    present, dense = np.unique(truth, return_inverse=True)
    recalls = np.diag(confusion)[present] / confusion.sum(axis=1)[present]
    sizes = effective_sizes(dense, subjects, np.ones(len(truth)))
    return CohortAccuracy(confusion, float(recalls.mean()), balanced_interval(recalls, sizes))


def _fold_changes(signature: Signature, values: np.ndarray, truth: np.ndarray) -> pd.DataFrame | None:
    names, size = signature.training.class_names, signature.size
    means = np.array([present_mean(values[:, truth == code]) for code in range(len(names))])
    table = pd.DataFrame(
        {
            "gene": signature.genes.names[:size] * (len(names) - 1),
            "id": signature.panel * (len(names) - 1),
            "class": np.repeat(names[1:], size),
            "against": names[0],
            "log2_fold_change_training": signature.fold_changes(signature.landmarks.class_means[:, :size]).ravel(),
            "log2_fold_change_cohort": signature.fold_changes(means).ravel(),
        }
    )
    table = table[table["class"].isin([names[code] for code in np.unique(truth)])]
    return table.reset_index(drop=True) if table["log2_fold_change_cohort"].notna().any() else None
