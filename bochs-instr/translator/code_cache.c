/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "code_cache.h"

#include <glib.h>
#include <linux/mman.h>
#include <sys/mman.h>
#include <unistd.h>

#define CACHE_NBYTES (64U << 20)
#define HUGE_PAGE_NBYTES (2U << 20)
#define ALIGNMENT 16

static struct {
    int fd;
    const uint8_t *start, *free;
    off_t file_nbytes;
    uint8_t draft[TB_CODE_MAX_NBYTES + sizeof(uint64_t)];
} cache;

bool tb_code_cache_open(void)
{
    cache.fd = memfd_create("translated code", MFD_CLOEXEC);
    if (cache.fd < 0)
        return false;
    uint8_t *room =
        mmap(NULL, CACHE_NBYTES + HUGE_PAGE_NBYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED)
        return false;
    room += -(uintptr_t)room % HUGE_PAGE_NBYTES;
    cache.free = cache.start = room;
    return mmap(room, CACHE_NBYTES, PROT_READ | PROT_EXEC, MAP_SHARED | MAP_FIXED, cache.fd, 0) ==
           room;
}

bool tb_code_begin(struct tb_code *code)
{
    *code = (struct tb_code){ cache.draft, cache.draft, cache.free };
    return cache.free + TB_CODE_MAX_NBYTES <= cache.start + CACHE_NBYTES;
}

void tb_code_cache_rewind(const struct tb_code *code)
{
    cache.free = tb_here(code) + -(uintptr_t)tb_here(code) % ALIGNMENT;
}

/* Huge pages spare the host's TLB. Where the kernel gives none, small ones do. */
static void grow_file(void)
{
    void *added = (void *)(cache.start + cache.file_nbytes);
    cache.file_nbytes += HUGE_PAGE_NBYTES;
    if (pwrite(cache.fd, "", 1, cache.file_nbytes - 1) == 1)
        madvise(added, HUGE_PAGE_NBYTES, MADV_COLLAPSE);
}

bool tb_code_commit(const struct tb_code *code)
{
    ssize_t nbytes = code->next - code->start;
    g_assert(nbytes <= TB_CODE_MAX_NBYTES);
    if (tb_here(code) > cache.start + cache.file_nbytes)
        grow_file();
    if (pwrite(cache.fd, code->start, nbytes, code->origin - cache.start) != nbytes)
        return false;
    tb_code_cache_rewind(code);
    return true;
}
