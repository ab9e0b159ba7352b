"""Gene symbols: from the matrix itself, from an annotation file, or from the table of human genes."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from genemine_core.errors import InputError
from genemine_core.reading import words
from genemine_core.reading.human_genes import human_symbols
from genemine_core.reading.matrix import Matrix
from genemine_core.reading.numbers import is_missing
from genemine_core.reading.table import Table, clean
from genemine_core.study import Study, some_of

_DATE = re.compile(
    r"\d{1,2}[-. /]+(jan|feb|mar|mrz|mär|apr|may|sep|oct|okt|nov|dec|dez)[a-z]*\.?([-. /]\d{2,4})?"
    r"|(feb|mar|mrz|apr|sep|oct|okt|nov|dec|dez)[- ](0\d|\d\d)|\d{4}-\d\d-\d\d( .*)?|\d{1,2}[/.]\d{1,2}[/.]\d{2,4}"
    r"|\d[.,]\d+e\+\d\d",
    re.I,
)
_DAY_COUNT = re.compile(r"3[6-9]\d{3}|4\d{4}")
_ID_WITH_SYMBOL = re.compile(r"([A-Za-z][\w.@-]*)\|(?:\d+|ENS[A-Z]*G[\d.]+)|ENS[A-Z]*G[\d.]+[|_](?!PAR_Y)([A-Za-z].*)")
_OPAQUE_ID = re.compile(r"ENS[A-Z]*[GT]\d{6}|.*_at$|ILMN_\d|A_\d\d_P\d|[NX][MR]_\d|\d+$")
_MOST_SYMBOLS_A_PROBE = 3


def own_names(matrix: Matrix) -> tuple[tuple[str, ...], tuple[str, ...], list[str]]:
    """The symbols and descriptions that need no other file, and notes on the ids."""
    ids, table = matrix.gene_ids or [], matrix.gene_table
    column = words.SYMBOL.best(table)
    description = next((name for name in table if name in words.DESCRIPTION), None)
    descriptions = tuple(table[description]) if description and any(table[description]) else ()
    symbols, source = (tuple(map(_symbol, table[column])) if column else ()), f"the column '{column}'"
    if not any(symbols):
        symbols, source = _symbols_in_ids(ids), "the ids themselves"
    if not any(symbols):
        symbols, source = _human_symbols(matrix), "the table of human genes (org.Hs.eg.db)"
    notes = [_matched(symbols, source)] if symbols else []
    if dates := list(dict.fromkeys(_dates(ids) + _dates(symbols))):
        notes.append(
            f"Excel seems to have turned gene names into dates or numbers: {some_of(dates)}. They were kept as "
            "they are, since the original name cannot be told for sure."
        )
    if repeated := [gene for gene, count in Counter(ids).items() if count > 1]:
        notes.append(f"Genes that share an id were kept apart: {some_of(repeated, 3)}.")
    return symbols, descriptions, notes


def _dates(names: Sequence[str]) -> list[str]:
    """A date that lost its format is a count of days since 1900. That shows only among names that are not numbers."""
    odd = [name for name in names if "-" in name or not name[:1].isalpha()]
    few_numbers = sum(map(str.isdecimal, odd)) * 5 < len(names)
    return [name for name in odd if _DATE.fullmatch(name) or (few_numbers and _DAY_COUNT.fullmatch(name))]


def _symbols_in_ids(ids: Sequence[str]) -> tuple[str, ...]:
    """As in TP53|7157 and ENSG00000141510_TP53."""
    if not any(map(_ID_WITH_SYMBOL.fullmatch, ids[:100])):
        return ()
    symbols = tuple((match[1] or match[2]) if (match := _ID_WITH_SYMBOL.fullmatch(gene)) else "" for gene in ids)
    return symbols if symbols.count("") * 2 < len(symbols) else ()


def lacks_symbols(study: Study) -> str | None:
    """A sentence where the genes go by probe ids or accessions alone."""
    ids = study.gene_ids[:: 1 + len(study.gene_ids) // 200]
    if any(study.symbols) or sum(bool(_OPAQUE_ID.match(gene)) for gene in ids) * 2 <= len(ids):
        return None
    return (
        f"The genes have ids such as '{ids[len(ids) // 2]}', but no symbols. To see symbols, add the platform's "
        "annotation (GEO's GPL file) or any table of ids and symbols."
    )


def has_symbol_heading(table: Table) -> bool:
    return any(words.SYMBOL.rank(cell) < 3 for _, cells in table.head[:1] for cell in cells[1:])


def names_genes_of(table: Table, ids: Sequence[str]) -> bool:
    known = set(map(_key, ids))
    return sum(any(_key(cell) in known for cell in cells[:4]) for _, cells in table.head) * 5 > len(table.head)


def annotated(study: Study, table: Table) -> Study:
    """The study with symbols from a GPL annotation, a CHIP file or any table of ids and symbols."""
    rows = [cells for _, cells in table.rows() if len(cells) > 1 and cells[0][:1] not in ("#", "!", "^")]
    keys = list(map(_key, study.gene_ids))
    known = set(keys)
    width = Counter(map(len, rows)).most_common(1)[0][0] if rows else 0
    hits = [len(known.intersection(_key(row[at]) for row in rows if at < len(row))) for at in range(min(width, 16))]
    if not any(hits):
        raise InputError(
            f"No id in '{table.name}' is among the genes of the matrix ({some_of(study.gene_ids, 3)}). "
            "Give the annotation of the matrix's own platform."
        )
    key = hits.index(max(hits))
    header = next((row for row in rows[:30] if words.SYMBOL.best(row)), [""] * width)
    header = ["" if at == key else name for at, name in enumerate([""] * (width - len(header)) + header)]
    column = words.SYMBOL.best(header)
    if column is None and width > 2 and _key(rows[0][key]) not in known:
        raise InputError(f"'{table.name}' has no column of gene symbols. Name that column 'Gene Symbol'.")
    symbol_at = header.index(column) if column else int(key == 0)
    title_at = next((at for at, name in enumerate(header) if name in words.DESCRIPTION), None)
    found: dict[str, dict[str, str]] = {}
    for row in rows:
        if max(key, symbol_at) < len(row) and (gene := _key(row[key])) in known and (symbol := _symbol(row[symbol_at])):
            title = row[title_at] if title_at is not None and title_at < len(row) else ""
            found.setdefault(gene, {})[symbol] = clean(title.partition("[Source:")[0])
    symbols = [" /// ".join(sorted(found.get(gene, ()))[:_MOST_SYMBOLS_A_PROBE]) for gene in keys]
    titles = [min(found[gene].items())[1] if gene in found else "" for gene in keys]
    note = _matched(symbols, f"'{table.name}'")
    return replace(
        study, symbols=_over(symbols, study.symbols), descriptions=_over(titles, study.descriptions)
    ).with_note(note)


def _over(new: list[str], old: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(a or b for a, b in zip(new, old or new, strict=True)) if any(new) else old


def _key(gene: str) -> str:
    gene = gene.strip().upper()
    return gene.partition(".")[0] if gene.startswith("ENS") else gene


def _symbol(cell: str) -> str:
    """Several symbols are joined by ' /// '. Affymetrix's gene_assignment has the symbol second in each record."""
    if "//" not in cell:
        return "" if is_missing(cell) or cell.startswith("--") else clean(cell)
    records = [record.split("//") for record in cell.split("///")]
    symbols = dict.fromkeys(clean(fields[min(1, len(fields) - 1)]) for fields in records)
    return " /// ".join([symbol for symbol in symbols if symbol.strip("-")][:_MOST_SYMBOLS_A_PROBE])


def _matched(symbols: Sequence[str], source: str) -> str:
    return f"{sum(map(bool, symbols)):,} of {len(symbols):,} ids got a gene symbol from {source}."


def _human_symbols(matrix: Matrix) -> tuple[str, ...]:
    columns = [(matrix.id_name, matrix.gene_ids or [])]
    if words.SYMBOL.rank(matrix.id_name) > 0:
        columns += [(name, cells) for name, cells in matrix.gene_table.items() if name in words.GENE_ID]
    for name, ids in columns:
        if "\nENSG0" in "\n".join(["", *ids]):
            return human_symbols([gene if gene.startswith("ENSG") else "" for gene in ids])
        if _could_be_entrez(ids):
            symbols = human_symbols(ids)
            # Three in four small numbers are some gene's Entrez id, so unnamed numbers must nearly all match.
            needed = (
                0.5 if words.ENTREZ.rank(name) == 0 else 0.85 if name in words.ENTREZ else 0.9 if len(ids) > 40 else 1
            )
            if sum(map(bool, symbols)) >= needed * len(ids):
                return symbols
    return ()


def _could_be_entrez(ids: Sequence[str]) -> bool:
    numbers = {int(gene) for gene in filter(str.isdecimal, ids) if len(gene) < 12}
    return len(numbers) > max(len(ids) / 2, 3) and max(numbers) - min(numbers) > 1.15 * len(numbers)
