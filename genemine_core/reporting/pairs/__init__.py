"""Genes that act together: the search for pairs, joint relevance in the trees, and both as networks."""
