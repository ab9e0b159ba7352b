"""The dashboard's plumbing. A page imports what it needs from here:

    st.title("Gene pairs")
    analysis = ui.require_study()            # or the page ends with a link to Data
    ui.preset_label(analysis)
    result = ui.require_stage("pairs")       # or it ends with a start button, progress, or why it cannot run
    ui.answer("Three pairs say more together than apart.")
    ui.show_figure(pair_scatter(analysis, result))       # a reporting.parts.Figure
    ui.show_table(pair_table(analysis, result))          # a reporting.parts.Table
    st.caption(f"Up in {ui.md(class_name)}")

`ui.workspace()` changes things: `set_study`, `set_settings`, `set_threshold`, `start(stage)`, `start_job`. After a
change, `ui.workspace().analysis` is a new object. Give widgets their values from it, so that they follow a reload
and a return to an earlier run. An InputError that a page does not catch is shown plainly.
"""

from genemine_core.ui.projects import open_project
from genemine_core.ui.state import workspace
from genemine_core.ui.steps import (
    duration,
    end_page,
    preset_label,
    require_stage,
    require_study,
    show_job,
    stage_result,
)
from genemine_core.ui.text import answer, md, plain_errors, show_error
from genemine_core.ui.widgets import download, show_figure, show_table

__all__ = [
    "answer",
    "download",
    "duration",
    "end_page",
    "md",
    "open_project",
    "plain_errors",
    "preset_label",
    "require_stage",
    "require_study",
    "show_error",
    "show_figure",
    "show_job",
    "show_table",
    "stage_result",
    "workspace",
]
