"""Everything that an analysis gives, as files: into a folder for the command line, or a zip for the dashboard."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

import pandas as pd

from genemine_core.analysis import Analysis
from genemine_core.reading.gene_sets import GeneSets
from genemine_core.reporting.methods import methods_paragraph, references
from genemine_core.reporting.parts import Figure, Section, Table, file_stem
from genemine_core.reporting.project import SUFFIX, write_project
from genemine_core.reporting.report import report_html
from genemine_core.reporting.sections import SectionMaker, collect, enrichment
from genemine_core.reporting.spreadsheets import write_workbook
from genemine_core.reporting.writing import Content, check_folder, write_folder


@dataclass(frozen=True, eq=False)
class Export:
    """The stages computed so far, at the analysis's threshold. It starts no stage."""

    analysis: Analysis
    command: str | None = None
    """The command that repeats the run. None reruns the project file, which is among the files."""
    extra: Mapping[str, SectionMaker] = field(default_factory=dict)
    gene_sets: GeneSets | None = None
    """For enrichment, in place of the Gene Ontology."""

    @cached_property
    def sections(self) -> list[Section]:
        own_sets = {"enrichment": partial(enrichment.section, collection=self.gene_sets)}
        return collect(self.analysis, {**own_sets, **self.extra})

    @cached_property
    def tables(self) -> dict[str, Table]:
        """By the stem of their files."""
        listed = [table for section in self.sections for table in section.tables]
        listed.append(Table("sample_sheet", "Samples, and the part that each took", self._sample_sheet))
        return {file_stem(table.name): table for table in listed}

    @cached_property
    def figures(self) -> dict[str, Figure]:
        return {file_stem(figure.name): figure for section in self.sections for figure in section.built_figures}

    @property
    def stem(self) -> str:
        return file_stem(self.analysis.study.name)

    @property
    def project_name(self) -> str:
        return self.stem + SUFFIX

    @property
    def repeat_command(self) -> str:
        return self.command or f"genemine run {self.project_name} --out {self.stem}_rerun"

    @property
    def repeat_heading(self) -> str:
        return "To repeat this run" + ("" if self.command else ", in the folder of its project file")

    def methods_text(self) -> str:
        paragraphs = [methods_paragraph(self.analysis, self.sections), *references(self.sections)]
        return "\n\n".join([*paragraphs, f"{self.repeat_heading}: {self.repeat_command}\n"])

    def report(self) -> bytes:
        return report_html(self.analysis, self.sections, self.repeat_heading, self.repeat_command)

    def workbook(self) -> Content:
        return partial(write_workbook, {name: table.frame for name, table in self.tables.items()})

    def project(self) -> Content:
        return partial(write_project, self.analysis, gene_sets=self.gene_sets)

    def files(self, *, tables_only: bool = False) -> dict[str, Content]:
        """All but the figures' images, which take a browser to draw. The report draws them, and offers them."""
        files: dict[str, Content] = {f"{name}.csv": table.csv for name, table in self.tables.items()}
        for section in self.sections:
            files |= {name: text.encode() if isinstance(text, str) else text for name, text in section.files.items()}
        if tables_only:
            return files
        return {
            **files,
            **{f"figures/{name}.csv": figure.table.csv for name, figure in self.figures.items()},
            "tables.xlsx": self.workbook(),
            "report.html": self.report(),
            "methods.txt": self.methods_text().encode(),
            self.project_name: self.project(),
        }

    def _sample_sheet(self) -> pd.DataFrame:
        study = self.analysis.study
        left_out = [study.excluded.get(sample, "") for sample in study.samples]
        columns = [("sample", study.samples), ("compared_as", study.classes), ("excluded_because", left_out)]
        return pd.concat([pd.Series(cells, name=name) for name, cells in [*columns, *study.sheet.items()]], axis=1)


def check_outputs(folder: str | Path, *, overwrite: bool = False) -> None:
    """Raise now the InputError that `write_outputs` would raise for this folder after the run."""
    check_folder(Path(folder), ("genes.csv", "pairs.csv", "accuracy.csv", "report.html"), overwrite=overwrite)


def write_outputs(
    analysis: Analysis,
    folder: str | Path,
    *,
    command: str | None = None,
    overwrite: bool = False,
    tables_only: bool = False,
    extra: Mapping[str, SectionMaker] | None = None,
    gene_sets: GeneSets | None = None,
) -> list[str]:
    """Write the stages computed so far into a folder, whole or not at all, and return the files' names.

    `command` goes into the report as the way to repeat the run; by default it reruns the project file.
    `tables_only` builds no figure, report, workbook or project file.
    """
    files = Export(analysis, command, extra or {}, gene_sets).files(tables_only=tables_only)
    write_folder(files, Path(folder), overwrite=overwrite)
    return list(files)
