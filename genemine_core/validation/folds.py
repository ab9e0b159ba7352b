"""Which samples each fold tests, and how much each sample counts. Neither looks at a value."""

from dataclasses import dataclass, replace

import numpy as np

from genemine_core.errors import TooSmallError
from genemine_core.preparing import Design
from genemine_core.preparing.design import indicators
from genemine_core.runner import Runner
from genemine_core.selection.resampling import pairs_per_repeat, training_weights, usable_folds
from genemine_core.selection.seeds import Stream
from genemine_core.settings import Settings
from genemine_core.study import Study, some_of

_FEWEST_IN_CLASS = 3
_FEWEST_IN_ALL = 10
_CELLS_FOR_FIVE_REPEATS = 4_000_000
_CELLS_FOR_PARALLEL_FOLDS = 20_000_000


@dataclass(frozen=True, eq=False)
class Folds:
    """The samples, ordered by name, and the folds over them. A *test* is one sample in one fold's test set."""

    samples: tuple[str, ...]
    class_names: tuple[str, ...]
    classes: np.ndarray
    subjects: np.ndarray
    batches: np.ndarray
    weights: np.ndarray
    """How much each sample counts in a measure: 1, unless there are batches."""
    training: np.ndarray
    """Folds × samples: whether the sample trains."""
    parts: int
    """A fold tests one of this many parts."""

    @property
    def tested(self) -> np.ndarray:
        """Each test's sample, fold after fold."""
        return np.nonzero(~self.training)[1]

    @property
    def fold_of(self) -> np.ndarray:
        """Each test's fold."""
        return np.nonzero(~self.training)[0]

    @property
    def repeats(self) -> int:
        """How often a sample is tested."""
        return len(self.training) // self.parts

    @property
    def chance(self) -> float:
        """The highest balanced accuracy without a look at any gene. Knowing the batch is allowed."""
        shares = indicators(self.batches).T @ (indicators(self.classes) * self.weights[:, None])
        return float((shares / shares.sum(axis=0)).max(axis=1).sum() / len(self.class_names))


def draw_folds(study: Study, settings: Settings, scheme: str = "kfold", repeats: int | None = None) -> Folds:
    """Stratified folds that keep each subject on one side. Raises TooSmallError where none would be sound."""
    design = Design.of(study)
    check_large_enough(design)
    parts = usable_folds(design, settings.accuracy.folds)
    cells = len(study.gene_ids) * len(design.samples)
    repeats = repeats or settings.accuracy.repeats or int(np.clip(5 * _CELLS_FOR_FIVE_REPEATS // cells, 1, 5))
    rng = np.random.default_rng([settings.seed, Stream.ACCURACY_FOLDS])
    # Where subjects span classes, a deal can leave a class out of training. Spare repeats take its place.
    drawn = training_weights(scheme, design.classes, design.subjects, parts, 10 * repeats, rng) > 0
    drawn = drawn.reshape(10 * repeats, pairs_per_repeat(scheme, parts), -1)
    leaders = design.unit_leaders
    sound = (drawn[..., leaders] @ indicators(design.classes[leaders])).min(axis=(1, 2)) >= 2
    if sound.sum() < repeats:
        raise TooSmallError(
            f"With {parts} folds, a training set would hold fewer than two subjects of a class. Use more folds, "
            "or merge or exclude the smallest class."
        )
    training = drawn[sound][:repeats].reshape(-1, len(design.samples))
    return Folds(
        design.samples,
        design.class_names,
        design.classes,
        design.subjects,
        design.batches,
        batch_weights(design),
        training,
        parts,
    )


def check_large_enough(design: Design) -> None:
    sizes = design.subjects_per_class
    unit = "samples" if len(design.unit_leaders) == len(design.samples) else "subjects"
    if sizes.sum() < _FEWEST_IN_ALL:
        raise TooSmallError(
            f"Accuracy needs at least {_FEWEST_IN_ALL} {unit}, to train on some and test on others. "
            f"This study has {sizes.sum()}."
        )
    if small := [name for name, size in zip(design.class_names, sizes, strict=True) if size < _FEWEST_IN_CLASS]:
        raise TooSmallError(
            f"Accuracy needs at least {_FEWEST_IN_CLASS} {unit} in each class, and {some_of(small)} has fewer. "
            "Exclude it, or merge it with another class."
        )


def batch_weights(design: Design) -> np.ndarray:
    """Weights under which a batch holds each of its classes equally, so that telling batches apart earns nothing.

    A batch of one class gets no weight. Each class keeps its total, so without batches every weight is 1.
    """
    members = indicators(design.classes, design.class_count)
    sizes = indicators(design.batches).T @ members
    inverse = np.divide(1, sizes, out=np.zeros(sizes.shape), where=sizes > 0)
    overlap = ((sizes > 0).sum(axis=1) > 1) / inverse.sum(axis=1)
    weights = (inverse * overlap[:, None])[design.batches, design.classes]
    totals = weights @ members
    if len(sizes) == 1 or not totals.all():
        return np.ones(len(weights))
    return weights * (members.sum(axis=0) / totals)[design.classes]


def share_threads(study: Study, runner: Runner) -> tuple[Runner, int | None]:
    """The runner for the folds, and the threads inside each.

    A fold holds its own prepared copy of the study, so the folds of a large one take turns.
    """
    if study.values.size > _CELLS_FOR_PARALLEL_FOLDS and not runner.scheduler:
        return replace(runner, threads=1), runner.threads
    return runner, 1
