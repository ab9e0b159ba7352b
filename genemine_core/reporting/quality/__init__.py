"""The quality of the samples in words, tables and figures."""
