# SPDX-License-Identifier: LGPL-2.1-or-later
# all      trrecord, trfilter and trbochs, in build/bin      filter   trfilter alone
# demo     record and count an example                       check    the tests
# install  honours PREFIX and DESTDIR                        lint     formatters and linters
# dist     a source tarball                                  bench    speed, size and memory
# portable a tarball that runs on any x86-64 Linux           deb      a Debian package
# clean    remove what was built                             fuzz     fuzz the trace reader
VERSION = 0.2.0

MAKEFLAGS += --no-print-directory
.SUFFIXES:
.DELETE_ON_ERROR:
.DEFAULT_GOAL = all

ifneq ($(filter-out clean distclean dist,$(or $(MAKECMDGOALS),all)),)
include config.mak
endif

# Where the user has not run configure, make does, and does so again for a goal that needs more.
# Only the goals that promise to do all set-up may install anything.
GOALS = $(or $(MAKECMDGOALS),all)
SET_UP = $(firstword $(filter check,$(GOALS)) $(filter demo,$(GOALS)) \
    $(if $(filter-out filter library,$(GOALS)),all,filter))
CONFIGURE_filter = --filter-only
CONFIGURE_demo = --install-deps=demo
CONFIGURE_check = --install-deps
TOO_LITTLE_FOR_all = filter
TOO_LITTLE_FOR_demo = filter
TOO_LITTLE_FOR_check = filter all demo
export DEBIAN_MIRROR
config.mak: $(if $(filter $(SET_UP_FOR),$(TOO_LITTLE_FOR_$(SET_UP))),FORCE)
	@./configure $(CONFIGURE_$(SET_UP)) && echo 'SET_UP_FOR = $(SET_UP)' >>$@

include mk/compile.mk mk/library.mk mk/filter.mk mk/bochs.mk mk/guest.mk mk/tests.mk mk/install.mk
# Each of these adds to the above, and needs nothing of the others.
include $(filter-out $(MAKEFILE_LIST),$(wildcard mk/*.mk))

.PHONY: all clean distclean
all: filter library $(if $(filter yes,$(FILTER_ONLY)),,recorder)

clean:
	rm -rf $(filter-out build/parts,$(wildcard build/*))

distclean:
	rm -rf build config.mak
