# Downloads public data. `make fetch` runs this; docs/reproduce.md is its manual.

here := $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))

DATA = $(here)/downloads
SETS = rinn vnn cevae cae loa formats
# With a mirror, https://HOST/PATH is fetched from MIRROR/HOST/PATH. Each base below can also be set alone.
MIRROR =
site = $(if $(MIRROR),$(MIRROR)/,https://)$1
GITHUB = $(call site,raw.githubusercontent.com)
DRUGCELL = $(call site,drugcell.ucsd.edu)
ENSEMBL = $(call site,ftp.ensembl.org)
CMU = $(call site,www.cs.cmu.edu)

$(if $(filter-out 1,$(words $(DATA))),$(error DATA must be one word, without spaces; found "$(DATA)"))
$(if $(filter-out rinn vnn cevae cae loa formats,$(or $(SETS),none)), \
  $(error SETS must be some of "rinn vnn cevae cae loa formats"; found "$(SETS)"))

MAKEFLAGS += --no-builtin-rules
.PHONY: all list
all:

# $(call download,FILE,ADDRESS,SHA256)
download = $(if $(filter $(SETS:%=%/%),$1),$(eval $(rules)))
define rules
all: $(DATA)/$1
listing += $1 $2 $(or $3,-)
$(DATA)/$1:
	@$(here)/download.sh $$@ $(strip $2 $3)
endef

# copies.tsv has the files that the tests read unchanged, with the SHA-256 of their uncompressed content.
copy = $(call download,$(word 1,$1),$(GITHUB)/$(word 2,$1),$(word 3,$1))
$(foreach row,$(shell sed 1d $(here)/copies.tsv | tr '\t' '|'),$(call copy,$(subst |, ,$(row))))

include $(here)/sources.mk

list:
	@printf '%s\t%s\t%s\n' $(listing)
