"""Example studies: three ship with the package, and two are downloaded when the user asks for them."""

from dataclasses import dataclass, replace
from pathlib import Path

from genemine_core.errors import InputError
from genemine_core.reading.assembling import read_study
from genemine_core.runner import Runner
from genemine_core.study import Study, some_of

_PINNED = (
    "https://raw.githubusercontent.com/goralczyk/feature-selection-comparison/"
    "78b24a3448fb4b149f064ac8679d4247ba237c6b/data/"
)


@dataclass(frozen=True)
class Example:
    title: str
    about: str
    credit: str
    subject_column: str | None = None
    batch_column: str | None = None
    download: tuple[str, str] | None = None
    """The file's name and its SHA-256, for an example that does not ship with the package."""


_SIMULATED = "The values are simulated, and come from no patient."
EXAMPLES = {
    "golub": Example(
        "Leukemia (Golub)",
        "ALL against AML: the 38 training samples, with 3,051 genes.",
        "The data are those of Golub et al. 1999, as prepared in Bioconductor's multtest.",
    ),
    "simulated_paired": Example(
        "Simulated tumour pairs",
        "40 tumours and 22 matched normals. 44 of the 2,000 genes truly matter.",
        _SIMULATED,
        subject_column="patient",
    ),
    "simulated_subtypes": Example(
        "Simulated subtypes",
        "Four subtypes in two batches. 40 of the 2,000 genes truly matter.",
        _SIMULATED,
        batch_column="batch",
    ),
    "alon": Example(
        "Colon (Alon)",
        "40 tumours and 22 normals, with 2,000 genes. 1 MB from GitHub.",
        "The data are those of Alon et al. 1999. This copy does not say which samples share a patient.",
        download=("Colon.arff", "c510f6cb552d82679585fdfa232bf1d7e68f56552dfe180e8f53ebe78d6778d9"),
    ),
    "golub_full": Example(
        "Full leukemia (Golub)",
        "72 samples of three classes, with 7,129 genes. 2 MB from GitHub.",
        "The data are those of Golub et al. 1999.",
        download=("Leukemia_3c.arff", "3d282c556f286f443839aab52fe4a8f489cd5c5726e00891050fa880948ed238"),
    ),
}


def sample_folder() -> Path:
    """sample_data/ is inside an installed package, and beside the package in a checkout."""
    package = Path(__file__).resolve().parents[1]
    installed = package / "dashboard" / "sample_data"
    return installed if installed.is_dir() else package.parent / "sample_data"


def load_example(name: str, runner: Runner | None = None) -> Study:
    """One of `EXAMPLES`. The first use of 'alon' or 'golub_full' downloads it."""
    if name not in EXAMPLES:
        raise InputError(f"There is no example '{name}'. Choose from {some_of(EXAMPLES)}.")
    example = EXAMPLES[name]
    if example.download:
        from genemine_core.reading.downloads import fetch

        file, sha256 = example.download
        study = read_study(fetch(_PINNED + file, file, runner or Runner(), sha256))
    else:
        study = read_study(
            sample_folder() / f"{name}_expression.tsv.gz",
            labels=sample_folder() / f"{name}_samples.tsv",
            subject_column=example.subject_column,
            batch_column=example.batch_column,
        )
    return replace(study, name=example.title, notes=(example.credit, *study.notes))


def true_genes(name: str) -> dict[str, str]:
    """The genes that were planted in a simulated example, each with its role. Empty for a real study."""
    path = sample_folder() / f"{name}_truth.tsv"
    lines = path.read_text(encoding="utf-8").splitlines()[1:] if name in EXAMPLES and path.is_file() else []
    return {gene: role for gene, _, role in (line.partition("\t") for line in lines)}
