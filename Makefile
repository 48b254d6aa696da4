# The front door. Each target first installs what is missing: see cmake/with-dependencies.sh.

BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
THREADS ?= 1
FUZZ_SECONDS ?= 600
# Real data, for the tests and benchmarks that use it.
ONCOLOOM_DATA ?= ../shared/data
override ONCOLOOM_DATA := $(abspath $(ONCOLOOM_DATA))
export ONCOLOOM_DATA

comma := ,
run := cmake/with-dependencies.sh
cpp_files = $(shell find include src tools tests -name '*.[ch]pp')

.PHONY: all configure demo test test-cpus test-install test-cluster test-release sanitize races fuzz lint \
  format bench survey reproduce fetch install deb tarball clean
.NOTPARALLEL:

all: configure
	@$(run) cmake --build $(BUILD) -j $(JOBS) --target tools manuals

configure:
	@$(run) cmake -S . -B $(BUILD) -G Ninja --log-level=NOTICE $(CMAKE_FLAGS)

demo: all
	@tools/demo.sh $(BUILD)/bin $(BUILD)/demo

test: configure
	@$(run) cmake --build $(BUILD) -j $(JOBS)
	@$(run) ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure --no-tests=error

test-cpus: all
	@$(run) --also qemu-user tests/compute/old_cpus.sh $(BUILD)/bin

test-install: all
	@$(run) --also "man-db zsh" tests/release/install.sh $(BUILD)

test-cluster: all
	@$(run) --also "iproute2 procps slurm-client slurmctld slurmd snakemake" tests/cluster/slurm.sh $(BUILD)/bin
	tests/cluster/snakemake.sh $(BUILD)/bin

test-release: deb tarball
	@$(run) --also "git man-db zsh" tests/release/packages.sh $(BUILD)

# The suite and the fuzzers under Clang's sanitizers, in builds of their own. See docs/architecture.md.
with_clang := $(run) --also "clang-22 libclang-rt-22-dev llvm-22"
sanitized = $(with_clang) cmake -S . -B $(BUILD)/$(1) -G Ninja --log-level=NOTICE -DONCOLOOM_SANITIZE=$(2) \
  -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22 && cmake --build $(BUILD)/$(1) -j $(JOBS)

sanitize:
	@$(call sanitized,address,address$(comma)undefined)
	@ONCOLOOM_DATA=none ctest --test-dir $(BUILD)/address -j $(JOBS) --output-on-failure

races:
	@$(call sanitized,thread,thread) --target tools
	@tests/cli/races.sh $(BUILD)/thread/bin

fuzz:
	@$(call sanitized,address,address$(comma)undefined) --target oncoloom-fuzz
	@tests/fuzz/fuzz.sh $(BUILD)/address $(FUZZ_SECONDS) -fork=$(JOBS)

lint: configure
	@$(run) --lint clang-format-22 --dry-run --Werror $(cpp_files)
	shellcheck -x .ci/run tools/cluster/oncoloom-sbatch $(shell find cmake data tools tests -name '*.sh')
	flake8 tests
	mypy --strict --cache-dir $(BUILD)/mypy tests/bench/*.py
	tests/floors.sh
	run-clang-tidy-22 -p $(BUILD) -j $(JOBS) -quiet

format:
	@$(run) --lint clang-format-22 -i $(cpp_files)

# The peers run in their own conda environment, unless PYTHON names an interpreter that has their packages.
PYTHON ?= $(BUILD)/peers/bin/python
bench: all $(filter $(BUILD)/%,$(PYTHON))
	$(PYTHON) tests/bench/bench.py --bin $(BUILD)/bin --work $(BUILD)/bench --data $(ONCOLOOM_DATA) --threads $(THREADS)

survey: all $(filter $(BUILD)/%,$(PYTHON))
	@$(run) --also "bcftools plink2 r-base-core r-cran-data.table r-cran-survival tabix" $(PYTHON) tests/bench/survey.py \
	  --bin $(BUILD)/bin --work $(BUILD)/survey --data $(ONCOLOOM_DATA) --threads $(THREADS)

$(BUILD)/peers/bin/python:
	cmake/make-environment.sh tests/bench/environment.yml $(BUILD)/peers

# See docs/reproduce.md. With BIN=DIR, those executables are used and nothing is built.
BIN = $(BUILD)/bin
DATA = $(ONCOLOOM_DATA)
SCALE = quick
OUT = $(BUILD)/reproduce/$(SCALE)
reproduce: $(if $(filter file,$(origin BIN)),all)
	@$(MAKE) --no-print-directory -f tools/reproduce/Makefile BIN='$(BIN)' DATA='$(DATA)' OUT='$(OUT)'

fetch:
	@$(MAKE) --no-print-directory -f data/Makefile

install: all
	@$(run) cmake --install $(BUILD) --prefix $(PREFIX)

deb: all
	@$(run) --also "dpkg-dev file patchelf" cpack --config $(BUILD)/CPackConfig.cmake -G DEB -B $(BUILD)

tarball:
	@cmake/make-tarball.sh $(BUILD)/portable $(JOBS)

clean:
	rm -rf $(BUILD)
