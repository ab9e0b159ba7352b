"""What surrounds every page: the workspace in the URL, the sidebar, and plain errors."""

from typing import Any

import streamlit as st

from genemine_core.errors import InputError
from genemine_core.ui.components import style_sheet
from genemine_core.ui.history import show_history
from genemine_core.ui.jobs import Job
from genemine_core.ui.state import URL_KEY, workspace
from genemine_core.ui.steps import POLL_SECONDS, EndOfPage, job_status
from genemine_core.ui.text import md, show_error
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
    # The sidebar comes first in case the page stops, and again if the page changed what it says.
    summary = st.sidebar.empty()
    said = _summary(space)
    summary.markdown(said)
    offered = _offer_history(space)
    watching = _watch_jobs(space)
    try:
        page.run()
    except InputError as error:
        show_error(error)
    except EndOfPage:
        pass
    if (now := _summary(space)) != said:
        summary.markdown(now)
    if not offered:
        _offer_history(space)
    if not watching:
        _watch_jobs(space)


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


def _offer_history(space: Workspace) -> bool:
    current = space.run
    earlier = sum(run is not current for run in space.runs)
    if earlier and st.sidebar.button("Earlier runs", icon=":material/history:", key="history"):
        show_history()
    return bool(earlier)


def _watch_jobs(space: Workspace) -> bool:
    if jobs := space.active_jobs:
        with st.sidebar:
            st.fragment(_running, run_every=2 * POLL_SECONDS)(jobs)
    return bool(jobs)


def _running(jobs: list[Job]) -> None:
    if not all(job.active for job in jobs):
        st.rerun()
    for job in workspace().active_jobs:
        st.progress(job.share, text=md(job_status(job, step=False)))
