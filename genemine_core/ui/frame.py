"""What surrounds every page: the workspace in the URL, the sidebar, and plain errors."""

from typing import Any

import streamlit as st

from genemine_core.errors import InputError
from genemine_core.ui.components import style_sheet
from genemine_core.ui.history import show_history
from genemine_core.ui.jobs import Job
from genemine_core.ui.state import URL_KEY, workspace
from genemine_core.ui.steps import JOBS_ON_PAGE, POLL_SECONDS, EndOfPage, job_status
from genemine_core.ui.text import md, show_error
from genemine_core.ui.warming import warm_up
from genemine_core.ui.workspaces import Workspace

_LONGEST_SUMMARY = 110
_LOST = (
    "The work at this address is no longer here: it has expired, or GeneMine was restarted. "
    "Load the study again, or open a saved project on the Export page."
)


def run_page(page: Any) -> None:
    try:
        space = workspace()
    except InputError as error:
        show_error(error)
        return
    if st.query_params.get(URL_KEY) != space.id:  # A change of page empties the query.
        st.query_params[URL_KEY] = space.id
    st.set_page_config(page_title=f"{page.title} · GeneMine")
    st.html(f"<style>{style_sheet()}</style>")
    if st.session_state.pop("workspace_lost", False):
        st.warning(_LOST, icon=":material/history:")
    on_page = st.session_state[JOBS_ON_PAGE] = []
    try:
        page.run()
    except InputError as error:
        show_error(error)
    except EndOfPage:
        pass
    # The sidebar comes last, since the page may have changed what it says.
    with st.sidebar:
        st.markdown(_summary(space))
        current = space.run
        if any(run is not current for run in space.runs) and st.button("Earlier runs", icon=":material/history:"):
            show_history()
        if jobs := [job for job in space.active_jobs if job not in on_page]:
            st.fragment(_running, run_every=2 * POLL_SECONDS)(jobs)
    if space.study:
        warm_up(space.study)


def _summary(space: Workspace) -> str:
    if space.study is None:
        return ":gray[No study is loaded.]"
    run, settings = space.run, space.settings
    facts = [f"Run {run.number}" if run else "Not run yet", f"seed {settings.seed}"]
    if settings.genes.preset:
        facts.append(f"preset {settings.genes.preset}")
    summary = space.study.summary()
    if len(summary) > _LONGEST_SUMMARY:  # Or it would push progress and earlier runs out of view.
        summary = f"{summary.partition(';')[0]}; {len(space.study.class_sizes)} classes"
    return f"**{md(space.study.name)}**  \n{md(summary)}  \n:gray[{' · '.join(facts)}]"


def _running(jobs: list[Job]) -> None:
    if not all(job.active for job in jobs):
        st.rerun()
    for job in jobs:
        st.progress(job.share, text=md(job_status(job, step=False)))
