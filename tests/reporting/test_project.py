"""A project reopens as it was saved, in this release and in every later one."""

import io
import json
import shlex
import zipfile
from html import unescape

import numpy as np
import pandas as pd
import pytest

from genemine_core.analysis import STAGES, Analysis
from genemine_core.cli import main
from genemine_core.errors import InputError
from genemine_core.reading import Upload
from genemine_core.reading.gene_sets import read_gene_sets
from genemine_core.reporting import project
from genemine_core.reporting.export import Export, write_outputs
from genemine_core.reporting.project import VERSION, read_project, read_project_gene_sets, stored_fields
from genemine_core.reporting.writing import as_bytes
from genemine_core.runner import Runner
from genemine_core.settings import Settings, Threshold
from scripts.make_project_fixture import FOLDER, awkward_study, full_analysis, stored_tables

OWN_SETS = b"glycolysis\t\tHK1\tGPI\tPFKL\tMARCH1\n"


def tables(export):
    return {name: table.csv for name, table in export.tables.items()}


def genes_only(threshold):
    full = full_analysis()
    return Analysis(full.study, full.settings, {"genes": full.genes()}).with_threshold(threshold)


def command_in(report):
    return shlex.split(unescape(report.read_text(encoding="utf-8").split('<pre id="command">')[1].split("</pre>")[0]))


@pytest.fixture(scope="module")
def saved():
    return as_bytes(Export(genes_only(Threshold())).project())


def edited(saved, edit):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(saved)) as old, zipfile.ZipFile(file, "w") as new:
        index = json.loads(old.read("project.json"))
        edit(index)
        for name in old.namelist():
            new.writestr(name, json.dumps(index) if name == "project.json" else old.read(name))
    return file


def test_a_project_reopens_with_identical_tables_and_nothing_recomputed(monkeypatch):
    export = Export(full_analysis().with_threshold(Threshold(level=0.2)))
    before, file = tables(export), io.BytesIO(as_bytes(export.project()))
    monkeypatch.setattr(Runner, "map", None)

    reopened = Export(read_project(file))

    assert tuple(reopened.analysis.results) == STAGES
    assert reopened.analysis.settings == export.analysis.settings
    assert reopened.analysis.study.fingerprint == export.analysis.study.fingerprint
    assert {"genes", "pairs", "joint_relevance", "accuracy", "enrichment"} <= set(before)
    assert tables(reopened) == before
    assert reopened.report() == export.report()


@pytest.mark.parametrize("preset", ["li2004", "guo2006"])
def test_a_preset_reopens(preset):
    analysis = Analysis(awkward_study().comparing("=1+1", "../x"), Settings.preset(preset, permutations=2))
    analysis.genes(Runner(threads=1))
    export = Export(analysis)
    assert tables(Export(read_project(io.BytesIO(as_bytes(export.project()))))) == tables(export)
    assert f"Preset {preset}" in export.methods_text()


def test_the_command_in_a_dashboard_report_gives_the_same_tables(tmp_path, monkeypatch):
    own_sets = read_gene_sets(Upload("own.gmt", OWN_SETS))
    write_outputs(genes_only(Threshold(rule="top", top=9)), tmp_path, gene_sets=own_sets)
    monkeypatch.chdir(tmp_path)
    command = command_in(tmp_path / "report.html")

    assert main(command[1:]) == 0

    for name in ("genes.csv", "enrichment.csv"):
        assert (tmp_path / command[-1] / name).read_bytes() == (tmp_path / name).read_bytes()
    assert pd.read_csv("genes.csv")["selected"].sum() == 9
    assert pd.read_csv("enrichment.csv")["name"].tolist() == ["glycolysis"]


def test_the_command_in_a_command_line_report_works_from_another_folder(tmp_path, monkeypatch):
    study, folder = awkward_study(), tmp_path / "my files"
    folder.mkdir()
    monkeypatch.chdir(folder)
    pd.DataFrame(study.values, study.gene_ids, study.samples).to_csv("a $b.csv", index_label="id")
    pd.DataFrame({"sample": study.samples, "class": study.column("class")}).to_csv("labels.csv", index=False)
    (folder / "own.gmt").write_bytes(OWN_SETS)
    options = "--labels labels.csv --gene-sets own.gmt --only genes --permutations 50 --seed 3 --threads 1 --out first"
    assert main(["run", "a $b.csv", *options.split()]) == 0
    monkeypatch.chdir(tmp_path)
    command = command_in(folder / "first" / "report.html")

    assert main(command[1:]) == 0

    for name in ("genes.csv", "enrichment.csv"):
        assert (tmp_path / command[-1] / name).read_bytes() == (folder / "first" / name).read_bytes()


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_a_stored_project_of_each_version_opens_with_its_tables(version):
    folder = FOLDER / f"format_{version}"
    analysis = read_project(folder / "project.genemine")
    now = stored_tables(analysis)
    assert tuple(analysis.results) == STAGES
    assert read_project_gene_sets(folder / "project.genemine") is None
    with zipfile.ZipFile(folder / "tables.zip") as archive:
        assert "genes.csv" in archive.namelist()
        for name in archive.namelist():
            then = pd.read_csv(archive.open(name))
            pd.testing.assert_frame_equal(pd.read_csv(io.BytesIO(now[name]))[then.columns], then, obj=name)


def test_stored_types_change_only_with_a_new_version():
    then = json.loads((FOLDER / f"format_{VERSION}" / "fields.json").read_bytes())
    assert stored_fields() == then, "See 'Changing the format' in docs/export.md."


def test_a_newer_file_asks_for_an_update(saved):
    with pytest.raises(InputError, match=r"saved by a newer GeneMine.*Update"):
        read_project(edited(saved, lambda index: index.update(version=VERSION + 1, study="changed")))


def test_the_methods_name_the_release_that_made_the_results(saved):
    analysis = read_project(edited(saved, lambda index: index["made_with"].update(GeneMine="0.0.1")))
    assert "saved by GeneMine 0.0.1" in Export(analysis).methods_text()


@pytest.mark.parametrize(
    "edit",
    [
        lambda index: index.clear(),
        lambda index: index.update(format="other"),
        lambda index: index.update(version="1"),
        lambda index: index.update(study=index["settings"]),
        lambda index: index["results"].update(other=index["results"]["genes"]),
        lambda index: index["results"]["genes"]["fields"].pop("rows"),
        lambda index: index["study"]["fields"]["values"].update(shape=[3, 3]),
        lambda index: index["study"]["fields"]["samples"].pop(),
        lambda index: index["settings"]["fields"].update(seed=-1),
    ],
)
def test_a_wrong_index_gets_a_plain_message(saved, edit):
    with pytest.raises(InputError, match="is damaged"):
        read_project(edited(saved, edit))


def test_a_cut_file_gets_a_plain_message(saved):
    for length in (0, 10, len(saved) // 2, len(saved) - 1):
        with pytest.raises(InputError, match="is damaged"):
            read_project(io.BytesIO(saved[:length]))


def test_a_changed_byte_is_refused_or_changes_nothing(saved):
    def content(file):
        analysis = read_project(io.BytesIO(file))
        return analysis.study.fingerprint, analysis.settings, analysis.genes().evidence["combined"].q_value.tolist()

    sound, refused = content(saved), 0
    for place in np.linspace(0, len(saved) - 1, 60).astype(int):
        try:
            assert content(saved[:place] + bytes([saved[place] ^ 0x55]) + saved[place + 1 :]) == sound
        except InputError:
            refused += 1
    assert refused > 40


def test_an_oversized_or_missing_file_is_named(saved, tmp_path, monkeypatch):
    monkeypatch.setattr(project, "MOST_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to more"):
        read_project(io.BytesIO(saved))
    with pytest.raises(InputError, match=r"There is no file .*gone\.genemine"):
        read_project(tmp_path / "gone.genemine")
