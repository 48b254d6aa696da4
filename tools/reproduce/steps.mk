# What a paper's makefile is written in.
#
#   $(call run,PAPER/STEP,COMMAND)           an oncoloom command: gives the directory PAPER/STEP, and its main
#                                            table as PAPER/STEP.tsv
#   $(call derive,PAPER/STEP.EXT,COMMAND)    any pipeline: gives its output as PAPER/STEP.EXT
#
# A command names each file as a word of its own, and its prerequisites follow from those words:
#
#   data:PATH    an input under DATA, or at an absolute path
#   out:PATH     the result of an earlier step, or a file in that step's directory
#   here:PATH    a file beside this one
#   oncoloom-*   an executable in BIN
#
# A step's key is a checksum of its command, of the content of its files and executables, and of the keys of the steps
# that it reads. The result is kept in OUT/store under that key, and OUT/PAPER/STEP is a link to it. So a change of any
# of these starts a directory of its own, and timestamps decide nothing.

MAKEFLAGS += --no-builtin-rules
.PHONY: relink

empty :=
comma := ,
space := $(empty) $(empty)
commas = $(subst $(space),$(comma),$(strip $1))
quote = '$(subst ','\'',$1)'
checksum = cksum | tr ' ' -

# A command's words as paths.
resolve = $(patsubst oncoloom-%,$(BIN)/oncoloom-%,$(patsubst here:%,$(here)/%,$(patsubst out:%,$(OUT)/%, \
  $(patsubst data:%,$(DATA)/%,$(patsubst data:/%,/%,$1)))))

# The inputs of a command. Genotypes in a PLINK bed come with a .bim and a .fam.
beds_of = $(patsubst genotypes:%,data:%,$(filter genotypes:%.bed,$(subst --genotypes data:,genotypes:,$(1:.gz=))))
data_of = $(filter data:%,$1) $(foreach bed,$(beds_of),$(bed:.bed=.bim) $(bed:.bed=.fam))

# A file's checksum, taken once.
fingerprint = $(or $(sum.$1),$(eval sum.$1 := $(if $(wildcard $1),$(shell < $1 $(checksum)),absent))$(sum.$1))

# The steps whose results a command reads.
step_of = $(basename $(subst $(space),/,$(wordlist 1,2,$(subst /,$(space),$1))))
upstream = $(sort $(foreach path,$(patsubst out:%,%,$(filter out:%,$1)),$(call step_of,$(path))))

key_of = $(shell echo $(call quote,$1) \
  $(foreach file,$(call resolve,$(call data_of,$1) $(filter here:% oncoloom-%,$1)),$(call fingerprint,$(file))) \
  $(foreach step,$(call upstream,$1),$(or $(key.$(step)),$(error no step $(step) comes before: $1))) | $(checksum))

# $1 is the result's name, $2 the command, $3 the step, and $4 the recipe, which is expanded when it runs.
define rules
key.$3 := $$(call key_of,$$(strip $$2))
command.$3 := $$(strip $$(call resolve,$$2))
link.$3 := $(OUT)/$1
results := $$(results) $1
inputs := $$(inputs) $$(call resolve,$$(call data_of,$$2))
tools := $$(tools) $$(call resolve,$$(filter oncoloom-%,$$2))

$(OUT)/$1: $$(foreach step,$$(call upstream,$$2),$$(link.$$(step))) \
    $$(if $$(findstring .$$(key.$3).,$$(realpath $(OUT)/$1)),,relink)
	@$(here)/step.sh $(OUT) $1 $$(key.$3) $$(call quote,$$(strip $$(call $4,$3)))
endef

analysis = $(LAUNCH) $(command.$1) --dir $(OUT)/store/$1.$(key.$1) $(THREADS:%=--threads %)
pipeline = $(command.$1)
step = $(eval $(rules))
run = $(call step,$1.tsv,$2,$1,analysis)
derive = $(call step,$1,$2,$(basename $1),pipeline)

# Prints some columns of the rows that match, as in: FILE | $(pick) columns=gene where=cancer_type=STAD
pick = awk -f here:table.awk -f here:pick.awk
