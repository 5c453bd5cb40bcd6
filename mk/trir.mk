# SPDX-License-Identifier: LGPL-2.1-or-later
# trir, when configure found LLVM.

ifneq ($(LLVM_CONFIG),)
TRIR_SOURCES = $(wildcard guest/trir/*.c)
LLVM_CFLAGS = -isystem $(shell $(LLVM_CONFIG) --includedir)
LLVM_LIBS = $(shell $(LLVM_CONFIG) --ldflags --libs core irreader bitwriter analysis)

$(foreach dir,build build/san,$(call objects,$(dir),$(TRIR_SOURCES))): TR_CPPFLAGS += $(LLVM_CFLAGS)

build/bin/trir build/san/bin/trir: %/bin/trir: $(call objects,%,$(TRIR_SOURCES) $(COMMON_SOURCES))
	$(call link,$(LLVM_LIBS) $(call package_libs,glib-2.0))

all: build/bin/trir
OPTIONAL_PROGRAMS += trir
TIDY_FLAGS += $(LLVM_CFLAGS)
endif
