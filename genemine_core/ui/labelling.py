"""Widgets that choose and edit a study's labels. The edits themselves are in `reading.editing`."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, get_args

import pandas as pd
import streamlit as st

from genemine_core.errors import InputError
from genemine_core.reading import editing
from genemine_core.reading.suggestions import Role, sample_namings, suggestions
from genemine_core.settings import Settings
from genemine_core.study import MAX_CLASSES, Study, some_of
from genemine_core.ui.binding import bound
from genemine_core.ui.state import workspace
from genemine_core.ui.text import md, show_error

_MOST_UNDOS = 30
_ROLES: dict[Role, tuple[str, str]] = {
    "class": ("Class", "The groups to compare."),
    "subject": ("Subject", "The patient, animal or cell line, where one gave several samples."),
    "batch": ("Batch", "The run, plate or site. Scores and fold changes are adjusted for it."),
}
_ACCEPT = {"class": "Use these groups", "subject": "Match by subject", "batch": "Adjust for batch"}


def edit(change: Callable[..., Study], *arguments: Any) -> None:
    """Apply `change(study, *arguments)` so that it can be undone. For callbacks: `edit_problem` shows a failure."""
    space = workspace()
    if (before := space.study) is None:  # It may have expired since the widget was drawn.
        return
    try:
        space.set_study(change(before, *arguments))
    except InputError as error:
        st.session_state["edit_problem"] = str(error)
    if space.study is not before:
        space.kept["history"] = space.study, [*_earlier(before), before][-_MOST_UNDOS:]


def start_afresh(study: Study) -> None:
    """Load another study. One Undo leads back to the last."""
    space = workspace()
    before = space.study
    space.set_study(study, Settings())
    space.kept["history"] = space.study, [before] if before else []


def edit_problem() -> None:
    if problem := st.session_state.pop("edit_problem", None):
        show_error(problem)


def undo_button(study: Study) -> None:
    def undo(earlier: list[Study]) -> None:
        workspace().set_study(earlier[-1])
        workspace().kept["history"] = earlier[-1], earlier[:-1]

    if earlier := _earlier(study):
        st.button("Undo", icon=":material/undo:", on_click=undo, args=(earlier,))


def next_page(study: Study, page: str, label: str) -> None:
    """A link onwards, once there are classes to compare."""
    if len(study.class_sizes) > 1 and not study.small_classes():
        st.page_link(f"pages/{page}.py", label=label, icon=":material/arrow_forward:")


def _earlier(study: Study) -> list[Study]:
    """The history counts only for the study that it led to, and not for a project opened since."""
    latest, earlier = workspace().kept.get("history", (None, []))
    return earlier if latest is study else []


def next_steps(study: Study) -> None:
    """What keeps the study from being analysed, and likely columns, each with the click that settles it."""
    small = study.small_classes() if len(study.class_sizes) <= MAX_CLASSES else []
    offers = suggestions(study)
    if small and len(study.compared) != 1:
        with st.container(horizontal=True, vertical_alignment="center"):
            unit = "subject" if study.subject_column else "sample"
            st.warning(md(f"Too small to analyse, with only one {unit}: class {some_of(small)}."))
            st.button("Exclude", type="primary", on_click=edit, args=(editing.exclude_classes, small, "is too small"))
            with st.popover("Merge into"):
                large = [name for name in study.class_sizes if name not in small]
                for number, name in enumerate(large + (small[:1] if len(small) > 1 else [])):
                    st.button(
                        md(name), key=f"merge_{number}", on_click=edit, args=(editing.rename_classes, small, name)
                    )
    elif not study.class_sizes and not offers:
        st.info("Which groups do you compare? Drop a file of labels above, or group the samples under Edit labels.")
    elif study.class_sizes and (analysis := workspace().analysis):
        try:
            _ = analysis.design
        except InputError as error:
            show_error(error)
    for offer in offers:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info(md(offer.reason))
            st.button(_ACCEPT[offer.role], type="primary", on_click=edit, args=(editing.accept, offer))


def role_choices(study: Study) -> None:
    """The class, reference, subject and batch."""
    if not study.sheet:
        return
    classes, reference, subjects, batches = st.columns(4)
    for column, role in zip((classes, subjects, batches), get_args(Role), strict=True):
        with column:
            _choice(
                *_ROLES[role],
                ["", *study.sheet],
                getattr(study, f"{role}_column") or "",
                lambda study, name, role=role: editing.choose_column(study, role, name or None),
            )
    with reference:
        names = list(study.class_sizes)
        fixed = len(study.compared) == 1 or not names
        about = "Fold changes are measured against this class."
        _choice("Reference", about, names or [""], names[0] if names else "", editing.choose_reference, disabled=fixed)


def _choice(
    label: str, about: str, options: list[str], current: str, change: Callable[..., Study], *, disabled: bool = False
) -> None:
    st.selectbox(
        label,
        options,
        format_func=lambda name: name or "(none)",
        help=about,
        disabled=disabled,
        **bound(f"choose_{label.lower()}", current, partial(edit, change)),
    )


def label_editor(study: Study) -> None:
    tools = {
        "Group by name": _group_by_name,
        "Rename or merge": _rename,
        "Keep a subset": _subset,
        "Compare some classes": _compare,
        "Sample by sample": _sample_table,
    }
    tool = st.radio("Tool", list(tools), horizontal=True, label_visibility="collapsed", key="label_tool")
    tools[tool](study)
    exclusions(study)


def exclusions(study: Study) -> None:
    if study.excluded:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(md(f"Excluded: {some_of(study.excluded, 12)}."), width="content")
            st.button("Take them back", on_click=edit, args=(editing.include, list(study.excluded)))


def _group_by_name(study: Study) -> None:
    columns = sample_namings(study)
    sources = [*columns, *(name for name in study.sheet if name not in columns)]
    left, right = st.columns([1, 2])
    source = left.selectbox("Look in", sources, index=sources.index("title") if "title" in sources else 0)
    with right.form("group_by_name", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input("A word for each group, with commas between", placeholder="control, treated", key="group_words")
        st.form_submit_button("Group", on_click=lambda: edit(editing.group_by_name, source, _typed_groups()))
    examples = some_of(dict.fromkeys(columns.get(source) or study.sheet[source]), 6)
    st.caption(md(f"A sample joins the group whose word it holds. Here: {examples}."))


def _typed_groups() -> dict[str, str]:
    return {word: word for word in st.session_state["group_words"].split(",")}


def _all_classes(study: Study) -> list[str]:
    return sorted(set(study.column(study.class_column)) - {""})


def _rename(study: Study) -> None:
    state = st.session_state
    with (
        st.form("rename", border=False, clear_on_submit=True),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        st.multiselect("Classes", _all_classes(study), key="old_classes")
        st.text_input("Their new name", key="new_class")
        st.form_submit_button(
            "Rename", on_click=lambda: edit(editing.rename_classes, state.old_classes, state.new_class)
        )
    st.caption("Classes that get the same name are merged.")


def _subset(study: Study) -> None:
    if not study.sheet:
        st.caption("The samples have no columns yet. Drop a file of labels, or exclude them sample by sample.")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        column = st.selectbox("Keep samples whose", list(study.sheet))
        labels = st.multiselect(
            "is one of", sorted(set(study.sheet[column])), format_func=lambda cell: cell or "(empty)"
        )
        st.button("Keep", on_click=edit, args=(editing.keep_subset, column, labels), disabled=not labels)


def _compare(study: Study) -> None:
    st.multiselect(
        "Classes to compare",
        _all_classes(study),
        placeholder="All classes",
        **bound("compared", list(study.compared), lambda names: edit(Study.comparing, *names)),
    )
    st.caption("One class is set against all the others. Of two or more, the last is the reference.")


def _sample_table(study: Study) -> None:
    roles: Sequence[Role] = get_args(Role)
    chosen = {role: getattr(study, f"{role}_column") for role in roles}
    table = {"sample": study.samples, "include": [sample not in study.excluded for sample in study.samples]}
    table |= {role: study.column(column) for role, column in chosen.items()}
    others = {f"{name} ": cells for name, cells in study.sheet.items() if name not in chosen.values()}
    key = f"samples_{id(study)}"

    def apply(study: Study) -> Study:
        changes = {study.samples[int(row)]: cells for row, cells in st.session_state[key]["edited_rows"].items()}
        for role in roles:
            typed = {sample: cells[role] or "" for sample, cells in changes.items() if role in cells}
            study = editing.set_labels(study, role, typed)
        study = editing.include(study, [sample for sample, cells in changes.items() if cells.get("include")])
        return editing.exclude(study, [sample for sample, cells in changes.items() if cells.get("include") is False])

    with st.form("samples", border=False):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.form_submit_button("Apply", type="primary", on_click=edit, args=(apply,))
            st.caption("Type or paste labels into the table, or untick samples. Then apply the changes.")
        st.data_editor(pd.DataFrame(table | others), key=key, hide_index=True, disabled=["sample", *others])
