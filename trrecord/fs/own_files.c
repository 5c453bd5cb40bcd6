/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "own_files.h"

#include <sys/mman.h>

#include "disk.h"
#include "guest/protocol/files.h"
#include "loader_cache.h"

bool rec_own_is_name(const char *name)
{
    return g_str_equal(name, REC_HOSTS_NAME) || g_str_equal(name, REC_LOADER_CACHE_NAME);
}

int rec_own_make(const void *data, size_t nbytes, mode_t mode)
{
    int fd = rec_checked(memfd_create("trrecord", MFD_CLOEXEC));
    int error = fd < 0 ? fd : rec_host_write_all(fd, data, nbytes, 0);
    const struct timespec times[2] = { { .tv_sec = 1 }, { .tv_sec = 1 } };
    if (error || (error = rec_checked(fchmod(fd, mode & ACCESSPERMS))) ||
        (error = rec_checked(futimens(fd, times))))
        rec_host_close(&fd);
    return error ? error : fd;
}

static int open_hosts(void)
{
    static const char text[] =
        "127.0.0.1\tlocalhost\n"
        "::1\tlocalhost ip6-localhost ip6-loopback\n" TR_GUEST_ADDRESS "\t" TR_GUEST_HOST_NAME "\n";
    static int fd = -1;
    if (fd < 0)
        fd = rec_own_make(text, sizeof text - 1, 0644);
    return fd < 0 ? fd : rec_host_duplicate(fd);
}

int rec_own_open(const char *path)
{
    if (g_str_equal(path, REC_OWN_DIR "/" REC_HOSTS_NAME))
        return open_hosts();
    return g_str_equal(path, REC_LOADER_CACHE_PATH) ? rec_loader_cache_open() : -ENOENT;
}
