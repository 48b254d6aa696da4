# Liu, Sun, Sun and Chang: the effect of a mutation on pathway activity.

CEVAE_COHORTS = brca kirc hnsc luad lihc lusc kirp blca
# A table with a column `gene`. The paper's list, the Cancer Gene Census, needs a licence; this is IntOGen's.
CEVAE_DRIVERS = vnn/drivers.tsv.gz

ifeq ($(SCALE),paper)
CEVAE_TABLES = --runs 10
CEVAE_SCAN = --runs 1 $(if $(filter luad lusc blca,$1),--candidates 0 --min-rate 0.07)
else
CEVAE_TABLES = --runs 2 --hidden 64 --epochs 60
CEVAE_SCAN = --runs 1 --hidden 32 --latent 5 --epochs 30 --lr 0.003
endif

cevae.estimate = oncoloom-cevae estimate --preset paper --mutations data:cevae/$1_mutations.tsv.gz \
  --outcome out:cevae/$1_activity.tsv
# Only the bladder matrix has KEGG's replication genes; the others use a set from GO and Reactome.
cevae.replication = $(if $(filter blca,$1),KEGG_DNA_REPLICATION,DNA_REPLICATION_GO_REACTOME)

$(call derive,cevae/drivers.txt,gzip -dcf data:$(CEVAE_DRIVERS) | $(pick) columns=gene | sort -u)

# $1_genes are the published genes of the cohort that its matrix has.
define cevae.cohort
$(call derive,cevae/$1_sets.gmt,sed -n -e 's/^$(cevae.replication)/dna_replication/p' \
  -e 's/^HALLMARK_EPITHELIAL_MESENCHYMAL_TRANSITION/emt/p' data:cevae/gene_sets.gmt)
$(call run,cevae/$1_activity,oncoloom-cevae activity --expression data:cevae/$1_expression.tsv.gz \
  --gene-sets out:cevae/$1_sets.gmt)
$(call derive,cevae/$1_genes.txt,grep -i ^$1 data:cevae/paper_tables.tsv | cut -f 3 | sort -u | \
  grep -Fxf <(gzip -dc data:cevae/$1_mutations.tsv.gz | sed -n 1p | tr '\t' '\n') | paste -sd $(comma))
$(call run,cevae/$1_effects,$(cevae.estimate) --genes "`cat out:cevae/$1_genes.txt `" $(CEVAE_TABLES))
$(call run,cevae/$1_scan,$(cevae.estimate) $(CEVAE_SCAN))
$(call run,cevae/$1_hits,oncoloom-cevae hits --effects out:cevae/$1_scan.tsv --drivers out:cevae/drivers.txt)
endef
$(foreach cohort,$(CEVAE_COHORTS),$(strip $(call cevae.cohort,$(cohort))))

$(call run,cevae/tables,oncoloom-cevae tables $(CEVAE_COHORTS:%=out:cevae/%_effects.tsv) \
  --cohorts $(call commas,$(CEVAE_COHORTS)) --published data:cevae/paper_tables.tsv)

cevae.latent = $(call run,cevae/$1_latent_$2,$(cevae.estimate) --genes TP53 --column dna_replication --latent $2 \
  $(CEVAE_TABLES))
$(foreach cohort,$(filter brca,$(CEVAE_COHORTS)),$(foreach size,10 20 30 40 50,$(call cevae.latent,$(cohort),$(size))))
