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

static bool leads_to(const char *path, const struct stat *file)
{
    struct stat found;
    return stat(path, &found) == 0 && found.st_dev == file->st_dev && found.st_ino == file->st_ino;
}

bool tr_is_same_file(const char *one, const char *other)
{
    struct stat file;
    return stat(other, &file) == 0 && leads_to(one, &file);
}

bool tr_is_open_as(const char *path, int fd)
{
    struct stat file;
    return fstat(fd, &file) == 0 && leads_to(path, &file);
}
