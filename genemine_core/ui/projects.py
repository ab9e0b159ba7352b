"""Opens a project file in the dashboard."""

import streamlit as st

from genemine_core.reporting.project import SUFFIX, read_project, read_project_gene_sets
from genemine_core.ui.state import workspace
from genemine_core.ui.text import plain_errors


def open_project() -> None:
    """An uploader for a project file. A bad file leaves the workspace as it was."""
    opened = st.session_state.get("projects_opened", 0)
    file = st.file_uploader(f"Open a saved project ({SUFFIX})", type=SUFFIX, key=f"project-{opened}")
    if file is not None:
        with plain_errors():
            saved, gene_sets = read_project(file), read_project_gene_sets(file)
            workspace().open_project(saved)
            workspace().gene_sets = gene_sets
            st.session_state["projects_opened"] = opened + 1  # A new key empties the uploader, and frees the file.
            st.rerun()
