# Young and Lu: the redundant-input neural network.

RINN_SGA = rinn/tcga_sga.tsv.gz
RINN_DEG = rinn/tcga_deg.tsv.gz
RINN_COHORTS = rinn/tcga_cohort.tsv.gz
RINN_PATHWAYS = rinn/paper35_pathways.gmt

ifeq ($(SCALE),paper)
RINN_SEARCH = --trials 23000
RINN_SIMULATED = --trials 1000
else
# A few settings around the published best.
RINN_SEARCH = --trials 10 --folds 1 --activation softplus --hidden 50:64 --epochs 150:300 --batch 120:170 \
  --lr 0.001 --l1 5e-6:2e-5
RINN_SIMULATED = --trials 10 --folds 1 --refit 3 --epochs 100 --lr 0.002:0.006 --l1 2e-4:1e-3
endif

rinn.data = --sga data:$(RINN_SGA) --deg data:$(RINN_DEG)
rinn.genes = --genes data:$(RINN_PATHWAYS)

define rinn.architecture
$(call run,rinn/$1_search,oncoloom-rinn search --preset paper $(rinn.data) --arch $1 $(RINN_SEARCH))
$(call run,rinn/$1_controls,oncoloom-rinn evaluate --preset paper $(rinn.data) --model out:rinn/$1_search)
$(call run,rinn/$1_signatures,oncoloom-rinn signatures --preset paper $(rinn.genes) --model out:rinn/$1_search)
endef
$(foreach arch,rinn dnn,$(strip $(call rinn.architecture,$(arch))))

$(call run,rinn/graph,oncoloom-rinn graph --preset paper $(rinn.genes) --model out:rinn/rinn_search)
$(call run,rinn/shared_nodes,oncoloom-rinn shared-nodes --preset paper $(rinn.genes) --model out:rinn/rinn_search)

# Not in the paper: how much of the score is cancer type.
$(call run,rinn/with_cancer_type,oncoloom-rinn train $(rinn.data) --covariates data:$(RINN_COHORTS))

# The authors' simulations, over the ranges of their code.
rinn.ranges = --hidden 8,10,20 --batch 64,128,256 $(if $(filter paper,$(SCALE)),--lr 3e-5:0.1 --l1 5e-6:1e-2)
define rinn.simulation
$(call run,rinn/$1_search,oncoloom-rinn search --preset paper --sga data:rinn/sim_$1_x.tsv.gz \
  --deg data:rinn/sim_$1_y.tsv.gz $(rinn.ranges) $(RINN_SIMULATED))
$(call run,rinn/$1_graph,oncoloom-rinn graph --preset paper --threshold 0.1 --model out:rinn/$1_search \
  --truth data:rinn/sim_truth.tsv)
endef
$(foreach gates,or andorxor,$(strip $(call rinn.simulation,$(gates))))
