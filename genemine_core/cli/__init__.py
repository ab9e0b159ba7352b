"""The command line: `genemine` opens the dashboard, and `inspect`, `run` and `predict` work without it."""

import argparse
import io
import os
import sys
from collections.abc import Sequence

from genemine_core import __version__
from genemine_core.errors import Cancelled, InputError

_BAD_INPUT = 2
_INTERRUPTED = 130


def main(words: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if words is None else words)
    if isinstance(sys.stdout, io.TextIOWrapper):  # A gene's name may hold letters that the console lacks.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        arguments = _parser().parse_args(words, argparse.Namespace(words=words))
        arguments.act(arguments)
    except InputError as error:
        print(f"genemine: {error}", file=sys.stderr)
        return _BAD_INPUT
    except (KeyboardInterrupt, Cancelled):
        print("genemine: stopped. Nothing was written.", file=sys.stderr)
        return _INTERRUPTED
    except BrokenPipeError:  # As in `genemine inspect … | head`. Python would complain again when it flushes.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


def _parser() -> argparse.ArgumentParser:
    from genemine_core.cli.inputs import add_input_arguments, inspect
    from genemine_core.cli.options import add_run_arguments
    from genemine_core.cli.predict import add_predict_arguments, predict

    parser = argparse.ArgumentParser(
        prog="genemine", description="Find disease genes in an expression matrix. With no command, open the dashboard."
    )
    parser.add_argument("--version", action="version", version=f"GeneMine {__version__}")
    parser.add_argument(
        "--port", type=int, metavar="N", help="the dashboard's port (default: the first free from 8501)"
    )
    parser.add_argument("--no-browser", action="store_true", help="serve the dashboard without opening a browser")
    parser.set_defaults(act=_serve)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, act, add_arguments, purpose in (
        ("inspect", inspect, add_input_arguments, "say how the files were read"),
        ("run", _run, add_run_arguments, "analyse a study, and write its tables, report and project file"),
        ("predict", predict, add_predict_arguments, "apply a signature to another cohort"),
    ):
        command = commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        add_arguments(command)
        command.set_defaults(act=act)
        if act is inspect:
            command.add_argument("--json", action="store_true", help="print the facts as JSON")
    return parser


def _run(arguments: argparse.Namespace) -> None:
    from genemine_core.cli.run import run  # Late, so that the other commands need not load pandas and SciPy.

    run(arguments)


def _serve(arguments: argparse.Namespace) -> None:
    from genemine_core.ui.launch import serve

    serve(arguments.port, open_browser=not arguments.no_browser)
