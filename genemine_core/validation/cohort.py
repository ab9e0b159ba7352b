"""Brings a new cohort onto a signature's scale, or says why that cannot be done."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from genemine_core.errors import InputError
from genemine_core.preparing import prepare
from genemine_core.settings import PreparationSettings
from genemine_core.study import Study, some_of
from genemine_core.validation.landmarks import FEWEST_FOR_A_LEVEL, Residuals, present_median
from genemine_core.validation.signature import Signature

MOST_WEIGHT_MISSING = 0.25
FEWEST_TO_RECENTRE = 10
_WIDEST_SCATTER = 1.8
_FEWEST_FOR_OFFSETS = 5
_WEAKEST_KINSHIP = 0.25
_LEVELS_BEYOND_SAMPLING = 3
_RECENTRE = (
    f"If the cohort has {FEWEST_TO_RECENTRE} or more samples and about the same mix of classes as the training study, "
    "choose to recentre each gene (--recentre). Otherwise give values processed as the training study's were."
)

_Conversions = dict[str, Callable[[np.ndarray], np.ndarray]]
_TO_LINEAR: _Conversions = {
    "The cohort holds log2 values, so the log was undone first.": np.exp2,
    "The cohort holds log2(value + 1), so the log was undone first.": lambda values: np.exp2(values) - 1,
    "The cohort holds log10 values, so the log was undone first.": lambda values: 10**values,
    "The cohort holds natural logs, so the log was undone first.": np.exp,
}
_TO_LOG: _Conversions = {
    "The cohort is not logged, so log2 was taken.": np.log2,
    "The cohort is not logged, so log2(value + 1) was taken.": lambda values: np.log2(values + 1),
    "The cohort is not logged, so log10 was taken.": np.log10,
    "The cohort is not logged, so the natural log was taken.": np.log,
    "The cohort's log10 values were turned into log2.": lambda values: values * np.log2(10),
    "The cohort's log2 values were turned into log10.": lambda values: values / np.log2(10),
    "The cohort's natural logs were turned into log2.": lambda values: values / np.log(2),
    "The cohort's log2 values were turned into natural logs.": lambda values: values * np.log(2),
}
_CONVERSIONS: _Conversions = {"": lambda values: values, **_TO_LINEAR, **_TO_LOG}
_FOR_SCALE = {"linear": _TO_LINEAR, "counts": _TO_LINEAR, "log": _TO_LOG, "raw": _TO_LINEAR | _TO_LOG}


@dataclass(frozen=True, eq=False)
class Cohort:
    values: np.ndarray
    """The panel and the landmarks × samples, on the signature's scale. NaN is missing or unusable."""
    residuals: Residuals
    notes: tuple[str, ...]
    """What was done."""
    warnings: tuple[str, ...] = ()
    """Why the calls deserve less trust."""


def align_cohort(signature: Signature, study: Study, columns: np.ndarray, *, recentre: bool = False) -> Cohort:
    """The values of these samples on the signature's scale. Raises an InputError where calls would be wrong."""
    rows, by_symbol = signature.genes.find(study)
    raw = study.values[np.ix_(rows, columns)]
    raw[(rows < 0)[:, None] | np.isinf(raw)] = np.nan
    _check_coverage(signature, raw, "are not in the file, or have no values")
    cohort = _recentred(signature, study, rows, columns) if recentre else _rescaled(signature, raw)
    cohort = _without_broken_genes(signature, cohort, raw)

    notes, warnings = list(cohort.notes), list(cohort.warnings)
    if by_symbol:
        notes.insert(0, "The file names its genes differently, so they were matched by symbol.")
    if lacking := _lacking(signature, cohort.values):
        warnings.append(
            f"{len(lacking)} of the panel's {signature.size} genes are missing or far off their usual level, and "
            f"take no part in the calls: {some_of(lacking, 10)}."
        )
    else:
        notes.insert(0, f"All {signature.size} genes of the panel were found.")
    return replace(cohort, notes=tuple(notes), warnings=tuple(warnings))


def _lacking(signature: Signature, values: np.ndarray) -> list[str]:
    names = signature.genes.names
    return [names[index] for index in np.flatnonzero(np.isnan(values[: signature.size]).all(axis=1))]


def _check_coverage(signature: Signature, values: np.ndarray, fault: str) -> None:
    share = signature.discriminant.shares @ np.isnan(values[: signature.size]).all(axis=1)
    if share > MOST_WEIGHT_MISSING:
        lacking = _lacking(signature, values)
        raise InputError(
            f"{len(lacking)} of the panel's {signature.size} genes {fault}: {some_of(lacking)}. They carry "
            f"{share:.0%} of the classifier's weight, and the limit is {MOST_WEIGHT_MISSING:.0%}. Give a file with "
            "these genes, or train a signature on the genes that both cohorts have."
        )


@dataclass(frozen=True, eq=False)
class _Reading:
    """The cohort under one guess at its scale."""

    conversion: str
    shift: float
    """What was taken off all prepared values."""
    values: np.ndarray
    residuals: Residuals
    offset: float
    """How far genes typically lie from their training means, beyond sampling error, in deviations."""
    scatter: float
    """As a multiple of the training samples'."""

    @property
    def misfit(self) -> float:
        """Up to 1 is good enough."""
        return max(self.offset, abs(np.log(max(self.scatter, 1e-9))) / np.log(_WIDEST_SCATTER))


def _rescaled(signature: Signature, raw: np.ndarray) -> Cohort:
    """Try the values as they are, then each common change of scale. The landmarks decide, never the labels."""
    _check_anchors(signature, raw)
    landmarks, warnings = signature.landmarks, []
    watched = int((~np.isnan(raw[: len(landmarks.deviations)])).any(axis=1).sum())
    many = watched - signature.size >= FEWEST_FOR_A_LEVEL
    if _is_centred(raw):
        means = np.average(landmarks.class_means, axis=0, weights=signature.training.class_sizes)
        if np.median(np.abs(means) / landmarks.deviations) > 0.1:
            raise InputError(f"Each gene of the cohort was centred on zero, as z-scores are. {_RECENTRE}")
        warnings.append("Each gene was centred within this cohort. The calls hold only if its mix of classes is alike.")

    plain = _read(signature, raw, "")
    best = plain
    if many and (plain is None or plain.shift or plain.misfit > 1):
        tried = ["", *_FOR_SCALE[signature.transform.scale]]
        readings = [reading for conversion in tried if (reading := _read(signature, raw, conversion))]
        # A needless shift is a sign of the wrong conversion, and a near tie goes to the values as they are.
        best = min(readings, key=lambda it: it.misfit + 0.2 * bool(it.shift) + 0.1 * bool(it.conversion), default=None)
    if best is None or best.misfit > 1 or (best.shift and not many):
        raise InputError(f"The cohort is not on the signature's scale{_why_not(best, many)}. {_RECENTRE}")

    kinship = _kinship(signature, best.values)
    if kinship < -_WEAKEST_KINSHIP:
        raise InputError(
            "Genes that are high in the training study are low in this cohort. If its ratios were taken the other way "
            "round, change the sign of its log values. If both were cut from one centred matrix, choose to recentre "
            "each gene (--recentre)."
        )
    if kinship < _WEAKEST_KINSHIP:
        warnings.append(
            "The genes' levels do not follow those in the training study. Check that each id is on its own row of "
            "values, and that ratios are to the same reference. Until then, do not rely on the calls."
        )

    notes = [best.conversion] if best.conversion else []
    if best.shift and signature.transform.scale == "linear":
        notes.append(f"All values were multiplied by {2**-best.shift:.3g}, to match the training samples' level.")
    elif best.shift:
        notes.append(f"All values were moved by {-best.shift:+.3g}, to match the training samples' level.")
    notes = notes or [f"The cohort is on the training study's scale, as checked on {watched} genes."]
    if not many:
        warnings.append("The file has few genes besides the panel's, so a small change of scale would go unseen.")
    levels = best.residuals.levels[~np.isnan(best.residuals.levels)]
    usual = max(landmarks.level_deviation, 0.2 * float(np.median(landmarks.deviations)))
    if many and len(levels) >= _FEWEST_FOR_OFFSETS and levels.std() > 2 * usual:
        warnings.append(
            f"The samples differ {levels.std() / usual:.1f} times as much in overall level as the training samples. "
            "If they were processed in different ways, give each group on its own."
        )
    if best.offset > 0.5:
        warnings.append(
            f"Genes typically lie {best.offset:.1f} standard deviations from their training levels, as after a change "
            "of laboratory or protocol. Expect more errors than the signature's own accuracy says."
        )
    return Cohort(best.values, best.residuals, tuple(notes), tuple(warnings))


def _kinship(signature: Signature, values: np.ndarray) -> float:
    """The correlation of the landmarks' levels in both cohorts, or 1 where there is too little to tell.

    Log ratios all lie near zero, so they pass the checks of level even with the wrong sign or the wrong ids.
    """
    landmarks, training = signature.landmarks, signature.training
    known = np.average(landmarks.class_means, axis=0, weights=training.class_sizes)
    levels = np.array([known, present_median(values.T)])[:, signature.size :]
    present = ~np.isnan(levels[1])
    if present.sum() < FEWEST_FOR_A_LEVEL or values.shape[1] < FEWEST_TO_RECENTRE:
        return 1.0
    levels = levels[:, present] - np.median(levels[:, present], axis=1, keepdims=True)
    levels /= landmarks.deviations[signature.size :][present]
    # Two halves of one centred matrix differ by sampling alone, and then always in opposite directions.
    if levels[0].var() < _LEVELS_BEYOND_SAMPLING / len(training.samples) or not levels[1].any():
        return 1.0
    return float(np.corrcoef(levels)[0, 1])


def _why_not(best: _Reading | None, many: bool) -> str:
    if best is None:
        return ""
    if best.misfit <= 1:
        return f": its genes lie {'higher' if best.shift > 0 else 'lower'}, and too few others show by how much"
    tried = ", whatever log or factor is applied" if many else ""
    if best.offset > 1:
        return f": its genes lie {best.offset:.1f} standard deviations from their training levels{tried}"
    return f": its samples vary {best.scatter:.2g} times as much as the training samples{tried}"


def _read(signature: Signature, raw: np.ndarray, conversion: str) -> _Reading | None:
    """None where the conversion makes no sense for these values."""
    transform, landmarks = signature.transform, signature.landmarks
    with np.errstate(all="ignore"):
        converted = _CONVERSIONS[conversion](raw)
    usable = np.abs(converted) < 1e30
    if usable.sum() < 0.8 * (~np.isnan(raw)).sum():
        return None
    converted = np.where(usable, converted, np.nan)
    filled = usable[transform.anchors if len(transform.anchors) else slice(None)].any(axis=0)

    def prepared(shift: float) -> np.ndarray:
        values = np.full(raw.shape, np.nan)
        moved = converted * np.exp2(-shift) if transform.scale == "linear" else converted - shift
        values[:, filled] = transform.with_gaps(moved[:, filled])
        return values[: len(landmarks.deviations)]

    shift, values = 0.0, prepared(0.0)
    residuals = landmarks.compare(values)
    if np.isnan(residuals.levels).all():
        return None
    if transform.normalisation == "none" and transform.scale != "counts" and _is_shifted(signature, residuals):
        for _ in range(4):  # Near zero a generalised log is not a log, so one step falls short.
            shift += _level(signature, residuals)
            values = prepared(shift)
            residuals = landmarks.compare(values)

    samples, training = int(filled.sum()), signature.training
    offsets = np.abs(present_median(residuals.standard.T))
    sampling = 2 / samples + len(training.class_names) / len(training.samples)
    offset = float(np.sqrt(max((1.4826 * np.nanmedian(offsets)) ** 2 - sampling, 0)))
    watched = (~np.isnan(offsets)).sum()
    scatter = float(np.nanmedian(residuals.scatters)) / max(landmarks.scatter, 1e-9)
    # A few genes may well sit close to a class by chance; only a wide scatter tells against them.
    return _Reading(
        conversion, shift, values, residuals, offset, scatter if watched >= FEWEST_FOR_A_LEVEL else max(scatter / 2, 1)
    )


def _level(signature: Signature, residuals: Residuals) -> float:
    """How far the cohort lies above the training samples. A generalised log shows that on its upper half only."""
    offsets, heights = present_median(residuals.plain.T), signature.landmarks.class_means.mean(axis=0)
    present = ~np.isnan(offsets)
    if signature.transform.noise:
        present &= heights >= np.median(heights[present])
    return float(np.median(offsets[present]))


def _is_shifted(signature: Signature, residuals: Residuals) -> bool:
    """Whether the cohort's level differs by more than samples do among themselves."""
    landmarks = signature.landmarks
    genes, samples = (~np.isnan(residuals.plain)).any(axis=1).sum(), (~np.isnan(residuals.levels)).sum()
    gene_error = float(np.median(landmarks.deviations)) / np.sqrt(genes)
    error = np.hypot(landmarks.level_deviation, gene_error) * np.sqrt(1 / samples + 1 / len(landmarks.marks))
    return bool(abs(_level(signature, residuals)) > max(3 * error, landmarks.level_deviation, 2 * gene_error))


def _is_centred(raw: np.ndarray) -> bool:
    """Whether each gene's mean or median was taken off."""
    varied = raw[np.fmax.reduce(raw, axis=1) > np.fmin.reduce(raw, axis=1)]
    if raw.shape[1] < 3 or not len(varied) or not (varied < 0).any():
        return False
    middles = np.minimum(np.abs(np.nanmean(varied, axis=1)), np.abs(np.nanmedian(varied, axis=1)))
    return bool(np.quantile(middles / np.nanstd(varied, axis=1), 0.75) < 0.01)


def _check_anchors(signature: Signature, raw: np.ndarray) -> None:
    transform = signature.transform
    wanted, found = len(transform.anchors), int((~np.isnan(raw[transform.anchors])).any(axis=1).sum())
    needed = int(0.9 * wanted) if transform.normalisation == "quantile" else min(wanted, 50)
    if found < needed:
        raise InputError(
            f"The signature normalises each sample on {wanted:,} genes besides its panel. The file has {found:,} of "
            f"them, and {needed:,} are needed. Give the whole matrix, not the panel's genes alone."
        )


def _recentred(signature: Signature, study: Study, rows: np.ndarray, columns: np.ndarray) -> Cohort:
    """Prepare the cohort on its own, and give each gene the mean and spread that it had in training."""
    if len(columns) < FEWEST_TO_RECENTRE:
        raise InputError(f"Recentring needs {FEWEST_TO_RECENTRE} or more samples, and the cohort has {len(columns)}.")
    landmarks, sizes = signature.landmarks, signature.training.class_sizes
    settings = PreparationSettings(scale="raw" if signature.transform.scale == "raw" else "auto", drop_controls=False)
    own = prepare(study, settings, columns=columns)
    rows = rows[: len(landmarks.deviations)]
    positions = np.where(rows < 0, -1, own.positions(rows))
    values = own.values[positions]
    values = (values - values.mean(axis=1, keepdims=True)) / np.maximum(values.std(axis=1, keepdims=True), 1e-12)
    means = np.average(landmarks.class_means, axis=0, weights=sizes)
    between = np.average((landmarks.class_means - means) ** 2, axis=0, weights=sizes)
    values = values * np.sqrt(landmarks.deviations**2 + between)[:, None] + means[:, None]
    values[(positions < 0)[:, None] | np.isnan(study.values[np.ix_(rows, columns)])] = np.nan
    mix = ", ".join(
        f"{name} {size / sum(sizes):.0%}" for name, size in zip(signature.training.class_names, sizes, strict=True)
    )
    return Cohort(
        values,
        landmarks.compare(values),
        ("Each gene was recentred to its mean and spread in the training study.",),
        (f"Recentred calls hold only if the cohort's mix of classes is near the training study's ({mix}).",),
    )


def _without_broken_genes(signature: Signature, cohort: Cohort, raw: np.ndarray) -> Cohort:
    """A panel gene that is constant or far off, as when a failed probe is written as zero, counts as missing."""
    size, landmarks = signature.size, signature.landmarks
    values = cohort.values.copy()
    if raw.shape[1] >= _FEWEST_FOR_OFFSETS:
        reach = 4 * landmarks.deviations[:size] + np.ptp(landmarks.class_means[:, :size], axis=0) / 2
        values[:size][np.abs(present_median(cohort.residuals.plain[:size].T)) > reach] = np.nan
        lowest, others = np.fmin.reduce(raw[:size], axis=1), raw[size:][~np.isnan(raw[size:])]
        for gene in np.flatnonzero(lowest == np.fmax.reduce(raw[:size], axis=1)):
            # A floor, such as a count of zero, is a true value, and other genes then have it too.
            if np.sum(others == lowest[gene]) <= 0.01 * len(others):
                values[gene] = np.nan
    _check_coverage(signature, values, "are missing, constant or far off their usual level")
    return replace(cohort, values=values)
