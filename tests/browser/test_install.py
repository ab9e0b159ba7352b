"""Installed outside the checkout, `genemine` serves the dashboard with its examples, on loopback only."""

import shutil
import subprocess
import sys

import psutil
import pytest

from benchmarks.driver import CHECKOUT, running_server

_SOURCES = ("genemine_core", "pages", "sample_data", ".streamlit")
_FILES = ("app.py", "pyproject.toml", "requirements.txt", "README.md", "LICENSE", ".gitignore")


def call(*words, cwd):
    done = subprocess.run(words, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def install(source, target):
    """The dependencies, the build's too, are those of this environment, so nothing is fetched."""
    options = ["--offline", "--no-deps", "--no-build-isolation", "--no-cache", "--python", sys.executable]
    call(sys.executable, "-m", "uv", "pip", "install", *options, "--target", target, source, cwd=target.parent)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree, committed to a repository of its own."""
    if not shutil.which("git"):
        pytest.skip("needs git")
    folder = tmp_path_factory.mktemp("repository")
    for name in _SOURCES:
        shutil.copytree(CHECKOUT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in _FILES:
        shutil.copy(CHECKOUT / name, folder)
    identity = ["-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"]
    for words in (["init"], ["add", "."], [*identity, "commit", "--no-verify", "-m", "Test"]):
        call("git", *words, cwd=folder)
    return folder


def package_files(target):
    files = (path for path in (target / "genemine_core").rglob("*") if path.is_file())
    return {path.relative_to(target).as_posix(): path.read_bytes() for path in files}


def test_a_wheel_and_a_git_url_install_one_dashboard_that_serves_on_loopback(repository, new_dashboard, tmp_path):
    target = tmp_path / "from_git"
    install(f"git+{repository.as_uri()}", target)
    call(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=repository)
    install(next(tmp_path.glob("*.whl")), tmp_path / "from_wheel")
    assert package_files(tmp_path / "from_wheel") == package_files(target)
    assert "genemine_core/data/go_processes.npz" in package_files(target)

    # Shows that the server runs the installed copy, and not the checkout.
    examples = target / "genemine_core" / "reading" / "examples.py"
    examples.write_bytes(examples.read_bytes().replace(b'"Leukemia (Golub)"', b'"Installed Golub"'))

    command = [target / "bin" / "genemine", "--no-browser", "--port"]
    with running_server(command, cwd=tmp_path, env={"PYTHONPATH": str(target)}) as server:
        sockets = psutil.Process(server.process.pid).net_connections()
        assert {one.laddr.ip for one in sockets if one.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
        dashboard = new_dashboard(server.url)
        dashboard.click("Installed Golub")
        assert "38 samples, 3,051 genes" in dashboard.sidebar()
        dashboard.go("Quality")
        assert "AML" in dashboard.figure("pca").text_content()
        assert dashboard.page.get_by_test_id("stAppDeployButton").count() == 0  # Its config file came along.
        dashboard.page.goto("about:blank")
