import os
import signal

import pytest

from benchmarks import common

# A shell starts a background job with Ctrl-C ignored, and the programs that the tests stop would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def shared():
    """The folder of real studies and files, which are other people's work and are not in the repository."""
    if not (common.SHARED / "studies").is_dir():
        reason = "needs the real studies in ../shared, or in the folder that GENEMINE_SHARED names"
        if os.environ.get("CI"):
            pytest.fail(reason)
        pytest.skip(reason)
    return common.SHARED


@pytest.fixture(scope="session")
def plant(shared):
    """plant(kind, seed, n=100, p=2000) gives samples × genes values, 0/1 classes and the true columns."""
    return common.planter().plant


@pytest.fixture(scope="session")
def real_study(shared):
    """real_study("colon", subject_column="patient") reads one of the shared studies."""
    return common.real_study
