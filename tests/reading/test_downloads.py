"""Downloads, from a server on this machine that stands in for GEO and GitHub."""

import gzip
import hashlib
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from genemine_core.errors import InputError
from genemine_core.reading import examples
from genemine_core.reading.downloads import download_series
from genemine_core.reading.examples import EXAMPLES, load_example
from tests.reading import tables

FOLDER = "ftp.ncbi.nlm.nih.gov/geo/series/GSE42nnn/GSE42872/matrix"
SERIES = f"{FOLDER}/GSE42872_series_matrix.txt.gz"
PLATFORM = "ftp.ncbi.nlm.nih.gov/geo/platforms/GPLnnn/GPL97/annot/GPL97.annot.gz"
PINNED = examples._PINNED.removeprefix("https://")


class Mirror(HTTPServer):
    def __init__(self, folder):
        self.folder, self.requests = folder, []
        super().__init__(("127.0.0.1", 0), partial(Handler, directory=folder))

    def put(self, path, data):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_bytes(data)

    def stop(self):
        self.shutdown()
        self.server_close()


class Handler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        self.server.requests.append(self.path)


@pytest.fixture(autouse=True)
def mirror(tmp_path, monkeypatch):
    server = Mirror(tmp_path / "served")
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("GENEMINE_MIRROR", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("GENEMINE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield server
    server.stop()


def packed(text):
    return gzip.compress(text.encode())


def test_a_series_comes_with_its_symbols_and_then_from_the_cache(mirror):
    mirror.put(SERIES, packed(tables.series()))
    mirror.put(PLATFORM, packed(tables.platform()))
    for accession in (" gse42872 ", "42872"):
        study = download_series(accession)
        tables.assert_is_the_study(study)
        assert study.symbols[0] == "TP53sym"
    assert mirror.requests == [f"/{SERIES}", f"/{PLATFORM}"]


def test_a_platform_without_an_annotation_file_is_asked_for_its_table(mirror):
    mirror.put(SERIES, packed(tables.series()))
    assert "no symbols from GPL97" in tables.said(download_series("GSE42872"))
    mirror.put("www.ncbi.nlm.nih.gov/geo/query/acc.cgi", tables.platform().encode())
    assert download_series("GSE42872").symbols[0] == "TP53sym"


def test_a_series_on_several_platforms_names_them(mirror):
    for platform in ("GPL97", "GPL571"):
        mirror.put(f"{FOLDER}/GSE42872-{platform}_series_matrix.txt.gz", packed(tables.series()))
    with pytest.raises(InputError, match="Type one of 'GSE42872-GPL571', 'GSE42872-GPL97'"):
        download_series("GSE42872")
    tables.assert_is_the_study(download_series("GSE42872-GPL97"))


def test_a_cut_download_is_not_kept(mirror, tmp_path):
    mirror.put(SERIES, packed(tables.series())[:-20])
    with pytest.raises(InputError, match="arrived damaged"):
        download_series("GSE42872")
    assert not list(tmp_path.glob("cache/*"))


def test_a_wrong_accession(mirror):
    with pytest.raises(InputError, match="not the accession of a GEO series"):
        download_series("liver cancer")
    assert not mirror.requests
    with pytest.raises(InputError, match="Check the accession"):
        download_series("GSE1")


def test_offline_there_is_a_plain_message(mirror):
    mirror.stop()
    with pytest.raises(InputError, match="Check your internet connection"):
        load_example("alon")


def test_an_example_is_checked_by_its_hash_also_in_the_cache(mirror, tmp_path, monkeypatch):
    data = tables.arff().encode()
    mirror.put(f"{PINNED}Colon.arff", data)
    with pytest.raises(InputError, match="not the expected file"):
        load_example("alon")
    monkeypatch.setitem(
        EXAMPLES, "alon", replace(EXAMPLES["alon"], download=("Colon.arff", hashlib.sha256(data).hexdigest()))
    )
    tables.assert_is_the_study(load_example("alon"))
    (tmp_path / "cache" / "Colon.arff").write_bytes(data[:-30])
    tables.assert_is_the_study(load_example("alon"))
    assert len(mirror.requests) == 3


@pytest.mark.parametrize(("name", "shape"), [("alon", (2000, 62)), ("golub_full", (7129, 72))])
def test_the_pinned_examples_are_the_published_files(mirror, shared, name, shape):
    file = EXAMPLES[name].download[0]
    mirror.put(PINNED + file, (shared / "files" / "arff" / file).read_bytes())
    assert load_example(name).values.shape == shape


@pytest.mark.parametrize(
    ("name", "summary", "planted"),
    [
        ("golub", "38 samples, 3,051 genes; ALL 27, AML 11", 0),
        ("simulated_paired", "62 samples, 2,000 genes; tumour 40, normal 22", 44),
        ("simulated_subtypes", "80 samples, 2,000 genes; subtype A 26, subtype B 22, subtype C 18, subtype D 14", 40),
    ],
)
def test_the_shipped_examples_need_no_download(mirror, name, summary, planted):
    study = load_example(name)
    study.check_comparable()
    assert (study.summary(), study.notes[0]) == (summary, EXAMPLES[name].credit)
    assert len(set(examples.true_genes(name)) & set(study.gene_ids)) == planted
    assert not mirror.requests
