# Kim and others: LOA networks and intragenic modules. The paper's budget is small, so both scales are the same.

LOA_GENOTYPES = loa/kg.bed.gz
LOA_GENES = loa/genes.bed
LOA_PHENOTYPES = loa/pheno.tsv
# The gene whose network is drawn.
LOA_GENE = CYP2C8
LOA_MODULES =

loa.inputs = --genotypes data:$(LOA_GENOTYPES) --genes data:$(LOA_GENES) --phenotypes data:$(LOA_PHENOTYPES)
loa.modules = oncoloom-loa modules --preset paper $(loa.inputs) $(LOA_MODULES)

$(foreach trait,planted null_trait confounded,$(call run,loa/$(trait),$(loa.modules) --column $(trait)))
$(call run,loa/stratified,$(loa.modules) --column confounded --strata super_pop)

$(foreach approach,lcw-sg gmf-nmf gmf-pca,$(call run,loa/network_$(approach),oncoloom-loa network --preset paper \
  $(loa.inputs) --column planted --gene $(LOA_GENE) --approach $(approach)))
