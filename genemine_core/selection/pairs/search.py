"""The search for both kinds of pair, and its result."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from genemine_core.errors import TooSmallError
from genemine_core.preparing import Design, Prepared
from genemine_core.preparing.design import indicators
from genemine_core.runner import Runner
from genemine_core.selection.pairs.partners import UNCOUPLINGS, find_partners
from genemine_core.selection.pairs.significance import MOST_PAIRS, Candidates
from genemine_core.selection.pairs.switches import find_switches
from genemine_core.selection.pairs.values import (
    Layout,
    common_level,
    most_variable,
    normal_scores,
    untied,
    used_unit_means,
    without,
)
from genemine_core.selection.seeds import Stream
from genemine_core.settings import Settings

PAIR_LEVEL = 0.05
"""The false discovery rate at which pairs are reported by default."""
_KINDS = ("partner", "switch")
_SHUFFLES = 200
_FEWEST_GROUPINGS = 100
_LEAST_FREEDOM = 8
_WORK = 1.4e10


@dataclass(frozen=True, eq=False)
class PairResult:
    candidates: pd.DataFrame
    """The best pairs, significant or not, best first: `row_a` and `row_b` in the study (a says more alone), `kind`
    ('partner' or 'switch'), `score`, `q_value`, and in bits `information_a`, `information_b` and `information_both`."""
    searched: np.ndarray
    """The rows of the study among which every pair was tried."""
    eligible: int
    """The number of genes that took part in the analysis."""
    permutations: int
    levels: np.ndarray
    """Compared samples × 1: each one's overall level, which was removed. No column where there was no need."""
    lowest_cut: float
    """From this q-value on there may be more pairs than were kept. It is 1 where none was dropped."""

    @property
    def pair_count(self) -> int:
        return len(self.searched) * (len(self.searched) - 1) // 2

    @property
    def smallest_q(self) -> float:
        """The lowest q-value that this many permutations can give."""
        return min(len(_KINDS) / (self.permutations + 1), 1.0)

    def significant(self, level: float = PAIR_LEVEL) -> pd.DataFrame:
        return self.candidates[self.candidates["q_value"] <= level]


def find_pairs(prepared: Prepared, design: Design, settings: Settings, runner: Runner) -> PairResult:
    """Try every pair of genes, or of the most variable genes in a large study, as partners and as a switch."""
    used, design = design.informative, design.subset(design.informative)
    layout = Layout.of(design)
    _check_size(design, layout)
    limit = settings.pairs.max_genes or affordable_genes(len(layout.classes), design.class_count)
    genes = most_variable(prepared.tested, used, design, layout, limit)
    if len(genes) < 2:
        raise TooSmallError("A search for pairs needs two or more genes that vary.")

    rng = np.random.default_rng([settings.seed, Stream.PAIRS])
    values = untied(used_unit_means(prepared.tested[genes], used, design), rng)
    permutations = settings.pairs.permutations or _SHUFFLES
    labellings = np.vstack([design.classes.astype(np.uint8), design.shuffles(permutations, rng)])
    labellings = np.ascontiguousarray(labellings[:, design.unit_leaders])
    for_switches, for_partners = runner.split(1, 2)

    # Switches keep the subjects' levels: without them, a subject's two samples would mirror each other.
    scores = normal_scores(without(values, layout.batches, layout.classes))
    level = common_level(scores, layout.classes)
    switches = find_switches(
        without(scores, np.hstack([layout.batches, level]), layout.classes), labellings, for_switches
    )
    if layout.is_paired:
        scores = normal_scores(without(values, layout.blocks, layout.classes))
    del values
    flips = rng.choice([-1, 1], (UNCOUPLINGS, design.subjects.max() + 1))[:, design.subjects[design.unit_leaders]]
    partners = find_partners(scores, np.hstack([layout.blocks, level]), labellings, flips, for_partners)

    rows = prepared.rows[genes]
    tables = [_table(kind, found, rows) for kind, found in zip(_KINDS, (partners, switches), strict=True)]
    cut = min((table["q_value"].max() for table in tables if len(table) == MOST_PAIRS), default=1.0)
    table = pd.concat(tables).sort_values(["q_value", "score"], ascending=[True, False], kind="stable")
    repeated = pd.DataFrame(np.sort(table[["row_a", "row_b"]].to_numpy(), axis=1)).duplicated().to_numpy()
    table = table[~repeated].reset_index(drop=True)
    return PairResult(table, np.sort(rows), len(prepared.rows), permutations, level[design.units], float(cut))


def affordable_genes(units: int, class_count: int) -> int:
    """How many genes the default search takes. A pair's cost grows with the samples and the classes."""
    return int(np.sqrt(2 * _WORK / (units + 30 * class_count)))


def adjusted_values(
    prepared: Prepared, design: Design, result: PairResult, rows: np.ndarray, kind: str
) -> tuple[np.ndarray, Design]:
    """These genes' values without what the search for this kind of pair removed, and the design of their samples."""
    values = prepared.values[prepared.positions(rows)].compress(design.informative, axis=1)
    design = design.subset(design.informative)
    nuisance = design.nuisance if kind == "partner" else indicators(design.batches)
    return without(values, np.hstack([nuisance, result.levels]), design.classes), design


def _check_size(design: Design, layout: Layout) -> None:
    freedom = len(layout.classes) - layout.blocks.shape[1] - (design.class_count - 1)
    if freedom < _LEAST_FREEDOM or design.distinct_shuffles < _FEWEST_GROUPINGS:
        raise TooSmallError(
            "The study is too small to search for gene pairs: with so few subjects, many pairs look perfect by "
            "chance. It takes at least five subjects in each of two classes, or nine seen in both."
        )


def _table(kind: str, found: Candidates, rows: np.ndarray) -> pd.DataFrame:
    stronger_first = np.argsort(-found.information[:, :2], axis=1, kind="stable")
    pairs = rows[np.take_along_axis(found.genes, stronger_first, axis=1)]
    alone = np.take_along_axis(found.information, stronger_first, axis=1)
    return pd.DataFrame(
        {
            "row_a": pairs[:, 0],
            "row_b": pairs[:, 1],
            "kind": pd.Series([kind] * len(pairs), dtype="str"),
            "score": found.scores,
            # Each kind has half the error rate, so that a wealth of one lets in no chance pairs of the other.
            "q_value": np.minimum(len(_KINDS) * found.q_values, 1),
            "information_a": alone[:, 0],
            "information_b": alone[:, 1],
            "information_both": found.information[:, 2],
        }
    )
