"""Independent streams of random numbers, so that no task's draws depend on when or where another runs."""

from enum import IntEnum

import numpy as np


class Stream(IntEnum):
    """Every use of the seed has its number here. Changing one changes the results."""

    ACCURACY_FOLDS = 4
    RANDOM_GENES = 5
    PAIRS = 6
    FOREST = 101
    TIES = 102
    SHUFFLES = 103
    CHUNKS = 104
    PANELS = 105
    STABILITY = 106
    CURVE = 107


def generator(seed: int, stream: Stream, *task: int) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(stream, *task)))
