"""Likely subject, batch and class columns. They are offered to the user, and never applied unasked."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from genemine_core.reading import words
from genemine_core.reading.classes import could_be_classes
from genemine_core.study import Study, some_of

Role = Literal["class", "subject", "batch"]
SAMPLE_NAME = "sample name"
"""Stands for the names of the samples wherever a column can be chosen."""

_REPLICATE = re.compile(
    r"(?i)[\W_]*(?:(?<![a-z])(?:biological|technical|bio)?[\W_]?(?:rep(?:licate)?|r|n)[\W_]*)?\d+\W*$"
)
_WORD = re.compile(r"[^\W_]+(?:-[^\W_]+)*")
_PIECE = re.compile(r"\d+|[^\W\d_]+")


@dataclass(frozen=True)
class Suggestion:
    role: Role
    column: str
    """The name of an existing column, or of a new one."""
    cells: tuple[str, ...]
    reason: str
    """A sentence for the user."""


def suggestions(study: Study) -> list[Suggestion]:
    """At most one for each role that is not yet filled."""
    found = [] if study.class_sizes else [next(_classes(study), None)]
    if study.class_sizes and not study.subject_column:
        found.append(next(_subjects(study), None))
    if study.class_sizes and not study.batch_column:
        found.append(next(_batches(study), None))
    return [suggestion for suggestion in found if suggestion]


def sample_namings(study: Study) -> dict[str, tuple[str, ...]]:
    """The samples' names, and each column that is nearly as distinct, such as GEO's titles."""
    distinct = {name: cells for name, cells in study.sheet.items() if len(set(cells)) > 0.9 * len(cells)}
    return {SAMPLE_NAME: study.samples, **distinct}


def groups_in_names(names: Sequence[str]) -> tuple[str, ...]:
    """Each name without its replicate number, and without the words that all names share."""
    stems = [_WORD.findall(_REPLICATE.sub("", name) or name) for name in names]
    shared = set(stems[0]).intersection(*stems)
    return tuple(" ".join([word for word in stem if word not in shared] or stem) for stem in stems)


def _classes(study: Study) -> Iterator[Suggestion]:
    for source, names in sample_namings(study).items():
        groups = groups_in_names(names)
        sizes = Counter(groups)
        if could_be_classes(groups) and len(sizes) <= len(groups) / 2:
            listed = some_of(sizes)
            yield Suggestion(
                "class", _free(study, "group"), groups, f"By their {source}, the samples fall into {listed}."
            )


def _subjects(study: Study) -> Iterator[Suggestion]:
    for name, cells in study.sheet.items():
        if (name in words.SUBJECT or words.plain(name) == "cellline") and name != study.class_column:
            sizes = Counter(cells[at] for at in study.used_columns if cells[at])
            if len(sizes) > 1 and (shared := sum(size for size in sizes.values() if size > 1)) > 2:
                reason = f"{shared:,} samples share their '{name}' with another, so they are not independent."
                yield Suggestion("subject", name, cells, reason)
    for source, names in sorted(sample_namings(study).items(), key=lambda item: max(map(len, item[1]))):
        stems = _without_class_marks(names, study.classes)
        members = defaultdict(list)
        for at in study.used_columns:
            members[stems[at]].append(at)
        pairs = [group for group in members.values() if len({study.classes[at] for at in group}) == len(group) > 1]
        if len(pairs) > 1 and sum(map(len, pairs)) >= 0.6 * len(study.used_columns) and not _count_replicates(stems):
            example = " and ".join(f"'{names[at]}'" for at in pairs[0][:2])
            reason = f"The samples seem to be paired: {len(pairs):,} subjects, such as {example} in '{source}'."
            yield Suggestion("subject", _free(study, "subject"), stems, reason)


def _without_class_marks(names: Sequence[str], classes: Sequence[str]) -> tuple[str, ...]:
    """Drop the pieces of names that most of one class has and most of another lacks: LCS-039A becomes LCS-039."""
    sizes = Counter(label for label in classes if label)
    large = [label for label, size in sizes.items() if size > 1]
    seen = Counter(
        (piece, label) for name, label in zip(names, classes, strict=True) for piece in set(_PIECE.findall(name))
    )
    shares = {piece: [seen[piece, label] / sizes[label] for label in large] or [0] for piece, _ in seen}
    marks = {piece for piece, share in shares.items() if max(share) > 0.8 and min(share) < 0.2}
    stems = (_PIECE.sub(lambda piece: "" if piece[0] in marks else piece[0], name) for name in names)
    return tuple(
        re.sub(r"([\W_])[\W_]+", r"\1", stem).strip(" _-.") or name for stem, name in zip(stems, names, strict=True)
    )


def _count_replicates(stems: Sequence[str]) -> bool:
    """'case 1' and 'control 1' are seldom one subject: such numbers only count the replicates."""
    rests = {_REPLICATE.sub("", stem).lower() for stem in stems}
    numbers = {int(digits[-1]) for stem in stems if (digits := re.findall(r"\d{1,9}", stem))}
    names_subject = any(rest in words.SUBJECT or rest in ("p", "pt") for rest in rests)
    return len(rests) == 1 and not names_subject and max(numbers, default=0) <= len(stems)


def _batches(study: Study) -> Iterator[Suggestion]:
    for name, cells in study.sheet.items():
        if (name in words.BATCH or name == "file") and name not in (study.class_column, study.subject_column):
            classes_in = defaultdict(set)
            for at in study.used_columns:
                classes_in[cells[at]].add(study.classes[at])
            if 1 < len(classes_in) <= len(study.used_columns) / 2 and any(len(c) > 1 for c in classes_in.values()):
                reason = f"The column '{name}' splits the samples into {len(classes_in):,} sets that may be batches."
                yield Suggestion("batch", name, cells, reason)


def _free(study: Study, name: str) -> str:
    return name if name not in study.sheet else _free(study, f"{name} from names" if " " not in name else f"{name}'")
