"""Which column of the sample sheet holds the classes, and labels that were typed in more than one way."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence

from genemine_core.errors import InputError
from genemine_core.reading import words
from genemine_core.study import MAX_CLASSES, some_of

_UNKNOWN = {"na", "n/a", "nan", "#n/a", "<na>", "?", "unknown"}
_NUMPY_NUMBER = re.compile(r"-?\d\.\d{18}e[-+]\d\d")
_SPARE_ENDING = re.compile(r"^(-?\d+)\.0+$|\.+$")


def could_be_classes(cells: Sequence[str]) -> bool:
    sizes = Counter(cell for cell in cells if cell)
    return len(sizes) <= MAX_CLASSES and sum(size > 1 for size in sizes.values()) >= 2


def likely_class_column(sheet: Mapping[str, Sequence[str]], labels: Sequence[str]) -> str | None:
    """`labels` are the columns that were given as labels. Any other counts only if its name says that it is a class."""
    named = sorted(
        (name for name in sheet if name in words.CLASS), key=lambda n: (n not in labels, words.CLASS.rank(n))
    )
    others = [name for name in labels if name not in words.NOT_A_CLASS]
    given = [name for name in named if name in labels]
    outright = [name for name in given if words.CLASS.rank(name) == 0]
    fitting = [name for name in [*given, *others, *named] if could_be_classes(sheet[name])]
    # A lone column of labels is the class even when it is unfit, so that the message about it can say why.
    lone = others if len(labels) == 1 and len(set(sheet[labels[0]])) < len(sheet[labels[0]]) else []
    return next(iter(outright + fitting + given + lone), None)


def find_column(sheet: Mapping[str, Sequence[str]], name: str | None) -> str | None:
    """The column that the user means, in any letter case."""
    if name is None or name in sheet:
        return name
    alike = [column for column in sheet if words.plain(column) == words.plain(name)]
    if len(alike) != 1:
        known = f"Choose from {some_of(sheet, 12)}." if sheet else "Add a file of labels."
        raise InputError(f"The samples have no column '{name}'. {known}")
    return alike[0]


def tidy_labels(name: str, cells: Sequence[str]) -> tuple[list[str], list[str]]:
    """The cells with one spelling of each label, and notes on what changed."""
    counts = Counter(cell for cell in cells if cell)
    if len(counts) == len(cells):
        return list(cells), []
    spellings: dict[str, list[str]] = {}
    for label in sorted(counts, key=lambda label: (-counts[label], label)):
        spellings.setdefault(_SPARE_ENDING.sub(r"\1", unicodedata.normalize("NFKC", label).casefold()), []).append(
            label
        )
    meaning = {label: f"{float(label):g}" for label in counts if _NUMPY_NUMBER.fullmatch(label)}
    notes = []
    for key, (usual, *others) in spellings.items():
        # 'NA' is a class where it is one of two.
        if key in _UNKNOWN and len(spellings.keys() - _UNKNOWN) > 1:
            meaning |= dict.fromkeys([usual, *others], "")
            notes.append(f"In column '{name}', '{usual}' was read as unknown.")
        elif others and not _are_genotypes([usual, *others]):
            meaning |= dict.fromkeys(others, usual)
            notes.append(f"In column '{name}', {some_of(others)} was read as '{usual}'.")
    return [meaning.get(cell, cell) for cell in cells], notes


def _are_genotypes(labels: list[str]) -> bool:
    """Letter case is the whole difference between AA, Aa and aa."""
    letters = [letter for letter in labels[0].casefold() if letter.isalpha()]
    return len({label.casefold() for label in labels}) == 1 and (len(letters) == 1 or letters[::2] == letters[1::2])
