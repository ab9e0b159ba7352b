"""The ways in which a study arrives on the Data page: uploads, examples and GEO."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import streamlit as st

from genemine_core.errors import InputError
from genemine_core.reading import Upload, limits, read_study
from genemine_core.reading.assembling import add_files
from genemine_core.reading.examples import EXAMPLES, load_example
from genemine_core.reading.excel import sheet_names
from genemine_core.reading.files import open_files
from genemine_core.reading.sorting import NoMatrixError, OtherMatrixError
from genemine_core.runner import Runner
from genemine_core.study import Study
from genemine_core.ui.labelling import edit, start_afresh
from genemine_core.ui.projects import open_project
from genemine_core.ui.state import workspace
from genemine_core.ui.steps import show_job
from genemine_core.ui.text import plain_errors, show_error
from genemine_core.ui.uploads import empty_uploader, uploader_key

_ORIENTATIONS = {"auto": "Work it out", "genes_in_rows": "A row is a gene", "samples_in_rows": "A row is a sample"}
_DECIMALS = {"auto": "Work it out", "point": "Point: 1,234.5", "comma": "Comma: 1.234,5"}
_FORMATS = (
    "CSV, TSV, Excel, GEO series matrix and GDS, GCT, RES, CLS, ARFF, featureCounts, HTSeq or STAR; plain or zipped"
)
_MATRIX_LAYOUT = """**A matrix** of read counts, intensities or log values, either way round.

| gene | A1 | A2 | B1 | B2 |
|---|--:|--:|--:|--:|
| TP53 | 812 | 790 | 233 | 301 |
| MYC | 95 | 120 | 640 | 588 |
| … | | | | |"""
_LABELS_LAYOUT = """**Labels**, unless the matrix or its names tell the groups.

| sample | class | patient (optional) |
|---|---|---|
| A1 | normal | 1 |
| B1 | tumour | 1 |
| … | | |"""


@dataclass(frozen=True)
class Drop:
    """The latest files, kept so that they can be read again in another way."""

    files: tuple[Upload, ...] = ()
    options: dict[str, Any] = field(default_factory=dict)
    sheets: tuple[str, ...] = ()
    problem: str = ""
    awaits_matrix: bool = False
    joinable: tuple[Upload, ...] = ()
    """The files before these, if they have the same genes and other samples."""


def uploader() -> None:
    """Files of any role. A bad file leaves the study as it was."""
    space = workspace()
    label = "Drop your files here: the expression matrix, its labels and any gene annotation"
    if space.study:
        label = "Add labels or gene annotation, or drop another study"
    dropped = st.file_uploader(
        label,
        accept_multiple_files=True,
        key=uploader_key("files"),
        help=f"{_FORMATS}. Up to {limits.MAX_BYTES / 1e9:g} GB unpacked. The files go nowhere but to GeneMine.",
    )
    if dropped:
        with st.spinner("Reading"):
            _take(tuple(Upload(file.name, file.getvalue()) for file in dropped))
        empty_uploader("files", dropped)
        st.rerun()
    drop = _drop()
    if drop.problem:
        show_error(drop.problem + (" The study below is unchanged." if space.study else ""))
    if drop.joinable:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info("These samples have the same genes as the study before, which they have replaced.")
            st.button("Join them into one study", type="primary", on_click=_join)
    if drop.problem and drop.files and not drop.awaits_matrix:
        with st.expander("Read the files in another way"):
            reading_options()


def reading_options() -> None:
    """For what a file itself leaves open."""
    drop = _drop()
    if not drop.files:
        return
    choices = {"orientation": ("Orientation", _ORIENTATIONS), "decimal": ("Decimal mark", _DECIMALS)}
    if len(drop.sheets) > 1:
        choices["sheet"] = ("Sheet", {"": "The one with most values"} | {name: name for name in drop.sheets})
    for column, (option, (label, names)) in zip(st.columns(3), choices.items(), strict=False):
        st.session_state[f"read_{option}"] = drop.options.get(option) or next(iter(names))
        column.selectbox(
            label,
            list(names),
            format_func=names.__getitem__,
            help="A change reads the files again. Undo brings back the study as it is now.",
            key=f"read_{option}",
            on_change=_reread,
            args=(option,),
        )


def options_are_below_a_problem() -> bool:
    return bool(_drop().problem)


def other_sources() -> None:
    """Examples, GEO and saved projects."""
    examples, geo, project, layout = st.tabs(["Examples", "From GEO", "Saved project", "What files do I need?"])
    with examples:
        for downloaded in (False, True):
            shown = {name: example for name, example in EXAMPLES.items() if bool(example.download) == downloaded}
            for column, (name, example) in zip(st.columns(3), shown.items(), strict=False):
                column.button(
                    example.title,
                    key=f"example_{name}",
                    icon=":material/cloud_download:" if downloaded else None,
                    width="stretch",
                    on_click=_download if downloaded else _load,
                    args=(partial(load_example, name),),
                )
                column.caption(example.about)
    with geo, st.form("geo", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input("Accession of a GEO series", placeholder="GSE42872", key="accession", width=260)
        st.form_submit_button("Download", icon=":material/cloud_download:", on_click=_download_series)
        st.caption("Fetches the series and its platform's gene symbols from NCBI. Only the accession is sent.")
    with project:
        open_project()
    with layout:
        matrix, labels = st.columns(2, gap="large")
        matrix.markdown(_MATRIX_LAYOUT)
        labels.markdown(_LABELS_LAYOUT)
        st.caption(f"Give the files as you got them: {_FORMATS}.")


def download_progress() -> None:
    """Shows a download while it runs, and loads its study when it ends."""
    space = workspace()
    job = space.job("download") if space.kept.get("downloading") else None
    if job is None:
        return
    if job.state == "done":
        study, job.result, space.kept["downloading"] = job.result, None, False
        with plain_errors():
            _replace_study(study, Drop())
            st.rerun()
    else:
        show_job(job)


def _drop() -> Drop:
    drop: Drop = workspace().kept.get("drop", Drop())
    return drop


def _take(files: tuple[Upload, ...]) -> None:
    space, before = workspace(), _drop()
    if space.study is None:
        _read(Drop(files + (before.files if before.awaits_matrix else ())))
        return
    try:
        added = add_files(space.study, files)
    except OtherMatrixError:
        old = space.study
        _read(Drop(files))
        same_genes = space.study is not old and set(space.study.gene_ids) == set(old.gene_ids)
        if same_genes and set(space.study.samples).isdisjoint(old.samples) and not before.problem:
            space.kept["drop"] = replace(_drop(), joinable=before.files)
    except InputError as error:
        space.kept["drop"] = Drop(problem=str(error))
    else:
        edit(lambda _: added)
        space.kept["drop"] = (
            replace(before, files=before.files + files) if before.files and not before.problem else Drop()
        )


def _read(drop: Drop) -> None:
    try:
        sheets = [name for file in open_files(drop.files) if file.is_workbook for name in sheet_names(file)]
        drop = Drop(drop.files, drop.options, tuple(sheets))
        _replace_study(read_study(drop.files, **drop.options), drop)
    except InputError as error:
        workspace().kept["drop"] = replace(drop, problem=str(error), awaits_matrix=isinstance(error, NoMatrixError))


def _reread(option: str) -> None:
    drop = _drop()
    _read(replace(drop, options=drop.options | {option: st.session_state[f"read_{option}"] or None}))


def _join() -> None:
    drop = _drop()
    _read(Drop(tuple(dict.fromkeys(drop.joinable + drop.files)), drop.options))


def _replace_study(study: Study, drop: Drop) -> None:
    start_afresh(study)
    workspace().kept |= {"drop": drop, "downloading": False}


def _load(load: Callable[[], Study]) -> None:
    try:
        _replace_study(load(), Drop())
    except InputError as error:
        workspace().kept["drop"] = Drop(problem=str(error))


def _download(fetch: Callable[[Runner], Study]) -> None:
    space = workspace()
    space.start_job("download", "Downloading", fetch)
    space.kept["downloading"] = True


def _download_series() -> None:
    from genemine_core.reading.downloads import download_series

    _download(partial(download_series, st.session_state["accession"]))
