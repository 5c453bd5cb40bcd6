# SPDX-License-Identifier: LGPL-2.1-or-later
# all      trrecord, trfilter and trbochs, in build/bin      filter   trfilter alone
# demo     record and count an example                       check    the tests
# install  honours PREFIX and DESTDIR                        lint     formatters and linters
# dist     a source tarball                                  bench    speed, size and memory
# clean    remove what was built                             fuzz     fuzz the trace reader
VERSION = 0.2.0

MAKEFLAGS += --no-print-directory
.SUFFIXES:
.DELETE_ON_ERROR:
.DEFAULT_GOAL = all

ifneq ($(filter-out clean distclean dist,$(or $(MAKECMDGOALS),all)),)
include config.mak
endif

# Only the goals that promise to do all set-up may install anything. What "make filter" configured
# for itself is not enough for the others.
WANTS_MORE_THAN_FILTER = $(filter-out filter,$(or $(MAKECMDGOALS),all))
config.mak: $(if $(and $(PROVISIONAL),$(WANTS_MORE_THAN_FILTER)),FORCE)
ifeq ($(WANTS_MORE_THAN_FILTER),)
	@./configure --filter-only && echo 'PROVISIONAL = yes' >>$@
else
	@./configure $(if $(filter demo check,$(MAKECMDGOALS)),--install-deps)
endif

include mk/compile.mk mk/filter.mk mk/bochs.mk mk/guest.mk mk/tests.mk mk/install.mk
# Each of these adds to the above, and needs nothing of the others.
include $(filter-out $(MAKEFILE_LIST),$(wildcard mk/*.mk))

.PHONY: all clean distclean
all: filter $(if $(filter yes,$(FILTER_ONLY)),,recorder)

clean:
	rm -rf $(filter-out build/parts,$(wildcard build/*))

distclean:
	rm -rf build config.mak
