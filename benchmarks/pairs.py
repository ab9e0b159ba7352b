"""Recall, error rate and speed of the search for gene pairs.

python -m benchmarks.pairs [planted] [designs] [traps] [shuffled] [speed] [large] [--seeds 50] [--threads N]
"""

import argparse
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from benchmarks.common import planted_study, real_study, seconds
from benchmarks.pair_studies import DESIGNS, PLANTED, WITHOUT_PAIRS, with_pairs
from benchmarks.peers import scikit_learn_tree
from genemine_core.analysis import Analysis
from genemine_core.runner import Runner
from genemine_core.selection.pairs import find_pairs
from genemine_core.settings import Settings
from genemine_core.study import Study

BLOCK = 20
GENES = 1000


def reported(study: Study, seed: int, runner: Runner) -> set[tuple[int, int]]:
    table = Analysis(study, Settings(seed=seed)).pairs(runner).significant()
    return {(min(pair), max(pair)) for pair in zip(table["row_a"], table["row_b"], strict=True)}


def print_recall(name: str, runs: list[tuple[set, set]]) -> None:
    recall = np.mean([len(found & true) / len(true) for found, true in runs])
    false = [len(found - true) / max(len(found), 1) for found, true in runs]
    error = np.std(false, ddof=1) / np.sqrt(len(runs))
    print(f"{name}: recall {recall:.3f}, false share {np.mean(false):.3f} (standard error {error:.3f})")


def planted(seeds: range, runner: Runner) -> None:
    for kind in ("xor", "partner", "null", "shift"):
        studies = (planted_study(kind, seed) for seed in seeds)
        runs = [(reported(study, seed, runner), truth) for seed, (study, truth) in enumerate(studies)]
        if kind in ("xor", "partner"):
            print_recall(kind, [(found, {tuple(sorted(p)) for p in truth.reshape(-1, 2)}) for found, truth in runs])
            continue
        # The one true kind of pair here is a planted gene with an unplanted neighbour from its correlated block.
        verdicts = [
            [a // BLOCK == b // BLOCK and (a in truth) != (b in truth) for a, b in found] for found, truth in runs
        ]
        wrong, right = sum(not all(run) for run in verdicts), sum(map(sum, verdicts))
        print(f"{kind}: {wrong} of {len(seeds)} runs report a false pair; {right} true partners in all")


def designs(seeds: range, runner: Runner) -> None:
    for design in DESIGNS:
        studies = (with_pairs(design, np.random.default_rng(seed), GENES) for seed in seeds)
        print_recall(design, [(reported(study, seed, runner), set(PLANTED)) for seed, study in enumerate(studies)])


def traps(seeds: range, runner: Runner) -> None:
    for make in WITHOUT_PAIRS:
        wrong = sum(bool(reported(make(np.random.default_rng(seed), GENES), seed, runner)) for seed in seeds)
        print(f"{make.__name__.replace('_', ' ')}: {wrong} of {len(seeds)} runs report a pair")


def shuffled(seeds: range, runner: Runner) -> None:
    studies = [("colon", None), ("colon", "patient"), ("srbct", None), ("leukemia", None), ("montpick_counts", None)]
    for name, subjects in studies:
        analysis = Analysis(real_study(name, subject_column=subjects))
        design, wrong = analysis.design, 0
        for seed in seeds:
            classes = design.shuffles(1, np.random.default_rng(seed))[0].astype(np.intp)
            result = find_pairs(analysis.prepared, replace(design, classes=classes), Settings(seed=seed), runner)
            wrong += not result.significant().empty
        true = analysis.pairs(runner).significant()["kind"].value_counts().to_dict()
        print(f"{name}{', paired' if subjects else ''}: {wrong} of {len(seeds)} shuffles report a pair; true: {true}")


def speed(_seeds: range, _runner: Runner) -> None:
    """On one core each, whatever --threads says."""

    def search(analysis: Analysis) -> float:
        return seconds(lambda: find_pairs(analysis.prepared, analysis.design, Settings(), Runner(threads=1)), 3)

    ours, theirs = search(Analysis(real_study("colon"))), 500 * scikit_learn_tree("colon")
    print(f"colon, every pair with its nulls: {ours:.2f} s; scikit-learn, 500 trees: {theirs:.2f} s")
    print(f"the search is {theirs / ours:.1f} times faster")
    print(f"leukemia, every pair with its nulls: {search(Analysis(real_study('leukemia'))):.2f} s")


def large(_seeds: range, runner: Runner) -> None:
    """With a pair of each kind, so that both nulls run."""
    rng, classes = np.random.default_rng(0), np.arange(1000) % 2
    values = rng.normal(8, 1, (60_000, 1000))
    values[:2] += 2 * rng.normal(size=1000) + np.outer([2, 0], classes)
    values[2:4] += 2 * rng.choice([-1, 1], 1000) * np.stack([np.ones(1000), 2 * classes - 1])
    analysis = Analysis(Study.from_arrays(values, classes))
    _ = analysis.prepared
    tracemalloc.start()
    start = time.process_time()
    result = analysis.pairs(runner)
    spent, peak = time.process_time() - start, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(f"1,000 × 60,000: {len(result.searched):,} genes searched, {len(result.significant())} pairs reported")
    print(f"{spent:.0f} CPU-seconds, and at most {peak / 1e6:.0f} MB more in arrays")


PARTS: dict[str, Callable[[range, Runner], None]] = {
    part.__name__: part for part in (planted, designs, traps, shuffled, speed, large)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--seeds", type=int, default=50)
    parser.add_argument("--threads", type=int)
    options = parser.parse_args()
    for name in options.parts or PARTS:
        PARTS[name](range(options.seeds), Runner(threads=options.threads))


if __name__ == "__main__":
    main()
