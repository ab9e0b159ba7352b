"""`genemine predict`: apply a signature to another cohort."""

import argparse
import shlex
import sys
from pathlib import Path

from genemine_core.cli.inputs import add_input_arguments, study_from_arguments

_KIND = "predict"


def add_predict_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("signature", metavar="SIGNATURE", help="the signature.json that `genemine run` wrote")
    add_input_arguments(parser)
    parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="the folder for the results")
    parser.add_argument("--overwrite", action="store_true", help="replace an earlier prediction in that folder")
    parser.add_argument(
        "--recentre",
        action="store_true",
        help="give each gene its training mean and spread, for a cohort from another platform with a like class mix",
    )


def predict(arguments: argparse.Namespace) -> None:
    """Call each sample, write the tables and a report, and print the answer."""
    from genemine_core.analysis import Analysis
    from genemine_core.reporting.prediction import prediction_section, prediction_summary
    from genemine_core.reporting.report import report_html
    from genemine_core.reporting.writing import check_folder, write_folder
    from genemine_core.validation import prediction as predicting
    from genemine_core.validation.signature_file import read_signature

    check_folder(arguments.out, ["predictions.csv"], overwrite=arguments.overwrite, kind=_KIND)
    signature, cohort = read_signature(arguments.signature), study_from_arguments(arguments)
    if arguments.class_column is None:
        cohort = predicting.with_known_classes(signature, cohort)
    prediction = predicting.predict(signature, cohort, recentre=arguments.recentre)
    section = prediction_section(signature, prediction, cohort.name)
    files = {f"{table.name}.csv": table.csv for table in section.tables}
    command = shlex.join(["genemine", *arguments.words])
    files["prediction_report.html"] = report_html(Analysis(cohort), [section], "The command", command)
    write_folder(files, arguments.out, overwrite=arguments.overwrite, kind=_KIND)
    for warning in prediction.warnings:
        print(f"Warning: {warning}", file=sys.stderr)
    print(prediction_summary(prediction), *prediction.notes, sep="\n")
    print(f"The results are in {arguments.out}: {', '.join(files)}.")
