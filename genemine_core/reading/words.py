"""What the names of rows and columns say about their content."""

import re
import unicodedata
from collections.abc import Iterable

# ArrayExpress writes 'Factor Value[disease]', and GEOquery 'disease:ch1'.
_DECORATION = re.compile(r"^(?:characteristics|factor ?value) ?\[|[:.]ch1$|[\W_]")


def plain(name: str) -> str:
    """A name without case, spaces or punctuation, as the patterns below expect it."""
    if name.isascii() and name.isalnum():
        return name.lower()
    return _DECORATION.sub("", unicodedata.normalize("NFKC", name).casefold())


class Words:
    """A set of names, the most telling first."""

    def __init__(self, *patterns: str) -> None:
        self._pattern = re.compile("|".join(f"({pattern})" for pattern in patterns))
        self._count = len(patterns)

    def __contains__(self, name: str) -> bool:
        return self._pattern.fullmatch(plain(name)) is not None

    def rank(self, name: str) -> int:
        """0 for the most telling pattern, and past the last for a name that is not in the set."""
        match = self._pattern.fullmatch(plain(name))
        return match.lastindex - 1 if match and match.lastindex else self._count

    def best(self, names: Iterable[str]) -> str | None:
        """The most telling of these names that is in the set."""
        return min((name for name in names if name in self), key=self.rank, default=None)


_CLASS = (
    "(?:sample)?(?:class(?:es)?|labels?|classlabels?)",
    "(?:sample)?(?:groups?|conditions?|phenotype|diagnosis|disease(?:state|status)?|outcome|response|target)",
    "(?:sample|tumou?r|cancer)?(?:sub)?type|cancer|status|treatment|genotype(?:variation)?|mutation|agent|infection|drug|arm",
    "tissue(?:type)?|category|histology|celltype",
)
_SUBJECT = "(?:subject|patient|individual|donor|participant|person|animal|mouse|pair)(?:id|no|nr|number|code)?"
_BATCH = (
    "(?:seq(?:uencing)?|processing)?(?:batch|plate|lane|flowcell|site|cent(?:er|re)|lab|study|cohort)(?:id|no|number)?"
)
_SAMPLE_ID = "(?:samples?|array|specimen|library)(?:ids?|names?|no|number)?|geoaccession|run|barcode"
_GENE_ID = (
    "idref|(?:affy|illumina)?probe(?:set)?s?(?:ids?|name)?|(?:gene)?accession(?:number)?|ensembl(?:gene)?(?:id)?",
    "(?:gene|feature|transcript|target|tracking|(?:image)?clone|protein|transcriptcluster)ids?|genes?|features?",
    "(?:mirna|mir|transcript|protein|orf|locustag|refseq)(?:name|id)?",
    "(?:ncbi|entrez)(?:gene)?(?:id)?",
)

CLASS = Words(*_CLASS)
SUBJECT = Words(_SUBJECT)
BATCH = Words(_BATCH)
SAMPLE_ID = Words(_SAMPLE_ID)
OF_A_RUN = Words("(?:fastq|read|bam|file|r)(?:name|path)?[12]?|run(?:id|accession)?|lane|bases|bytes|spots|md5")
NOT_A_CLASS = Words(_SUBJECT, _BATCH, _SAMPLE_ID, "sex|gender|age|rep(?:licate)?|split|set|file|units?|paired")
NUISANCE = Words(_BATCH, "sex|gender|age|file|run|split|source|platform|rin|.*(?:date|batch).*")
SAMPLE_PROPERTY = Words(
    *_CLASS,
    _SUBJECT,
    _BATCH,
    _SAMPLE_ID,
    "sex|gender|age(?:at.*|years?)?|stage|grade|time(?:point)?|dose|replicate|eweight|y|bmi|weight|height|rin|pmi",
    "(?:os|pfs|dfs|rfs|(?:overall)?survival|followup|vital)(?:time|status|event|days|months|years)?|event|relapse",
)
GENE_ID = Words(*_GENE_ID)
ANY_ID = Words(
    *_GENE_ID,
    _SAMPLE_ID,
    "u?ids?|names?|identifier|(?:gene|probe|spot)(?:no|nr|number|code|identifier)",
    _SUBJECT,
    "rownames|index|row|unnamed0|",
)
ENTREZ = Words(_GENE_ID[-1], "geneid")
SYMBOL = Words(
    "(?:pr|official|approved)?(?:gene|hgnc|hugo|mgi)?symbols?",
    "(?:external|associated)?gene(?:short)?names?|ilmngene|identifier",
    "geneassignment",
    "genes?",
)
DESCRIPTION = Words("(?:gene)?(?:description|title|definition)|product")
GENE_PROPERTY = Words(
    *_GENE_ID,
    "(?:gene|transcript|exon|eff|effective|union|feature)*(?:length|len|width)(?:bp|kb)?|(?:gene)?size",
    "chr|chrom|chromosome(?:name)?|seqnames?|(?:gene|tx)?(?:start|end|stop)(?:position)?(?:bp)?|strand|position",
    "(?:percent(?:age)?)?(?:gene)?gc(?:content|percent)?|gweight|(?:gene)?(?:bio)?type|hgncid|taxid|locus|copies",
    "(?:gene)?(?:description|title|symbol|name)|notes?|comments?|annotation",
    "(?:row|grand)?(?:total|sum|mean|average|median)|basemean|aveexpr|log2?(?:fc|foldchange|cpm)|foldchange|lfcse",
    "stat|(?:adj)?[pq]val(?:ue)?|padj|fdr",
)
STATISTIC = Words(
    "(?:mean|avg|average|median|stdev)[a-z].*|.*(?:mean|average|stdev)|ttest|tstat(?:istic)?|zscore",
    ".*(?:log2?fc|foldchange|log2ratio|[pq]value|pval|padj|fdr).*",
)
"""Columns that someone computed from the samples, unless nearly all columns are so named."""
SHORT_STATISTIC = Words("t|b|f|lr|sd|se|sem|cv|fc|p|q")
MEASURE = Words(
    "(?:raw|read|expected|est)?counts?|numreads|unstranded",
    "norm(?:ali[sz]ed)?counts?|(?:avg)?signal|intensity|(?:gene)?expr(?:ession)?(?:value|level)?|values?|abundance",
    "(?:log2?)?(?:tpm|cpm)",
    "(?:log2?)?(?:fpkm|rpkm)",
    "beadstd(?:err|ev)|(?:avg)?nbeads|narrays|arraystdev",
)
"""Kinds of value, the best to analyse first."""
OF_ONE_SAMPLE = Words(
    ".*(?:count|reads|tpm|fpkm|rpkm|strand|value|signal|detection).*|cov(?:erage)?|reference|classcode"
)
"""The columns of a file that holds a single sample."""
CALL = Words(r".*(?:abscall|detection(?:pval(?:ue)?)?)\d*|call\d*")
TOTAL = Words("(?:grand|column|col)?(?:totals?|sums?)(?:counts|reads)?|mean|average|librarysize")

ID_LIKE = re.compile(r"(?i)gene|probe|entrez|ncbi|locus|id$|number|no\.?$")
GENE_LIKE = re.compile(r"ENS[A-Z]*[GT]\d{6}|.*_at$|ILMN_\d|A_\d\d_P\d|[NX][MR]_\d|(?i:gene|probe)[ _.-]?\d")
SAMPLE_LIKE = re.compile(r"GSM\d|TCGA[-.]|[SED]RR\d|GTEX[-.]|(?i:sample|patient|subject)[ _.-]?\d")
