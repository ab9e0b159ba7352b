"""Matches two lists of sample names that were typed or saved in different ways."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence

_FILE_ENDING = re.compile(r"(\.(cel|gz|bam|sam|fastq|fq|txt|tsv|csv|tab|counts?|sorted|htseq))+$", re.I)
_PART = re.compile(r"\d+|[^\W\d_]+")
_ACCESSION = re.compile(r"(?:GSM|[SED]RR)\d+", re.I)


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _unmangled(name: str) -> str:
    """R turns punctuation into points, and puts an X before a digit or sign."""
    return re.sub(r"^x(?=[\d.])", "", re.sub(r"[\W_]", ".", _folded(name)))


def _bare(name: str) -> str:
    """Without a file ending, a leading zero or punctuation, except between digits: 1-11 is not 11-1."""
    text = _unmangled(_FILE_ENDING.sub("", re.split(r"[/\\]", name)[-1]) if _FILE_ENDING.search(name) else name)
    return ".".join(
        part.lstrip("0") or "0"
        for part in re.findall(r"\d+|\D+", re.sub(r"(?<=\d)\.+(?=\d)", "|", text).replace(".", ""))
    )


def _accession(name: str) -> str:
    match = _ACCESSION.match(name)
    return match[0].upper() if match else name


_FORMS: tuple[Callable[[str], str], ...] = (str, _folded, _unmangled, _bare, _accession)


def match_names(samples: Sequence[str], keys: Sequence[str]) -> dict[int, int]:
    """For each sample that has one, the position of its key. A looser form counts only where it is one to one."""
    matched: dict[int, int] = {}
    for form in _FORMS:
        taken = set(matched.values())
        left = {at: form(name) for at, name in enumerate(samples) if at not in matched and name}
        if not left:
            break
        right = {at: form(name) for at, name in enumerate(keys) if at not in taken and name}
        counts = Counter(left.values()) + Counter(right.values())
        place = {name: at for at, name in right.items()}
        matched |= {at: place[name] for at, name in left.items() if name and counts[name] == 2 and name in place}
    return matched


def match_parts(samples: Sequence[str], keys: Sequence[str]) -> dict[int, int]:
    """For names that one side has lengthened: S1_count, FPKM.S1, S1_L001 or a whole TCGA barcode.

    Only if the other side's names are each found once, as a name's start or between parts that all names share.
    """
    if found := _within(samples, keys):
        return found
    return {sample: key for key, sample in _within(keys, samples).items()}


def _within(longer: Sequence[str], shorter: Sequence[str]) -> dict[int, int]:
    parts = [tuple(_PART.findall(_folded(name))) for name in longer]
    keys = [() if name.isdecimal() else tuple(_PART.findall(_folded(name))) for name in shorter]
    counts = Counter(keys)
    place = {key: at for at, key in enumerate(keys) if counts[key] == 1}
    lower = parts[len(parts) // 2 :]  # A heading is among the first names.
    shared = next((at for at, same in enumerate(zip(*lower, strict=False)) if len(set(same)) > 1), 0)
    found = {}
    for at, name in enumerate(parts):
        starts = (name[first:end] for first in range(shared + 1) for end in range(len(name), first, -1))
        if start := next((start for start in starts if start in place), None):
            found[at] = place[start]
    return found if len(set(found.values())) == len(found) else {}


def loose_form(name: str) -> str:
    """Equal for any two names that could match, apart from accessions."""
    return _bare(name)
