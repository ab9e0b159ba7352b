"""Stores a project of the current format, which every later release must open. Run it after raising VERSION.

python -m scripts.make_project_fixture
"""

import json
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from genemine_core.analysis import STAGES, Analysis
from genemine_core.reading.gene_sets import go_processes
from genemine_core.reporting.export import Export
from genemine_core.reporting.project import VERSION, stored_fields, write_project
from genemine_core.reporting.writing import write_zip
from genemine_core.runner import Runner
from genemine_core.settings import AccuracySettings, GeneSettings, PanelSettings, Settings
from genemine_core.study import Study

FOLDER = Path(__file__).resolve().parents[1] / "tests" / "reporting" / "projects"
AWKWARD = ("=1+1", "<b>x</b>", "$a_b$", "[x](y)", "../x")
_GENES, _SAMPLES = 60, 80


def awkward_study() -> Study:
    """Simulated. Five classes, their markers and five samples bear names that other programs would interpret."""
    rng = np.random.default_rng(0)
    classes = np.arange(_SAMPLES) % len(AWKWARD)
    values = rng.normal(size=(_GENES, _SAMPLES))
    values[:2] = 2 * rng.normal(size=_SAMPLES) + 0.3 * values[:2]
    values[0] += 3 * (classes == 0)
    values[2:5] -= 4 * (classes == np.arange(2, 5)[:, None])
    values[5:11] += 3 * (classes == 1)
    values[-1, -1] = np.nan
    glycolysis = ["HK1", "GPI", "PFKL", "ALDOA", "TPI1", "PGK1"]
    genes = [*AWKWARD, *glycolysis, "MARCH1", *go_processes().genes[::300]][:_GENES]
    samples = [*AWKWARD, *(f"S{i}" for i in range(len(AWKWARD), _SAMPLES))]
    batches = np.arange(_SAMPLES) // 40
    study = Study.from_arrays(
        values.round(3), np.array(AWKWARD)[classes], genes=genes, samples=samples, batches=batches
    )
    return replace(study.excluding(["S7"], "<b>x</b>"), name="../x <b>x</b>")


@cache
def full_analysis() -> Analysis:
    """Every stage, at small settings."""
    settings = Settings(
        seed=7,
        genes=GeneSettings(repeats=2, permutations=100),
        panel=PanelSettings(max_genes=10),
        accuracy=AccuracySettings(folds=2, repeats=1),
    )
    analysis = Analysis(awkward_study(), settings)
    for stage in STAGES:
        getattr(analysis, stage)(Runner(threads=1))
    return analysis


def stored_tables(analysis: Analysis) -> dict[str, bytes]:
    """The CSV files that come from stored results. Quality and enrichment are worked out anew by each release."""
    export = Export(analysis, extra=dict.fromkeys(("quality", "enrichment"), lambda _: None))
    return {f"{name}.csv": table.csv for name, table in export.tables.items()}


def main() -> None:
    folder = FOLDER / f"format_{VERSION}"
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "project.genemine").open("wb") as file:
        write_project(full_analysis(), file)
    with (folder / "tables.zip").open("wb") as file:
        write_zip(stored_tables(full_analysis()), file)
    (folder / "fields.json").write_text(json.dumps(stored_fields(), indent=1) + "\n", encoding="utf-8")
    print(f"Wrote {folder}")


if __name__ == "__main__":
    main()
