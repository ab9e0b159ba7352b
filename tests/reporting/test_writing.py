import errno
from pathlib import Path

import pytest

from genemine_core.errors import InputError
from genemine_core.reporting.writing import write_folder

FIRST = {"genes.csv": b"1", "pairs.csv": b"1", "figures/a.csv": b"1"}


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def visible(folder):
    return {name: content for name, content in contents(folder).items() if not name.startswith(".")}


def test_earlier_results_are_replaced_only_when_asked_and_then_wholly(tmp_path):
    (tmp_path / "notes.txt").write_bytes(b"mine")
    write_folder(FIRST, tmp_path)
    with pytest.raises(InputError, match=r"already holds 'genes.csv'.*--overwrite"):
        write_folder({"accuracy.csv": b"2"}, tmp_path)
    assert visible(tmp_path) == {**FIRST, "notes.txt": b"mine"}
    write_folder({"genes.csv": b"2"}, tmp_path, overwrite=True)
    assert visible(tmp_path) == {"genes.csv": b"2", "notes.txt": b"mine"}


def test_a_file_of_the_same_name_is_never_replaced_unasked(tmp_path):
    (tmp_path / "genes.csv").write_bytes(b"mine")
    with pytest.raises(InputError, match="already holds"):
        write_folder(FIRST, tmp_path)
    assert contents(tmp_path) == {"genes.csv": b"mine"}


def test_another_kind_of_command_may_share_the_folder(tmp_path):
    write_folder(FIRST, tmp_path / "a" / "b")
    write_folder({"predictions.csv": b"2"}, tmp_path / "a" / "b", kind="predict")
    assert visible(tmp_path / "a" / "b") == {**FIRST, "predictions.csv": b"2"}


@pytest.mark.parametrize("earlier", [False, True])
@pytest.mark.parametrize(
    ("error", "raised"), [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "Disk full"), InputError)]
)
def test_a_write_that_stops_leaves_no_trace(tmp_path, earlier, error, raised):
    def half(file):
        file.write(b"half")
        raise error

    if earlier:
        write_folder(FIRST, tmp_path / "out")
    before = sorted(tmp_path.rglob("*")), contents(tmp_path)
    with pytest.raises(raised):
        write_folder({"genes.csv": b"2", "report.html": half}, tmp_path / "out", overwrite=True)
    assert (sorted(tmp_path.rglob("*")), contents(tmp_path)) == before


@pytest.mark.parametrize("fatal_move", range(1, 8))
def test_ctrl_c_while_files_change_places_puts_them_back(tmp_path, monkeypatch, fatal_move):
    write_folder(FIRST, tmp_path)
    before, rename, moves = contents(tmp_path), Path.rename, []

    def interrupted(source, target):
        moves.append(rename(source, target))
        if len(moves) == fatal_move:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_folder({"genes.csv": b"2", "accuracy.csv": b"2"}, tmp_path, overwrite=True)
    assert contents(tmp_path) == before


def test_an_edited_list_cannot_remove_files_outside_the_folder(tmp_path):
    write_folder(FIRST, tmp_path / "out")
    (tmp_path / "thesis.txt").write_bytes(b"mine")
    (tmp_path / "out" / ".genemine-run.json").write_text('["../thesis.txt"]')
    write_folder(FIRST, tmp_path / "out", overwrite=True)
    assert (tmp_path / "thesis.txt").read_bytes() == b"mine"


def test_a_file_is_no_folder(tmp_path):
    (tmp_path / "out").touch()
    with pytest.raises(InputError, match="is a file, not a folder"):
        write_folder(FIRST, tmp_path / "out" / "deeper")
