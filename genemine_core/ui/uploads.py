"""Uploaders that empty themselves once their files are read."""

from collections.abc import Iterable

import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile


def uploader_key(name: str) -> str:
    return f"{name}-{st.session_state.get(f'{name}_uploads', 0)}"


def empty_uploader(name: str, files: Iterable[UploadedFile]) -> None:
    """Give the uploader a new key, and free its files, which Streamlit would keep for as long as the tab is open."""
    st.session_state[f"{name}_uploads"] = st.session_state.get(f"{name}_uploads", 0) + 1
    context = get_script_run_ctx()
    if context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
        for file in files:
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)
