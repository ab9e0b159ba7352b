"""A signature as versioned JSON. docs/accuracy.md describes the format.

Fields are spelled out, not derived from the classes, so that a renamed attribute cannot change the format.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np

from genemine_core.errors import InputError
from genemine_core.preparing.transform import Transform
from genemine_core.validation.discriminant import Discriminant
from genemine_core.validation.landmarks import Landmarks
from genemine_core.validation.matching import GeneKeys
from genemine_core.validation.signature import Signature, Training

FORMAT = "genemine-signature"
VERSION = 1
MOST_BYTES = 50_000_000


def signature_json(signature: Signature) -> str:
    training, genes, transform = signature.training, signature.genes, signature.transform
    model, landmarks = signature.discriminant, signature.landmarks
    content = {
        "format": FORMAT,
        "version": VERSION,
        "panel": signature.panel,
        "classes": training.class_names,
        "training": {
            "study": training.study,
            "class_sizes": training.class_sizes,
            "against_rest": training.against_rest,
            "samples": training.samples,
            "subjects": training.subjects,
            "balanced_accuracy": training.balanced_accuracy,
            "interval": training.interval,
            "genemine": training.genemine,
        },
        "classifier": {
            "pivots": [None if np.isnan(pivot) else pivot for pivot in model.pivots],
            "lows": model.lows,
            "highs": model.highs,
            "centres": model.centres,
            "spreads": model.spreads,
            "weights": model.weights,
            "intercepts": model.intercepts,
            "sharpness": signature.sharpness,
        },
        "preparation": {
            "scale": transform.scale,
            "normalisation": transform.normalisation,
            "offset": transform.offset,
            "noise": transform.noise,
            "anchors": transform.anchors,
            "reference": transform.reference,
        },
        "genes": {
            "ids": genes.ids,
            "symbols": genes.symbols,
            "rows": genes.rows,
            "copies": genes.copies,
            "ranks": genes.ranks,
            "layout": genes.layout,
        },
        "landmarks": {
            "class_means": landmarks.class_means,
            "deviations": landmarks.deviations,
            "level_deviation": landmarks.level_deviation,
            "scatter": landmarks.scatter,
            "marks": landmarks.marks,
        },
    }
    lines = (
        f" {json.dumps(key)}: {json.dumps(value, default=np.ndarray.tolist, allow_nan=False)}"
        for key, value in content.items()
    )
    return "{\n" + ",\n".join(lines) + "\n}\n"


def read_signature(path: str | Path) -> Signature:
    try:
        with Path(path).open("rb") as file:
            return parse_signature(file.read(MOST_BYTES + 1), Path(path).name)
    except OSError as error:
        raise InputError(f"The signature '{path}' cannot be read: {error.strerror}. Check the path.") from error


def parse_signature(data: bytes | str, name: str = "signature.json") -> Signature:
    fix = "Give the signature.json that the Accuracy page or `genemine run` wrote."
    if len(data) > MOST_BYTES:
        raise InputError(f"'{name}' is larger than {MOST_BYTES // 10**6} MB, which no signature is. {fix}")
    try:
        content = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise InputError(f"'{name}' is not a signature, or is cut short: it is not whole JSON. {fix}") from error
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError(f"'{name}' is not a GeneMine signature. {fix}")
    if content.get("version") != VERSION:
        raise InputError(
            f"'{name}' is a signature of version {content.get('version')}, and this GeneMine reads up to version "
            f"{VERSION}. Update GeneMine."
        )
    try:
        return _from_version_1(content)
    except KeyError as error:
        raise InputError(f"'{name}' is damaged: {error} is missing. {fix}") from error
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"'{name}' is damaged: {error}. {fix}") from error


def _from_version_1(content: dict[str, Any]) -> Signature:
    names, panel = _texts(content, "classes"), _texts(content, "panel")
    count, size = len(names), len(panel)
    genes = _gene_keys(content["genes"])
    _require(count >= 2 and len(set(names)) == count, "classes")
    _require(size > 0 and genes.ids[:size] == panel, "panel")

    part = content["training"]
    training = Training(
        str(part["study"]),
        names,
        tuple(_whole(part, "class_sizes", count, least=1).tolist()),
        bool(part["against_rest"]),
        _texts(part, "samples"),
        _texts(part, "subjects"),
        float(_numbers(part, "balanced_accuracy")),
        tuple(_numbers(part, "interval", 2).tolist()),
        str(part["genemine"]),
    )

    part = content["classifier"]
    pivots = np.array(part["pivots"], dtype=np.float64)
    _require(pivots.shape == (size,), "pivots")
    lows, highs, centres, spreads = (_numbers(part, key, size) for key in ("lows", "highs", "centres", "spreads"))
    _require(spreads.min() > 0, "spreads")
    weights, intercepts = _numbers(part, "weights", size, count), _numbers(part, "intercepts", count)
    discriminant = Discriminant(pivots, lows, highs, centres, spreads, weights, intercepts)

    landmarks = _landmarks(content["landmarks"], count, len(training.samples))
    _require(size <= len(landmarks.deviations) <= len(genes.ids), "deviations")
    transform = _transform(content["preparation"], len(genes.ids))
    return Signature(training, genes, transform, discriminant, float(_numbers(part, "sharpness")), landmarks)


def _gene_keys(part: dict[str, Any]) -> GeneKeys:
    ids, symbols = _texts(part, "ids"), _texts(part, "symbols")
    rows, copies, ranks = (_whole(part, key, len(ids)) for key in ("rows", "copies", "ranks"))
    _require(len(symbols) == len(ids), "symbols")
    _require((ranks < copies).all(), "ranks")
    return GeneKeys(ids, symbols, rows, copies, ranks, str(part["layout"]))


def _transform(part: dict[str, Any], genes: int) -> Transform:
    anchors = _whole(part, "anchors", len(part["anchors"]))
    _require(part["scale"] in ("counts", "linear", "log", "raw"), "scale")
    _require(part["normalisation"] in ("none", "sample", "quantile"), "normalisation")
    _require((anchors < genes).all() and (len(anchors) or part["normalisation"] == "none"), "anchors")
    offset, noise = float(_numbers(part, "offset")), float(_numbers(part, "noise"))
    reference = _numbers(part, "reference", len(anchors))
    return Transform(part["scale"], part["normalisation"], offset, noise, anchors, reference, np.empty(0))


def _landmarks(part: dict[str, Any], classes: int, samples: int) -> Landmarks:
    deviations, marks = _numbers(part, "deviations", len(part["deviations"])), _texts(part, "marks")
    _require(deviations.min() > 0, "deviations")
    _require(
        len(marks) == samples > 1 and {len(bytes.fromhex(mark)) for mark in marks} == {(len(deviations) + 7) // 8},
        "marks",
    )
    means = _numbers(part, "class_means", classes, len(deviations))
    return Landmarks(
        means, deviations, float(_numbers(part, "level_deviation")), float(_numbers(part, "scatter")), marks
    )


def _texts(part: dict[str, Any], key: str) -> tuple[str, ...]:
    _require(isinstance(part[key], list) and all(isinstance(text, str) for text in part[key]), key)
    return tuple(part[key])


def _numbers(part: dict[str, Any], key: str, *shape: int) -> np.ndarray:
    numbers = np.array(part[key], dtype=np.float64)
    _require(numbers.shape == shape and np.isfinite(numbers).all(), key)
    return numbers


def _whole(part: dict[str, Any], key: str, count: int, least: int = 0) -> np.ndarray:
    numbers = _numbers(part, key, count)
    _require(((numbers >= least) & (numbers < 2**31)).all(), key)
    return numbers.astype(np.intp)


def _require(sound: Any, key: str) -> None:
    if not sound:
        raise ValueError(f"'{key}' does not fit the rest")
