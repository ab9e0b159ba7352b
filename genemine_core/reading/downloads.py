"""Fetches public studies, and keeps them in a cache folder. Nothing here runs unless the user asks for it."""

import hashlib
import http.client
import os
import re
import secrets
import urllib.error
import urllib.request
from pathlib import Path
from urllib.parse import urlsplit

from genemine_core.errors import InputError
from genemine_core.reading import limits
from genemine_core.reading.assembling import add_files, read_study
from genemine_core.reading.files import Upload, open_files
from genemine_core.reading.geo import platform_of
from genemine_core.runner import Runner
from genemine_core.study import Study, some_of

_GEO_FILES = "https://ftp.ncbi.nlm.nih.gov/geo"
_GEO_QUERY = "https://www.ncbi.nlm.nih.gov/geo/query/acc.cgi"
_TIMEOUT_SECONDS = 30
_CHUNK_BYTES = 1 << 18


class NotFoundError(InputError):
    """The server answered, but has no such file."""


def fetch(url: str, name: str, runner: Runner, sha256: str | None = None) -> Upload:
    """A file from the cache, or else from its address. Only a whole and sound file is cached."""
    path = _cache_folder() / name
    if path.is_file() and _is_sound(cached := Upload(name, path.read_bytes()), sha256):
        return cached
    file = Upload(name, _get(url, name, runner))
    if not _is_sound(file, sha256):
        raise InputError(f"'{name}' arrived damaged, or is not the expected file. Try again later.")
    unfinished = path.with_name(f".{secrets.token_hex(4)}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished.write_bytes(file.data)
        unfinished.replace(path)
    except OSError as error:
        raise InputError(
            f"'{name}' cannot be kept in '{path.parent}': {error.strerror}. Set GENEMINE_CACHE to another folder."
        ) from error
    return file


def download_series(accession: str, runner: Runner | None = None) -> Study:
    """A GEO series, such as GSE42872, with its gene symbols. GSE14520-GPL571 names one of several platforms."""
    match = re.fullmatch(r"(?:GSE)? ?(\d{1,9})(?:[-_ ]+GPL(\d{1,9}))?", accession.strip(), re.I)
    if not match:
        raise InputError(f"'{accession}' is not the accession of a GEO series. Type one such as GSE42872.")
    series = f"GSE{int(match[1])}"
    wanted = f"{series}-GPL{int(match[2])}" if match[2] else series
    first, second = (runner or Runner()).split(3, 1)
    file = _series_matrix(series, wanted, first)
    study = read_study(file)
    study = study.with_note(f"The series {wanted} was downloaded from GEO.")
    platform = platform_of(open_files(file)[0])
    if platform is None or study.symbols:
        return study
    try:
        return add_files(study, annotation=_platform(platform, second))
    except InputError as error:
        return study.with_note(f"The genes have no symbols from {platform}. {error}")


def _series_matrix(series: str, wanted: str, runner: Runner) -> Upload:
    folder = f"{_GEO_FILES}/series/{_bucket(series)}/{series}/matrix/"
    name = f"{wanted}_series_matrix.txt.gz"
    try:
        return fetch(folder + name, name, runner)
    except NotFoundError:
        listing = _get(folder, series, runner).decode(errors="replace")
    parts = sorted(set(re.findall(rf"({series}(?:-GPL\d+)?)_series_matrix", listing)))
    if not parts:
        raise InputError(f"GEO has no series matrix for {series}. Check the accession, and that the series is public.")
    raise InputError(f"{series} comes in a part for each platform. Type one of {some_of(parts, 12)}.")


def _platform(platform: str, runner: Runner) -> Upload:
    name = f"{platform}.annot.gz"
    try:
        return fetch(f"{_GEO_FILES}/platforms/{_bucket(platform)}/{platform}/annot/{name}", name, runner)
    except NotFoundError:  # GEO annotates only the platforms of its curated data sets.
        return fetch(f"{_GEO_QUERY}?acc={platform}&targ=self&form=text&view=data", f"{platform}.soft", runner)


def _bucket(accession: str) -> str:
    """GEO keeps GSE42872 under GSE42nnn."""
    return f"{accession[:3]}{accession[3:-3]}nnn"


def _cache_folder() -> Path:
    return Path(os.environ.get("GENEMINE_CACHE") or Path.home() / ".cache" / "genemine")


def _is_sound(file: Upload, sha256: str | None) -> bool:
    """Without a hash, gzip's own checksum or SOFT's last line shows that a file is whole."""
    if sha256:
        return hashlib.sha256(file.data).hexdigest() == sha256
    if not file.data.startswith(b"\x1f\x8b"):
        return b"!platform_table_end" in file.data[-200:]
    try:
        return all(each.survey.size for each in open_files(file))
    except InputError:
        return False


def _get(url: str, name: str, runner: Runner) -> bytes:
    if mirror := os.environ.get("GENEMINE_MIRROR"):
        url = f"{mirror.rstrip('/')}/{url.removeprefix('https://')}"
    host, data = urlsplit(url).hostname, bytearray()
    try:
        with urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
            size = response.length or 0
            while chunk := response.read1(_CHUNK_BYTES):
                data += chunk
                limits.check_bytes(name, max(size, len(data)))
                runner.report(len(data) / size if size else 0, name)
    except urllib.error.HTTPError as error:
        with error:
            if error.code == http.HTTPStatus.NOT_FOUND:
                raise NotFoundError(f"{host} has no '{name}'. Check the accession, and that it is public.") from error
            raise InputError(f"{host} refused '{name}' (status {error.code}). Try again later.") from error
    except (OSError, http.client.HTTPException) as error:
        raise InputError(
            f"'{name}' could not be downloaded, since {host} cannot be reached. Check your internet connection, "
            "or download the file on another computer and upload it here."
        ) from error
    return bytes(data)
