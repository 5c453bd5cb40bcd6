/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "bytecode.h"

#include <string.h>

#include "disk.h"
#include "guest/protocol/files.h"
#include "own_files.h"
#include "root.h"

#define MAX_NBYTES (256 << 20)
#define MAGIC_OF_3_7 3392 /* from which flags come before the time: PEP 552 */

static char *imported, *source;
static enum rec_time_view importer_view;

void rec_bytecode_import(const char *path, const char *source_path, enum rec_time_view view)
{
    g_free(imported);
    g_free(source);
    imported = g_strdup(path);
    source = g_strdup(source_path);
    importer_view = view;
}

/* 0 for a cache that is checked by a hash, or is none. */
static size_t offset_of_time(const char *bytes)
{
    uint16_t magic;
    uint32_t flags;
    memcpy(&magic, bytes, sizeof magic);
    memcpy(&flags, bytes + 4, sizeof flags);
    if (memcmp(bytes + 2, "\r\n", 2) != 0)
        return 0;
    bool is_pypy = magic < 3000;
    bool is_python_2 = magic > 20000;
    return is_python_2 || (magic < MAGIC_OF_3_7 && !is_pypy) ? 4 : flags == 0 ? 8 : 0;
}

/* A cache that an earlier run wrote has the fixed time, and is valid while it is the newer. */
static uint32_t time_for_guest(const struct stat *cache, uint32_t stored)
{
    g_autofree char *on_host = source ? rec_root_host_path(source) : NULL;
    struct stat status;
    if (!on_host || stat(on_host, &status) != 0)
        return 0;
    bool is_valid =
        stored == (uint32_t)status.st_mtime ||
        (stored == TR_GUEST_FILE_TIME && rec_time_is_before(status.st_mtim, cache->st_mtim));
    return is_valid ? rec_time_in_view(status.st_mtim, importer_view).tv_sec : 0;
}

int rec_bytecode_adapt(const char *path, int fd)
{
    struct stat status;
    if (fd < 0 || g_strcmp0(path, imported) != 0 || fstat(fd, &status) != 0 ||
        status.st_size < 12 || status.st_size > MAX_NBYTES)
        return fd;
    g_autofree char *bytes = g_malloc(status.st_size);
    size_t offset =
        rec_host_read(fd, bytes, status.st_size, 0) == status.st_size ? offset_of_time(bytes) : 0;
    if (!offset)
        return fd;
    uint32_t time;
    memcpy(&time, bytes + offset, sizeof time);
    time = time_for_guest(&status, time);
    memcpy(bytes + offset, &time, sizeof time);
    rec_host_close(&fd);
    return rec_own_make(bytes, status.st_size, status.st_mode);
}
