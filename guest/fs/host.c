/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "host.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <nettle/sha2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define SAFE_MODE_BITS 01777 /* no set-uid or set-gid */
#define CHUNK_NBYTES 65536

static int64_t checked(int64_t result)
{
    return result < 0 ? -errno : result;
}

void tr_host_close(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

#define AUTO_CLOSE __attribute__((cleanup(tr_host_close)))

/* Opens the directory that holds `path`, a step at a time so that no link is followed. */
static int open_parent(const char *path, const char **name)
{
    int dir = checked(open("/", O_PATH | O_CLOEXEC));
    *name = path[1] ? path + 1 : ".";
    for (const char *slash; dir >= 0 && (slash = strchr(*name, '/')); *name = slash + 1) {
        g_autofree char *step = g_strndup(*name, slash - *name);
        int next = checked(openat(dir, step, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
        close(dir);
        dir = next;
    }
    return dir;
}

static int open_path(const char *path, int flags, mode_t mode)
{
    const char *name;
    AUTO_CLOSE int dir = open_parent(path, &name);
    return dir < 0 ? dir : checked(openat(dir, name, flags | O_NOFOLLOW | O_CLOEXEC, mode));
}

int tr_host_resolve(const char *path, char **real)
{
    char resolved[PATH_MAX];
    if (!realpath(path, resolved))
        return -errno;
    *real = g_strdup(resolved);
    return 0;
}

void tr_host_allow_many_descriptors(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

int tr_host_stat(const char *path, struct stat *status, char **target)
{
    AUTO_CLOSE int fd = open_path(path, O_PATH, 0);
    int error = fd < 0 ? fd : checked(fstat(fd, status));
    if (error || !S_ISLNK(status->st_mode))
        return error;
    char text[PATH_MAX];
    int nbytes = checked(readlinkat(fd, "", text, sizeof text - 1));
    if (nbytes < 0)
        return nbytes;
    *target = g_strndup(text, nbytes);
    return 0;
}

int tr_host_list(const char *path, GPtrArray *names)
{
    int fd = open_path(path, O_RDONLY | O_DIRECTORY, 0);
    if (fd < 0)
        return fd;
    DIR *dir = fdopendir(fd);
    if (!dir) {
        close(fd);
        return -ENOMEM;
    }
    for (const struct dirent *entry; errno = 0, entry = readdir(dir);)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            g_ptr_array_add(names, g_strdup(entry->d_name));
    int error = -errno;
    closedir(dir);
    return error;
}

int tr_host_reopen(int fd, bool for_writing)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return -errno;
    if (!S_ISREG(status.st_mode))
        return -ENXIO;
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    /* Linux keeps these bits when root writes, which would lend them to the guest's code. */
    if (for_writing && (status.st_mode & (S_ISUID | S_ISGID)) && geteuid() == 0 &&
        chmod(path, status.st_mode & SAFE_MODE_BITS) != 0)
        return -errno;
    return checked(open(path, (for_writing ? O_WRONLY : O_RDONLY) | O_CLOEXEC));
}

int tr_host_open(const char *path, bool for_writing)
{
    AUTO_CLOSE int fd = open_path(path, O_PATH, 0);
    return fd < 0 ? fd : tr_host_reopen(fd, for_writing);
}

int tr_host_duplicate(int fd)
{
    return checked(fcntl(fd, F_DUPFD_CLOEXEC, 0));
}

int tr_host_create(const char *path, mode_t mode)
{
    return open_path(path, O_RDWR | O_CREAT | O_EXCL, mode & SAFE_MODE_BITS);
}

int tr_host_create_unnamed(void)
{
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "trrecord-XXXXXX", NULL);
    int fd = checked(mkostemp(path, O_CLOEXEC));
    if (fd >= 0)
        unlink(path);
    return fd;
}

static char *unique_sibling(const char *path)
{
    g_autofree char *dir = g_path_get_dirname(path);
    g_autofree char *name = g_uuid_string_random();
    return g_build_filename(dir, name, NULL);
}

/* Renames the draft into place, or removes it after an error. */
static int finish_install(const char *draft, const char *path, int error)
{
    if (!error)
        error = tr_host_rename(draft, path, 0);
    if (error)
        tr_host_remove(draft, false);
    return error;
}

int tr_host_install_copy(const char *path, int from, mode_t mode)
{
    g_autofree char *draft = unique_sibling(path);
    int fd = tr_host_create(draft, mode);
    if (fd < 0)
        return fd;
    int error = finish_install(draft, path, tr_host_copy(from, fd));
    if (error)
        close(fd);
    return error ? error : fd;
}

int tr_host_install_symlink(const char *path, const char *target)
{
    g_autofree char *draft = unique_sibling(path);
    int error = tr_host_make(draft, S_IFLNK, target);
    return error ? error : finish_install(draft, path, 0);
}

int tr_host_make(const char *path, mode_t mode, const char *target)
{
    const char *name;
    AUTO_CLOSE int dir = open_parent(path, &name);
    if (dir < 0)
        return dir;
    if (S_ISDIR(mode))
        return checked(mkdirat(dir, name, mode & SAFE_MODE_BITS));
    if (S_ISLNK(mode))
        return checked(symlinkat(target, dir, name));
    if (S_ISFIFO(mode) || S_ISSOCK(mode))
        return checked(mknodat(dir, name, mode & (S_IFMT | SAFE_MODE_BITS), 0));
    return -EPERM;
}

int tr_host_link(const char *from, const char *to)
{
    const char *from_name, *to_name;
    AUTO_CLOSE int from_dir = open_parent(from, &from_name);
    AUTO_CLOSE int to_dir = open_parent(to, &to_name);
    if (from_dir < 0 || to_dir < 0)
        return MIN(from_dir, to_dir);
    return checked(linkat(from_dir, from_name, to_dir, to_name, 0));
}

int tr_host_rename(const char *from, const char *to, unsigned flags)
{
    const char *from_name, *to_name;
    AUTO_CLOSE int from_dir = open_parent(from, &from_name);
    AUTO_CLOSE int to_dir = open_parent(to, &to_name);
    if (from_dir < 0 || to_dir < 0)
        return MIN(from_dir, to_dir);
    return checked(renameat2(from_dir, from_name, to_dir, to_name, flags));
}

int tr_host_remove(const char *path, bool is_directory)
{
    const char *name;
    AUTO_CLOSE int dir = open_parent(path, &name);
    return dir < 0 ? dir : checked(unlinkat(dir, name, is_directory ? AT_REMOVEDIR : 0));
}

int tr_host_set_mode(const char *path, int fd, mode_t mode)
{
    if (!path)
        return checked(fchmod(fd, mode & SAFE_MODE_BITS));
    const char *name;
    AUTO_CLOSE int dir = open_parent(path, &name);
    return dir < 0 ? dir : checked(fchmodat(dir, name, mode & SAFE_MODE_BITS, AT_SYMLINK_NOFOLLOW));
}

int tr_host_set_times(const char *path, int fd, const struct timespec times[2])
{
    if (!path)
        return checked(futimens(fd, times));
    const char *name;
    AUTO_CLOSE int dir = open_parent(path, &name);
    return dir < 0 ? dir : checked(utimensat(dir, name, times, AT_SYMLINK_NOFOLLOW));
}

int64_t tr_host_size(int fd)
{
    struct stat status;
    return fstat(fd, &status) != 0 ? -errno : status.st_size;
}

int64_t tr_host_read(int fd, void *data, size_t nbytes, int64_t offset)
{
    size_t done = 0;
    while (done < nbytes) {
        ssize_t got =
            TEMP_FAILURE_RETRY(pread(fd, (char *)data + done, nbytes - done, offset + done));
        if (got < 0)
            return -errno;
        if (got == 0)
            break;
        done += got;
    }
    return done;
}

int64_t tr_host_write(int fd, const void *data, size_t nbytes, int64_t offset)
{
    size_t done = 0;
    while (done < nbytes) {
        ssize_t put =
            TEMP_FAILURE_RETRY(pwrite(fd, (const char *)data + done, nbytes - done, offset + done));
        if (put < 0)
            return done ? (int64_t)done : -errno;
        done += put;
    }
    return done;
}

/* Holes are skipped, so that a huge sparse file stays cheap. */
int tr_host_copy(int from, int to)
{
    char chunk[CHUNK_NBYTES];
    int64_t offset = 0;
    while ((offset = checked(lseek(from, offset, SEEK_DATA))) >= 0) {
        int64_t nbytes = tr_host_read(from, chunk, sizeof chunk, offset);
        if (nbytes == 0)
            break;
        if (nbytes > 0)
            nbytes = tr_host_write(to, chunk, nbytes, offset);
        if (nbytes < 0)
            return nbytes;
        offset += nbytes;
    }
    return offset < 0 && offset != -ENXIO ? offset : tr_host_truncate(to, tr_host_size(from));
}

int tr_host_truncate(int fd, int64_t nbytes)
{
    return checked(TEMP_FAILURE_RETRY(ftruncate(fd, nbytes)));
}

int tr_host_allocate(int fd, int mode, int64_t offset, int64_t nbytes)
{
    return checked(TEMP_FAILURE_RETRY(fallocate(fd, mode, offset, nbytes)));
}

int tr_host_sync(int fd)
{
    return checked(fsync(fd));
}

int tr_host_hash(int fd, char sha256[65])
{
    struct sha256_ctx context;
    uint8_t chunk[CHUNK_NBYTES], digest[SHA256_DIGEST_SIZE];
    int64_t nbytes;
    sha256_init(&context);
    for (int64_t at = 0; (nbytes = tr_host_read(fd, chunk, sizeof chunk, at)) > 0; at += nbytes)
        sha256_update(&context, nbytes, chunk);
    if (nbytes < 0)
        return nbytes;
    sha256_digest(&context, sizeof digest, digest);
    for (size_t i = 0; i < sizeof digest; i++)
        snprintf(sha256 + 2 * i, 3, "%02x", digest[i]);
    return 0;
}
