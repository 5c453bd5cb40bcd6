/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "own_hosts.h"

#include <sys/mman.h>

#include "disk.h"
#include "guest/protocol/files.h"

static const char text[] =
    "127.0.0.1\tlocalhost\n"
    "::1\tlocalhost ip6-localhost ip6-loopback\n" TR_GUEST_ADDRESS "\t" TR_GUEST_HOST_NAME "\n";

static int make_file(void)
{
    int fd = rec_checked(memfd_create(REC_OWN_HOSTS_NAME, MFD_CLOEXEC));
    int error = fd < 0 ? fd : rec_host_write_all(fd, text, sizeof text - 1, 0);
    if (error || (error = rec_checked(fchmod(fd, 0644))))
        rec_host_close(&fd);
    return error ? error : fd;
}

int rec_own_hosts_open(void)
{
    static int fd = -1;
    if (fd < 0)
        fd = make_file();
    return fd < 0 ? fd : rec_host_duplicate(fd);
}
