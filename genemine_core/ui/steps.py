"""What a page needs before it can answer: a study, or a stage's result."""

import math
from typing import Any, NoReturn

import streamlit as st
from streamlit.runtime.scriptrunner import StopException

from genemine_core.analysis import Analysis, Stage
from genemine_core.errors import InputError
from genemine_core.reporting.methods import preset_notice
from genemine_core.ui.jobs import Job
from genemine_core.ui.state import workspace
from genemine_core.ui.text import md, show_error, show_left_out

POLL_SECONDS = 0.5
JOBS_ON_PAGE = "jobs_on_page"
"""The session's list of the jobs whose progress the page shows. The sidebar watches the others."""
_QUICK_SECONDS = 0.3
_BUTTONS: dict[Stage, str] = {
    "genes": "Find genes",
    "panel": "Find the smallest panel",
    "pairs": "Search gene pairs",
    "accuracy": "Measure accuracy",
    "optimistic": "Measure accuracy as published",
}


class EndOfPage(StopException):
    """Unlike `st.stop`, it lets the frame bring the sidebar up to date."""


def end_page() -> NoReturn:
    raise EndOfPage


def require_study(*, comparable: bool = True) -> Analysis:
    """The current analysis. Without a study, or without classes to compare, the page ends with a link to Data."""
    analysis = workspace().analysis
    if analysis is None:
        st.info("Load a study first: upload your files, or pick an example.", icon=":material/info:")
    else:
        try:
            if comparable:
                _ = analysis.design
            return analysis
        except InputError as error:
            show_error(error)
    st.page_link("pages/data.py", label="Go to Data", icon=":material/arrow_forward:")
    end_page()


def require_stage(stage: Stage, *, auto: bool = False) -> Any:
    """Like `stage_result`, but the page ends here until there is a result."""
    result = stage_result(stage, auto=auto)
    if result is None:
        end_page()
    return result


def stage_result(stage: Stage, *, auto: bool = False, button: str | None = None, run_link: bool = True) -> Any:
    """A stage's result, or None after showing its start button, its progress or why it cannot run.

    With `auto` it starts unasked, unless it was cancelled or has failed. Call it once a stage on a page.
    """
    analysis, space = require_study(), workspace()
    if analysis.has(stage):
        return getattr(analysis, stage)()
    job = space.stage_job(stage)
    if auto and (job is None or job.state == "done"):
        job = space.start(stage)
        job.ended.wait(_QUICK_SECONDS)
    if analysis.has(stage):
        return getattr(analysis, stage)()
    if job:
        show_job(job)
    if job is None or not (job.active or job.state == "left out"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button(button or _BUTTONS[stage], key=f"start_{stage}", type="primary", on_click=_start, args=(stage,))
            if stage == "genes" and run_link:
                st.page_link("pages/run.py", label="Choose settings on Run", icon=":material/tune:")
    return None


def _start(stage: Stage) -> None:
    if workspace().analysis:  # It may have expired since the button was drawn.
        workspace().start(stage)


def show_job(job: Job) -> None:
    """Progress with time left and Cancel while a job is active; afterwards its problem, if any.

    The whole page reruns when the job ends.
    """
    if job.active:
        st.session_state.setdefault(JOBS_ON_PAGE, []).append(job)
        st.fragment(_progress, run_every=POLL_SECONDS)(job)
    elif job.state == "left out":
        show_left_out(job.problem)
    elif job.state == "failed":
        show_error(job.problem)
    elif job.state == "cancelled":
        st.info(f"{md(job.label)} was cancelled. Nothing else was lost.", icon=":material/stop_circle:")


def _progress(job: Job) -> None:
    if not job.active:
        st.rerun()
    st.progress(job.share, text=md(job_status(job)))
    st.button(
        "Cancel", key=f"cancel_{id(job)}", on_click=workspace().queue.cancel, args=(job,), disabled=job.stop.is_set()
    )


def job_status(job: Job, *, step: bool = True) -> str:
    if job.stop.is_set():
        return f"{job.label}: stopping"
    if job.state == "queued":
        return f"{job.label}: waiting, with {workspace().queue.ahead_of(job)} ahead in the queue"
    left = job.seconds_left
    doing = f"{job.label} · {job.step}" if step and job.step else job.label
    return doing if left is None else f"{doing} · {duration(left)} left"


def duration(seconds: float) -> str:
    """For example 'about 40 s' or 'about 3 min'."""
    if seconds < 90:
        return f"about {math.ceil(seconds) if seconds < 10 else 5 * round(seconds / 5)} s"
    return f"about {seconds / 60:.0f} min" if seconds < 5400 else f"about {seconds / 3600:.1f} h"


def preset_label(analysis: Analysis) -> None:
    """Under a preset, say that the results replicate a paper, flaws included. Call it wherever they appear."""
    if notice := preset_notice(analysis.settings):
        st.warning(md(notice), icon=":material/history_edu:")
