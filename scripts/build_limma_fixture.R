# Writes limma's moderated test of a small simulated study under five designs, for tests/selection/test_means.py.
# Rscript scripts/build_limma_fixture.R tests/fixtures/limma.tsv
library(limma)
set.seed(1)
genes <- 120
level <- runif(genes, 2, 12)
spread <- sqrt(5 / rchisq(genes, 5)) * (0.2 + 2 / level)
values <- round(level + matrix(rnorm(genes * 12), genes) * spread + outer(c(rep(2, 12), rep(0, genes - 12)), rep(0:1, 6)), 4)
colnames(values) <- sprintf("s%02d", 1:12)

p_values <- function(columns, design, tested, trend = FALSE) {
  fit <- eBayes(lmFit(values[, columns], design), trend = trend)
  topTable(fit, coef = tested, number = Inf, sort.by = "none")$P.Value
}
two <- factor(rep(0:1, 6))
results <- data.frame(
  three_against_three = p_values(1:6, model.matrix(~ two[1:6]), 2),
  three_classes = p_values(1:12, model.matrix(~ factor(rep(0:2, 4))), 2:3),
  paired = p_values(1:12, model.matrix(~ two + factor(rep(1:6, each = 2))), 2),
  batches = p_values(1:12, model.matrix(~ two + factor(c(0, 0, 0, 1, 0, 1, 0, 1, 0, 1, 1, 1))), 2),
  trend = p_values(1:12, model.matrix(~ two), 2, trend = TRUE)
)
write.table(cbind(values, results), commandArgs(TRUE)[1], sep = "\t", quote = FALSE, row.names = FALSE)
