# SPDX-License-Identifier: LGPL-2.1-or-later
# trfilter, which needs nothing of Bochs.

FILTER_SOURCES = $(wildcard filter/*.c filter/*/*.c filter/reports/*/*.c)
FILTER_LIBS = $(CAPSTONE_LIBS) $(call package_libs,glib-2.0 zlib libdw libelf liblzma libzstd \
    jansson nettle) -lm

ifeq ($(SYSTEM_CAPSTONE),yes)
CAPSTONE_LIBS = $(call package_libs,capstone)
else
CAPSTONE = build/capstone/libcapstone.a
CAPSTONE_LIBS = $(CAPSTONE)
TR_CPPFLAGS += -isystem build/capstone/include
endif

build/parts/capstone.tar:
	@scripts/fetch-part capstone $(@D) '$(WITH_CAPSTONE)'

build/capstone/libcapstone.a: build/parts/capstone.tar
	$(call show,BUILD)
	@tar -xf $< -C $(@D) --strip-components=1 --no-same-owner
	+@scripts/quietly $(@D)/build.log $(MAKE) -C $(@D) libcapstone.a CC='$(CC)' CFLAGS='-O2 \
	    -Iinclude -DCAPSTONE_HAS_X86 -DCAPSTONE_USE_SYS_DYN_MEM' CAPSTONE_ARCHS=x86 CAPSTONE_SHARED=no

$(foreach dir,build build/san,$(call objects,$(dir),$(FILTER_SOURCES))): | $(CAPSTONE)

build/bin/trfilter build/san/bin/trfilter: %/bin/trfilter: \
    $(call objects,%,$(FILTER_SOURCES) $(ELF_SOURCES) $(COMMON_SOURCES)) %/obj/libtrfilter.o
	$(call link,$(FILTER_LIBS))

.PHONY: filter
filter: build/bin/trfilter

include mk/code.mk
