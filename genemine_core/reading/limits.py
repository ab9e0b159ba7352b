"""How much GeneMine reads. Past these limits a file is refused before its values are parsed."""

from genemine_core.errors import InputError

MAX_BYTES = 2 * 1000**3
"""For a file, and for all that an archive or a workbook unpacks to."""
MAX_FILES = 20_000
MAX_GENES = 500_000
MAX_SAMPLES_READ = 20_000
MAX_VALUES = 250_000_000
MAX_LINES = 2 * MAX_GENES + 1000
"""Some matrices have an empty line after each gene."""


def check_bytes(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"'{name}' is larger than the limit of {MAX_BYTES / 1000**3:g} GB, unpacked. "
            "Keep fewer samples, or save the values with fewer decimals."
        )


def check_shape(name: str, genes: int, samples: int) -> None:
    for count, limit, what in (
        (genes, MAX_GENES, "genes"),
        (samples, MAX_SAMPLES_READ, "samples"),
        (genes * samples, MAX_VALUES, "values"),
    ):
        if count > limit:
            raise InputError(f"'{name}' has about {count:,} {what}, and the limit is {limit:,}. Keep a subset.")
