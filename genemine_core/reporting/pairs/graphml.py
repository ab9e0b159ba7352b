"""Networks of genes as GraphML, which Cytoscape opens, and the columns that name the two genes of an edge."""

import re
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pandas as pd

from genemine_core.reporting.naming import picked
from genemine_core.study import Study

_TYPES = {"b": "boolean", "i": "int", "f": "double"}
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def pair_frame(study: Study, first: np.ndarray, second: np.ndarray, facts: pd.DataFrame) -> pd.DataFrame:
    """A table of pairs: the two ids, the facts, then any symbols, and the rows in the file, counted from 1."""

    def column(names: tuple[str, ...], rows: np.ndarray) -> Any:
        return pd.array(picked(names, rows), dtype="str")

    columns = {"gene_a": column(study.gene_ids, first), "gene_b": column(study.gene_ids, second)}
    columns |= {name: facts[name].array for name in facts}
    if any(study.symbols):
        columns |= {"symbol_a": column(study.symbols, first), "symbol_b": column(study.symbols, second)}
    return pd.DataFrame(columns | {"row_a": first + 1, "row_b": second + 1})


def graphml(study: Study, nodes: pd.DataFrame, edges: pd.DataFrame) -> bytes:
    """`nodes` is indexed by rows of the study, and `edges` is a `pair_frame`. Their columns become attributes."""
    rows = nodes.index.to_numpy()
    named = {"name": picked(study.gene_names, rows), "gene": picked(study.gene_ids, rows)}
    facts = edges.drop(columns=edges.filter(regex="^(gene|symbol|row)_[ab]$").columns)
    elements = {
        "node": (nodes.assign(**named), [{"id": f"row{row + 1}"} for row in rows]),
        "edge": (facts, [{"source": f"row{a}", "target": f"row{b}"} for a, b in edges[["row_a", "row_b"]].to_numpy()]),
    }
    root = ElementTree.Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    graph = ElementTree.Element("graph", id="genes", edgedefault="undirected")
    for tag, (frame, identities) in elements.items():
        for name, column in frame.items():
            kind = _TYPES.get(column.dtype.kind, "string")
            ElementTree.SubElement(
                root, "key", {"id": f"{tag}_{name}", "for": tag, "attr.name": name, "attr.type": kind}
            )
        for identity, record in zip(identities, frame.to_dict("records"), strict=True):
            element = ElementTree.SubElement(graph, tag, identity)
            for name, value in record.items():
                text = str(value).lower() if isinstance(value, bool) else _NOT_IN_XML.sub(" ", str(value))
                ElementTree.SubElement(element, "data", key=f"{tag}_{name}").text = text
    root.append(graph)
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
