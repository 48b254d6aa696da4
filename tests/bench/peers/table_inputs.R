# Writes the survey's large inputs for prep and stats: Rscript table_inputs.R KIND FILE SIZES...
suppressPackageStartupMessages(library(data.table))
arguments <- commandArgs(TRUE)
file <- arguments[2]
size <- as.numeric(arguments[-(1:2)])
set.seed(sum(size))

samples <- function(count) sprintf("P%06d", seq_len(count))
genes <- function(count) sprintf("G%05d", seq_len(count))
save <- function(table, ...) fwrite(table, file, sep = "\t", na = "NA", quote = FALSE, ...)

# Skewed counts with two decimals, of which a share is missing. Sizes: rows, columns, that share.
values <- function() {
  pool <- c(round(exp(rnorm(99999, 3, 1.5)), 2), rep(NA, 1e5 * size[3] / (1 - size[3])))
  as.data.table(replicate(size[2], pool[ceiling(runif(size[1]) * length(pool))], simplify = FALSE))
}

switch(arguments[1],
  by_gene = save(setnames(cbind(genes(size[1]), values()), c("gene", samples(size[2])))),
  by_sample = save(setnames(cbind(sample(samples(size[1])), values()), c("sample", genes(size[2])))),
  # Times are whole months, so most are tied.
  clinical = save(data.table(
    sample = sample(samples(size)), time = ceiling(rexp(size, 1 / 40)), status = rbinom(size, 1, 0.4),
    tissue = sample(sprintf("T%02d", 1:33), size, TRUE), type = sample(c("tumour", "normal"), size, TRUE, c(3, 1)),
    age = round(rnorm(size, 60, 10))
  )),
  # Sizes: calls, samples, genes. The columns after the ninth stand for a real MAF's annotations.
  maf = {
    position <- sample(1e8, size[1], TRUE)
    calls <- data.table(
      Hugo_Symbol = sample(genes(size[3]), size[1], TRUE, rlnorm(size[3])), Chromosome = position %% 22L + 1L,
      Start_Position = position, End_Position = position,
      Variant_Classification = sample(c("Missense_Mutation", "Silent", "Nonsense_Mutation", "Intron"), size[1], TRUE,
                                      c(55, 25, 5, 15)),
      Variant_Type = "SNP", Reference_Allele = "G", Tumor_Seq_Allele2 = "A",
      Tumor_Sample_Barcode = samples(size[2])[sort(sample(size[2], size[1], TRUE, rlnorm(size[2])))]
    )
    calls[, paste0("note", 1:21) := as.list(rep(c("ENST00000294484", ".", "p.L159L", "34", "", "LOW", "2/21"), 3))]
    save(calls)
  },
  # Sizes: sets, genes.
  sets = {
    names <- genes(size[2])
    members <- lapply(pmin(2000, ceiling(rlnorm(size[1], 4.2, 1))), function(k) unique(ceiling(runif(k) * size[2])))
    writeLines(paste0("SET", seq_along(members), "\tna\t", sapply(members, function(m) paste(names[m], collapse = "\t"))), file)
  },
  # Sizes: files, genes. FILE is a folder.
  counts = {
    dir.create(file, showWarnings = FALSE)
    ids <- sprintf("ENSG%011d.7", seq_len(size[2]))
    for (id in samples(size[1])) {
      fwrite(list(ids, floor(rexp(size[2], 0.01))), sprintf("%s/%s.counts", file, id), sep = "\t")
    }
  }
)
