"""From paths and uploads to plain text files: folders are listed and archives unpacked, within the limits."""

import bz2
import gzip
import io
import lzma
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, islice, takewhile
from pathlib import Path, PurePosixPath
from typing import IO, Any, Protocol

import charset_normalizer
import numpy as np

from genemine_core.errors import InputError
from genemine_core.reading import limits
from genemine_core.reading.formats import refuse_other_formats

# In order of preference: text that is valid UTF-8 is UTF-8. One-byte encodings cannot be told apart by a few labels.
_ENCODINGS = ["utf_16", "utf_8", "cp1252"]
_BLOCK_BYTES = 1 << 20
_LONGEST_LINE = 16 << 20
_KEPT_UNPACKED = 32 << 20
_DEEPEST_NESTING = 3
_DAMAGE = (OSError, EOFError, RuntimeError, ValueError)
_DAMAGED_PACKING = (zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)
_COMPRESSIONS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_CLUTTER = re.compile(r"(^|/)(\.[^/.]|__MACOSX|~\$|readme|licen[cs]e)|\.(pdf|md|png|jpe?g|docx?|html?|log|r)$", re.I)
_LINE_IN_ONE_CELL = re.compile(r'(?=.*[,;\t]\S)"(?:[^"]++|"")*+"\s*')
_TELLING_LINES = 5
_ENDINGS = re.compile(r"(\.(gz|bz2|xz|zip|tar|tgz|txt|[ct]sv|tab|xls[xmb]?|ods|gct|res|arff|soft))+$", re.I)


class InMemory(Protocol):
    """An upload, such as Streamlit's."""

    @property
    def name(self) -> str: ...
    def getvalue(self) -> bytes: ...


@dataclass(frozen=True)
class Upload:
    """A file's name and bytes."""

    name: str
    data: bytes

    def getvalue(self) -> bytes:
        return self.data


Source = str | os.PathLike[str] | InMemory
Sources = Source | Iterable[Source]


@dataclass(frozen=True)
class Survey:
    size: int
    lines: int
    encoding: str


@dataclass(frozen=True, eq=False)
class File:
    """Bytes that can be read again and again, without all being in memory."""

    name: str
    opener: Callable[[], Any]
    folder: str = ""

    @classmethod
    def of(cls, name: str, data: bytes, folder: str = "") -> "File":
        return cls(name, partial(io.BytesIO, data), folder)

    @property
    def stem(self) -> str:
        return _ENDINGS.sub("", self.name) or self.name

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        try:
            with self.opener() as stream:
                yield stream
        except InputError:
            raise
        except _DAMAGE + _DAMAGED_PACKING as error:
            raise InputError(
                f"'{self.name}' cannot be read: it is damaged, cut short or locked ({str(error)[:80]}). "
                "Download or save it again."
            ) from error

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        encoding = self.survey.encoding
        with self.binary() as stream:
            yield io.TextIOWrapper(stream, encoding="utf_8_sig" if encoding == "utf_8" else encoding)

    @cached_property
    def start(self) -> bytes:
        with self.binary() as stream:
            return stream.read(512)

    @cached_property
    def survey(self) -> Survey:
        """One quick pass over the bytes, which enforces the limits before anything is parsed."""
        size = lines = unbroken = 0
        telling = b""
        with self.binary() as stream:
            while block := stream.read(_BLOCK_BYTES):
                ends = int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n" if b"\n" in block else "\r")))
                size, lines, unbroken = size + len(block), lines + ends, 0 if ends else unbroken + len(block)
                limits.check_bytes(self.name, size)
                if lines > limits.MAX_LINES or unbroken > _LONGEST_LINE:
                    raise InputError(
                        f"'{self.name}' is past the limit of {limits.MAX_LINES:,} lines of {_LONGEST_LINE >> 20} MB. "
                        "Give a table with a row or a column for each gene."
                    )
                if not telling or (not block.isascii() and telling.isascii()):
                    telling = block.rstrip(bytes(range(128, 256))) if len(block) == _BLOCK_BYTES else block
        found = charset_normalizer.from_bytes(telling, cp_isolation=_ENCODINGS, threshold=float("inf"))
        match = min(found, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
        if match is None or re.search(r"[\x00-\x08].{0,40}[\x00-\x08].{0,40}[\x00-\x08]", str(match)[:400]):
            raise InputError(f"'{self.name}' is not text or an Excel workbook. Save it as CSV (UTF-8) or as .xlsx.")
        return Survey(size, lines, match.encoding)

    @cached_property
    def is_workbook(self) -> bool:
        if not self.start.startswith(b"PK"):
            return self.start.startswith(b"\xd0\xcf\x11\xe0")
        if not self.start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            return False
        with self.binary() as stream:
            return not {"[Content_Types].xml", "content.xml"}.isdisjoint(zipfile.ZipFile(stream).namelist())


def open_files(sources: Sources | None) -> list[File]:
    """The plain files and workbooks that these paths, folders, uploads and archives hold."""
    if sources is None:
        return []
    several: Any = [sources] if isinstance(sources, str | os.PathLike) or hasattr(sources, "getvalue") else sources
    files = [plain for source in several for file in _listed(source) for plain in _unpacked(file, 0)]
    _check_count("The input", len(files))
    return files


def _listed(source: Source) -> list[File]:
    if not isinstance(source, str | os.PathLike):
        name, data = getattr(source, "name", "upload"), source.getvalue()
        limits.check_bytes(name, len(data))
        return [File.of(PurePosixPath(name).name, data, PurePosixPath(name).parent.name)]
    path = Path(source).expanduser()
    paths = (
        sorted(p for p in path.iterdir() if p.is_file() and not _CLUTTER.search(p.name)) if path.is_dir() else [path]
    )
    if not paths or not paths[0].is_file():
        raise InputError(f"There is no file {'in' if path.is_dir() else 'at'} '{source}'. Check the path.")
    for each in paths:
        limits.check_bytes(each.name, each.stat().st_size)
    return [File(each.name, partial(each.open, "rb"), each.parent.name) for each in paths]


def _unpacked(file: File, depth: int) -> list[File]:
    if not file.start:
        raise InputError(f"'{file.name}' is empty. Save or export it again.")
    if depth > _DEEPEST_NESTING:
        raise InputError(f"'{file.name}' is packed more than {_DEEPEST_NESTING} times over. Unpack it first.")
    refuse_other_formats(file.name, file.start)
    for pattern, open_stream in _COMPRESSIONS.items():
        if re.match(pattern, file.start):
            return _unpacked(_decompressed(file, open_stream), depth + 1)
    zipped = file.start.startswith((b"PK\x03\x04", b"PK\x05\x06")) and not file.is_workbook
    if not zipped and file.start[257:262] != b"ustar":
        return [_unwrapped(file) if b'"' in file.start[:4] else file]
    with file.binary() as stream:
        members = _zip_members(file, stream) if zipped else _tar_members(file, stream)
    if not members:
        raise InputError(f"The archive '{file.name}' holds no data files.")
    files, size = [], 0
    for member in members:
        for plain in _unpacked(member, depth + 1):
            size += 0 if plain.is_workbook else plain.survey.size
            limits.check_bytes(file.name, size)
            files.append(plain)
    return files


def _decompressed(file: File, open_stream: Callable[..., Any]) -> File:
    @contextmanager
    def opener() -> Iterator[IO[bytes]]:
        with file.opener() as packed, open_stream(packed) as stream:
            yield stream

    unpacked = File(file.name, opener, file.folder)
    with unpacked.binary() as stream:
        data = stream.read(_KEPT_UNPACKED)
    return File.of(file.name, data, file.folder) if len(data) < _KEPT_UNPACKED else unpacked


def _unwrapped(file: File) -> File:
    """Excel opens a file with another country's separator as one column, and saves each line as a quoted cell."""
    with file.text() as stream:
        lines = list(islice(takewhile(_LINE_IN_ONE_CELL.fullmatch, stream), _TELLING_LINES))
        if len(set(lines)) < _TELLING_LINES:
            return file
        rows = (line.strip().removeprefix('"').removesuffix('"').replace('""', '"') for line in chain(lines, stream))
        return File.of(file.name, "".join(f"{row}\n" for row in rows).encode(), file.folder)


def _zip_members(file: File, stream: IO[bytes]) -> list[File]:
    archive = zipfile.ZipFile(stream)
    entries = [entry for entry in archive.infolist() if not entry.is_dir() and not _CLUTTER.search(entry.filename)]
    _check_count(f"'{file.name}'", len(entries))
    limits.check_bytes(file.name, sum(entry.file_size for entry in entries))
    return [_member(entry.filename, archive.read(entry)) for entry in sorted(entries, key=lambda e: e.filename)]


def _tar_members(file: File, stream: IO[bytes]) -> list[File]:
    members, size = [], 0
    with tarfile.open(fileobj=stream, mode="r|") as archive:
        for count, entry in enumerate(archive, start=1):
            size += entry.size
            _check_count(f"'{file.name}'", count)
            limits.check_bytes(file.name, size)
            if entry.isfile() and not _CLUTTER.search(entry.name) and (content := archive.extractfile(entry)):
                members.append(_member(entry.name, content.read()))
    return members


def _member(path: str, data: bytes) -> File:
    return File.of(PurePosixPath(path).name, data, PurePosixPath(path).parent.name)


def _check_count(what: str, count: int) -> None:
    if count > limits.MAX_FILES:
        raise InputError(f"{what} holds more files than the limit of {limits.MAX_FILES:,}. Keep a subset.")
