"""What does my signature say about a second cohort?"""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial

import streamlit as st

from genemine_core import ui
from genemine_core.analysis import Analysis
from genemine_core.errors import InputError
from genemine_core.reading import Upload, read_study
from genemine_core.reading.assembling import add_files
from genemine_core.reading.sorting import OtherMatrixError
from genemine_core.reporting import prediction as reporting
from genemine_core.reporting.accuracy.signature import frozen_panel
from genemine_core.reporting.parts import Section
from genemine_core.study import Study
from genemine_core.ui.headline import known_headline
from genemine_core.ui.uploads import empty_uploader, uploader_key
from genemine_core.validation.prediction import Prediction, left_out_samples, predict, with_known_classes
from genemine_core.validation.signature import Signature
from genemine_core.validation.signature_file import parse_signature

CALL_COLUMNS = {
    "sample": "Sample",
    "predicted": "Call",
    "confidence": st.column_config.ProgressColumn("Confidence", min_value=0, max_value=1, format="percent", step=0.01),
    "class": "Label",
    "outcome": "Outcome",
    "note": "Note",
}
CHANGE_COLUMNS = {
    "gene": "Gene",
    "class": "Class",
    "against": "Against",
    "log2_fold_change_training": st.column_config.NumberColumn("log2 fold change, training study", format="%.2f"),
    "log2_fold_change_cohort": st.column_config.NumberColumn("log2 fold change, this cohort", format="%.2f"),
}


def uploader(label: str, kind: str, read: Callable[[list[Upload]], Signature | Study], *, many: bool) -> None:
    """Keeps what `read` makes of dropped files. A bad file leaves what was there."""
    if dropped := st.file_uploader(label, accept_multiple_files=many, key=uploader_key(kind)):
        files = dropped if isinstance(dropped, list) else [dropped]
        empty_uploader(kind, files)
        try:
            with st.spinner("Reading"):
                keep(kind, read([Upload(file.name, file.getvalue()) for file in files]))
        except InputError as error:
            st.session_state[f"{kind}_problem"] = str(error)
            st.rerun()
    if problem := st.session_state.pop(f"{kind}_problem", None):
        ui.show_error(problem)


def keep(kind: str, value: Signature | Study | None) -> None:
    space = ui.workspace()
    if isinstance(value, Study):
        space.admit(value)
    space.kept[kind] = value
    st.rerun()


def choose_signature(signature: Signature | None, own: Signature | None) -> None:
    st.markdown("**Signature**")
    label = "Drop another signature.json" if signature else "Drop a signature.json"
    uploader(label, "signature", lambda files: parse_signature(files[0].data, files[0].name), many=False)
    if signature:
        st.success(ui.md(reporting.signature_summary(signature)), icon=":material/check:")
    else:
        st.page_link("pages/accuracy.py", label="Or make one on Accuracy", icon=":material/arrow_forward:")
    if own and signature is not own and st.button("Use this study's signature"):
        keep("signature", None)


def choose_cohort(cohort: Study | None, analysis: Analysis | None) -> None:
    st.markdown("**Cohort**")
    label = "Add labels, or drop another cohort" if cohort else "Drop the cohort's matrix, and its labels if it has any"
    uploader(label, "cohort", partial(with_files, cohort), many=True)
    if cohort:
        size = f"{len(cohort.samples) - len(cohort.excluded):,} samples and {len(cohort.gene_ids):,} genes"
        st.success(ui.md(f"The cohort '{cohort.name}' has {size}."), icon=":material/check:")
    spare = left_out_samples(analysis.study) if analysis else None
    if spare and not (cohort and cohort.excluded == spare.excluded) and st.button("Use this study's left-out samples"):
        keep("cohort", spare)


def with_files(cohort: Study | None, files: list[Upload]) -> Study:
    try:
        return add_files(cohort, files) if cohort else read_study(files)
    except OtherMatrixError:
        return read_study(files)


def with_columns(cohort: Study) -> Study:
    if not cohort.sheet:
        return cohort
    columns = [None, *cohort.sheet]
    choose = partial(st.selectbox, options=columns, format_func=lambda it: it or "None", placeholder="None", width=240)
    return replace(
        cohort,
        class_column=choose("Labels to check the calls against", index=columns.index(cohort.class_column)),
        subject_column=choose("Subject, if one gave several samples", index=columns.index(cohort.subject_column)),
    )


def show_prediction(prediction: Prediction) -> None:
    if (prediction.calls["predicted"] != "").any():
        ui.show_figure(reporting.calls_figure(prediction))
    scored = list(filter(None, [reporting.cohort_confusion(prediction), reporting.fold_change_figure(prediction)]))
    for figure, column in zip(scored, st.columns(2, gap="large"), strict=False):
        with column:
            ui.show_figure(figure)
    calls = reporting.calls_table(prediction)
    ui.show_table(calls, view=calls.frame.filter(CALL_COLUMNS), column_config=CALL_COLUMNS)
    if changes := reporting.fold_change_table(prediction):
        ui.show_table(changes, view=changes.frame.filter(CHANGE_COLUMNS), column_config=CHANGE_COLUMNS)


def origin(analysis: Analysis | None) -> Hashable:
    if analysis is None:
        return None
    return analysis.study.fingerprint, analysis.key("accuracy"), analysis.settings.accuracy.signature_genes


def offer_to_export(section: Section, made_with: Hashable) -> None:
    """Only for as long as the study and its signature stay as they are."""
    ui.workspace().sections["prediction"] = lambda analysis: section if origin(analysis) == made_with else None


st.title("Predict")
space = ui.workspace()
space.sections.pop("prediction", None)
current = space.analysis
headline = known_headline(current) if current else None
own = frozen_panel(current, headline).signature if current and headline else None
signature, cohort = space.kept.get("signature") or own, space.kept.get("cohort")
answer = st.container()
with st.expander("Signature and cohort", expanded=signature is None or cohort is None):
    left, right = st.columns(2, gap="large")
    with left:
        choose_signature(signature, own)
    with right:
        choose_cohort(cohort, current)
if signature is None or cohort is None:
    with answer:
        ui.answer("Apply a signature to new samples: each gets a call, with its confidence.")
    ui.end_page()
with st.container(horizontal=True, vertical_alignment="bottom"):
    cohort = with_columns(with_known_classes(signature, cohort))
    recentre = st.toggle(
        "Recentre each gene",
        key=f"recentre-{id(space.kept['cohort'])}",  # Another cohort starts with it off.
        help="For a cohort from another platform: each gene gets the mean and spread that it had in training. The "
        "calls then hold only if the cohort has about the same mix of classes.",
    )
result = None
with answer, ui.plain_errors():
    result = predict(signature, cohort, recentre=recentre)
    ui.answer(reporting.prediction_summary(result))
    used = f"Signature from '{signature.training.study}', cohort '{cohort.name}'."
    st.caption(ui.md(" ".join([used, *result.notes])))
    for warning in result.warnings:
        st.warning(ui.md(warning), icon=":material/warning:")
if result:
    show_prediction(result)
    offer_to_export(reporting.prediction_section(signature, result, cohort.name), origin(current))
