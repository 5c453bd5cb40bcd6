# SPDX-License-Identifier: LGPL-2.1-or-later
# Our C is built into build/ and, for the tests, into build/san/ under ASan and UBSan and into
# build/tsan/ under ThreadSanitizer.

ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc)
endif

# Other people's headers are system headers, so that our warnings stay ours.
package_cflags = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(1)))
package_libs = $(shell pkg-config --libs $(1))

WARNINGS = -Wall -Wextra -Werror -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes
TR_CPPFLAGS = -I. -D_GNU_SOURCE -DTR_STATIC -DTR_VERSION='"$(VERSION)"' $(GLIB_CFLAGS)
GLIB_CFLAGS = $(eval GLIB_CFLAGS := $(call package_cflags,glib-2.0))$(GLIB_CFLAGS)
# The emulator's hash is in every trace, and must not depend on where it was built.
NO_BUILD_PATH = -ffile-prefix-map='$(CURDIR)'=.
TR_CFLAGS = -std=gnu11 $(WARNINGS) $(NO_BUILD_PATH)

build/san/%: SANITIZE = -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
build/tsan/obj/%.o build/tsan/bin/trbochs: private SANITIZE = -fsanitize=thread
# Its malloc() is called before the sanitizer has started.
build/tsan/obj/common/memory.o: private SANITIZE =

# $(call objects,DIR,SOURCES)
objects = $(addprefix $(1)/obj/,$(addsuffix .o,$(basename $(2))))
show = @echo '  $(1) $@' && mkdir -p $(@D)

define compile
$(call show,CC)
@$(CC) $(TR_CPPFLAGS) $(TR_CFLAGS) $(CFLAGS) $(SANITIZE) -MMD -MP -c $< -o $@
endef

# $(call link,LIBRARIES)
define link
$(call show,LD)
@$(CC) $(CFLAGS) $(SANITIZE) $(LDFLAGS) -Wl,--as-needed $(filter %.o %.a,$^) $(1) -liberty -o $@
endef

build/obj/%.o: %.c config.mak
	$(compile)
build/san/obj/%.o: %.c config.mak
	$(compile)
build/tsan/obj/%.o: %.c config.mak
	$(compile)

-include $(shell find build/obj build/san/obj build/tsan/obj -name '*.d' 2>/dev/null)

COMMON_SOURCES = $(wildcard common/*.c)
ELF_SOURCES = $(wildcard elf/*.c)
TRACE_SOURCES = $(wildcard libtrace/*/*.c)
