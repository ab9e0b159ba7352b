"""Weka's ARFF: a sample a row, with numeric attributes for genes and nominal ones for labels."""

import re

from genemine_core.errors import InputError
from genemine_core.reading import words
from genemine_core.reading.body import read_body
from genemine_core.reading.files import File
from genemine_core.reading.layout import Hints, Layout
from genemine_core.reading.matrix import Matrix
from genemine_core.reading.table import Table, clean

ARFF_START = re.compile(r"(\s*%[^\n]*\n)*\s*@relation\b", re.I)
_ATTRIBUTE = re.compile(r"""@attribute\s+(?:'((?:[^'\\]|\\.)*)'|"([^"]*)"|([^\s{]+))\s*(\S.*)""", re.I)
_NUMERIC = ("numeric", "real", "integer")
_TEXT = ("{", "string", "date")


def read_arff(file: File, hints: Hints) -> Matrix:
    names: list[str] = []
    genes: list[int] = []
    with file.text() as stream:
        lines = ((number, text) for number, line in enumerate(stream, 1) if (text := line.strip())[:1] not in "%")
        for number, line in lines:
            if re.fullmatch(r"(?i)@data\s*(%.*)?", line):
                break
            if attribute := _ATTRIBUTE.match(line):
                name = clean(attribute[1] or attribute[2] or attribute[3] or "").replace("\\'", "'")
                if not attribute[4].lower().startswith(_NUMERIC + _TEXT):
                    raise InputError(f"Line {number:,} of '{file.name}' has no known type of attribute. Check it.")
                if attribute[4].lower().startswith(_NUMERIC) and not hints.is_label(name) and name.lower() != "id":
                    genes.append(len(names))
                names.append(name)
        first_line, first_row = next(lines, (0, ""))
    if not first_row or not genes:
        raise InputError(f"'{file.name}' is cut short, or has no numeric attributes or no rows after @data.")
    if first_row.startswith("{"):
        raise InputError(f"'{file.name}' is a sparse ARFF file. Save it with Weka's SparseToNonSparse filter first.")
    separator = "," if "," in first_row else "\t" if "\t" in first_row else " "
    with file.text() as stream:
        quote = "'" if any("'" in line for line in stream if not line.startswith(("@", "%"))) else '"'
    texts = sorted(set(range(len(names))) - set(genes))
    ids = next((at for at in texts if names[at] in words.SAMPLE_ID or names[at].lower() in ("id", "name")), None)
    layout = Layout(first_line, names, genes, ids, [at for at in texts if at != ids], samples_in_rows=True)
    matrix = read_body(Table(file, separator, first_line, quote=quote, comment="%"), layout)
    matrix.sheet = {name: ["" if cell == "?" else cell for cell in cells] for name, cells in matrix.sheet.items()}
    return matrix
