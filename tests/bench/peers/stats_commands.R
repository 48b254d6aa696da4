# oncoloom-stats survival, by the survival package's own fitters, without its formulas:
# Rscript stats_commands.R split|continuous OUT MATRIX CLINICAL [COVARIATE...]
suppressPackageStartupMessages({
  library(data.table)
  library(survival)
})
setDTthreads(as.integer(Sys.getenv("THREADS", "1")))
arguments <- commandArgs(TRUE)
covariates <- arguments[-(1:4)]

table <- fread(arguments[3])
values <- as.matrix(table, rownames = 1)
if (names(table)[1] == "gene") values <- t(values)
clinical <- fread(arguments[4])
clinical <- clinical[chmatch(rownames(values), clinical[[1]])]
outcome <- Surv(clinical$time, clinical$status)
design <- if (length(covariates)) model.matrix(reformulate(covariates), clinical)[, -1]
control <- coxph.control()

test <- function(j) {
  known <- !is.na(values[, j])
  x <- unname(values[known, j])
  y <- outcome[known]
  if (arguments[1] == "split") x <- as.numeric(x > if (uniqueN(x) == 2) min(x) else median(x))
  fit <- coxph.fit(cbind(x, design[known, ]), y, NULL, NULL, NULL, control, NULL, "efron", NULL, resid = FALSE)
  beta <- unname(fit$coefficients[1])
  se <- sqrt(fit$var[1])
  chi_square <- (beta / se)^2
  if (arguments[1] == "split" && is.null(design)) {
    ranks <- survival:::survdiff.fit(y, factor(x))
    chi_square <- (ranks$observed[1] - ranks$expected[1])^2 / ranks$var[1]
  }
  c(n = length(x), events = sum(y[, 2]), exp(c(hr = 0, ci_low = -se, ci_high = se) * qnorm(0.975) + beta),
    p = pchisq(chi_square, 1, lower.tail = FALSE))
}
result <- data.table(feature = colnames(values), t(sapply(seq_len(ncol(values)), test)))
fwrite(result[, q := p.adjust(p, "BH")][order(p)], arguments[2], sep = "\t")
