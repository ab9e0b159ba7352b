"""Times GeneMine as its users meet it, with its peers in the same run. Run it on an otherwise idle machine.

python -m benchmarks [PART ...] [--studies NAME ...]
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.common import print_table

REAL = ("colon", "leukemia", "srbct", "prostate", "vantveer", "montpick_counts")
PARTS = ("trees", "selectors", "start", "api", "command", "dashboard", "reading", "pairs", "accuracy")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS, metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--studies", nargs="+", metavar="NAME", help="real ones, or simulated ones such as 500x20000")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {', '.join(unknown)}")

    from benchmarks import dashboard, interfaces, peers

    def studies(*default: str) -> list[str]:
        return arguments.studies or list(default)

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # These are generators, so only the chosen parts run.
        tables = {
            "trees": peers.trees(studies(*REAL, "500x20000")),
            "selectors": peers.selectors(studies(*REAL[:3])),
            "start": interfaces.start_up(folder),
            "api": interfaces.api(studies(*REAL, "1000x6000", "1000x60000"), folder),
            "command": interfaces.command_line(studies(*REAL, "1000x60000"), folder),
            "dashboard": dashboard.dashboard(studies("colon", "100x60000"), folder),
        }
        for part in arguments.parts:
            if part in tables:
                print_table(part, tables[part])
            else:
                print(f"\n## {part}\n", flush=True)
                subprocess.run(
                    [sys.executable, "-m", f"benchmarks.{part}", *["speed"] * (part != "reading")], check=True
                )


if __name__ == "__main__":
    main()
