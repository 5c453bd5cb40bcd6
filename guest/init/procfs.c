/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "procfs.h"

#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PATH_NBYTES 64

char *init_proc_read(char *text, size_t room, const char *path_format, ...)
{
    char path[PATH_NBYTES];
    va_list args;
    va_start(args, path_format);
    vsnprintf(path, sizeof path, path_format, args);
    va_end(args);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? 0 : read(fd, text, room - 1);
    text[length < 0 ? 0 : length] = '\0';
    if (fd >= 0)
        close(fd);
    return text;
}

unsigned long init_proc_number(const char *text, const char *key)
{
    const char *found = strstr(text, key);
    return found ? strtoul(found + strlen(key), NULL, 0) : 0;
}

bool init_proc_any(init_proc_test *test, const void *context, const char *path_format, ...)
{
    char path[PATH_NBYTES];
    va_list args;
    va_start(args, path_format);
    vsnprintf(path, sizeof path, path_format, args);
    va_end(args);
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    bool found = false;
    for (const struct dirent *entry; !found && (entry = readdir(folder));)
        found = isdigit(*entry->d_name) && test(atoi(entry->d_name), context);
    closedir(folder);
    return found;
}

bool init_proc_fd_is(pid_t task, int fd, const char *prefix)
{
    char path[PATH_NBYTES], link[64] = "";
    snprintf(path, sizeof path, "/proc/%d/fd/%d", task, fd);
    return readlink(path, link, sizeof link - 1) > 0 && strncmp(link, prefix, strlen(prefix)) == 0;
}

int init_proc_copy_fd(pid_t task, int fd)
{
    int process = syscall(SYS_pidfd_open, task, 0);
    if (process < 0) {
        char status[256];
        init_proc_read(status, sizeof status, "/proc/%d/status", task);
        process = syscall(SYS_pidfd_open, init_proc_number(status, "\nTgid:"), 0);
    }
    if (process < 0)
        return -1;
    int copy = syscall(SYS_pidfd_getfd, process, fd, 0);
    close(process);
    return copy;
}
