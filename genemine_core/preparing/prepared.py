"""Turns a study into the matrix that the analyses see."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from genemine_core.errors import InputError
from genemine_core.preparing import filters
from genemine_core.preparing.counts import common_depth, hidden_depths, log_offset, thin
from genemine_core.preparing.design import Design
from genemine_core.preparing.scale import HIGHEST_COUNT, recognise_scale, typical_cells
from genemine_core.preparing.transform import Transform
from genemine_core.settings import PreparationSettings
from genemine_core.study import Study, some_of

_MOST_ANCHORS = 2000
_SCALE_NAMES = {"counts": "counts", "linear": "linear intensities", "log": "log values"}


@dataclass(frozen=True, eq=False)
class Prepared:
    """Complete values of the genes that take part, in an order that does not depend on the file's.

    Analyses work on positions in this matrix. Their results hold `rows`, which refer to the study.
    """

    values: np.ndarray
    """Genes × samples, for figures, fold changes and classifiers."""
    rows: np.ndarray
    """Each gene's row in the study."""
    columns: np.ndarray
    """Each sample's column in the study."""
    set_aside: np.ndarray
    """For each row of the study, a position in `filters.SET_ASIDE`."""
    transform: Transform
    notes: tuple[str, ...]
    """What was done and why, a sentence each."""
    study: Study
    seed: int
    depths: np.ndarray | None = None
    """Each sample's relative depth, for counts that are scaled by it, here or before the file was made."""

    @cached_property
    def tested(self) -> np.ndarray:
        """The values for significance tests: counts are thinned to a common depth first."""
        depths = self.depths
        if depths is None:
            return self.values
        counts, depth = self.study.values[np.ix_(self.rows, self.columns)], common_depth(depths)
        if self.transform.scale != "counts":
            counts *= depths
        counts = thin(counts, depth / depths, [self.study.samples[i] for i in self.columns], self.seed)
        counts *= np.maximum(depth / depths, 1)
        values = np.log2(counts + 1, out=counts)
        _fill_gaps(values)
        return values

    def positions(self, rows: np.ndarray) -> np.ndarray:
        """Where these rows of the study are in `values`, or -1 for a gene that was set aside."""
        position = np.full(len(self.set_aside), -1)
        position[self.rows] = np.arange(len(self.rows))
        return position[rows]

    def apply(self, columns: np.ndarray) -> np.ndarray:
        """Prepare other samples of the study with what was learned from these."""
        return self.transform.apply(self.study.values[np.ix_(self.rows, columns)])

    def for_comparing(self, design: Design) -> tuple[np.ndarray, Design]:
        """The tested values of the informative samples, adjusted for pairs and batches, with their design."""
        return design.comparable(self.tested)


def prepare(
    study: Study, settings: PreparationSettings | None = None, *, seed: int = 0, columns: np.ndarray | None = None
) -> Prepared:
    """Filter, normalise, log and fill, learning from `columns` alone (by default, all samples that take part)."""
    settings = settings or PreparationSettings()
    columns = study.used_columns if columns is None else columns
    raw = study.values.take(columns, axis=1)
    _check_samples(study, raw, columns)
    reasons = filters.first_pass(study, raw, settings)
    rows = filters.order_by_content(study, raw, _kept(reasons))
    raw = raw[rows]

    cells = typical_cells(raw)
    scale, why = recognise_scale(cells) if settings.scale == "auto" else (settings.scale, "the settings say so")
    transform = _bare_transform(scale, settings.normalisation, cells, np.nanmin(raw))
    if scale == "counts":
        _check_counts(study, raw, columns)
        sizes = _with_reference(replace(transform, normalisation="sample"), raw).depths(raw)
        enough = (raw >= settings.min_count * sizes / np.median(sizes)).sum(axis=1) >= max(2, len(columns) // 10)
        reasons[rows[~enough]] = filters.LOW_COUNT
    if settings.repeats != "keep":
        reasons[rows[filters.lesser_repeats(study, rows, np.nanmean(raw, axis=1), settings.repeats)]] = filters.REPEATED
    if len(_kept(reasons)) < len(rows):
        keep = reasons[rows] == filters.KEPT
        rows, raw = rows[keep], raw[keep]

    transform = _with_reference(transform, raw)
    if (depths := _depths(transform, raw)) is not None:
        transform = replace(transform, offset=max(transform.offset, log_offset(depths)))
    values = transform.with_gaps(raw)
    del raw
    gaps = int(np.isnan(values).sum())
    transform = replace(transform, fill=_fill_gaps(values))
    values.flags.writeable = False
    notes = _describe(transform, why, reasons, gaps, thinned=depths is not None)
    return Prepared(values, rows, columns, reasons, transform, notes, study, seed, depths)


def _depths(transform: Transform, raw: np.ndarray) -> np.ndarray | None:
    if transform.scale == "counts":
        return transform.depths(raw) if transform.normalisation == "sample" else None
    has_zeros = transform.scale == "linear" and transform.offset > 0
    return hidden_depths(raw) if has_zeros and transform.normalisation == "none" else None


def _kept(reasons: np.ndarray) -> np.ndarray:
    rows = np.flatnonzero(reasons == filters.KEPT)
    if not len(rows):
        common = filters.SET_ASIDE[np.bincount(reasons, minlength=1).argmax()]
        raise InputError(f"No gene is left to analyse (most often: {common}). Check the file and the preparation.")
    return rows


def _check_samples(study: Study, raw: np.ndarray, columns: np.ndarray) -> None:
    if not raw.size:
        raise InputError("There are no values to analyse. Add a matrix, or include some samples.")
    if (empty := np.isnan(raw).all(axis=0)).any():
        raise InputError(f"Sample {some_of(study.samples[i] for i in columns[empty])} has no values. Exclude it.")
    if (endless := np.isinf(raw)).any():
        row, column = np.argwhere(endless)[0]
        raise InputError(
            f"Gene '{study.gene_ids[row]}' is infinite in sample '{study.samples[columns[column]]}'. "
            "Give a number there, or leave the value missing."
        )


def _check_counts(study: Study, raw: np.ndarray, columns: np.ndarray) -> None:
    if np.nanmin(raw) < 0 or np.nanmax(raw) > HIGHEST_COUNT:
        raise InputError("Some values are negative or huge, so they are not counts. Set the scale to linear or log.")
    if (empty := np.nansum(raw, axis=0) == 0).any():
        raise InputError(f"Sample {some_of(study.samples[i] for i in columns[empty])} has no reads. Exclude it.")


def _bare_transform(scale: str, normalisation: str, cells: np.ndarray, lowest: float) -> Transform:
    """The transform's log, with nothing learned yet about single genes."""
    offset = noise = 0.0
    sizes = np.abs(cells[cells != 0])
    small = float(np.quantile(sizes, 0.05)) if len(sizes) else 1.0
    if scale == "counts":
        offset = 1.0
    elif scale == "linear" and lowest < 0:
        negative = cells[cells < 0]
        noise = max(-2 * float(np.median(negative)) if len(negative) else 0.0, small)
    elif scale == "linear" and lowest == 0:
        offset = min(1.0, float(np.median(sizes)) if len(sizes) else 1.0)
    if normalisation == "auto":
        normalisation = "sample" if scale == "counts" else "none"
    return Transform(scale, normalisation, offset, noise, np.empty(0, dtype=np.intp), np.empty(0), np.empty(0))


def _with_reference(transform: Transform, raw: np.ndarray) -> Transform:
    """Learn what samples are normalised towards."""
    if transform.normalisation == "none":
        return transform
    if transform.normalisation == "quantile":
        levels = np.linspace(0, 1, len(raw))
        target = np.zeros(len(raw))
        for column in raw.T:
            present = np.sort(transform.log(column[~np.isnan(column)]))
            target += np.interp(levels, np.linspace(0, 1, len(present)), present)
        return replace(transform, anchors=np.arange(len(raw)), reference=target / raw.shape[1])
    if transform.scale == "counts":
        totals = np.nansum(raw, axis=0)
        typical = np.nanmean(raw * (np.median(totals) / np.maximum(totals, 1)), axis=1)
    else:
        typical = np.nanmean(transform.log(raw), axis=1)
    count = min(max(len(raw) // 4, 100), _MOST_ANCHORS)
    anchors = np.sort(np.argsort(-typical, kind="stable")[:count])
    return replace(transform, anchors=anchors, reference=typical[anchors])


def _fill_gaps(values: np.ndarray) -> np.ndarray:
    """Put each gene's median into its gaps, and return the medians."""
    medians = np.empty(len(values))
    for start in range(0, len(values), 4096):
        part = values[start : start + 4096]
        ordered, gaps = np.sort(part, axis=1), np.isnan(part)
        present, genes = part.shape[1] - gaps.sum(axis=1), np.arange(len(part))
        medians[start : start + 4096] = middle = (ordered[genes, (present - 1) // 2] + ordered[genes, present // 2]) / 2
        np.copyto(part, middle[:, None], where=gaps)
    return medians


def _describe(transform: Transform, why: str, reasons: np.ndarray, gaps: int, *, thinned: bool) -> tuple[str, ...]:
    scale = transform.scale
    notes = ["Values were used as read." if scale == "raw" else f"Values were taken as {_SCALE_NAMES[scale]}: {why}."]
    if scale == "log":
        notes.append("No further log was taken.")
    elif transform.noise:
        notes.append(
            f"A generalised log2 was taken, which is linear near zero (within about {transform.noise:.3g}), "
            "so no gene is lost to negative values."
        )
    elif scale != "raw":
        notes.append(f"Log2 was taken after adding {transform.offset:.3g}." if transform.offset else "Log2 was taken.")
    if transform.normalisation == "quantile":
        notes.append("Samples were quantile-normalised.")
    elif transform.normalisation == "sample" and scale == "counts":
        notes.append(
            "Counts were scaled by library size (the median ratio of well-expressed genes). For significance "
            "tests they were thinned at random to a common depth."
        )
    elif transform.normalisation == "sample":
        notes.append("Each sample was shifted to a common level (the median difference of well-expressed genes).")
    elif thinned:
        notes.append(
            "The values are counts that were already scaled by library size. For significance tests they were turned "
            "back into counts, and thinned at random to a common depth."
        )
    for reason, count in zip(filters.SET_ASIDE[1:], np.bincount(reasons)[1:], strict=False):
        if count:
            notes.append(f"{count:,} {'gene was' if count == 1 else 'genes were'} set aside: {reason}.")
    if gaps:
        notes.append(f"{gaps:,} missing {'value was' if gaps == 1 else 'values were'} filled with the gene's median.")
    return tuple(notes)
