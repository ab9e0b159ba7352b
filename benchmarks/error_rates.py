"""Recall and false discoveries of the default gene list, on studies whose truth is known.

python -m benchmarks.error_rates [CASE ...] [--seeds 100] [--threads N]
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

import numpy as np

from benchmarks.common import planted_study, real_study
from genemine_core.preparing import Design, prepare
from genemine_core.runner import Runner
from genemine_core.selection.gene_list import select
from genemine_core.selection.genes import mine_genes
from genemine_core.settings import Settings, Threshold
from genemine_core.study import Study

Case = tuple[Study, np.ndarray]
NO_GENES = np.empty(0, dtype=int)


def shuffled(name: str, seed: int) -> Case:
    study = _real_study(name)
    labels = np.random.default_rng(seed).permutation(study.classes)
    return study.with_column(str(study.class_column), labels.tolist()), NO_GENES


_real_study = cache(real_study)


def with_batches(kind: str, seed: int) -> Case:
    """A batch that matches the class in 75% of samples, and moves a fifth of the other genes with SD 2."""
    study, truth = planted_study(kind, seed)
    rng, batch = np.random.default_rng([seed, 1]), np.array(study.classes) == "case"
    batch[rng.choice(len(batch), len(batch) // 4, replace=False)] ^= True
    others = np.setdiff1d(np.arange(len(study.values)), truth)
    moved = rng.choice(others, len(others) // 5, replace=False)
    values = study.values.copy()
    values[moved] += rng.normal(0, 2, (len(moved), 1)) * batch
    return replace(study.with_column("batch", batch.tolist()), values=values, batch_column="batch"), truth


def three_samples_a_subject(seed: int) -> Case:
    subjects, _ = planted_study("null", seed, samples=30)
    values = np.repeat(subjects.values, 3, axis=1) + np.random.default_rng([seed, 1]).normal(0, 0.5, (2000, 90))
    return Study.from_arrays(values, np.repeat(subjects.classes, 3), subjects=np.arange(90) // 3), NO_GENES


def unequal_depth(ratio: float, seed: int) -> Case:
    """Negative binomial counts, many of them low, in classes that differ only in sequencing depth."""
    rng, deep = np.random.default_rng(seed), np.arange(100) % 2
    means = rng.lognormal(0.5, 2, (3000, 1)) * rng.lognormal(0, 0.2, 100) * np.where(deep, ratio, 1)
    return Study.from_arrays(rng.poisson(means * rng.gamma(5, 0.2, means.shape)), deep), NO_GENES


def scaled_counts(seed: int) -> Case:
    """The same as counts per million."""
    study, truth = unequal_depth(10, seed)
    return replace(study, values=(1e6 * study.values / study.values.sum(axis=0)).round(3)), truth


def uneven_replicates(seed: int) -> Case:
    """Twenty subjects with four samples each, against eight with one."""
    study, subjects = planted_study("null", seed, samples=88)[0], np.r_[np.arange(80) // 4, 20:28]
    return Study.from_arrays(study.values, subjects >= 20, subjects=subjects), NO_GENES


def small_groups(size: int, seed: int) -> Case:
    """Genes differ in variance, and 100 of 2,000 move fourfold."""
    rng, classes = np.random.default_rng(seed), np.arange(2 * size) % 2
    values = 8 + rng.normal(size=(2000, 2 * size)) * np.sqrt(0.09 * 6 / rng.chisquare(6, (2000, 1)))
    values[:100] += rng.choice([-2, 2], (100, 1)) * classes
    return Study.from_arrays(values, classes), np.arange(100)


CASES: dict[str, Callable[[int], Case]] = {
    **{kind: partial(planted_study, kind) for kind in ("null", "shift", "twoway", "subtype", "partner", "xor")},
    "batch_shift": partial(with_batches, "shift"),
    "batch_null": partial(with_batches, "null"),
    "repeated_null": three_samples_a_subject,
    "uneven_replicates": uneven_replicates,
    "depth_3": partial(unequal_depth, 3),
    "depth_10": partial(unequal_depth, 10),
    "depth_10_as_cpm": scaled_counts,
    "three_against_three": partial(small_groups, 3),
    "five_against_five": partial(small_groups, 5),
    **{f"shuffled_{name}": partial(shuffled, name) for name in ("colon", "leukemia", "montpick_counts")},
}


def one_run(case: str, seed: int) -> tuple[float, float, bool, float]:
    """Recall, the false share, whether any gene is listed, and the true share of the first 20."""
    study, truth = CASES[case](seed)
    result = mine_genes(prepare(study), Design.of(study), Settings(), Runner(threads=1), list_only=True)
    genes = select(result, Threshold())
    true = np.isin(genes.rows, truth)
    leading = np.isin(genes.ranked_rows[:20], truth).mean()
    return true.sum() / max(len(truth), 1), (~true).sum() / max(len(true), 1), len(true) > 0, leading


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES), metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)
    print(
        "| case | recall | false share ± SE | runs that list a gene | true among the first 20 |\n|---|---|---|---|---|"
    )
    for case in arguments.cases:
        recall, false, listing, leading = np.array(list(Runner(arguments.threads).map(one_run, case, seeds, case))).T
        print(
            f"| {case} | {recall.mean():.3f} | {false.mean():.3f} ± {false.std(ddof=1) / len(seeds) ** 0.5:.3f} "
            f"| {listing.sum():.0f} of {len(seeds)} | {leading.mean():.2f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
