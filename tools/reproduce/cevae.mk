# Tables 1 and 2 of Liu, Sun, Sun and Chang (2022), beside the published values:
#
#     make -f tools/reproduce/cevae.mk DATA=../shared/data/cevae
#
# DATA holds gene_sets.gmt, paper_tables.tsv, and COHORT_expression.tsv.gz and COHORT_mutations.tsv.gz
# for each cohort.

DATA ?= ../shared/data/cevae
OUT ?= build/reproduce/cevae
CEVAE ?= build/bin/oncoloom-cevae
COHORTS ?= brca kirc hnsc luad lihc lusc kirp blca
RUNS ?= 10

SHELL := bash
.SHELLFLAGS := -o pipefail -ec
.DELETE_ON_ERROR:
.SECONDARY:

$(OUT)/tables/tables.tsv: $(COHORTS:%=$(OUT)/%/effects.tsv)
	rm -rf $(@D)
	$(CEVAE) tables $^ --published $(DATA)/paper_tables.tsv --dir $(@D) > /dev/null

# Only the bladder matrix has KEGG's replication genes; the others use a set from GO and Reactome.
replication = $(if $(filter blca,$*),KEGG_DNA_REPLICATION,DNA_REPLICATION_GO_REACTOME)

$(OUT)/%_activity.tsv: $(DATA)/%_expression.tsv.gz
	mkdir -p $(@D)
	sed -n 's/^$(replication)/dna_replication/p; s/^HALLMARK_EPITHELIAL_MESENCHYMAL_TRANSITION/emt/p' \
	  $(DATA)/gene_sets.gmt | $(CEVAE) activity --expression $< --gene-sets - -o $@

# The published genes of a cohort that its matrix has.
$(OUT)/%_genes.txt: $(DATA)/%_mutations.tsv.gz
	mkdir -p $(@D)
	awk -F '\t' 'tolower($$1) == "$*" {print $$3}' $(DATA)/paper_tables.tsv | sort -u | \
	  grep -Fxf <(gzip -dc $< | sed -n 1p | tr '\t' '\n') | paste -sd , > $@

$(OUT)/%/effects.tsv: $(DATA)/%_mutations.tsv.gz $(OUT)/%_activity.tsv $(OUT)/%_genes.txt
	$(CEVAE) estimate --preset paper --runs $(RUNS) --mutations $< --outcome $(OUT)/$*_activity.tsv \
	  --genes "$$(cat $(OUT)/$*_genes.txt)" --dir $(@D) > /dev/null
