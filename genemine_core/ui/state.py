"""The workspace that belongs to this browser tab."""

import streamlit as st

from genemine_core.ui.server import WORKSPACES
from genemine_core.ui.workspaces import Workspace

URL_KEY = "w"


def workspace() -> Workspace:
    """This user's workspace. Its id is in the URL, so it survives a reload."""
    headers = st.context.headers if WORKSPACES.limits.user_header else None
    known = st.session_state.get("workspace_id")
    wanted = known or st.query_params.get(URL_KEY)
    found = WORKSPACES.find(wanted, headers)
    if found is None:
        # Never under the id that was asked for: whoever sent that link would know it.
        found = WORKSPACES.create(headers)
        st.session_state["workspace_lost"] = bool(wanted)
    if found.id != known:
        st.session_state["workspace_id"] = found.id
    return found
