"""Files that biologists often try and that hold no table, each with the way to get one."""

import re

from genemine_core.errors import InputError

_ADVICE = {
    rb"RD[XA][23]\n|X\n\0\0\0": "an R data file. In R, save the matrix with write.csv()",
    rb"\x89HDF": "an HDF5 file. Export a table of genes by samples from it, as CSV",
    rb"PAR1|ARROW1|\x93NUMPY|MATLAB 5": "a binary data file. Export the table as CSV",
    rb"%%MatrixMarket": "a sparse single-cell matrix. Sum the cells of each sample, and save that table as CSV",
    rb"\[CEL\]|@\0\0\0\x04\0\0\0|;\x01\0\0\0\x01|IDAT": "a raw array scan. Give the processed matrix, such as GEO's "
    "series matrix",
    rb"@\S+[^\n]*\n[ACGTN]{20}|BAM\x01|@HD\tVN": "a file of sequencing reads. Give a table of counts made from them",
    rb"(?i)\s*<(!doctype html|html)": "a web page. Download the file itself, or save it from Excel as .xlsx",
    rb"Rar!|7z\xbc\xaf": "a RAR or 7-Zip archive. Unpack it first",
    rb"[-+]?[\d.]+ +\d+:\S+ +\d+:": "a LIBSVM file. Save it as a table with a column for each gene",
    rb"%PDF": "a PDF. Give the table as CSV or as an Excel workbook",
}


def refuse_other_formats(name: str, start: bytes) -> None:
    for pattern, advice in _ADVICE.items():
        if re.match(pattern, start):
            raise InputError(f"'{name}' is {advice}.")
