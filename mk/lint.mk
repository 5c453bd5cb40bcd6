# SPDX-License-Identifier: LGPL-2.1-or-later
# The workloads are left as they are, since their counts are known.

SOURCE_DIRS = bochs-instr common docs/examples elf filter guest libtrace packaging tests trrecord
find_sources = $(shell find $(SOURCE_DIRS) -path tests/workloads -prune -o $(1) -print)
C_FILES := $(call find_sources,-name '*.c')
CXX_FILES := $(wildcard bochs-instr/bochs/*.cc) tests/e2e/kernel/hook.cc
SHELL_FILES = configure .ci/run $(wildcard scripts/*) $(call find_sources,-type f \( -name '*.bats' \
    -o -name '*.bash' -o -name '*.sh' -o -name '*.sbatch' -o -perm -u+x \))

# With its default budget the analyser alone takes minutes.
TIDY_BUDGET = -Xclang -analyzer-config -Xclang max-nodes=20000

.PHONY: lint lint-format lint-includes lint-shell lint-manuals lint-python
lint: lint-format lint-includes lint-shell lint-manuals lint-python $(patsubst %,build/tidy/%.ok,$(C_FILES) $(CXX_FILES))

lint-format:
	@clang-format --dry-run --Werror $(call find_sources,\( -name '*.[ch]' -o -name '*.cc' \))

lint-includes:
	@scripts/check-includes docs/architecture.md $(filter-out tests docs/%,$(SOURCE_DIRS))

lint-shell:
	@shellcheck --external-sources $(SHELL_FILES)

lint-manuals:
	@mandoc -T lint -W warning docs/man/*.[13]

lint-python:
	@flake8 setup.py python $(call find_sources,-name '*.py')
	@mypy --strict --no-error-summary --cache-dir build/mypy python/trfilter

build/tidy/%.c.ok: %.c .clang-tidy | all
	$(call show,TIDY)
	@scripts/quietly $@.log clang-tidy --quiet $< -- $(TIDY_BUDGET) $(TR_CPPFLAGS) $(TIDY_FLAGS) -std=gnu11 \
	    -Iguest/include -Ilibtrace/include -mrdrnd && touch $@

build/tidy/%.cc.ok: %.cc .clang-tidy | all
	$(call show,TIDY)
	@scripts/quietly $@.log clang-tidy --quiet $< -- $(TIDY_BUDGET) $(BOCHS_CPPFLAGS) -std=gnu++17 && touch $@
