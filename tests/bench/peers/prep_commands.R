# What oncoloom-prep does, with data.table: Rscript prep_commands.R COMMAND OUT FILE...
suppressPackageStartupMessages(library(data.table))
setDTthreads(as.integer(Sys.getenv("THREADS", "1")))
arguments <- commandArgs(TRUE)
files <- arguments[-(1:2)]

read <- function(file, ...) if (endsWith(file, ".gz")) fread(cmd = paste("gzip -dc", file), ...) else fread(file, ...)
as_table <- function(values) as.data.table(values, keep.rownames = "sample")
# Samples x features, whichever way round the file is.
read_matrix <- function(file) {
  table <- read(file)
  if (names(table)[1] == "sample") as.matrix(table, rownames = 1) else t(as.matrix(table, rownames = 1))
}

result <- switch(arguments[1],
  copy = read(files),
  transpose = transpose(read(files), keep.names = "sample", make.names = 1),
  variable = {
    counts <- as.matrix(read(files), rownames = 1)
    logged <- log2(counts * rep(1e6 / colSums(counts), each = nrow(counts)) + 1)
    spread <- rowSums((logged - rowMeans(logged))^2)
    as_table(t(logged[sort(head(order(-spread), 2000)), ]))
  },
  standardise = {
    table <- read(files)
    for (j in seq_along(table)[-1]) {
      x <- nafill(table[[j]], fill = median(table[[j]], na.rm = TRUE))
      set(table, j = j, value = (x - mean(x)) / sd(x))
    }
    table
  },
  gather = {
    genes <- sort(read(files[1])[[1]], method = "radix")
    counts <- sapply(files, function(file) with(read(file, header = FALSE), V2[chmatch(genes, V1)]))
    as_table(t(`dimnames<-`(counts, list(genes, sub("\\.counts$", "", basename(files))))))
  },
  sga = {
    calls <- read(files, select = c("Hugo_Symbol", "Variant_Classification", "Tumor_Sample_Barcode"))
    samples <- sort(unique(calls$Tumor_Sample_Barcode), method = "radix")
    calls <- calls[Variant_Classification %chin% c(
      "Missense_Mutation", "Nonsense_Mutation", "Nonstop_Mutation", "Frame_Shift_Del", "Frame_Shift_Ins",
      "In_Frame_Del", "In_Frame_Ins", "Splice_Site", "Translation_Start_Site"
    )]
    rows <- split(chmatch(calls$Tumor_Sample_Barcode, samples), calls$Hugo_Symbol)
    rows <- rows[sort(names(rows), method = "radix")]
    c(list(sample = samples), lapply(rows, function(own) replace(integer(length(samples)), own, 1L)))
  },
  deg = {
    values <- read_matrix(files[1])
    sheet <- read(files[2])[chmatch(rownames(values), sample)]
    changed <- lapply(split(seq_len(nrow(values)), sheet$tissue), function(rows) {
      normals <- values[rows[sheet$type[rows] == "normal"], , drop = FALSE]
      if (nrow(normals) < 10) return(NULL)
      sorted <- matrix(normals[order(col(normals), normals)], nrow(normals))
      percentile <- function(share) {
        place <- 1 + share * (nrow(sorted) - 1)
        sorted[floor(place), ] + (place %% 1) * (sorted[ceiling(place), ] - sorted[floor(place), ])
      }
      tumours <- t(values[rows[sheet$type[rows] != "normal"], , drop = FALSE])
      t(tumours < percentile(0.025) | tumours > percentile(0.975)) + 0L
    })
    changed <- do.call(rbind, changed)
    as_table(changed[order(rownames(changed), method = "radix"), order(colnames(changed), method = "radix")])
  },
  join = Reduce(function(a, b) merge(a, b, by = "sample"), lapply(files, read))
)
fwrite(result, arguments[2], sep = "\t", na = "NA", quote = FALSE)
