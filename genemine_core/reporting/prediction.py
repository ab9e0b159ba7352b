"""A signature's calls on another cohort, in words, tables and figures."""

from collections.abc import Iterator

import numpy as np

from genemine_core.reporting import style
from genemine_core.reporting.accuracy.figures import confusion_figure
from genemine_core.reporting.parts import Figure, Section, Table
from genemine_core.reporting.phrases import counted
from genemine_core.validation.prediction import Prediction
from genemine_core.validation.signature import Signature

_MOST_NAMED_SAMPLES = 45


def signature_summary(signature: Signature) -> str:
    training = signature.training
    classes = ", ".join(
        f"{name} {size:,}" for name, size in zip(training.class_names, training.class_sizes, strict=True)
    )
    low, high = training.interval
    return (
        f"The signature has {counted(signature.size)} and was learned from '{training.study}' ({classes}), where "
        f"its balanced accuracy on held-out samples was {training.balanced_accuracy:.0%} ({low:.0%} to {high:.0%})."
    )


def prediction_summary(prediction: Prediction) -> str:
    accuracy, calls = prediction.accuracy, prediction.calls["predicted"]
    if accuracy is None:
        counts = ", ".join(f"'{name}' for {(calls == name).sum():,}" for name in prediction.class_names)
        return f"The signature's calls: {counts}, of {len(calls):,} in all."
    low, high = accuracy.interval
    whole = accuracy.confusion.sum(axis=1).all()
    return (
        f"The signature is right for {accuracy.samples - accuracy.errors:,} of {accuracy.samples:,} new samples: a "
        f"balanced accuracy of {accuracy.balanced_accuracy:.0%} (95% interval {low:.0%} to {high:.0%})"
        + ("." if whole else ", over the classes that the cohort has.")
    )


def calls_table(prediction: Prediction) -> Table:
    return Table(
        "predictions",
        "The call for each sample",
        prediction.calls,
        "Confidence is the probability of the called class, if all classes were equally common.",
    )


def calls_figure(prediction: Prediction) -> Figure:
    """A bar a sample, split by the probability of each class."""
    classes, called = prediction.class_names, prediction.calls[prediction.calls["predicted"] != ""]
    places = called["predicted"].map(classes.index).to_numpy(dtype=int)
    # Falling, then rising, so that the doubtful calls of two classes meet in the middle.
    called = called.iloc[np.lexsort((called["confidence"] * np.where(places % 2, 1, -1), places))]
    samples, colours = style.labels(called["sample"], 16), _colours(prediction)
    traces = [
        {
            "type": "bar",
            "name": label,
            "x": samples,
            "y": called[f"probability_{name}"],
            "marker": {"color": colours[name], "opacity": np.where(called["in_training"], 0.35, 1).tolist()},
            "hovertemplate": "%{x}: %{y:.0%}",
        }
        for name, label in zip(classes, style.labels(classes), strict=True)
    ]
    if wrong := [
        sample for sample, outcome in zip(samples, called.get("outcome", ()), strict=False) if outcome == "wrong"
    ]:
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": "Differs from its label",
                "x": wrong,
                "y": [1.05] * len(wrong),
                "marker": {"color": style.INK, "symbol": "x", "size": 8},
                "hovertemplate": "%{x}",
            }
        )
    named = len(samples) <= _MOST_NAMED_SAMPLES
    layout = {
        "barmode": "stack",
        "bargap": 0.15 if len(samples) <= 150 else 0,
        "legend": {"traceorder": "normal"},
        "xaxis": {
            "type": "category",
            "showticklabels": named,
            "dtick": 1,
            "title": {"text": "" if named else "Samples"},
        },
        "yaxis": style.axis("Probability", tickformat=".0%", range=[0, 1.1], dtick=0.25),
    }
    caption = "A bar is a sample. The longest part is its call, and a mixed bar is a doubtful one."
    if called["in_training"].any():
        caption += " Faded bars are not new to the signature."
    return Figure("prediction_calls", "How sure each call is", traces, layout, called, caption, 320)


def _colours(prediction: Prediction) -> dict[str, str]:
    """By name, as a study's classes get theirs."""
    return {name: style.COLOURS[i % len(style.COLOURS)] for i, name in enumerate(sorted(prediction.class_names))}


def cohort_confusion(prediction: Prediction) -> Figure | None:
    if prediction.accuracy is None:
        return None
    caption = "New samples that have a label, and their share of the true class."
    return confusion_figure("prediction_confusion", prediction.class_names, prediction.accuracy.confusion, caption)


def fold_change_table(prediction: Prediction) -> Table | None:
    if prediction.fold_changes is None:
        return None
    return Table("fold_changes", "Each gene's fold change in both cohorts", prediction.fold_changes)


def fold_change_figure(prediction: Prediction) -> Figure | None:
    if prediction.fold_changes is None:
        return None
    columns = ["log2_fold_change_training", "log2_fold_change_cohort"]
    both, colours = prediction.fold_changes.dropna(subset=columns), _colours(prediction)
    labels = dict(zip(prediction.class_names, style.labels(prediction.class_names, 18), strict=True))
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": f"{labels[name]} against {labels[prediction.class_names[0]]}",
            "x": genes[columns[0]],
            "y": genes[columns[1]],
            "text": [style.escape(gene) for gene in genes["gene"]],
            "hovertemplate": "%{text}<br>%{x:.2f}, %{y:.2f}<extra></extra>",
            "marker": {"color": colours[name], "size": 8, "opacity": 0.85},
        }
        for name, genes in both.groupby("class", sort=False)
    ]
    reach = float(np.abs(both[columns].to_numpy()).max(initial=0.1))
    equal = {"type": "line", "x0": -reach, "y0": -reach, "x1": reach, "y1": reach}
    layout = {
        "xaxis": style.axis("log2 fold change, training study", zerolinecolor=style.MUTED),
        "yaxis": style.axis("log2 fold change, this cohort", zerolinecolor=style.MUTED),
        "shapes": [equal | {"line": {"color": style.MUTED, "dash": "dot"}}],
        "showlegend": True,
    }
    agreeing = int((both[columns[0]] * both[columns[1]] > 0).sum())
    caption = f"A point is a gene. {agreeing} of {len(both)} fold changes have the same direction in both cohorts."
    return Figure("prediction_fold_changes", "Do the genes hold up?", traces, layout, both, caption, 330)


def prediction_section(signature: Signature, prediction: Prediction, cohort_name: str) -> Section:
    def figures() -> Iterator[Figure | None]:
        yield calls_figure(prediction)
        yield cohort_confusion(prediction)
        yield fold_change_figure(prediction)

    return Section(
        "Prediction",
        " ".join([prediction_summary(prediction), *prediction.warnings]),
        methods=[
            f"A frozen signature was applied to the cohort '{cohort_name}', whose labels served only to score it.",
            signature_summary(signature),
            *prediction.notes,
        ],
        tables=list(filter(None, [calls_table(prediction), fold_change_table(prediction)])),
        figures=lambda: list(filter(None, figures())),
    )
