# SPDX-License-Identifier: LGPL-2.1-or-later
# trbochs: Bochs, patched, and linked with the module.

TRBOCHS_SOURCES = $(wildcard bochs-instr/*/*.c bochs-instr/bochs/*.cc) $(ELF_SOURCES) \
    $(TRACE_SOURCES) $(COMMON_SOURCES)
TRBOCHS_LIBS = -no-pie -pthread -lstdc++ -lm -lZydis $(call package_libs,glib-2.0 zlib libdw libelf nettle)

BOCHS_DIR = build/bochs
BOCHS_PATCHES = $(sort $(wildcard bochs-instr/patches/*.patch))
BOCHS_HOOK_HEADERS = bochs-instr/bochs/instrument.h bochs-instr/ring/ring.h
BOCHS_OPTIONS = --with-nogui --enable-x86-64 --enable-avx --enable-evex --enable-pci \
    --enable-handlers-chaining --enable-trace-linking --enable-fast-function-calls \
    --enable-instrumentation=instrument/trfilter --disable-large-ramfile --disable-x86-debugger \
    --disable-vmx --disable-show-ips --disable-stats --disable-readline --disable-docbook \
    --disable-gameport --disable-xpm
# Bochs reads and writes guest memory through pointers of every type.
BOCHS_FLAGS = -O2 -fno-pie -fno-strict-aliasing -fno-stack-protector -fcf-protection=none \
    -U_FORTIFY_SOURCE -fvisibility=hidden -I$(CURDIR)
BOCHS_CPPFLAGS = -I. $(GLIB_CFLAGS) -isystem $(BOCHS_DIR) -isystem $(BOCHS_DIR)/instrument/trfilter

build/parts/bochs.tar:
	@scripts/fetch-part bochs $(@D) '$(WITH_BOCHS)'

# Bochs takes minutes to build, so it depends on what these files hold, not on their times.
contents = { echo '$(2)'; cat $(1); }
remember = @mkdir -p $(@D) && { $(contents) | cmp -s - $@ || $(contents) >$@; }
build/bochs.sources: FORCE
	$(call remember,$(BOCHS_PATCHES),$(BOCHS_OPTIONS))
build/bochs.hooks: FORCE
	$(call remember,$(BOCHS_HOOK_HEADERS),$(CXX))
.PHONY: FORCE

# $(call configure_bochs,PATCHES)
define configure_bochs
@rm -rf $(@D)
$(call show,CONFIGURE)
@tar -xf $< -C $(@D) --strip-components=1 --no-same-owner
@set -e; for file in $(1); do patch -s -F0 -p1 -d $(@D) <$$file; done
@mkdir $(@D)/instrument/trfilter && : >$(@D)/instrument/trfilter/Makefile.in
@echo '#include "bochs-instr/bochs/instrument.h"' >$(@D)/instrument/trfilter/instrument.h
@cd $(@D) && ../../scripts/quietly configure.log ./configure $(BOCHS_OPTIONS) CC='$(CC)' \
    CXX='$(CXX)' CFLAGS=-O2 CXXFLAGS=-O2
endef

$(BOCHS_DIR)/config.h: build/parts/bochs.tar build/bochs.sources
	$(call configure_bochs,$(BOCHS_PATCHES))

build/patch-by-patch/config.h: build/parts/bochs.tar FORCE
	$(call configure_bochs,)

.PHONY: check-patches
check-patches: build/patch-by-patch/config.h
	@CXX='$(CXX) $(BOCHS_FLAGS)' scripts/check-patches $(<D) $(BOCHS_PATCHES)
	@rm -rf $(<D)

# Most of the CPU's files open with these macros and the same two headers, which are slow to parse.
# GCC takes the precompiled ones only where the macros match.
BOCHS_CPU_DEFINES = -D_FILE_OFFSET_BITS=64 -D_LARGE_FILES -DNEED_CPU_REG_SHORTCUTS=1
build/obj/bochs.o: $(BOCHS_DIR)/config.h build/bochs.hooks
	$(call show,BUILD) && find $(BOCHS_DIR) -name '*.[oa]' -delete
	@cd $(BOCHS_DIR) && printf '#include "%s"\n' bochs.h cpu/cpu.h >common.hh && \
	    $(CXX) $(BOCHS_FLAGS) $(BOCHS_CPU_DEFINES) -I. -Iinstrument/trfilter common.hh -o bochs.h.gch
	+@scripts/quietly $(BOCHS_DIR)/build.log $(MAKE) -C $(BOCHS_DIR) bochs.o \
	    -f ../../bochs-instr/bochs/combine.mk CC='$(CC) $(BOCHS_FLAGS)' CXX='$(CXX) $(BOCHS_FLAGS)'
	@rm $(BOCHS_DIR)/bochs.h.gch && mv $(BOCHS_DIR)/bochs.o $@

# $(call compile_adapter,FLAGS)
define compile_adapter
$(call show,CXX)
@$(CXX) $(BOCHS_CPPFLAGS) -Wall -Wextra -Werror $(NO_BUILD_PATH) $(CFLAGS) $(1) -fno-pie -MMD -MP \
    -c $< -o $@
endef
build/obj/%.o: %.cc $(BOCHS_DIR)/config.h
	$(compile_adapter)
build/san/obj/%.o: %.cc $(BOCHS_DIR)/config.h
	$(compile_adapter)
build/tsan/obj/%.o: %.cc $(BOCHS_DIR)/config.h
	$(call compile_adapter,$(SANITIZE))

build/bin/trbochs build/san/bin/trbochs build/tsan/bin/trbochs: %/bin/trbochs: build/obj/bochs.o \
    $(call objects,%,$(TRBOCHS_SOURCES))
	$(call link,$(TRBOCHS_LIBS))

$(foreach dir,build build/san build/tsan,$(call objects,$(dir),bochs-instr/symbols/causes.c)): \
    build/system_calls_64.inc build/system_calls_32.inc
build/system_calls_%.inc: config.mak
	$(call show,GEN)
	@echo '#include <asm/unistd_$*.h>' | $(CC) -dM -E - | \
	    sed -n 's/^#define __NR_\([a-z0-9_]*\) \([0-9]*\)$$/[\2] = "\1",/p' >$@

# A snapshot is good only for the emulator that made it.
%/lib/trfilter/bochs.id: %/bin/trbochs
	@mkdir -p $(@D) && sha256sum <$< | cut -c1-64 >$@

# The names by which a bochsrc finds the firmware in $BXSHARE.
STOCK_FIRMWARE = $(addprefix build/lib/trfilter/,BIOS-bochs-latest VGABIOS-lgpl-latest \
    VGABIOS-lgpl-latest.bin)
$(STOCK_FIRMWARE): | guest
	@ln -sf $(if $(findstring VGA,$(@F)),vgabios,bios) $@

.PHONY: recorder
recorder: guest build/bin/trbochs build/lib/trfilter/bochs.id $(STOCK_FIRMWARE)
