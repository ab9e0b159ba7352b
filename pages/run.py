"""How should genes be found, and how long will it take?"""

from dataclasses import replace
from typing import Any

import streamlit as st

from genemine_core import ui
from genemine_core.analysis import Analysis
from genemine_core.reporting.genes import words
from genemine_core.runner import usable_cores
from genemine_core.settings import PreparationSettings, Settings
from genemine_core.settings.genes import MAX_PERMUTATIONS
from genemine_core.ui.binding import bound, setting
from genemine_core.ui.labelling import next_steps

METHODS = {
    "recommended": ("Recommended", "One list at a stated false discovery rate, from five kinds of evidence."),
    "li2004": ("Li 2004, as published", "Tree ensemble with the β threshold. For replication."),
    "guo2006": ("Guo 2006, as published", "Ranking by mutual information. For replication."),
}
SCHEMES = {"crossed": "Crossed folds", "kfold": "Ordinary folds", "bagging": "Bagging", "holdout": "Hold-out"}
TIES = {"fair": "Drawn by lot", "first": "To the first row (as published)"}
WEIGHTS = {"equal": "Equal", "chi2": "By each tree's χ²"}


def change_method(method: Any) -> None:
    space = ui.workspace()
    now = space.settings
    if now.genes.preset is None:
        space.kept["own_preparation"] = now.preparation
    own = Settings(preparation=space.kept.get("own_preparation", PreparationSettings()))
    chosen = own if method == "recommended" else Settings.preset(method)
    space.set_settings(replace(now, preparation=chosen.preparation, genes=chosen.genes, threshold=chosen.threshold))


def change_seed(seed: int) -> None:
    ui.workspace().set_settings(replace(ui.workspace().settings, seed=seed))


def choose(label: str, options: dict[str, str], name: str, note: str) -> None:
    st.selectbox(label, list(options), format_func=options.__getitem__, help=note, **setting("genes", name))


def show_settings(analysis: Analysis) -> None:
    work = analysis.workload
    with st.expander("Resampling and significance settings"):
        left, middle, right = st.columns(3, gap="medium")
        with left:
            note = "Crossed folds test on one part of each class, in every combination: k² trees a repeat."
            choose("Resampling", SCHEMES, "scheme", note)
            st.number_input("Folds", 2, 20, help="It shrinks to the smallest class.", **setting("genes", "folds"))
            hint = f"Automatic: {work.repeats}"
            st.number_input("Repeats", 1, 200, None, placeholder=hint, **setting("genes", "repeats"))
        with middle:
            note = "A node with this many samples or fewer is not split."
            st.number_input("Node size", 1, 1000, help=note, **setting("genes", "node_size"))
            choose("Ties between genes", TIES, "ties", "Giving ties to the first row lets the file's order pick genes.")
            choose("Weight of trees", WEIGHTS, "weights", "How much each tree counts in a gene's relevance.")
        with right:
            st.number_input(
                "Permutations",
                1,
                MAX_PERMUTATIONS,
                None,
                step=100,
                placeholder=f"Automatic: {work.permutations or work.forest_permutations:,}",
                help="Shuffles of the labels, which show what chance gives. More allow smaller q-values.",
                **setting("genes", "permutations"),
            )
            note = "The same data, settings and seed always give the same result."
            st.number_input("Seed", 0, 2**32 - 1, help=note, **bound("seed", analysis.settings.seed, change_seed))


st.title("Run")
current = ui.require_study()
with st.spinner("Preparing the values"):
    seconds = current.workload.seconds_on(usable_cores())
ui.answer(
    "The genes are found for these settings."
    if current.has("genes")
    else f"Finding genes among {len(current.prepared.rows):,} will take {ui.duration(seconds)}."
)
st.radio(
    "Method",
    list(METHODS),
    format_func=lambda name: METHODS[name][0],
    captions=[caption for _, caption in METHODS.values()],
    **bound("method", current.settings.genes.preset or "recommended", change_method),
)
ui.preset_label(current)
next_steps(current.study)
with st.container():
    if ui.stage_result("genes", run_link=False) is not None:
        st.success(ui.md(words.list_summary(current.select())), icon=":material/check_circle:")
        st.page_link("pages/genes.py", label="See the genes", icon=":material/arrow_forward:")
show_settings(current)
