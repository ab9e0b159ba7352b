"""From the files that users have to a Study."""

from genemine_core.reading.assembling import read_study
from genemine_core.reading.files import Upload

__all__ = ["Upload", "read_study"]
