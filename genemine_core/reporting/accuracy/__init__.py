"""Accuracy in words, tables and figures, and the signature that goes with it."""
