# SPDX-License-Identifier: LGPL-2.1-or-later
# libtrfilter and its Python package, laid out in build/ as they are once installed.

# setup.py has the same sources and flags. The encoders come along, and the linker drops them.
LIBRARY_SOURCES = $(wildcard $(patsubst %,libtrace/%/*.c,format format1 codec read)) \
    $(patsubst %,common/%.c,heap io pair_index)
LIBRARY_CFLAGS = -fPIC -fvisibility=hidden -fno-semantic-interposition -ffunction-sections \
    -fdata-sections
LIBRARY_LIBS = $(call package_libs,zlib) -pthread
VERSION_SCRIPT = libtrace/read/libtrfilter.map
SONAME = libtrfilter.so.0
LIBRARY_OBJECTS = $(foreach dir,build build/san build/tsan,$(call objects,$(dir),$(LIBRARY_SOURCES)))
$(LIBRARY_OBJECTS): private override CFLAGS += $(LIBRARY_CFLAGS) -fno-lto
$(LIBRARY_OBJECTS): mk/library.mk

# One object, which shows only what trfilter.h and libtrace/packed/ declare. trfilter links this, so
# it can reach nothing else.
build/obj/libtrfilter.o build/san/obj/libtrfilter.o build/tsan/obj/libtrfilter.o: \
    %/obj/libtrfilter.o: $(call objects,%,$(LIBRARY_SOURCES))
	$(call show,LD)
	@$(CC) -r -nostdlib -Wl,--gc-sections,--gc-keep-exported $^ -o $@
	@objcopy --localize-hidden $@

build/lib/libtrfilter.a: build/obj/libtrfilter.o $(VERSION_SCRIPT)
	$(call show,AR)
	@objcopy $$(sed -n 's/^ *\(tr_.*\);/--keep-global-symbol=\1/p' $(VERSION_SCRIPT)) $< build/obj/trfilter.o
	@rm -f $@ && $(AR) rcsD $@ build/obj/trfilter.o

# With -z defs, any use of GLib fails here.
build/lib/libtrfilter.so.$(VERSION): build/obj/libtrfilter.o $(VERSION_SCRIPT)
	$(call show,LD)
	@$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(SONAME),--version-script,$(VERSION_SCRIPT) \
	    -Wl,--gc-sections,-z,defs $< $(LIBRARY_LIBS) -o $@

build/lib/$(SONAME) build/lib/libtrfilter.so: build/lib/libtrfilter.so.$(VERSION)
	@ln -sf $(<F) $@

build/include/trfilter.h: libtrace/include/trfilter.h
	@install -D -m 644 $< $@

build/lib/pkgconfig/trfilter.pc: libtrace/read/trfilter.pc.in Makefile
	@mkdir -p $(@D) && sed 's/@VERSION@/$(VERSION)/' $< >$@

PYTHON_SOURCES = $(wildcard python/trfilter/*.py) python/trfilter/py.typed
USUAL_PYTHON_DIR = lib/python3/dist-packages
BUILT_PACKAGE = build/$(USUAL_PYTHON_DIR)/trfilter
$(BUILT_PACKAGE)/%: python/trfilter/%
	@install -D -m 644 $< $@
$(BUILT_PACKAGE)/libtrfilter.so: | build/lib/$(SONAME)
	@mkdir -p $(@D) && ln -sf ../../../$(SONAME) $@

.PHONY: library
library: $(addprefix build/lib/,libtrfilter.a libtrfilter.so $(SONAME) pkgconfig/trfilter.pc) \
    build/include/trfilter.h $(PYTHON_SOURCES:python/trfilter/%=$(BUILT_PACKAGE)/%) \
    $(BUILT_PACKAGE)/libtrfilter.so

# Under PREFIX: the first folder there in which PYTHON looks for packages, if it has one.
PYTHON = python3
PYTHON_DIR = $(patsubst $(abspath $(PREFIX))/%,%,$(firstword \
    $(filter $(abspath $(PREFIX))/lib/%,$(PYTHON_SITES)) $(USUAL_PYTHON_DIR)))
PYTHON_SITES = $(shell $(PYTHON) -c \
    'import site; print(*site.getsitepackages(), site.getusersitepackages())' 2>/dev/null)

define install_library
install -D -m 644 -t '$(TO)/lib' build/lib/libtrfilter.a build/lib/libtrfilter.so.$(VERSION)
ln -sf libtrfilter.so.$(VERSION) '$(TO)/lib/$(SONAME)'
ln -sf libtrfilter.so.$(VERSION) '$(TO)/lib/libtrfilter.so'
install -D -m 644 -t '$(TO)/lib/pkgconfig' build/lib/pkgconfig/trfilter.pc
install -D -m 644 -t '$(TO)/include' build/include/trfilter.h
install -D -m 644 -t '$(TO)/share/man/man3' docs/man/libtrfilter.3
install -D -m 644 -t '$(TO)/$(PYTHON_DIR)/trfilter' $(PYTHON_SOURCES)
ln -sfr '$(TO)/lib/$(SONAME)' '$(TO)/$(PYTHON_DIR)/trfilter/libtrfilter.so'
endef

uninstall_library = rm -rf '$(TO)'/lib/libtrfilter.* '$(TO)/lib/pkgconfig/trfilter.pc' \
    '$(TO)/include/trfilter.h' '$(TO)/share/man/man3/libtrfilter.3' '$(TO)/$(PYTHON_DIR)/trfilter'

# The loader finds a library in /usr/local/lib only through its cache.
update_loader = $(if $(DESTDIR),,@[ "$$(id -u)" != 0 ] || /sbin/ldconfig)
