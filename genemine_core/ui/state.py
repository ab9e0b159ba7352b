"""The server's workspaces, and the one that belongs to this browser tab."""

import time

import streamlit as st

from genemine_core.ui.jobs import JobQueue
from genemine_core.ui.workspaces import Workspace

URL_KEY = "w"


class Workspaces:
    def __init__(self) -> None:
        self.queue = JobQueue(3)
        self._by_id: dict[str, Workspace] = {}

    def create(self) -> Workspace:
        workspace = Workspace(self.queue)
        self._by_id[workspace.id] = workspace
        return workspace

    def find(self, workspace_id: str | None) -> Workspace | None:
        if workspace := self._by_id.get(workspace_id or ""):
            workspace.last_seen = time.monotonic()
        return workspace


WORKSPACES = Workspaces()


def workspace() -> Workspace:
    """This user's workspace. Its id is in the URL, so it survives a reload."""
    found = WORKSPACES.find(st.session_state.get("workspace_id") or st.query_params.get(URL_KEY))
    found = found or WORKSPACES.create()
    st.session_state["workspace_id"] = found.id
    return found
