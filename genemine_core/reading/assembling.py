"""Puts matrices, labels and annotation together as a Study."""

from dataclasses import replace

import numpy as np

from genemine_core.errors import InputError
from genemine_core.reading import limits, words
from genemine_core.reading.annotation import annotated, own_names
from genemine_core.reading.classes import could_be_classes, find_column, likely_class_column, tidy_labels
from genemine_core.reading.editing import choose_column
from genemine_core.reading.files import Sources, open_files
from genemine_core.reading.joining import join
from genemine_core.reading.layout import Hints, Orientation
from genemine_core.reading.matrix import Matrix
from genemine_core.reading.numbers import Decimal
from genemine_core.reading.sheets import Sheet, add_sheet, names_samples_of
from genemine_core.reading.sorting import read_annotation, read_labels, sort_extras, sort_files
from genemine_core.settings.checks import check_choice
from genemine_core.study import Study, some_of

_MISSING_CODES = (-999, -9999, -99999)
_NUMBERED_SAMPLES = "The samples have no names, so they were numbered: S1, S2 and so on."


def read_study(
    matrix: Sources,
    *,
    labels: Sources | None = None,
    annotation: Sources | None = None,
    class_column: str | None = None,
    subject_column: str | None = None,
    batch_column: str | None = None,
    sheet: str | None = None,
    orientation: Orientation = "auto",
    decimal: Decimal = "auto",
) -> Study:
    """Read a study from paths, folders, archives or uploads. Its `notes` say what was set aside or repaired.

    `matrix` may hold all the files at once: each is recognised as values, labels or annotation. `sheet` names the
    sheet of a workbook that has the values. The class column is guessed; the subject and batch columns never are.
    Raises an InputError that names the place and the fix.
    """
    check_choice("The orientation", orientation, Orientation)
    check_choice("The decimal mark", decimal, Decimal)
    asked = frozenset(words.plain(name) for name in (class_column, subject_column, batch_column) if name)
    label_files = [read_labels(file) for file in open_files(labels)]
    hints = Hints(orientation, decimal, label_names=asked)
    parts = sort_files(open_files(matrix), hints, sheet, [sheets[0] for sheets in label_files])
    whole = join(parts.matrices)
    parts.matrices.clear()
    whole.notes[:0] = parts.notes
    _check_values(whole)
    for at, sheets in enumerate(label_files):
        if len(sheets) > 1:
            parts.sheets[at] = max(sheets, key=lambda each: names_samples_of(each, whole))
    given = _add_labels(whole, parts.sheets)
    _drop_empty_samples(whole)
    study = _as_study(whole, given, class_column, subject_column, batch_column)
    for table in [*parts.annotations, *map(read_annotation, open_files(annotation))]:
        study = annotated(study, table)
    return study


def add_files(study: Study, files: Sources | None = None, *, annotation: Sources | None = None) -> Study:
    """Add labels or gene annotation to a study. New labels that hold classes take over as the class column."""
    numbered = list(study.samples) == [f"S{number}" for number in range(1, len(study.samples) + 1)]
    samples = None if numbered and _NUMBERED_SAMPLES in study.notes else list(study.samples)
    own = {name: list(cells) for name, cells in study.sheet.items()}
    matrix = Matrix(study.name, study.values, list(study.gene_ids), samples, own, sheet_is_labels=False)
    parts = sort_extras(open_files(files), matrix)
    given = _add_labels(matrix, parts.sheets)
    tidied = {name: tidy_labels(name, cells) for name, cells in matrix.sheet.items() if name not in study.sheet}
    study = replace(study, notes=(*study.notes, *parts.notes, *matrix.notes))
    for name, (cells, _) in tidied.items():
        study = study.with_column(name, cells)
    if column := likely_class_column({name: study.sheet[name] for name in [*given, *tidied]}, given):
        study = choose_column(study, "class", column)
        study = replace(study, notes=(*study.notes, *tidied.get(column, ([], []))[1]))
    for table in [*parts.annotations, *map(read_annotation, open_files(annotation))]:
        study = annotated(study, table)
    return study


def _check_values(matrix: Matrix) -> None:
    values = matrix.values
    limits.check_shape(matrix.name, *values.shape)
    lowest, highest = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
    if np.isnan(highest) or highest == -np.inf:
        raise InputError(f"All values in '{matrix.name}' are missing. Save or export it again.")
    if highest == np.inf:
        row, column = np.argwhere(values == np.inf)[0]
        gene = f"'{matrix.gene_ids[row]}'" if matrix.gene_ids else f"{row + 1:,}"
        raise InputError(
            f"In '{matrix.name}', gene {gene} is infinite in sample '{matrix.sample_names[column]}'. "
            "Give a number there, or leave the cell empty."
        )
    if lowest in _MISSING_CODES and np.nanmin(values, where=values > lowest, initial=np.inf) > lowest / 10:
        coded = values == lowest
        values[coded] = np.nan
        matrix.notes.append(
            f"{coded.sum():,} of the values were {lowest:g}, far below all others, and were read as missing."
        )
    if lowest == -np.inf:
        endless = np.isneginf(values)
        values[endless] = floor = np.nanmin(values, where=~endless, initial=np.inf)
        matrix.notes.append(
            f"{endless.sum():,} of the values were -Inf, the log of zero. "
            f"They were raised to {floor:.4g}, the lowest of the others."
        )


def _add_labels(matrix: Matrix, sheets: list[Sheet]) -> list[str]:
    """Returns the columns that were given as labels, those from label files first."""
    own = [name for name, cells in matrix.sheet.items() if matrix.sheet_is_labels and len(set(cells)) > 1]
    given = []
    for sheet in sheets:
        added = add_sheet(matrix, sheet)
        given += added if sheet.is_labels else []
    return list(dict.fromkeys(given)) or own


def _drop_empty_samples(matrix: Matrix) -> None:
    empty = np.isnan(matrix.values[0])
    empty[empty] = np.isnan(matrix.values[:, empty]).all(axis=0)
    if empty.any():
        names = matrix.samples = matrix.sample_names
        matrix.notes.append(
            f"Set aside, since they hold no values: {some_of(names[at] for at in np.flatnonzero(empty))}."
        )
        matrix.keep_samples(~empty)


def _as_study(matrix: Matrix, given: list[str], *roles: str | None) -> Study:
    notes = matrix.notes
    if matrix.samples is None:
        notes.append(_NUMBERED_SAMPLES)
    if matrix.gene_ids is None:
        notes.append("The genes have no ids, so they were numbered: G1, G2 and so on.")
    elif unnamed := matrix.gene_ids.count(""):
        notes.append(
            f"{unnamed:,} of the genes have no id, and were named by their number, as G{matrix.gene_ids.index('') + 1}."
        )
    ids = tuple(gene or f"G{row}" for row, gene in enumerate(matrix.gene_ids or [""] * len(matrix.values), start=1))
    tidied = {name: tidy_labels(name, cells) for name, cells in matrix.sheet.items()}
    sheet = {name: tuple(cells) for name, (cells, _) in tidied.items()}
    class_column, subject_column, batch_column = (find_column(sheet, name) for name in roles)
    if class_column is None:
        free = {name: cells for name, cells in sheet.items() if name not in (subject_column, batch_column)}
        class_column = likely_class_column(free, [name for name in given if name in free])
        others = [name for name in free if name not in (class_column, "file") and could_be_classes(free[name])]
        if class_column and others and words.CLASS.rank(class_column) > 0:
            notes.append(f"The classes were taken from the column '{class_column}', not from {some_of(others)}.")
    notes += [note for name in (class_column, subject_column, batch_column) if name for note in tidied[name][1]]
    symbols, descriptions, id_notes = own_names(matrix)
    study = Study(
        matrix.values,
        ids,
        tuple(name or f"S{number}" for number, name in enumerate(matrix.sample_names, start=1)),
        sheet,
        class_column,
        subject_column,
        batch_column,
        symbols=symbols,
        descriptions=descriptions,
        notes=(*notes, *id_notes),
        name=matrix.name,
    )
    if class_column and (unlabelled := [s for s, label in zip(study.samples, study.classes, strict=True) if not label]):
        study = study.with_note(f"These samples have no class, and take no part: {some_of(unlabelled)}.")
    return study
