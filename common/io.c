/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "io.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

bool tr_read_all(int fd, void *data, size_t nbytes)
{
    for (size_t done = 0; done < nbytes;) {
        ssize_t got = TEMP_FAILURE_RETRY(read(fd, (char *)data + done, nbytes - done));
        if (got == 0)
            errno = EPIPE;
        if (got <= 0)
            return false;
        done += got;
    }
    return true;
}

bool tr_write_all(int fd, const void *data, size_t nbytes)
{
    for (size_t done = 0; done < nbytes;) {
        ssize_t put = TEMP_FAILURE_RETRY(write(fd, (const char *)data + done, nbytes - done));
        if (put < 0)
            return false;
        done += put;
    }
    return true;
}

bool tr_is_same_file(const char *one, const char *other)
{
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}
