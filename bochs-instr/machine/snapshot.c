/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "snapshot.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/io.h"
#include "emulator.h"

/*
 * The file "ram" holds the granules that are not all zero, in order, and "ram.map" a byte for each
 * granule that says whether it is one of them.
 */
#define GRANULE_NBYTES (256U << 10)
#define VDSO_MAX_NBYTES (4 * TB_PAGE_NBYTES)

static GString kallsyms;

static int open_in(const char *dir, const char *name, int flags)
{
    g_autofree char *path = g_build_filename(dir, name, NULL);
    return open(path, flags | O_CLOEXEC, 0666);
}

static bool save_file(const char *dir, const char *name, const void *data, size_t nbytes)
{
    int fd = open_in(dir, name, O_WRONLY | O_CREAT | O_TRUNC);
    bool written = fd >= 0 && tr_write_all(fd, data, nbytes);
    return close(fd) == 0 && written;
}

static bool save_ram(const char *dir, const uint8_t *ram, uint64_t nbytes)
{
    size_t ngranules = nbytes / GRANULE_NBYTES;
    g_autofree uint8_t *stored = g_malloc(ngranules);
    int fd = open_in(dir, "ram", O_WRONLY | O_CREAT | O_TRUNC);
    bool written = fd >= 0;
    for (size_t i = 0; i < ngranules && written; i++) {
        const uint8_t *granule = ram + i * GRANULE_NBYTES;
        stored[i] = granule[0] || memcmp(granule, granule + 1, GRANULE_NBYTES - 1) != 0;
        written = !stored[i] || tr_write_all(fd, granule, GRANULE_NBYTES);
    }
    return close(fd) == 0 && written && save_file(dir, "ram.map", stored, ngranules);
}

/* No process has both vDSOs, but the kernel's image holds each, on pages of its own. */
static bool save_vdso(const char *dir, const uint8_t *ram, uint64_t nbytes, const char *name,
                      int elf_class, const char *soname)
{
    for (uint64_t paddr = 0; paddr + VDSO_MAX_NBYTES <= nbytes; paddr += TB_PAGE_NBYTES) {
        const uint8_t *page = ram + paddr;
        if (memcmp(page, ELFMAG, SELFMAG) == 0 && page[EI_CLASS] == elf_class &&
            memmem(page, TB_PAGE_NBYTES, soname, strlen(soname) + 1))
            return save_file(dir, name, page, VDSO_MAX_NBYTES);
    }
    return true;
}

void tb_snapshot_add_kallsyms(const char *text, size_t nbytes)
{
    g_string_append_len(&kallsyms, text, (gssize)nbytes);
}

char *tb_snapshot_read_kallsyms(const char *dir)
{
    g_autofree char *path = g_build_filename(dir, "kallsyms", NULL);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

uint64_t tb_snapshot_find_function(const char *dir, const char *name)
{
    const size_t ndigits = 16;
    g_autofree char *path = g_build_filename(dir, "kallsyms", NULL);
    g_autofree char *ending = g_strdup_printf(" T %s\n", name);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    size_t nbytes = file ? g_mapped_file_get_length(file) : 0;
    const char *found = nbytes > ndigits ? memmem(g_mapped_file_get_contents(file) + ndigits,
                                                  nbytes - ndigits, ending, strlen(ending))
                                         : NULL;
    return found ? g_ascii_strtoull(found - ndigits, NULL, 16) : 0;
}

bool tb_snapshot_save(const char *dir)
{
    uint64_t nbytes;
    const uint8_t *ram = tb_emulator_ram(&nbytes);
    return tb_emulator_save(dir) && save_ram(dir, ram, nbytes) &&
           save_file(dir, "kallsyms", kallsyms.str, kallsyms.len) &&
           save_vdso(dir, ram, nbytes, "vdso64", ELFCLASS64, "linux-vdso.so.1") &&
           save_vdso(dir, ram, nbytes, "vdso32", ELFCLASS32, "linux-gate.so.1");
}

static bool map_granules(int fd, const char *stored, size_t ngranules, uint8_t *ram)
{
    off_t offset = 0;
    for (size_t first = 0, end; first < ngranules; first = end) {
        for (end = first + 1; end < ngranules && stored[end] == stored[first];)
            end++;
        size_t nbytes = (end - first) * GRANULE_NBYTES;
        if (!stored[first])
            continue;
        if (mmap(ram + first * GRANULE_NBYTES, nbytes, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_FIXED, fd, offset) == MAP_FAILED)
            return false;
        offset += (off_t)nbytes;
    }
    errno = ENODATA;
    return lseek(fd, 0, SEEK_END) == offset;
}

bool tb_snapshot_restore(const char *dir)
{
    uint64_t nbytes;
    uint8_t *ram = tb_emulator_ram(&nbytes);
    size_t ngranules = nbytes / GRANULE_NBYTES;
    g_autofree char *stored = g_malloc(ngranules);
    int map_fd = open_in(dir, "ram.map", O_RDONLY), ram_fd = open_in(dir, "ram", O_RDONLY);
    bool mapped = map_fd >= 0 && ram_fd >= 0 && tr_read_all(map_fd, stored, ngranules) &&
                  map_granules(ram_fd, stored, ngranules, ram);
    if (map_fd >= 0)
        close(map_fd);
    if (ram_fd >= 0)
        close(ram_fd);
    return mapped && tb_emulator_restore(dir);
}

int tb_snapshot_open_vdso(const char *dir, unsigned bits)
{
    return open_in(dir, bits == 64 ? "vdso64" : "vdso32", O_RDONLY);
}
