"""Edits of a study's labels. Each returns a new study that records the edit, so that the report can tell it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from genemine_core.errors import InputError
from genemine_core.reading.annotation import lacks_symbols
from genemine_core.reading.classes import find_column
from genemine_core.reading.names import match_names
from genemine_core.reading.suggestions import SAMPLE_NAME, Role, Suggestion
from genemine_core.reading.table import clean
from genemine_core.study import Study, some_of

_CLASS_NOTES = ("The classes were taken from the column", "These samples have no class")


def choose_column(study: Study, role: Role, column: str | None) -> Study:
    """Make a column the class, the subject or the batch. None leaves the role empty."""
    column = find_column(study.sheet, column)
    if role == "subject":
        return replace(study, subject_column=column)
    if role == "batch":
        return replace(study, batch_column=column)
    if column == study.class_column:
        return study
    notes = tuple(note for note in study.notes if not note.startswith(_CLASS_NOTES))
    return replace(study, class_column=column, reference=None, compared=(), notes=notes)


def accept(study: Study, suggestion: Suggestion) -> Study:
    if suggestion.column not in study.sheet:
        note = f"The column '{suggestion.column}' was derived from names. {suggestion.reason}"
        study = study.with_column(suggestion.column, suggestion.cells).with_note(note)
    return choose_column(study, suggestion.role, suggestion.column)


def choose_reference(study: Study, name: str) -> Study:
    """Make a class the one that fold changes are measured against."""
    return replace(study, reference=find_classes(study, [name])[0])


def find_classes(study: Study, names: Iterable[str]) -> list[str]:
    """The classes that the user means, in any letter case."""
    return _find(list(names), sorted(set(study.column(study.class_column)) - {""}), "class")


def exclude(study: Study, names: Iterable[str], reason: str = "excluded by the user") -> Study:
    return study.excluding(_find(list(names), study.samples, "sample"), reason)


def exclude_each(study: Study, reasons: Mapping[str, str]) -> Study:
    for name, reason in reasons.items():
        study = study.excluding([name], reason)
    return study


def include(study: Study, names: Iterable[str]) -> Study:
    """Take excluded samples back."""
    back = set(names)
    return replace(study, excluded={name: why for name, why in study.excluded.items() if name not in back})


def exclude_classes(study: Study, names: Sequence[str], reason: str = "excluded by the user") -> Study:
    for name in find_classes(study, names):
        members = zip(study.samples, study.column(study.class_column), strict=True)
        study = study.excluding([sample for sample, label in members if label == name], f"class '{name}' {reason}")
    return study


def keep_subset(study: Study, column: str, labels: Sequence[str]) -> Study:
    """Exclude each sample that has none of these labels in a column."""
    column = str(find_column(study.sheet, column))
    kept = _find(list(labels), sorted(set(study.sheet[column])), f"'{column}' label")
    if not kept:
        raise InputError(f"Choose at least one label of '{column}' to keep.")
    others = [sample for sample, cell in zip(study.samples, study.sheet[column], strict=True) if cell not in kept]
    return study.excluding(others, f"'{column}' is not {some_of(kept)}")


def rename_classes(study: Study, names: Sequence[str], new_name: str) -> Study:
    """Give classes a new name. Classes that end up with one name are merged."""
    old, new_name = find_classes(study, names), clean(new_name)
    if not old or not new_name:
        raise InputError("Choose one or more classes, and type their new name.")
    column = str(study.class_column)
    merged = len(old) > 1 or new_name in study.sheet[column]
    study = study.with_column(column, [new_name if label in old else label for label in study.sheet[column]])
    study = replace(study, reference=new_name if study.reference in old else study.reference, compared=())
    return study.with_note(f"Class {some_of(old, 32)} was {'merged into' if merged else 'renamed'} '{new_name}'.")


def group_by_name(study: Study, source: str, groups: Mapping[str, str]) -> Study:
    """Make classes from names. `groups` gives each class the text that its samples' names hold, in any letter case.

    Where a name holds several, and one of them holds the others, that one wins: 'non-tumour' over 'tumour'.
    """
    texts = {clean(text).casefold(): clean(label) or clean(text) for label, text in groups.items() if clean(text)}
    names = study.samples if source == SAMPLE_NAME else study.sheet[str(find_column(study.sheet, source))]
    labels = []
    for name in names:
        held = [text for text in texts if text in name.casefold()]
        held = [text for text in held if not any(text != other and text in other for other in held)]
        if len(held) > 1:
            raise InputError(f"'{name}' holds both {some_of(held)}. Type longer texts, so that each name holds one.")
        labels.append(texts[held[0]] if held else "")
    if unused := [text for text, label in texts.items() if label not in labels]:
        raise InputError(f"No {source} holds {some_of(unused)}. The names are such as {some_of(names, 3)}.")
    if not texts:
        raise InputError("Type a text for each group, such as 'control'.")
    column = "group by name"
    rules = "; ".join(f"'{label}' where it holds '{text}'" for text, label in texts.items())
    study = choose_column(replace(study.with_column(column, labels), compared=()), "class", column)
    return study.with_note(f"Samples were grouped by {source}: {rules}.")


def set_labels(study: Study, role: Role, labels: Mapping[str, str]) -> Study:
    """Type the class, subject or batch of single samples. A role with no column gets a new one."""
    column = getattr(study, f"{role}_column") or (role if role not in study.sheet else f"typed {role}")
    before = dict(zip(study.samples, study.sheet.get(column, study.column(None)), strict=True))
    changed = {sample: clean(label) for sample, label in labels.items() if clean(label) != before[sample]}
    if not changed:
        return study
    study = choose_column(study.with_column(column, list((before | changed).values())), role, column)
    edits = (f"{s} from '{before[s]}' to '{to}'" if before[s] else f"{s} to '{to}'" for s, to in changed.items())
    return study.with_note(f"The {role} of these samples was set by hand: {'; '.join(edits)}.")


def record(study: Study) -> list[str]:
    """All that was set aside, repaired, edited or excluded, a sentence each."""
    left_out: dict[str, list[str]] = {}
    for sample, reason in study.excluded.items():
        left_out.setdefault(reason, []).append(sample)
    notes = [*study.notes, *(f"Left out: {some_of(names, 8)} ({reason})." for reason, names in left_out.items())]
    return [*notes, hint] if (hint := lacks_symbols(study)) else notes


def _find(wanted: list[str], known: Sequence[str], what: str) -> list[str]:
    wanted = list(dict.fromkeys(wanted))
    matched = match_names(wanted, known)
    if unknown := [name for at, name in enumerate(wanted) if at not in matched and name not in known]:
        choices = f"Choose from {some_of(known, 12)}." if known else "Add a file of labels."
        raise InputError(f"There is no {what} {some_of(unknown)}. {choices}")
    return [known[matched[at]] if at in matched else name for at, name in enumerate(wanted)]
