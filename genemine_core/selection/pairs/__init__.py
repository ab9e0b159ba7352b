"""Pairs of genes that say more about the class together than the sum of what each says alone."""

from genemine_core.selection.pairs.search import PAIR_LEVEL, PairResult, adjusted_values, find_pairs

__all__ = ["PAIR_LEVEL", "PairResult", "adjusted_values", "find_pairs"]
