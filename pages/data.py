"""Data: was my file read right, and which groups am I comparing?"""

import pandas as pd
import streamlit as st

from genemine_core import ui
from genemine_core.errors import InputError
from genemine_core.reading import editing
from genemine_core.ui import labelling, loading
from genemine_core.ui.preparation import preparation, sentences

PREVIEW_GENES, PREVIEW_SAMPLES = 50, 30

st.title("Data")
analysis = ui.workspace().analysis
if analysis is None:
    ui.answer("Find the genes that tell your groups of samples apart. Start with your own files, or try an example.")
    loading.uploader()
    loading.download_progress()
    loading.other_sources()
else:
    study = analysis.study
    with st.container(horizontal=True, vertical_alignment="center"):
        ui.answer(study.summary())
        labelling.undo_button(study)
        labelling.next_page(study, "quality", "Check quality")
    with st.container():  # One container in all cases, so that the chosen tab stays open after an edit.
        loading.uploader()
        loading.download_progress()
        labelling.edit_problem()
        labelling.next_steps(study)
        labelling.role_choices(study)

    # By its key, another study opens on the first tab.
    names = ["What was read", "Edit labels", "Preparation", "Another study"]
    read, labels, prepare, other = st.tabs(names, key=f"data_tabs_{abs(hash(study.name))}")
    with read:
        try:
            prepared_notes = analysis.prepared.notes
        except InputError as error:
            prepared_notes = ()
            ui.show_error(error)
        sentences((*editing.record(study), *prepared_notes))
        labelled = list(zip(study.classes, study.samples[:PREVIEW_SAMPLES], strict=False))
        preview = pd.DataFrame(
            study.values[:PREVIEW_GENES, :PREVIEW_SAMPLES],
            index=pd.Index(study.gene_names[:PREVIEW_GENES], name="gene"),
            columns=pd.MultiIndex.from_tuples(labelled) if study.class_sizes else study.samples[:PREVIEW_SAMPLES],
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
