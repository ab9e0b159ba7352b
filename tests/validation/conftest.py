import numpy as np
import pytest

from benchmarks.accuracy_studies import simulate
from genemine_core.analysis import Analysis
from genemine_core.settings import AccuracySettings, Settings


@pytest.fixture(scope="session")
def quick():
    return Settings(accuracy=AccuracySettings(repeats=1))


@pytest.fixture(scope="session")
def cohorts():
    """A study of 25 + 25 samples on a log scale, and 300 new samples of the same kind."""
    return simulate(1, [25, 25], markers=30, effect=0.8, genes=600)


@pytest.fixture(scope="session")
def signature(cohorts, quick):
    return Analysis(cohorts[0], quick).signature()


@pytest.fixture
def rng():
    return np.random.default_rng(0)
