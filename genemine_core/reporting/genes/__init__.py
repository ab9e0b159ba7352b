"""The gene list in words, tables and figures."""
