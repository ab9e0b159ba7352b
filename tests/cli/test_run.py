import os
import pty
import signal
import subprocess
import sys
import termios

import pandas as pd
import pytest

from genemine_core import read_project
from genemine_core.cli import main
from tests.simulation import input_arguments, shifted_study

QUICK = ["--permutations", "40", "--repeats", "1"]


@pytest.fixture
def files(tmp_path):
    return input_arguments(shifted_study(samples=24, genes=120, shift=3), tmp_path)


def run(files, out, *options):
    return main(["run", *files, "--out", str(out), *options])


def test_a_whole_run_writes_the_fixed_outputs(files, tmp_path, capsys):
    out = tmp_path / "out"
    assert run(files, out, *QUICK, "--accuracy-repeats", "1", "--seed", "3") == 0
    for name, columns in {
        "genes": "gene row relevance mutual_information q_value selected",
        "joint_relevance": "gene_a gene_b joint_relevance correlation",
        "pairs": "gene_a gene_b q_value",
        "accuracy": "protocol gene_set classifier accuracy balanced_accuracy precision recall auc headline",
    }.items():
        assert set(columns.split()) <= set(pd.read_csv(out / f"{name}.csv"))
    genes = pd.read_csv(out / "genes.csv")
    assert len(genes) == 120
    assert set(genes["row"][:10]) == set(range(1, 11))
    assert genes["selected"].tolist() == (genes["q_value"] <= 0.05).tolist()
    assert genes["q_value"].is_monotonic_increasing
    assert pd.read_csv(out / "accuracy.csv")["headline"].sum() == 1
    assert (out / "signature.json").exists()
    assert "genes differ between B and A" in capsys.readouterr().out
    saved = read_project(next(out.glob("*.genemine")))
    assert (saved.settings.seed, saved.genes().permutations, saved.genes().forest.permutations) == (3, 40, 40)


def test_a_project_reruns_with_other_settings(files, tmp_path):
    run(files, tmp_path / "one", *QUICK, "--only", "genes")
    project = [str(next((tmp_path / "one").glob("*.genemine")))]
    assert run(project, tmp_path / "two", "--top", "3") == 0
    one, two = (pd.read_csv(tmp_path / name / "genes.csv") for name in ("one", "two"))
    assert one["q_value"].equals(two["q_value"])
    assert two["selected"].sum() == 3
    assert run(project, tmp_path / "three", "--batch-column", "lab") == 2


def test_presets_write_what_they_compute(files, tmp_path):
    run(files, tmp_path / "li", "--preset", "li2004", "--only", "genes", "--permutations", "2")
    columns = set(pd.read_csv(tmp_path / "li" / "genes.csv"))
    assert "relevance" in columns
    assert not columns & {"q_value", "mutual_information"}
    assert len(pd.read_csv(tmp_path / "li" / "trees.csv")) == 500
    assert not (tmp_path / "li" / "report.html").exists()
    run(files, tmp_path / "guo", "--preset", "guo2006", "--only", "genes")
    assert "mutual_information" in pd.read_csv(tmp_path / "guo" / "genes.csv")
    assert "flaws included" in (tmp_path / "guo" / "report.html").read_text(encoding="utf-8")


def test_a_tiny_study_leaves_steps_out_with_the_reason(tmp_path, capsys):
    assert run(input_arguments(shifted_study(samples=6, shift=9), tmp_path), tmp_path / "out") == 0
    said = capsys.readouterr().out
    assert "parametric p-values" in said
    assert "The step 'accuracy' is left out" in said
    assert pd.read_csv(tmp_path / "out" / "genes.csv")["selected"][:10].all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--only", "trees"], "--only is 'trees'"),
        (["--permutations", "0"], "permutations"),
        (["--threads", "0"], "threads"),
        (["--fdr", "5"], "level"),
        (["--seed", "-1"], "seed"),
        (["--class-column", "stage"], "no column 'stage'"),
        (["--preset", "li2004", "--fdr", "0.1"], "no rule 'fdr'"),
        (["--up-in", "Z"], "no class 'Z'"),
    ],
)
def test_bad_options_get_one_plain_message(files, tmp_path, capsys, options, message):
    assert run(files, tmp_path / "out", *options) == 2
    said = capsys.readouterr().err
    assert message in said
    assert said.count("\n") == 1
    assert not (tmp_path / "out").exists()


def test_earlier_results_are_replaced_only_on_request(files, tmp_path):
    out, options = tmp_path / "out", ["--preset", "li2004", "--only", "genes", "--permutations", "1"]
    run(files, out, *options)
    before = (out / "genes.csv").read_bytes()
    assert run(files, out, *options, "--ties", "fair") == 2
    assert (out / "genes.csv").read_bytes() == before
    assert run(files, out, *options, "--ties", "fair", "--overwrite") == 0
    assert (out / "genes.csv").read_bytes() != before


def test_a_terminal_sees_progress_and_ctrl_c_leaves_no_file(files, tmp_path):
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 120))
    command = [sys.executable, "-m", "genemine_core", "run", *files, "--out", tmp_path / "out"]
    with subprocess.Popen([*command, "--permutations", "100000"], stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        while b"Growing trees" not in shown:
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        try:
            assert process.wait(120) == 130
        finally:
            process.kill()
    os.close(screen)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["labels.tsv", "matrix.tsv"]
