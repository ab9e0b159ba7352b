"""The settings of preparation, with what they did to this study."""

import streamlit as st

from genemine_core.analysis import Analysis
from genemine_core.ui.binding import setting
from genemine_core.ui.text import md, plain_errors

_CHOICES = {
    "scale": (
        "The values are",
        {
            "auto": "Recognised automatically",
            "counts": "Read counts",
            "linear": "Linear intensities",
            "log": "Log values",
            "raw": "To be used as read",
        },
    ),
    "normalisation": (
        "Normalisation",
        {"auto": "Library size, for counts only", "none": "None", "sample": "Per sample", "quantile": "Quantile"},
    ),
    "repeats": (
        "Repeated genes",
        {
            "keep": "Keep them apart",
            "by_id": "Most expressed row of an id",
            "by_symbol": "Most expressed row of a symbol",
        },
    ),
}


def sentences(notes: tuple[str, ...]) -> None:
    st.markdown("\n".join(f"- {md(note)}" for note in notes))


def preparation(analysis: Analysis) -> None:
    for column, (name, (label, choices)) in zip(st.columns(3), _CHOICES.items(), strict=True):
        column.selectbox(label, list(choices), format_func=choices.__getitem__, **setting("preparation", name))
    counts, gaps, controls = st.columns(3, vertical_alignment="bottom")
    about = "For counts: keep genes that reach this count in a tenth of the samples."
    counts.number_input("Lowest read count", 0, 1_000_000, help=about, **setting("preparation", "min_count"))
    about = "Genes that miss more are set aside. Other gaps get the gene's median."
    gaps.number_input(
        "Largest share of missing values", 0.01, 1.0, step=0.05, help=about, **setting("preparation", "max_missing")
    )
    controls.checkbox("Set control probes aside", **setting("preparation", "drop_controls"))
    with plain_errors():
        prepared = analysis.prepared
        sentences((*prepared.notes, f"{len(prepared.rows):,} genes take part."))
