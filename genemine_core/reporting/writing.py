"""Writes a set of files into a folder, whole or not at all, or into a zip."""

import io
import json
import os
import secrets
import shutil
import time
import zipfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import IO

from genemine_core.errors import InputError
from genemine_core.study import some_of

Content = bytes | Callable[[IO[bytes]], None]
"""A file's bytes, or a function that writes them."""

_PACKED_ALREADY = (".png", ".xlsx", ".genemine")


def as_bytes(content: Content) -> bytes:
    buffer = io.BytesIO()
    _write(content, buffer)
    return buffer.getvalue()


def write_zip(files: Mapping[str, Content], file: IO[bytes]) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in files.items():
            with open_entry(archive, name, pack=not name.endswith(_PACKED_ALREADY)) as entry:
                _write(content, entry)


def open_entry(archive: zipfile.ZipFile, name: str, *, pack: bool) -> IO[bytes]:
    entry = zipfile.ZipInfo(name, time.localtime()[:6])
    entry.compress_type = zipfile.ZIP_DEFLATED if pack else zipfile.ZIP_STORED
    entry.external_attr = 0o644 << 16
    return archive.open(entry, "w", force_zip64=not pack)


def check_folder(folder: Path, names: Iterable[str] = (), *, overwrite: bool = False, kind: str = "run") -> None:
    """Raise an InputError unless these files can go into the folder. Call it before long work, too."""
    nearest = next(path for path in (folder.absolute(), *folder.absolute().parents) if os.access(path, os.F_OK))
    if not nearest.is_dir():
        raise InputError(f"'{nearest}' is a file, not a folder. Choose another folder for the results.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise InputError(f"You may not write to '{nearest}'. Choose another folder for the results.")
    there = [name for name in dict.fromkeys([*names, *_earlier(folder, kind)]) if (folder / name).exists()]
    if there and not overwrite:
        raise InputError(
            f"'{folder}' already holds {some_of(there, 3)}. Choose another folder, or add --overwrite to replace them."
        )
    if folders := [name for name in there if (folder / name).is_dir()]:
        raise InputError(f"In '{folder}', {some_of(folders)} is a folder. Choose another folder for the results.")


def write_folder(files: Mapping[str, Content], folder: Path, *, overwrite: bool = False, kind: str = "run") -> None:
    """After an error or Ctrl-C, the folder is as it was.

    With `overwrite`, all files of the last `kind` of command there are replaced or removed, so that two runs never
    mix. The user's own files stay.
    """
    check_folder(folder, files, overwrite=overwrite, kind=kind)
    files = {**files, _list_name(kind): json.dumps(list(files)).encode()}
    fresh = not folder.exists()
    staging = (folder.parent if fresh else folder) / f".genemine-unfinished-{secrets.token_hex(4)}"
    try:
        for name, content in files.items():
            path = staging / "new" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("wb") as file:
                _write(content, file)
        if fresh:
            (staging / "new").rename(folder)
        else:
            old = [name for name in dict.fromkeys([*files, *_earlier(folder, kind)]) if (folder / name).is_file()]
            _move_all(
                [(folder / name, staging / "old" / name) for name in old]
                + [(staging / "new" / name, folder / name) for name in files]
            )
    except OSError as error:
        raise InputError(f"The results could not be written to '{folder}': {error.strerror}.") from error
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    begun = []
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            begun.append((source, target))
            source.rename(target)
    except BaseException:
        for source, target in reversed(begun):
            if not source.exists():
                target.rename(source)
        raise


def _write(content: Content, file: IO[bytes]) -> None:
    if isinstance(content, bytes):
        file.write(content)
    else:
        content(file)


def _list_name(kind: str) -> str:
    return f".genemine-{kind}.json"


def _earlier(folder: Path, kind: str) -> list[str]:
    """The files that the last such command wrote here. A missing or damaged list names none."""
    try:
        names = [str(name) for name in json.loads((folder / _list_name(kind)).read_bytes())]
    except (OSError, ValueError, TypeError):
        return []
    return [name for name in names if (folder / name).resolve().is_relative_to(folder.resolve())]
