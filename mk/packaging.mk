# SPDX-License-Identifier: LGPL-2.1-or-later
# The portable build and the Debian package. Every installation holds the tools and the notices
# that make the first, since trrecord --bundle-emulator needs them.

PORTABLE_TOOLS = $(addprefix build/libexec/trfilter/,write-portable write-notices launcher fence.so)
NOTICE_DIR = build/share/trfilter/licences
NOTICES = $(addprefix $(NOTICE_DIR)/,trfilter bochs kernel bios vgabios $(if $(CAPSTONE),capstone))
recorder: $(PORTABLE_TOOLS) $(NOTICES) build/static-notices.done build/share/trfilter/README

build/libexec/trfilter/write-%: packaging/write-%
	$(call show,COPY)
	@install $< $@

build/libexec/trfilter/launcher: packaging/launcher.c config.mak
	$(call show,CC)
	@$(GUEST_CC) -static -s $< -o $@

build/libexec/trfilter/fence.so: packaging/fence.c config.mak
	$(call show,CC)
	@$(GUEST_CC) -shared -fPIC -nostdlib -ffreestanding -fno-stack-protector -s $< -o $@

build/share/trfilter/README: packaging/README.in Makefile
	@mkdir -p $(@D) && sed 's/@VERSION@/$(VERSION)/' $< >$@

$(NOTICE_DIR)/trfilter: LICENSE Makefile
	@mkdir -p $(@D) && { printf 'Source: $(DIST).tar.gz\n\n' && cat $<; } >$@

$(addprefix $(NOTICE_DIR)/,kernel bios vgabios): $(NOTICE_DIR)/%: build/parts/%.notice
	@install -D -m 644 $< $@

# $(call notice_from_tar,SOURCE,MEMBERS)
notice_from_tar = @mkdir -p $(@D) && { printf 'Source: %s\n\n' '$(1)' && \
    tar -xOf $< --wildcards --no-wildcards-match-slash $(2:%='*/%'); } >$@
$(NOTICE_DIR)/bochs: build/parts/bochs.tar
	$(call notice_from_tar,bochs_3.0+dfsg.orig.tar.xz of Debian 13 and our patches,LICENSE \
	    cpu/softfloat3e/COPYING.txt)
$(NOTICE_DIR)/capstone: build/parts/capstone.tar
	$(call notice_from_tar,capstone_5.0.7.orig.tar.gz of Debian 13,LICENSE.TXT LICENSE_LLVM.TXT)

# What is linked statically: the C library into init and the launcher, and the demangler.
build/static-notices.done: packaging/write-notices build/initrd/init
	@$< $(NOTICE_DIR) "$$($(CC) -print-file-name=libc.a)" "$$($(CC) -print-file-name=libiberty.a)"
	@touch $@

PACKAGE_DIR = build
PORTABLE = $(DIST)-x86_64
DEB = $(PACKAGE_DIR)/trfilter_$(VERSION)_amd64.deb
XZ_LEVEL = 6
# The time of every file in a package: that of the last commit, or of the Makefile in a tarball.
SOURCE_DATE_EPOCH ?= $(shell git log -1 --format=%ct 2>/dev/null || stat -c %Y Makefile)
needs_recorder = $(if $(filter yes,$(FILTER_ONLY)),$(error make $@ needs a tree configured \
    without --filter-only))

.PHONY: portable portable-folder deb
portable-folder: TO = $(PACKAGE_DIR)/$(PORTABLE)
portable-folder: PROGRAMS = trfilter trrecord trbochs
portable-folder: PYTHON_DIR = $(USUAL_PYTHON_DIR)
portable-folder: all
	$(needs_recorder)
	@rm -rf '$(TO)' && mkdir -p '$(PACKAGE_DIR)' && build/libexec/trfilter/write-portable '$(TO)'
	@$(install_manual)
	@$(install_library)

# With two threads or more, xz writes the same bytes.
portable: portable-folder
	tar -C '$(PACKAGE_DIR)' -cf '$(PACKAGE_DIR)/$(PORTABLE).tar.xz' -I 'xz -T2 -$(XZ_LEVEL)' \
	    --format=gnu --sort=name --owner=0 --group=0 --numeric-owner --mode=u+w,go=rX,a-s \
	    --mtime=@$(SOURCE_DATE_EPOCH) $(PORTABLE)

deb: all
	$(needs_recorder)
	@rm -rf '$(PACKAGE_DIR)/deb'
	@$(MAKE) -s -o all install DESTDIR='$(PACKAGE_DIR)/deb/root' PREFIX=/usr \
	    PYTHON_DIR=$(USUAL_PYTHON_DIR)
	@SOURCE_DATE_EPOCH=$(SOURCE_DATE_EPOCH) packaging/write-deb '$(PACKAGE_DIR)/deb' $(VERSION) \
	    '$(DEB)' -Zxz -z$(XZ_LEVEL)
	@rm -rf '$(PACKAGE_DIR)/deb'

# These need root, a Debian mirror, and some minutes for each chroot.
.PHONY: check-deb check-debian
check-deb: deb
	@DEB=$$(realpath '$(DEB)') $(BATS) tests/packaging/deb.bats

check-debian:
	@bats --print-output-on-failure tests/packaging/debian.bats

.PHONY: check-hosts
check-hosts: portable-folder
	@PORTABLE=$$(realpath '$(PACKAGE_DIR)/$(PORTABLE)') $(BATS) tests/packaging/hosts.bats
