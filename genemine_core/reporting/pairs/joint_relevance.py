"""Joint relevance as a table, a heatmap and a network."""

from typing import Any

import numpy as np
import pandas as pd

from genemine_core.analysis import Analysis
from genemine_core.reporting import style
from genemine_core.reporting.naming import picked
from genemine_core.reporting.pairs.graphml import graphml, pair_frame
from genemine_core.reporting.parts import Figure, Table
from genemine_core.selection.pairs.network import EDGE_LEVEL, EDGE_RATIO, Network
from genemine_core.study import Study

SHOWN_GENES = 20
MARKED_RULE = f"at least {EDGE_RATIO:g} times as often as their own frequencies predict, with q ≤ {EDGE_LEVEL:g}"
_EDGES_A_GENE = 2
_WIDTHS = (1, 2, 3.5, 6)
_BEND = 0.45


def network_summary(study: Study, network: Network) -> str:
    best, marked = network.edges.iloc[0], int(network.edges["beyond_frequencies"].sum())
    among = f"the {len(network.rows)} most relevant genes"
    if not network.is_linked:
        return f"No tree holds two of {among}, as happens where one gene is enough to split these samples."
    first, second = (study.gene_names[network.rows[best[side]]] for side in "ab")
    pairs = {0: "no pair shares", 1: "one pair shares"}.get(marked, f"{marked} pairs share")
    return (
        f"{first} and {second} share the most trees ({best['joint_relevance']:.1%}). Among {among}, {pairs} "
        "more trees than the two genes' own frequencies explain."
    )


def joint_relevance_table(study: Study, network: Network) -> Table:
    return Table(
        "joint_relevance",
        f"Joint relevance of the {len(network.rows)} most relevant genes",
        lambda: _edge_frame(study, network, network.edges),
        "Joint relevance is the share of trees that hold both genes. The expected share is the product of their own.",
    )


def _edge_frame(study: Study, network: Network, edges: pd.DataFrame) -> pd.DataFrame:
    return pair_frame(study, network.rows[edges["a"]], network.rows[edges["b"]], edges.drop(columns=["a", "b"]))


def network_graphml(analysis: Analysis, network: Network) -> bytes:
    listed = np.isin(network.rows, analysis.select().rows)
    nodes = pd.DataFrame({"relevance": network.relevance, "selected": listed}, index=network.rows)
    edges = network.edges[network.edges["joint_relevance"] > 0]
    return graphml(analysis.study, nodes, _edge_frame(analysis.study, network, edges))


def joint_heatmap(study: Study, network: Network) -> Figure:
    count, edges = len(network.rows), network.edges
    names = style.labels(picked(study.gene_names, network.rows))
    below, above = np.full((2, count, count), np.nan)
    below[edges["b"], edges["a"]], above[edges["a"], edges["b"]] = edges["joint_relevance"], edges["correlation"]

    label_pixels = 7 * max(map(len, names))
    height = style.height_for(count, least=320) + label_pixels
    bar = min(0.5, 200 / (height - label_pixels))

    def half(values: np.ndarray, title: str, top: float, **scale: Any) -> dict[str, Any]:
        return {
            "type": "heatmap",
            "x": names,
            "y": names,
            "z": values,
            "hoverongaps": False,
            "hovertemplate": f"%{{y}} and %{{x}}<br>{title}: %{{z:.3f}}<extra></extra>",
            "colorbar": {"title": {"text": title}, "len": 0.96 * bar, "y": top, "yanchor": "top"},
            **scale,
        }

    axis = {"type": "category", "showgrid": False}
    highest = float(edges["joint_relevance"].max()) or 1.0
    return Figure(
        "joint_relevance_heatmap",
        "Joint relevance and correlation",
        [
            half(below, "Joint relevance", 1 - bar, colorscale=style.GREENS, zmin=0, zmax=highest),
            half(above, "Correlation", 1, colorscale=style.DIVERGING, zmin=-1, zmax=1),
        ],
        {"xaxis": {**axis, "tickangle": -90}, "yaxis": {**axis, "dtick": 1, "autorange": "reversed"}},
        lambda: _edge_frame(study, network, edges),
        "Below the diagonal: the share of trees that hold both genes. Above it: Pearson's correlation over all "
        "samples. Rows and columns are both in order of relevance.",
        height,
        least_width=label_pixels + 15 * count + 120,
    )


def network_figure(analysis: Analysis, network: Network, focus: int | None = None) -> Figure:
    """The strongest edges, each gene's best and all marked ones; or all edges of the study's row `focus`."""
    study, edges = analysis.study, network.edges[network.edges["joint_relevance"] > 0]
    if focus is None:
        strongest = np.arange(len(edges)) < _EDGES_A_GENE * len(network.rows)
        strongest[np.unique(edges[["a", "b"]].to_numpy(), return_index=True)[1] // 2] = True
        edges = edges[edges["beyond_frequencies"] | strongest]
    else:
        edges = edges[(network.rows[edges["a"]] == focus) | (network.rows[edges["b"]] == focus)]
    names = np.array(style.labels(picked(study.gene_names, network.rows), 20))
    places = _places(network)
    listed = np.isin(network.rows, analysis.select().rows)
    traces = [*_edge_traces(edges, places, names), *_node_traces(network, places, names, listed)]
    margin, hidden = 20 + 7 * min(max(map(len, names)), 20), {"visible": False, "range": [-1.06, 1.06]}
    return Figure(
        "joint_relevance_network",
        "Network of joint relevance",
        traces,
        {"xaxis": hidden, "yaxis": hidden, "margin": {"l": margin, "r": margin}},
        lambda: _edge_frame(study, network, edges),
        "A larger dot is a more relevant gene, and a thicker line more shared trees. Orange lines join genes that "
        f"share trees {MARKED_RULE}. That describes the trees of this study; it is no test of synergy.",
        style.height_for(len(names) // 2 + 1, per_row=24, least=440),
        least_width=2 * margin + 280,
    )


def _places(network: Network) -> np.ndarray:
    """Genes × 2: down the right of a ring and up its left, at even heights so that no two labels can touch.

    Each gene is followed by the one left with which it shares the most trees.
    """
    count, edges = len(network.rows), network.edges
    shared = np.zeros((count, count))
    shared[edges["a"], edges["b"]] = shared[edges["b"], edges["a"]] = edges["joint_relevance"]
    order = [0]
    while len(order) < count:
        shared[:, order[-1]] = -1
        order.append(int(shared[order[-1]].argmax()))
    right = (count + 1) // 2
    heights = np.concatenate([np.linspace(1, -1, right + 2)[1:-1], np.linspace(-1, 1, count - right + 2)[1:-1]])
    places = np.empty((count, 2))
    places[order] = np.column_stack([np.sqrt(1 - heights**2) * np.where(np.arange(count) < right, 1, -1), heights])
    return places / np.abs(places).max(axis=0).clip(0.5)


def _edge_traces(edges: pd.DataFrame, places: np.ndarray, names: np.ndarray) -> list[dict[str, Any]]:
    starts, ends = places[edges["a"]][:, None], places[edges["b"]][:, None]
    along = np.append(np.linspace(0, 1, 13), np.nan)[:, None]  # The gap parts one line from the next.
    curves = (1 - along) ** 2 * starts + along * (1 - along) * (1 - _BEND) * (starts + ends) + along**2 * ends
    levels = np.ceil(edges["joint_relevance"] / edges["joint_relevance"].max() * len(_WIDTHS)).to_numpy() - 1
    texts = np.array(
        [
            f"{names[edge.a]} and {names[edge.b]}<br>Share {edge.joint_relevance:.1%} of trees; expected "
            f"{edge.expected_joint_relevance:.1%}<br>Correlation {edge.correlation:.2f}"
            for edge in edges.itertuples()
        ]
    )
    traces = []
    for marked, name, colour in ((False, "As expected", style.MUTED), (True, "Beyond own frequencies", style.UP)):
        of_kind = edges["beyond_frequencies"].to_numpy() == marked
        kind = {"type": "scatter", "name": name, "legendgroup": name, "opacity": 0.9 if marked else 0.55}
        for index, level in enumerate(np.unique(levels[of_kind])):
            x, y = curves[of_kind & (levels == level)].reshape(-1, 2).T
            line = {"color": colour, "width": _WIDTHS[int(level)]}
            traces.append(
                kind | {"mode": "lines", "x": x, "y": y, "line": line, "hoverinfo": "skip", "showlegend": not index}
            )
        x, y = curves[of_kind, 2:11:2].reshape(-1, 2).T
        hover = {"hovertext": np.repeat(texts[of_kind], 5), "hoverinfo": "text", "showlegend": False}
        traces.append(kind | hover | {"mode": "markers", "x": x, "y": y, "marker": {"color": colour, "opacity": 0}})
    return traces


def _node_traces(network: Network, places: np.ndarray, names: np.ndarray, listed: np.ndarray) -> list[dict[str, Any]]:
    sizes = 7 + 15 * np.sqrt(network.relevance / network.relevance.max())
    return [
        {
            "type": "scatter",
            "mode": "markers+text",
            "name": name,
            "x": places[chosen, 0],
            "y": places[chosen, 1],
            "text": names[chosen],
            "textposition": np.where(places[chosen, 0] > 0, "middle right", "middle left"),
            "cliponaxis": False,
            "customdata": network.relevance[chosen],
            "hovertemplate": "%{text}<br>Relevance %{customdata:.3f}<extra></extra>",
            "marker": {
                "size": sizes[chosen],
                "color": fill,
                "opacity": 1,
                "line": {"color": style.ACCENT, "width": 1.5},
            },
        }
        for chosen, name, fill in ((listed, "On the gene list", style.ACCENT), (~listed, "Not on it", style.PAPER))
        if chosen.any()
    ]
