"""The project file: a study with its labels, settings and results, in a zip of JSON and bare numbers.

docs/export.md describes the format.
"""

import json
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import fields, replace
from importlib import import_module
from pathlib import Path
from typing import IO, Any, TypeVar

from genemine_core.analysis import Analysis, Stage
from genemine_core.errors import InputError
from genemine_core.reading.gene_sets import GeneSets
from genemine_core.reporting.methods import describe_versions, versions
from genemine_core.reporting.packing import Packer, Unpacker, known_types
from genemine_core.reporting.writing import open_entry
from genemine_core.settings import Settings
from genemine_core.study import Study

SUFFIX = ".genemine"
VERSION = 1
MOST_BYTES = 4 * 2**30
MOST_JSON_BYTES = 128 * 2**20

Part = TypeVar("Part")

_FORMAT = "genemine-project"
_INDEX = "project.json"
_RESULT_TYPES: dict[Stage, tuple[str, str]] = {
    "genes": ("selection.genes", "GeneResult"),
    "panel": ("selection.smallest_panel", "PanelResult"),
    "pairs": ("selection.pairs", "PairResult"),
    "accuracy": ("validation.accuracy", "AccuracyResult"),
    "optimistic": ("validation.accuracy", "AccuracyResult"),
}
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ArithmeticError)
_NONSENSE = (LookupError, TypeError, ValueError, AttributeError)


def write_project(analysis: Analysis, file: IO[bytes], gene_sets: GeneSets | None = None) -> None:
    """`gene_sets` are the user's own, if they stand in for the Gene Ontology."""
    with zipfile.ZipFile(file, "w") as archive:
        packer = Packer(archive)
        index = {
            "format": _FORMAT,
            "version": VERSION,
            "made_with": versions(),
            "study": packer.pack(analysis.study, Study),
            "settings": packer.pack(analysis.settings, Settings),
            "gene_sets": packer.pack(gene_sets, GeneSets),
            "results": {stage: packer.pack(result, _result_type(stage)) for stage, result in analysis.results.items()},
        }
        with open_entry(archive, _INDEX, pack=True) as entry:
            entry.write(json.dumps(index, allow_nan=False).encode())


def stored_fields() -> dict[str, str]:
    """The fields of each type that a project can hold. A change to them makes a new VERSION."""
    roots = (Study, Settings, GeneSets, *map(_result_type, _RESULT_TYPES))
    kinds = {name: kind for root in roots for name, kind in known_types(root).items()}
    return {name: " ".join(sorted(field.name for field in fields(kinds[name]) if field.init)) for name in sorted(kinds)}


def is_project(name: str | Path) -> bool:
    return Path(name).suffix.lower() == SUFFIX


def read_project(source: str | Path | IO[bytes]) -> Analysis:
    """Reopen a project, with nothing recomputed.

    To rerun one, take `Analysis(saved.study, saved.settings)` through the stages in `saved.results`.
    """
    return _read(source, _analysis)


def read_project_gene_sets(source: str | Path | IO[bytes]) -> GeneSets | None:
    """The user's own gene sets, if the project was saved with any."""
    return _read(source, lambda index, unpacker: index["gene_sets"] and unpacker.unpack(index["gene_sets"], GeneSets))


def _read(source: str | Path | IO[bytes], rebuild: Callable[[Any, Unpacker], Part]) -> Part:
    name = Path(source if isinstance(source, str | Path) else getattr(source, "name", "project")).name
    if isinstance(source, str | Path) and not Path(source).is_file():
        raise InputError(f"There is no file '{source}'. Check its name and folder.")
    try:
        with zipfile.ZipFile(source) as archive:
            return rebuild(_read_index(archive, name), Unpacker(archive))
    except _Refused:
        raise
    except (*_DAMAGE, *_NONSENSE) as error:
        raise InputError(
            f"'{name}' is damaged, or is not a GeneMine project. Copy or save it again, or load the study's own files."
        ) from error


class _Refused(InputError):
    """A sound file that this version does not open."""


def _read_index(archive: zipfile.ZipFile, name: str) -> Any:
    entries = archive.infolist()
    if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
        raise ValueError("Other methods unpack without a bound.")
    size = archive.getinfo(_INDEX).file_size
    if size > MOST_JSON_BYTES or sum(entry.file_size for entry in entries) > MOST_BYTES:
        raise _Refused(
            f"'{name}' unpacks to more than a project may: {MOST_BYTES >> 30} GB in all, "
            f"and {MOST_JSON_BYTES >> 20} MB of text. Load the study's own files."
        )
    with archive.open(_INDEX) as entry:
        index = json.loads(entry.read(size))
    if index["format"] != _FORMAT or index["version"] < 1:
        raise ValueError("Another format.")
    if index["version"] > VERSION:
        raise _Refused(
            f"'{name}' was saved by a newer GeneMine (project format {index['version']}; this one reads up to "
            f"{VERSION}). Update GeneMine to open it."
        )
    return index


def _analysis(index: Any, unpacker: Unpacker) -> Analysis:
    study = unpacker.unpack(index["study"], Study)
    if index["made_with"] != versions():
        note = f"The project was reopened from a file saved by {describe_versions(index['made_with'])}."
        study = replace(study, notes=tuple(dict.fromkeys([*study.notes, note])))
    results = {stage: unpacker.unpack(packed, _result_type(stage)) for stage, packed in index["results"].items()}
    return Analysis(study, unpacker.unpack(index["settings"], Settings), results)


def _result_type(stage: Stage) -> type:
    """Imported late, since a stage's module brings its libraries."""
    module, name = _RESULT_TYPES[stage]
    return getattr(import_module(f"genemine_core.{module}"), name)
