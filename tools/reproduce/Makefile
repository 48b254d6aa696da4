# The five papers' tables and figures. `make reproduce` runs this; docs/reproduce.md is its manual.

here := $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))

DATA = $(here)/../../../shared/data
BIN = $(here)/../../build/bin
SCALE = quick
OUT = $(here)/../../build/reproduce/$(SCALE)
PAPERS = rinn vnn cevae cae loa
# Under -j the steps run side by side, on a thread each.
THREADS = $(if $(filter -j%,$(filter-out -j1,$(MAKEFLAGS))),1)
# Goes before each analysis, as in LAUNCH='srun -c 16'.
LAUNCH =

$(foreach name,DATA BIN OUT SCALE,$(if $(filter-out 1,$(words $($(name)))), \
  $(error $(name) must be one word, without spaces; found "$($(name))")))
$(if $(filter quick paper,$(SCALE)),,$(error SCALE must be quick or paper; found "$(SCALE)"))
$(if $(filter-out rinn vnn cevae cae loa,$(or $(PAPERS),none)), \
  $(error PAPERS must be some of "rinn vnn cevae cae loa"; found "$(PAPERS)"))

.PHONY: all inputs
all: $(OUT)/index.html
	@echo "The published results beside ours: $<"

include $(here)/steps.mk
include $(PAPERS:%=$(here)/%.mk)

$(call derive,page/index.html,awk -f here:table.awk -f here:page.awk root=$(OUT) scale=$(SCALE) \
  here:page/head.html $(PAPERS:%=here:page/%.html) $(addprefix out:,$(results)))

# A copy, since a browser may resolve a link to it and then miss the reports.
$(OUT)/index.html: $(OUT)/page/index.html
	@cp $< $@.part && mv $@.part $@

inputs:
	@printf '%s\n' $(sort $(inputs))

ifneq ($(MAKECMDGOALS),inputs)
lacking = $(filter-out $(wildcard $1),$(sort $1))
$(if $(call lacking,$(tools)),$(error BIN=$(BIN) lacks $(notdir $(call lacking,$(tools)))))
$(if $(call lacking,$(inputs)),$(foreach file,$(call lacking,$(inputs)),$(warning missing: $(file))) \
  $(error DATA=$(DATA) lacks the files above. See "The inputs" in docs/reproduce.md, or choose fewer PAPERS))
endif
