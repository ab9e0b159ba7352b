"""Which genes act together?"""

from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from genemine_core import ui
from genemine_core.analysis import Analysis
from genemine_core.reporting.pairs import joint_relevance, search
from genemine_core.reporting.sections import joint_relevance as joint_relevance_export
from genemine_core.reporting.sections import pairs as pairs_export
from genemine_core.selection.pairs.network import Network, relevance_network
from genemine_core.settings import PairSettings
from genemine_core.settings.genes import MAX_PERMUTATIONS
from genemine_core.settings.pairs import MAX_SEARCHED_GENES
from genemine_core.ui.widgets import MOST_ROWS

number = st.column_config.NumberColumn
PAIR_COLUMNS = {
    "kind": st.column_config.TextColumn("Kind", help=" ".join(search.KIND_NOTES.values())),
    "q_value": number("q-value", format="%.3f", help="It accounts for every pair that was tried."),
    "information_a": number("A alone", format="%.2f"),
    "information_b": number("B alone", format="%.2f"),
    "information_both": number("Together", format="%.2f"),
    "synergy": number("Synergy", format="%.2f"),
}
EDGE_COLUMNS = {
    "joint_relevance": number("Joint relevance", format="%.3f"),
    "expected_joint_relevance": number("Expected", format="%.3f"),
    "beyond_frequencies": st.column_config.CheckboxColumn("Beyond own frequencies"),
    "correlation": number("Correlation", format="%.2f"),
}


def named(analysis: Analysis, frame: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """A table of pairs with the genes' display names in front."""
    names = analysis.study.gene_names
    genes = {f"Gene {side}": [names[row - 1] for row in frame[f"row_{side.lower()}"]] for side in "AB"}
    return pd.concat([pd.DataFrame(genes), frame[columns]], axis=1)


def show_search(analysis: Analysis) -> None:
    if not analysis.has("pairs"):
        st.markdown(
            "Some genes say little alone, and tell the classes apart only side by side. Trees and gene lists miss "
            "them, so this search tries every pair."
        )
    if (result := ui.stage_result("pairs")) is not None:
        ui.answer(search.pairs_summary(analysis))
        st.caption(search.search_scope(result))
        if len(result.searched) < result.eligible:
            searched = search.searched_table(analysis)
            ui.download("Searched genes", f"{searched.name}.csv", lambda: searched.csv)
        if not search.significant_pairs(analysis).empty:
            show_pairs(analysis)
    show_settings(analysis)


def show_pairs(analysis: Analysis) -> None:
    found, names = list(search.significant_pairs(analysis).head(MOST_ROWS).itertuples()), analysis.study.gene_names
    by_label = {f"{names[pair.row_a]} and {names[pair.row_b]}": pair for pair in found}
    left, right = st.columns([3, 2], gap="large")
    with right:
        pair = by_label[st.selectbox("Pair to plot", list(by_label))]
        st.markdown(
            f"Alone, {ui.md(names[pair.row_a])} says **{pair.information_a:.2f}** bits about the class and "
            f"{ui.md(names[pair.row_b])} says **{pair.information_b:.2f}**. Together they say "
            f"**{pair.information_both:.2f}** (q = {pair.q_value:.2g})."
        )
        st.caption("This is a pattern in the data. It does not show that the two genes touch or regulate each other.")
    with left:
        ui.show_figure(search.pair_scatter(analysis, pair.row_a, pair.row_b, pair.kind))
    ui.workspace().sections["pairs"] = partial(pairs_export.section, chosen=(pair.row_a, pair.row_b))
    table = search.pair_table(analysis)
    ui.show_table(table, view=named(analysis, table.frame, list(PAIR_COLUMNS)), column_config=PAIR_COLUMNS)
    ui.download("These pairs for Cytoscape (GraphML)", "pairs.graphml", lambda: search.pairs_graphml(analysis))


def show_settings(analysis: Analysis) -> None:
    current = analysis.settings.pairs
    with st.expander("Search settings"), st.form("pair_settings", border=False):
        left, right = st.columns(2)
        permutations = left.number_input(
            "Permutations",
            1,
            MAX_PERMUTATIONS,
            current.permutations,
            step=100,
            placeholder="Automatic",
            help="More permutations allow smaller q-values, and take longer.",
        )
        genes = right.number_input(
            "Most genes to search",
            2,
            MAX_SEARCHED_GENES,
            current.max_genes,
            step=1000,
            placeholder="Automatic",
            help="The most variable genes are taken. Twice the genes take four times as long.",
        )
        if st.form_submit_button("Search with these settings"):
            space = ui.workspace()
            space.set_settings(replace(space.settings, pairs=PairSettings(permutations=permutations, max_genes=genes)))
            space.start("pairs")
            st.rerun()


def show_shared_trees(analysis: Analysis) -> None:
    if not analysis.has("genes"):
        st.markdown("The heatmap and the network come from the trees that are grown when genes are found.")
    result = ui.require_stage("genes")
    if (network := relevance_network(analysis.prepared, result)) is None:
        reason = "This preset grows no trees" if result.forest is None else "The trees use fewer than two genes"
        st.info(f"{reason}, so there is no joint relevance to show.", icon=":material/info:")
    else:
        show_network(analysis, network)


def show_network(analysis: Analysis, network: Network) -> None:
    study, space = analysis.study, ui.workspace()
    answer, size = st.container(), len(network.rows)
    wanted = space.kept.get("network_genes", joint_relevance.SHOWN_GENES)
    if size > 2:
        key = f"network_genes_{size}"
        st.session_state.setdefault(key, min(wanted, size))
        if (moved := st.slider("Most relevant genes to show", 2, size, key=key, width=420)) != min(wanted, size):
            wanted = space.kept["network_genes"] = moved
    space.sections["joint_relevance"] = partial(joint_relevance_export.section, genes=wanted)
    shown = network.top(wanted)
    answer.markdown(f"**{ui.md(joint_relevance.network_summary(study, shown))}**")
    ui.show_figure(joint_relevance.joint_heatmap(study, shown))
    rows = {study.gene_names[row]: row for row in shown.rows.tolist()}
    if shown.is_linked:
        focus = st.selectbox("Show the links of one gene", list(rows), index=None, placeholder="All genes", width=420)
        ui.show_figure(joint_relevance.network_figure(analysis, shown, None if focus is None else rows[focus]))
    table = joint_relevance.joint_relevance_table(study, network)
    ui.show_table(table, view=named(analysis, table.frame, list(EDGE_COLUMNS)), column_config=EDGE_COLUMNS)
    make = partial(joint_relevance.network_graphml, analysis, network)
    ui.download("This network for Cytoscape (GraphML)", "joint_relevance.graphml", make)
    if st.toggle("Plot two of these genes against each other"):
        best, (left, right) = shown.edges.iloc[0], st.columns(2)
        first = left.selectbox("Gene across", list(rows), int(best["a"]))
        second = right.selectbox("Gene upwards", list(rows), int(best["b"]))
        ui.show_figure(search.pair_scatter(analysis, rows[first], rows[second], name="two_genes"))


st.title("Gene pairs")
current = ui.require_study()
ui.preset_label(current)
show_search(current)
st.subheader("Genes that share trees", anchor=False, divider="gray")
show_shared_trees(current)
