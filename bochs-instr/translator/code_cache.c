/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "code_cache.h"

#include <glib.h>
#include <sys/mman.h>
#include <unistd.h>

#define CACHE_NBYTES (64U << 20)
#define ALIGNMENT 16

static struct {
    int fd;
    const uint8_t *start, *free;
    uint8_t draft[TB_CODE_MAX_NBYTES + sizeof(uint64_t)];
} cache;

bool tb_code_cache_open(void)
{
    cache.fd = memfd_create("translated code", MFD_CLOEXEC);
    if (cache.fd < 0)
        return false;
    void *start = mmap(NULL, CACHE_NBYTES, PROT_READ | PROT_EXEC, MAP_SHARED, cache.fd, 0);
    cache.free = cache.start = start;
    return start != MAP_FAILED;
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

bool tb_code_commit(const struct tb_code *code)
{
    ssize_t nbytes = code->next - code->start;
    g_assert(nbytes <= TB_CODE_MAX_NBYTES);
    /* After a short write, only the next says why. */
    for (ssize_t done = 0, put; done < nbytes; done += put) {
        put =
            pwrite(cache.fd, code->start + done, nbytes - done, code->origin - cache.start + done);
        if (put < 0)
            return false;
    }
    tb_code_cache_rewind(code);
    return true;
}
