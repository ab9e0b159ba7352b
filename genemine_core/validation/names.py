"""The rows and columns of the accuracy table, as they stand in accuracy.csv."""

DEGREES = (1, 2, 3, 4)
CLASSIFIERS = (
    "SVM, linear",
    *(f"SVM, degree {degree}" for degree in DEGREES),
    "Fisher discriminant",
    "Logistic regression",
    "Mahalanobis distance",
    "Nearest neighbours",
)

GENE_LIST = "Gene list"
RELEVANT = "Relevant genes"
BEST_TREES = ("Best tree 1", "Best tree 2", "Best tree 3")
INFORMATIVE = "Mutual information"
RANDOM = "Random genes"
ALL_GENES = "All genes"
OWN_GENES = "Your genes"

HEADLINE = ("Headline panel", "Regularised discriminant")
BASELINE = ("No genes", "Commonest class")
