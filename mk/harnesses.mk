# SPDX-License-Identifier: LGPL-2.1-or-later
# What users build into their suites. It is installed as source.

HARNESS_DIRS = google-benchmark go/trmark rust/criterion rust/trmark
harness_files = $(filter-out %/target %/Cargo.lock,$(wildcard guest/harnesses/$(1)/*))
install_harnesses = $(foreach dir,$(HARNESS_DIRS),install -D -m 644 \
    -t '$(TO)/share/trfilter/harnesses/$(dir)' $(call harness_files,$(dir)) &&) true

# Criterion's packages are many, and it takes minutes to compile, so its build is kept.
.PHONY: check-criterion
check-criterion: all
	@. scripts/packages.sh && install_packages "$$criterion_packages"
	@CARGO_TARGET_DIR='$(CURDIR)/build/criterion' $(BATS) tests/criterion
