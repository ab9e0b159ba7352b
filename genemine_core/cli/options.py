"""The options of `genemine run`, and the settings that they make."""

import argparse
from dataclasses import replace
from typing import Any, NamedTuple, get_args, get_type_hints

from genemine_core.analysis import Stage
from genemine_core.cli.inputs import add_input_arguments
from genemine_core.settings import Settings
from genemine_core.settings.genes import Preset

STEPS: dict[str, tuple[Stage, ...]] = {
    "genes": ("genes",),
    "panel": ("panel",),
    "pairs": ("pairs",),
    "accuracy": ("accuracy", "optimistic"),
}


class _Option(NamedTuple):
    group: str
    setting: str
    help: str
    type: Any = str
    """Text is limited to the setting's own choices, where it has some."""


_OPTIONS = {
    "where the list is cut": {
        "--method": _Option("threshold", "method", "one kind of evidence in place of all"),
        "--min-fold-change": _Option("threshold", "min_fold_change", "as a ratio, such as 2", float),
        "--direction": _Option("threshold", "direction", "against the reference class"),
        "--up-in": _Option("threshold", "up_in", "only the genes that are highest in this class"),
        "--min-expression": _Option("threshold", "min_expression", "the lowest mean, on the prepared scale", float),
    },
    "preparation": {
        "--scale": _Option("preparation", "scale", "what the values are"),
        "--normalisation": _Option("preparation", "normalisation", "how samples are made comparable"),
        "--min-count": _Option("preparation", "min_count", "the count that a gene must reach in some samples", int),
        "--max-missing": _Option("preparation", "max_missing", "the share of a gene's values that may lack", float),
        "--repeated-ids": _Option("preparation", "repeats", "keep them apart, or keep the highest row"),
    },
    "tree ensemble": {
        "--scheme": _Option("genes", "scheme", "how training and test samples are drawn"),
        "--folds": _Option("genes", "folds", "parts of each class (default: 5)", int),
        "--repeats": _Option("genes", "repeats", "of the resampling (default: 20, fewer in a large study)", int),
        "--node-size": _Option("genes", "node_size", "a node this small is not split (default: 1)", int),
        "--ties": _Option("genes", "ties", "who wins among equally good splits"),
        "--weights": _Option("genes", "weights", "of the trees in a gene's relevance"),
    },
    "other steps": {
        "--redundancy": _Option("panel", "redundancy", "the cut-off of the smallest panel (default: 0.95)", float),
        "--pair-genes": _Option("pairs", "max_genes", "search the pairs of this many genes", int),
        "--positive": _Option("accuracy", "positive", "the class that precision and recall refer to"),
        "--accuracy-repeats": _Option("accuracy", "repeats", "of the five folds (default: 5, fewer if large)", int),
        "--signature-genes": _Option("accuracy", "signature_genes", "the size of the signature's panel", int),
    },
}
_RULES = {
    "fdr": "a false discovery rate (default: 0.05)",
    "fwer": "a family-wise error rate",
    "beta": "Li's β, on the relevance",
}


def add_run_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", metavar="DIR", required=True, help="the folder for the results")
    add("--overwrite", action="store_true", help="replace the results of an earlier run in that folder")
    add("--preset", choices=get_args(Preset), help="replicate a paper, flaws included")
    add("--only", metavar="STEPS", help=f"some of {','.join(STEPS)} (default: all)")
    add("--permutations", type=int, metavar="N", help="exactly N (default: follows from the study's size)")
    add("--seed", type=int, metavar="N", help="default: 0")
    add("--threads", type=int, metavar="N", help="default: all cores")
    add("--scheduler", metavar="ADDRESS", help="a Dask scheduler, such as tcp://127.0.0.1:8786")
    add("--gene-sets", metavar="GMT", help="test enrichment in these sets (default: human Gene Ontology processes)")
    add_input_arguments(parser)
    _add_setting_options(parser)


def _add_setting_options(parser: argparse.ArgumentParser) -> None:
    groups = {title: parser.add_argument_group(title) for title in _OPTIONS}
    rules = groups["where the list is cut"].add_mutually_exclusive_group()
    for rule, purpose in _RULES.items():
        rules.add_argument(f"--{rule}", type=float, metavar="LEVEL", help=purpose)
    rules.add_argument("--top", type=int, metavar="N", help="the first N genes")
    for title, options in _OPTIONS.items():
        for flag, option in options.items():
            choices = _choices(option)
            metavar = None if choices else {str: "CLASS", int: "N", float: "X"}[option.type]
            groups[title].add_argument(flag, type=option.type, choices=choices, metavar=metavar, help=option.help)
    groups["preparation"].add_argument("--keep-controls", action="store_true", help="analyse control probes too")
    groups["other steps"].add_argument(
        "--own-genes", nargs="+", metavar="GENE", help="ids or symbols to test as one more gene set for accuracy"
    )


def _choices(option: _Option) -> tuple[str, ...] | None:
    kinds = get_args(get_type_hints(type(getattr(Settings(), option.group)))[option.setting])
    return kinds if kinds and all(isinstance(kind, str) for kind in kinds) else None


def settings_from_arguments(arguments: argparse.Namespace, settings: Settings) -> Settings:
    """These settings, changed by each option that was given."""
    if arguments.preset:
        settings = Settings.preset(arguments.preset, seed=settings.seed)
    changes: dict[tuple[str, str], Any] = {
        (option.group, option.setting): getattr(arguments, flag[2:].replace("-", "_"))
        for options in _OPTIONS.values()
        for flag, option in options.items()
    }
    changes["genes", "permutations"] = changes["pairs", "permutations"] = arguments.permutations
    changes["preparation", "drop_controls"] = False if arguments.keep_controls else None
    changes["accuracy", "own_genes"] = arguments.own_genes
    for rule in (*_RULES, "top"):
        if (value := getattr(arguments, rule)) is not None:
            changes["threshold", "rule"], changes["threshold", "top" if rule == "top" else "level"] = rule, value
    for (group, setting), value in changes.items():
        if value is not None:
            settings = replace(settings, **{group: replace(getattr(settings, group), **{setting: value})})
    return settings if arguments.seed is None else replace(settings, seed=arguments.seed)
