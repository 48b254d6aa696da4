# Al Mamun and others: the multi-run concrete autoencoder.

CAE_TUMOURS = cae/tcga_mirna_tumour.tsv.gz
CAE_TUMOUR_LABELS = cae/tcga_mirna_tumour_labels.tsv.gz
CAE_NORMALS = cae/tcga_mirna_normal.tsv.gz
CAE_NORMAL_LABELS = cae/tcga_mirna_normal_labels.tsv.gz
CAE_SURVIVAL = cae/tcga_survival.tsv.gz
CAE_SYSTEMS = --runs 120

ifeq ($(SCALE),paper)
CAE_NETWORK =
CAE_COMPARE = --runs 100 --folds 5
CAE_TUNE = --hidden 100,200,300 --epochs 100,300,500 --lr 0.001,0.002,0.005,0.01
CAE_TSNE = --tsne 5000
else
# In few steps the selector settles only at a rate of its own.
cae.short = --batch 64 --selector-lr 0.3 --rank 128
CAE_NETWORK = $(cae.short) --epochs 25
CAE_COMPARE = --runs 5 --folds 2
CAE_TUNE = $(cae.short) --hidden 100,300 --epochs 12,25 --lr 0.002,0.01
CAE_TSNE = --tsne 600
endif

cae.data = --matrix data:$(CAE_TUMOURS) --labels data:$(CAE_TUMOUR_LABELS)
cae.select = oncoloom-cae select --preset paper $(cae.data) $(CAE_NETWORK)

$(call run,cae/tuning,oncoloom-cae tune --preset paper $(cae.data) -k 100 $(CAE_TUNE))

$(foreach seed,1 2 3,$(call run,cae/run_$(seed),$(cae.select) -k 60 --runs 1 --seed $(seed)))
$(call run,cae/variability,oncoloom-cae evaluate $(cae.data) $(CAE_TSNE) \
  --feature-list $(foreach seed,1 2 3,out:cae/run_$(seed).tsv))

$(call run,cae/systems,$(cae.select) -k 100 $(CAE_SYSTEMS))
$(call run,cae/accuracy,oncoloom-cae evaluate $(cae.data) $(CAE_TSNE) \
  --feature-list out:cae/systems.tsv out:cae/systems/union.tsv)
$(call run,cae/survival,oncoloom-stats survival --preset paper --matrix data:$(CAE_TUMOURS) \
  --survival data:$(CAE_SURVIVAL) --by cancer --feature-list out:cae/systems/union.tsv)

$(call run,cae/rivals,oncoloom-cae compare --preset paper $(cae.data) -k 40 $(CAE_NETWORK) $(CAE_COMPARE))

cae.sizes = 40,60,80
$(call run,cae/normals,oncoloom-cae overlap --preset paper --tumour data:$(CAE_TUMOURS) \
  --tumour-labels data:$(CAE_TUMOUR_LABELS) --normal data:$(CAE_NORMALS) --normal-labels data:$(CAE_NORMAL_LABELS) \
  -k $(cae.sizes) --runs 1 $(CAE_NETWORK) $(CAE_TSNE))

# The supplements annotate only the paper's own 128 lncRNAs, so these two steps read that list, not ours.
$(call derive,cae/published.txt,gzip -dc data:cae/paper_128_lncrnas.tsv.gz | $(pick) columns=gene)
cae.annotate = oncoloom-stats enrich --feature-list out:cae/published.txt --universe out:cae/published.txt --gene-sets
$(call run,cae/known,$(cae.annotate) data:cae/paper_known_sets.tsv.gz)
$(call run,cae/drugs,$(cae.annotate) data:cae/paper_drug_edges.tsv.gz)
