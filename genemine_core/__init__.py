"""GeneMine: disease genes, gene pairs and honest accuracy from an expression matrix."""

__version__ = "0.1.0"
