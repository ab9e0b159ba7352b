"""The network of joint relevance, and which of its edges the two genes' own frequencies cannot explain."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from genemine_core.preparing import Prepared
from genemine_core.selection.genes import GeneResult
from genemine_core.selection.joint_relevance import correlations, joint_relevance
from genemine_core.selection.overlap import overlap_p_values
from genemine_core.selection.significance import false_discovery_rates

NETWORK_GENES = 60
EDGE_LEVEL = 0.05
EDGE_RATIO = 1.5
"""With enough trees any excess is significant, so a marked edge is also this many times as frequent as expected."""


@dataclass(frozen=True, eq=False)
class Network:
    rows: np.ndarray
    """The genes' rows in the study, the most relevant first."""
    relevance: np.ndarray
    edges: pd.DataFrame
    """Every pair, by falling joint relevance: `a` < `b` (positions in `rows`), `joint_relevance`, `correlation`,
    `expected_joint_relevance`, `excess_q_value` and `beyond_frequencies`."""

    @property
    def is_linked(self) -> bool:
        return bool(self.edges["joint_relevance"].any())

    def top(self, count: int) -> "Network":
        """Keep the most relevant genes. Their q-values stay those of the whole network."""
        return Network(self.rows[:count], self.relevance[:count], self.edges[self.edges["b"] < count])


def relevance_network(prepared: Prepared, result: GeneResult) -> Network | None:
    """The network of the most relevant genes, or None where the trees hold fewer than two genes."""
    forest = result.forest
    if forest is None or (count := min(int(np.count_nonzero(forest.relevance)), NETWORK_GENES)) < 2:
        return None
    positions = result.relevance_ranking[:count]
    rows, trees = result.rows[positions], forest.tree_count
    joint = joint_relevance(forest, rows)
    together = np.rint(joint * trees).astype(np.intp)
    a, b = np.triu_indices(count, 1)
    p_values = overlap_p_values(together[a, b], together[a, a], together[b, b], trees)
    q_values = false_discovery_rates(-p_values, p_values * len(p_values))
    expected = joint[a, a] * joint[b, b]
    edges = pd.DataFrame(
        {
            "a": a,
            "b": b,
            "joint_relevance": joint[a, b],
            "correlation": correlations(prepared, rows)[a, b],
            "expected_joint_relevance": expected,
            "excess_q_value": q_values,
            "beyond_frequencies": (q_values <= EDGE_LEVEL) & (joint[a, b] >= EDGE_RATIO * expected),
        }
    )
    edges = edges.sort_values("joint_relevance", ascending=False, kind="stable", ignore_index=True)
    return Network(rows, forest.relevance[positions], edges)
