"""Data: was my file read right, and which groups am I comparing?"""

import pandas as pd
import streamlit as st

from genemine_core import ui
from genemine_core.errors import InputError
from genemine_core.ui import labelling, loading
from genemine_core.ui.preparation import preparation, sentences

PREVIEW_GENES, PREVIEW_SAMPLES = 50, 30

st.title("Data")
analysis = ui.workspace().analysis
if analysis is None:
    ui.answer("Start with your own files, or try an example.")
    loading.uploader()
    loading.download_progress()
    loading.other_sources()
else:
    study = analysis.study
    with st.container(horizontal=True, vertical_alignment="center"):
        ui.answer(study.summary())
        labelling.undo_button(study)
        if len(study.class_sizes) > 1 and not study.small_classes():
            st.page_link("pages/quality.py", label="Check quality", icon=":material/arrow_forward:")
    loading.uploader()
    loading.download_progress()
    labelling.edit_problem()
    labelling.next_steps(study)
    labelling.role_choices(study)

    read, labels, prepare, other = st.tabs(["What was read", "Edit labels", "Preparation", "Another study"])
    with read:
        try:
            prepared_notes = analysis.prepared.notes
        except InputError as error:
            prepared_notes = ()
            ui.show_error(error)
        sentences((*study.notes, *prepared_notes))
        labelled = zip(study.samples[:PREVIEW_SAMPLES], study.classes, strict=False)
        preview = pd.DataFrame(
            study.values[:PREVIEW_GENES, :PREVIEW_SAMPLES],
            index=pd.Index(study.gene_names[:PREVIEW_GENES], name="gene"),
            columns=[f"{sample} ({label})" if label else sample for sample, label in labelled],
        )
        st.dataframe(preview, height=250, placeholder="")
        st.caption("The first genes and samples, with their values as read.")
        if not loading.options_are_below_a_problem():
            loading.reading_options()
    with labels:
        labelling.label_editor(study)
    with prepare:
        preparation(analysis)
    with other:
        loading.other_sources()
