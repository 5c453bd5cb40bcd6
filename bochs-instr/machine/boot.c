/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "boot.h"

#include <asm/bootparam.h>
#include <string.h>

#include "guest/protocol/hypercall.h"
#include "guest_memory.h"

#define SETUP_PADDR (TR_BOOT_SEGMENT << 4)
#define OPTIONS_PADDR (SETUP_PADDR + TR_BOOT_STACK)
#define KERNEL_PADDR 0x100000
#define SECTOR_NBYTES 512
#define MAX_SETUP_NBYTES 0x8000
#define HEADER_MAGIC 0x53726448 /* "HdrS" */
#define UNLISTED_LOADER 0xff

static bool load(uint64_t paddr, const void *data, size_t nbytes)
{
    uint8_t *ram = tb_guest_physical(paddr, nbytes);
    if (ram)
        memcpy(ram, data, nbytes);
    return ram;
}

char *tb_boot_load(const struct tb_settings *settings)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *kernel = NULL, *initrd = NULL;
    size_t kernel_nbytes, initrd_nbytes;
    if (!g_file_get_contents(settings->kernel_path, &kernel, &kernel_nbytes, &error) ||
        !g_file_get_contents(settings->initrd_path, &initrd, &initrd_nbytes, &error))
        return g_strdup(error->message);

    struct setup_header *header = &((struct boot_params *)kernel)->hdr;
    if (kernel_nbytes < MAX_SETUP_NBYTES || header->header != HEADER_MAGIC ||
        header->setup_sects >= MAX_SETUP_NBYTES / SECTOR_NBYTES)
        return g_strdup("the guest's kernel is not a Linux boot image");
    size_t setup_nbytes = (header->setup_sects + 1) * SECTOR_NBYTES;

    /* The kernel unpacks itself at its preferred address, so the initrd goes above that. */
    uint64_t initrd_paddr = (header->pref_address + header->init_size + 0x1fffff) & ~0xfffffULL;
    const char *options = settings->kernel_options ? settings->kernel_options : "";
    header->type_of_loader = UNLISTED_LOADER;
    header->loadflags |= CAN_USE_HEAP;
    header->heap_end_ptr = TR_BOOT_STACK - SECTOR_NBYTES;
    header->cmd_line_ptr = OPTIONS_PADDR;
    header->ramdisk_image = initrd_paddr;
    header->ramdisk_size = initrd_nbytes;

    if (!load(SETUP_PADDR, kernel, setup_nbytes) ||
        !load(OPTIONS_PADDR, options, strlen(options) + 1) ||
        !load(KERNEL_PADDR, kernel + setup_nbytes, kernel_nbytes - setup_nbytes) ||
        !load(initrd_paddr, initrd, initrd_nbytes))
        return g_strdup("the guest's memory is too small for its kernel");
    return NULL;
}
