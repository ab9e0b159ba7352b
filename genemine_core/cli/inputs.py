"""The options that say how to read a study, and `genemine inspect`."""

import argparse
import json
from typing import Any, get_args

import numpy as np

from genemine_core.errors import InputError
from genemine_core.reading import editing, read_study
from genemine_core.reading.layout import Orientation
from genemine_core.reading.numbers import Decimal
from genemine_core.reading.suggestions import Role, Suggestion, suggestions
from genemine_core.study import Study

FROM_NAMES = "from-names"
"""In place of a column's name: derive the column from the samples' names or titles."""

_PREVIEW = 4


def add_input_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "matrix", metavar="MATRIX", nargs="+", help="the values; several files, a folder or an archive are joined"
    )
    add = parser.add_argument_group("input").add_argument
    add("--labels", metavar="FILE", action="append", help="a sample sheet, a list of labels or a CLS file")
    add("--annotation", metavar="FILE", action="append", help="a GPL annotation, CHIP file or id-to-symbol table")
    add("--class-column", metavar="NAME", help=f"the column of classes, or {FROM_NAMES} (default: the likeliest)")
    add("--subject-column", metavar="NAME", help=f"the column of patients that gave several samples, or {FROM_NAMES}")
    add("--batch-column", metavar="NAME", help="the column of batches")
    add("--reference", metavar="CLASS", help="the class that fold changes are measured against")
    add(
        "--compare",
        metavar="CLASS",
        nargs="+",
        default=[],
        help="one class against the rest, or only these classes against the last",
    )
    add("--exclude", metavar="SAMPLE", nargs="+", action="extend", default=[], help="leave these samples out")
    add("--keep", metavar="COLUMN=LABEL", action="append", default=[], help="keep only such samples; may be repeated")
    add("--sheet", metavar="NAME", help="the sheet of a workbook that has the values")
    add("--orientation", choices=get_args(Orientation), default="auto", help="which way round a plain table lies")
    add("--decimal", choices=get_args(Decimal), default="auto", help="the decimal mark")


def study_from_arguments(arguments: argparse.Namespace) -> Study:
    columns: dict[Role, str | None] = {"class": arguments.class_column, "subject": arguments.subject_column}
    study = read_study(
        arguments.matrix,
        labels=arguments.labels,
        annotation=arguments.annotation,
        class_column=None if columns["class"] == FROM_NAMES else columns["class"],
        subject_column=None if columns["subject"] == FROM_NAMES else columns["subject"],
        batch_column=arguments.batch_column,
        sheet=arguments.sheet,
        orientation=arguments.orientation,
        decimal=arguments.decimal,
    )
    for role, column in columns.items():
        if column == FROM_NAMES:
            study = _from_names(editing.choose_column(study, role, None), role)
    study = editing.exclude(study, arguments.exclude)
    kept: dict[str, list[str]] = {}
    for rule in arguments.keep:
        name, equals, label = rule.partition("=")
        if not equals:
            raise InputError(f"--keep is '{rule}'. Give a column and a label, such as --keep split=train.")
        kept.setdefault(name, []).append(label)
    for name, labels in kept.items():
        study = editing.keep_subset(study, name, labels)
    study = study.comparing(*editing.find_classes(study, arguments.compare))
    return editing.choose_reference(study, arguments.reference) if arguments.reference else study


def advice(study: Study) -> list[str]:
    """A sentence for each likely column that is not in use, with the option that would use it."""

    def option(suggestion: Suggestion) -> str:
        column = suggestion.column if suggestion.column in study.sheet else FROM_NAMES
        return f"--{suggestion.role}-column " + (f'"{column}"' if " " in column else column)

    return [f"{suggestion.reason} If so, add {option(suggestion)}." for suggestion in suggestions(study)]


def inspect(arguments: argparse.Namespace) -> None:
    """Print how the files were read."""
    study = study_from_arguments(arguments)
    print(json.dumps(_facts(study)) if arguments.json else "\n".join(_lines(study)))


def _from_names(study: Study, role: Role) -> Study:
    found = next((suggestion for suggestion in suggestions(study) if suggestion.role == role), None)
    if found is None:
        raise InputError(f"No {role} can be told from the samples' names. Give a file of labels with that column.")
    return editing.accept(study, found)


def _notes(study: Study) -> list[str]:
    notes = editing.record(study)
    try:
        if study.class_sizes:
            study.check_comparable()
    except InputError as error:
        notes.append(str(error))
    return notes + advice(study)


def _facts(study: Study) -> dict[str, Any]:
    return {
        "name": study.name,
        "genes": len(study.gene_ids),
        "samples": len(study.samples),
        "missing": int(np.isnan(study.values).sum()),
        "value_sum": float(np.sum(study.values, where=~np.isnan(study.values))),
        "classes": study.class_sizes,
        "labels": {sample: label for sample, label in zip(study.samples, study.classes, strict=True) if label},
        "sample_names": study.samples,
        "columns": list(study.sheet),
        "class_column": study.class_column,
        "subject_column": study.subject_column,
        "batch_column": study.batch_column,
        "gene_ids": study.gene_ids,
        "symbols": study.symbols,
        "notes": _notes(study),
    }


def _lines(study: Study) -> list[str]:
    preview = [["", *study.samples[:_PREVIEW]]]
    if study.class_column:
        preview.append([study.class_column, *study.classes[:_PREVIEW]])
    for gene, values in zip(study.gene_names[:_PREVIEW], study.values[:_PREVIEW, :_PREVIEW], strict=True):
        preview.append([gene, *(f"{value:g}" for value in values)])
    widths = [max(map(len, column)) for column in zip(*preview, strict=True)]
    lines = [f"{study.name}: {study.summary()}", ""]
    lines += ["  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in preview]
    lines += ["", f"Missing values: {np.isnan(study.values).sum():,}"]
    if study.sheet:
        lines.append(f"Columns of labels: {', '.join(study.sheet)}")
    if len(study.class_sizes) > 1:
        lines.append(f"Reference class: {next(iter(study.class_sizes))}")
    return lines + [f"- {note}" for note in _notes(study)]
