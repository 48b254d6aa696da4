# ParsVNN: pruning DrugCell.

VNN_COHORTS = stad brca paad kidney lihc

ifeq ($(SCALE),paper)
# The authors' script for lung, stopped below 100 terms. The penalties of the five cohorts are not published.
VNN_PRUNE = --epochs 300 --lr 0.001 --rounds 300 --l0 0.001 --group-lasso 0.5
VNN_RIVALS = --trees 100
else
VNN_PRUNE =
VNN_RIVALS = --trees 10
endif

# IntOGen's names for the cohorts.
vnn.types.stad = STAD
vnn.types.brca = BRCA
vnn.types.paad = PAAD
vnn.types.kidney = CCRCC|PRCC|CHRCC|RCC
vnn.types.lihc = HCC

vnn.names = --term-names data:vnn/term_names.tsv.gz
vnn.inputs = --preset paper --ontology data:vnn/drugcell_ont.txt.gz --genotypes data:vnn/cell2mutation.txt.gz \
  --fingerprints data:vnn/drug2fingerprint.txt.gz --gene2id data:vnn/gene2ind.txt.gz \
  --cell2id data:vnn/cell2ind.txt.gz --drug2id data:vnn/drug2ind.txt.gz \
  --responses data:vnn/rebuilt/$1_train.txt.gz --test data:vnn/rebuilt/$1_test.txt.gz $(VNN_PRUNE)
vnn.patients = --matrix out:vnn/$1_patients.tsv
# The files list non-silent calls as pairs of sample and gene, and leave out the patients who have none.
vnn.as_maf = awk 'NR == 1 { print "Tumor_Sample_Barcode\tHugo_Symbol\tVariant_Classification"; next } \
  { print $$0 "\tMissense_Mutation" }'

$(call derive,vnn/genes.txt,gzip -dc data:vnn/gene2ind.txt.gz | cut -f 2)

# $2 is a model of the comparison.
define vnn.cooccurrence
$(call derive,vnn/$1_$2_genes.txt,grep -w ^$2 out:vnn/$1_compare/genes.gmt | cut -f 3- | tr '\t' '\n')
$(call run,vnn/$1_$2_pairs,oncoloom-stats cooccur $(vnn.patients) --feature-list out:vnn/$1_$2_genes.txt --top 3008)
endef

define vnn.cohort
$(call run,vnn/$1_compare,oncoloom-vnn compare $(vnn.inputs) --splits pairs $(VNN_RIVALS))
$(call derive,vnn/$1_known.txt,gzip -dc data:vnn/drivers.tsv.gz | \
  $(pick) columns=gene 'where=cancer_type~$(vnn.types.$1)' | sort -u)
$(call run,vnn/$1_drivers,oncoloom-stats enrich --feature-list out:vnn/$1_known.txt \
  --gene-sets out:vnn/$1_compare/genes.gmt --universe out:vnn/genes.txt)

$(call run,vnn/$1_prune,oncoloom-vnn prune $(vnn.inputs))
$(call run,vnn/$1_hierarchy,oncoloom-vnn explain --model out:vnn/$1_prune $(vnn.names))
$(call derive,vnn/$1_leaves.gmt,oncoloom-vnn explain --model out:vnn/$1_prune --table leaves)
$(call derive,vnn/$1_patients.tsv,gzip -dc data:vnn/patients/$1_mutations.tsv.gz | $(vnn.as_maf) | \
  oncoloom-prep sga --maf - --samples data:vnn/patients/$1_survival.tsv.gz)
$(call run,vnn/$1_survival,oncoloom-stats survival $(vnn.patients) \
  --survival data:vnn/patients/$1_survival.tsv.gz --time days --event event --gene-sets out:vnn/$1_leaves.gmt)
$(call run,vnn/$1_combinations,oncoloom-vnn combos --model out:vnn/$1_prune \
  --targets data:vnn/drug_targets.tsv.gz $(vnn.names))
endef
$(foreach cohort,$(VNN_COHORTS),$(strip $(call vnn.cohort,$(cohort))))

# The paper counts the pairs in stomach only.
$(foreach cohort,$(filter stad,$(VNN_COHORTS)), \
  $(foreach model,pruned elastic_net,$(strip $(call vnn.cooccurrence,$(cohort),$(model)))))
