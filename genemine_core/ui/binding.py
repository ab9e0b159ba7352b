"""Ties widgets to the workspace, so that they follow a reload and a return to an earlier run."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from genemine_core.ui.state import workspace
from genemine_core.ui.text import plain_errors


def bound(key: str, value: Any, change: Callable[[Any], None]) -> dict[str, Any]:
    """Arguments for a widget that shows `value`, and calls `change` with what the user picks."""
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value

    def changed() -> None:
        if workspace().analysis:  # It may have expired since the widget was drawn.
            with plain_errors():
                change(st.session_state[key])

    return {"key": key, "on_change": changed}


def change_settings(group: str, **values: Any) -> None:
    settings = workspace().settings
    workspace().set_settings(replace(settings, **{group: replace(getattr(settings, group), **values)}))


def setting(group: str, name: str) -> dict[str, Any]:
    """Arguments for the widget of one setting: `st.number_input("Folds", 2, 20, **setting("genes", "folds"))`."""
    value = getattr(getattr(workspace().settings, group), name)
    return bound(f"{group}_{name}", value, lambda chosen: change_settings(group, **{name: chosen}))


def remembered(key: str, default: Any) -> dict[str, Any]:
    """Arguments for a widget whose value is no setting, but should outlive a change of page."""
    kept = workspace().kept
    return bound(key, kept.get(key, default), lambda chosen: kept.update({key: chosen}))
