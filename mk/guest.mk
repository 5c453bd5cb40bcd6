# SPDX-License-Identifier: LGPL-2.1-or-later
# trrecord, and what it boots: the firmware, the kernel and an initrd that holds our init.

RECORD_SOURCES = $(wildcard trrecord/*.c trrecord/*/*.c)
# Their order shapes init's bytes, whose hash is in every trace.
INIT_SOURCES = $(patsubst %,guest/init/%.c,call_names hypercall deadlock input_wait events files \
    heartbeat job launch main procfs streams system terminal \
    waits watch)
GUEST_HEADERS = $(wildcard guest/protocol/*.h guest/init/*.h)
GUEST_DIR = build/lib/trfilter
GUEST_PARTS = $(addprefix $(GUEST_DIR)/,kernel initrd bios vgabios boot.img)

# The user's CFLAGS are for the host's processor, so they stay out of the guest.
GUEST_CC = $(CC) -I. -D_GNU_SOURCE $(TR_CFLAGS) -O2

build/bin/trrecord build/san/bin/trrecord: %/bin/trrecord: \
    $(call objects,%,$(RECORD_SOURCES) $(TRACE_SOURCES) $(COMMON_SOURCES))
	$(call link,$(call package_libs,glib-2.0 jansson libarchive libelf nettle zlib))

# trrecord looks for the guest from where it lies.
build/san/bin/trrecord: | $(patsubst build/%,build/san/%,$(GUEST_PARTS) $(GUEST_DIR)/guest.id)
$(patsubst build/%,build/san/%,$(GUEST_PARTS) $(GUEST_DIR)/guest.id): build/san/%: | build/%
	@mkdir -p $(@D) && ln -sf ../../../$* $@

build/parts/kernel build/parts/kernel.notice &:
	@scripts/fetch-part kernel $(@D) '$(WITH_KERNEL)' '$(WITH_FUSE)'
build/parts/bios build/parts/bios.notice &:
	@scripts/fetch-part bios $(@D) '$(WITH_BIOS)'
build/parts/vgabios build/parts/vgabios.notice &:
	@scripts/fetch-part vgabios $(@D) '$(WITH_VGABIOS)'

$(addprefix $(GUEST_DIR)/,kernel bios vgabios): $(GUEST_DIR)/%: build/parts/%
	$(call show,COPY)
	@install -m 644 $< $@

build/initrd/init: $(INIT_SOURCES) $(GUEST_HEADERS) config.mak
	$(call show,CC)
	@$(GUEST_CC) -static -pthread -s -Wl,--build-id=none $(INIT_SOURCES) -o $@

$(GUEST_DIR)/initrd: build/initrd/init build/parts/kernel
	$(call show,CPIO)
	@rm -rf $(<D)/root && mkdir $(<D)/root && install -m 755 $< build/parts/fuse.ko $(<D)/root
	@cd $(<D)/root && touch -d @0 init fuse.ko && printf '%s\n' init fuse.ko | \
	    cpio --quiet --create --format=newc --reproducible --owner=+0:+0 >../cpio
	@mv $(<D)/cpio $@

build/obj/guest/boot.o: guest/boot.c guest/protocol/hypercall.h config.mak
	$(call show,CC)
	@$(GUEST_CC) -c $< -o $@

$(GUEST_DIR)/boot.img: build/obj/guest/boot.o
	$(call show,COPY)
	@objcopy -O binary -j .boot $< $@

# rec_parts_adopt() works out the same for the guest in a bundle.
$(GUEST_DIR)/guest.id: $(GUEST_PARTS) mk/guest.mk
	$(call show,HASH)
	@sha256sum $(GUEST_PARTS) | cut -c 1-64 | sha256sum | cut -c 1-64 >$@

.PHONY: guest
guest: build/bin/trrecord $(GUEST_DIR)/guest.id
