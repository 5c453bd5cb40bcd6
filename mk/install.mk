# SPDX-License-Identifier: LGPL-2.1-or-later
# The programs find their files from where they lie, so an installed tree can be moved.

PROGRAMS = trfilter $(if $(filter yes,$(FILTER_ONLY)),,trrecord trbochs) $(OPTIONAL_PROGRAMS)
TO = $(DESTDIR)$(PREFIX)
DIST = trfilter-$(VERSION)
DIST_FILES = .ci .clang-format .clang-tidy .flake8 .gitignore LICENSE Makefile README.md configure \
    pyproject.toml setup.py \
    bochs-instr common docs elf filter guest libtrace mk packaging python scripts tests trrecord

define install_manual
install -D -m 644 -t '$(TO)/share/man/man1' $(PROGRAMS:%=docs/man/%.1)
install -D -m 644 -t '$(TO)/share/doc/trfilter' README.md LICENSE
install -D -m 644 -t '$(TO)/share/doc/trfilter/docs' $(wildcard docs/*.*)
install -D -m 644 -t '$(TO)/share/doc/trfilter/docs/examples' $(wildcard docs/examples/*.*)
install -D -m 644 -t '$(TO)/include' guest/include/trmark.h
$(install_harnesses)
endef

.PHONY: install uninstall dist demo
install: all
	install -D -t '$(TO)/bin' $(addprefix build/bin/,$(PROGRAMS))
	$(install_manual)
	$(install_library)
	$(update_loader)
ifneq ($(FILTER_ONLY),yes)
	install -D -m 644 -t '$(TO)/lib/trfilter' build/lib/trfilter/*
	install -D -t '$(TO)/libexec/trfilter' $(filter-out %.so,$(PORTABLE_TOOLS))
	install -D -m 644 -t '$(TO)/libexec/trfilter' $(filter %.so,$(PORTABLE_TOOLS))
	install -D -m 644 -t '$(TO)/share/trfilter' build/share/trfilter/README
	install -D -m 644 -t '$(TO)/share/trfilter/licences' $(NOTICE_DIR)/*
endif

uninstall:
	rm -rf $(patsubst %,'$(TO)/%/trfilter',lib libexec share share/doc) '$(TO)/include/trmark.h' \
	    $(PROGRAMS:%='$(TO)/bin/%') $(PROGRAMS:%='$(TO)/share/man/man1/%.1')
	$(uninstall_library)
	$(update_loader)

dist:
	tar -czf $(DIST).tar.gz --sort=name --owner=0 --group=0 --numeric-owner \
	    --transform='s,^,$(DIST)/,S' $(DIST_FILES)

demo: all
	@mkdir -p build/demo
	cd build/demo && $(CC) -O2 -g ../../guest/examples/quicksort.c -o quicksort
	cd build/demo && ../bin/trrecord ./quicksort
	cd build/demo && ../bin/trfilter trace.gz --cr3 auto
