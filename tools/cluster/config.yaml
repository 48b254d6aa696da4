# Copy this file, name your own files in it, and delete the studies that you do not want.

# Where the results go, and into how many jobs each study is cut.
out: results
shards: 4
threads: 1

# A tumour cohort. Only the files that your studies need must be given.
maf: raw/mutations.maf.gz
# cna: raw/all_thresholded.by_genes.txt
expression: raw/expression.tsv.gz  # log scale; for rinn, with normals
# samples: raw/samples.tsv         # tissue, and tumour or normal, where TCGA's barcodes do not say
gene_sets: raw/gene_sets.gmt
clinical: raw/clinical.tsv

# A drug screen, for vnn.
ontology: raw/ontology.tsv
cell_genotypes: raw/genotypes.tsv
fingerprints: raw/fingerprints.tsv
responses: raw/responses.tsv

# A case-control cohort, for loa.
genotypes: raw/cohort.bed
genes: raw/genes.bed
phenotypes: raw/phenotypes.tsv

# Each study's further flags, as you would type them.
studies:
  rinn: --trials 100  # maf, expression
  cevae: ""           # maf, expression, gene_sets
  cae: -k 40          # expression
  survival: ""        # expression, clinical, and the panel of cae
  vnn: ""
  loa: --column status
