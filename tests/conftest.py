import importlib.util
import os
from pathlib import Path

import pytest

SHARED = Path(os.environ.get("GENEMINE_SHARED", Path(__file__).resolve().parents[2] / "shared"))


@pytest.fixture(scope="session")
def shared():
    """The folder of real studies and files, which are other people's work and are not in the repository."""
    if not (SHARED / "studies").is_dir():
        reason = "needs the real studies in ../shared, or in the folder that GENEMINE_SHARED names"
        if os.environ.get("CI"):
            pytest.fail(reason)
        pytest.skip(reason)
    return SHARED


@pytest.fixture(scope="session")
def plant(shared):
    """plant(kind, seed, n=100, p=2000) gives samples × genes values, 0/1 classes and the true columns."""
    spec = importlib.util.spec_from_file_location("planted", shared / "tools" / "planted.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.plant


@pytest.fixture(scope="session")
def real_study(shared):
    """real_study("colon", subject_column="patient") reads one of the shared studies."""
    from genemine_core.reading import read_study

    def read(name, **options):
        folder = shared / "studies"
        return read_study(folder / f"{name}_expression.tsv.gz", labels=folder / f"{name}_samples.tsv", **options)

    return read
