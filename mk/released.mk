# SPDX-License-Identifier: LGPL-2.1-or-later
# Builds the first release from the repository's history, and replays whole bundles that it makes.

FIRST_RELEASE = 7addc7d
build/released/build/bin/trrecord: | all
	@mkdir -p build/released/build && git archive $(FIRST_RELEASE) | tar -x -C build/released
	@cp -r build/parts build/released/build
	cd build/released && ./configure --disable-pgo LLVM_CONFIG=false && $(MAKE)

.PHONY: check-released
check-released: all build/released/build/bin/trrecord
	@RELEASED_BIN='$(CURDIR)/build/released/build/bin' $(BATS) tests/released
