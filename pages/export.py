"""Export: figures, tables, methods text and the project file."""

import streamlit as st

from genemine_core import ui

st.title("Export")
ui.require_study(comparable=False)
