"""Opens a project file in the dashboard."""

import streamlit as st

from genemine_core.reporting.project import SUFFIX, read_project, read_project_gene_sets
from genemine_core.ui.state import workspace
from genemine_core.ui.text import plain_errors
from genemine_core.ui.uploads import empty_uploader, uploader_key


def open_project() -> None:
    """An uploader for a project file. A bad file leaves the workspace as it was."""
    file = st.file_uploader(f"Open a saved project ({SUFFIX})", type=SUFFIX, key=uploader_key("project"))
    if file is not None:
        with plain_errors():
            saved, gene_sets = read_project(file), read_project_gene_sets(file)
            workspace().open_project(saved)
            workspace().gene_sets = gene_sets
            empty_uploader("project", [file])
            st.rerun()
