"""Reading a TSV: GeneMine against pandas.read_csv, in time and in memory.

python -m benchmarks.reading [--samples 500] [--genes 20000]
"""

import argparse
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import seconds
from genemine_core.reading import read_study

# Run in a new process, so that the peak is that of the reading alone, with all that it imports and loads.
_PEAK = """
import re, sys
from pathlib import Path
from genemine_core.reading import read_study
def kilobytes(field): return int(re.search(field + r":\\s*(\\d+)", Path("/proc/self/status").read_text())[1])
before = kilobytes("VmRSS")
read_study(sys.argv[1])
print(1024 * (kilobytes("VmHWM") - before))
"""


def write(path: Path, values: np.ndarray, corner: str, row: str, column: str) -> None:
    with path.open("w") as file:
        print(corner, *(f"{column}{number}" for number in range(values.shape[1])), sep="\t", file=file)
        for number, cells in enumerate(values):
            print(f"{row}{number}", "\t".join(map(repr, cells.tolist())), sep="\t", file=file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=500)
    parser.add_argument("--genes", type=int, default=20_000)
    arguments = parser.parse_args()
    logs = np.random.default_rng(0).normal(8, 2, (arguments.genes, arguments.samples))
    kinds = {
        "4 decimals": (logs.round(4), False),
        "17 digits": (logs, False),
        "counts": (np.exp2(logs).astype(int), False),
        "samples in rows": (logs.round(4), True),
    }
    print(f"{'file':16} {'GeneMine s':>10} {'pandas s':>9} {'times faster':>12} {'peak / matrix':>13}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "matrix.tsv"
        for kind, (values, turned) in kinds.items():
            write(path, *((values.T, "sample", "S", "G") if turned else (values, "gene", "G", "S")))
            assert np.array_equal(read_study(path).values, values)
            readers = partial(read_study, path), partial(pd.read_csv, path, sep="\t", index_col=0)
            ours, theirs = np.median([[seconds(reader) for reader in readers] for _ in range(9)], axis=0)
            peak = np.nan
            if sys.platform == "linux":
                peak = float(subprocess.check_output([sys.executable, "-c", _PEAK, path])) / logs.nbytes
            print(f"{kind:16} {ours:10.2f} {theirs:9.2f} {theirs / ours:12.1f} {peak:13.1f}")


if __name__ == "__main__":
    main()
