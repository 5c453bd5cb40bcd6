/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Linux keeps an array with a `struct page` for each page of RAM, which says what file the page
 * belongs to and where. That is no stable interface, so it is believed only if it gives the right
 * offset for the page that the caller knows. All that depends on it is names.
 */
#include "page_cache.h"

#include <glib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "guest_memory.h"

/* Linux's vmemmap, with four levels of page tables and no KASLR. */
#define PAGES_VADDR 0xffffea0000000000
#define MAX_FILE_NPAGES (1U << 20)

struct page {
    uint64_t flags, lru[2];
    uint64_t file, index;
    uint64_t rest[3];
};

enum { NPAGES_IN_BATCH = TB_PAGE_NBYTES / sizeof(struct page) };

struct file_page {
    uint64_t index;
    const uint8_t *bytes;
};

static const struct page *batch_holding(uint64_t frame)
{
    uint64_t vaddr = PAGES_VADDR + frame / NPAGES_IN_BATCH * TB_PAGE_NBYTES, paddr;
    return tb_emulator_translate(vaddr, &paddr)
               ? (const struct page *)tb_guest_physical(paddr, TB_PAGE_NBYTES)
               : NULL;
}

static GArray *find_pages(uint64_t file)
{
    GArray *pages = g_array_new(FALSE, FALSE, sizeof(struct file_page));
    uint64_t ram_nbytes;
    const uint8_t *ram = tb_emulator_ram(&ram_nbytes);
    for (uint64_t first = 0; first + NPAGES_IN_BATCH <= ram_nbytes / TB_PAGE_NBYTES;
         first += NPAGES_IN_BATCH) {
        const struct page *batch = batch_holding(first);
        for (unsigned i = 0; batch && i < NPAGES_IN_BATCH; i++) {
            struct file_page page = { batch[i].index, ram + (first + i) * TB_PAGE_NBYTES };
            if (batch[i].file == file && page.index < MAX_FILE_NPAGES)
                g_array_append_val(pages, page);
        }
    }
    return pages;
}

static bool starts_with(const GArray *pages, const char *magic)
{
    for (guint i = 0; i < pages->len; i++) {
        const struct file_page *page = &g_array_index(pages, struct file_page, i);
        if (page->index == 0)
            return memcmp(page->bytes, magic, strlen(magic)) == 0;
    }
    return false;
}

static int copy_pages(const GArray *pages)
{
    int fd = memfd_create("guest file", MFD_CLOEXEC);
    for (guint i = 0; fd >= 0 && i < pages->len; i++) {
        const struct file_page *page = &g_array_index(pages, struct file_page, i);
        if (pwrite(fd, page->bytes, TB_PAGE_NBYTES, (off_t)(page->index * TB_PAGE_NBYTES)) !=
            TB_PAGE_NBYTES) {
            close(fd);
            return -1;
        }
    }
    return fd;
}

int tb_page_cache_copy_file(uint64_t paddr, uint64_t offset, const char *magic)
{
    uint64_t frame = paddr / TB_PAGE_NBYTES;
    const struct page *batch = batch_holding(frame);
    const struct page *known = batch ? &batch[frame % NPAGES_IN_BATCH] : NULL;
    /* Anonymous memory has low bits set in place of a file. */
    if (!known || !known->file || known->file % sizeof(uint64_t) ||
        known->index != offset / TB_PAGE_NBYTES)
        return -1;
    g_autoptr(GArray) pages = find_pages(known->file);
    return starts_with(pages, magic) ? copy_pages(pages) : -1;
}
