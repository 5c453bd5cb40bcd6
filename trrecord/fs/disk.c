/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "disk.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bytecode.h"
#include "loader_cache.h"
#include "root.h"

#define SAFE_MODE_BITS 01777 /* no set-uid or set-gid */

/* Opens the directory that holds `path`, a step at a time so that no link is followed. */
static int open_parent(const char *path, const char **name)
{
    const char *root = rec_root_folder_of(path);
    int dir = rec_checked(open(root ? root : "/", O_PATH | O_CLOEXEC));
    *name = path[1] ? path + 1 : ".";
    for (const char *slash; dir >= 0 && (slash = strchr(*name, '/')); *name = slash + 1) {
        g_autofree char *step = g_strndup(*name, slash - *name);
        int next = rec_checked(openat(dir, step, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
        close(dir);
        dir = next;
    }
    return dir;
}

static int open_path(const char *path, int flags, mode_t mode)
{
    const char *name;
    REC_AUTO_CLOSE int dir = open_parent(path, &name);
    return dir < 0 ? dir : rec_checked(openat(dir, name, flags | O_NOFOLLOW | O_CLOEXEC, mode));
}

static int find_file(const char *path)
{
    int fd = rec_own_open(path);
    return fd == -ENOENT ? open_path(path, O_PATH, 0) : fd;
}

int rec_disk_resolve(const char *path, char **real)
{
    char resolved[PATH_MAX];
    if (!realpath(path, resolved))
        return -errno;
    *real = g_strdup(resolved);
    return 0;
}

static int stat_file(const char *path, struct stat *status, char **target)
{
    REC_AUTO_CLOSE int fd = find_file(path);
    int error = fd < 0 ? fd : rec_checked(fstat(fd, status));
    if (error || !S_ISLNK(status->st_mode))
        return error;
    char text[PATH_MAX];
    int nbytes = rec_checked(readlinkat(fd, "", text, sizeof text - 1));
    if (nbytes < 0)
        return nbytes;
    *target = g_strndup(text, nbytes);
    return 0;
}

/* Two copies of a root may differ in their hard links and devices, so it shows neither. */
static int stat_in_root(const char *path, struct stat *status, char **target)
{
    int error = stat_file(path, status, target);
    if (rec_root_leads_to_mounts(path, NULL) && (error || !S_ISDIR(status->st_mode))) {
        g_clear_pointer(target, g_free);
        *status = (struct stat){ .st_mode = S_IFDIR | (g_str_equal(path, "/tmp") ? 01777 : 0755) };
        return 0;
    }
    if (error)
        return error == -ENOTDIR ? -ENOENT : error;
    status->st_nlink = 1;
    status->st_mode = rec_root_mode(status->st_mode);
    return status->st_mode ? 0 : -ENOENT;
}

int rec_disk_stat(const char *path, struct stat *status, char **target)
{
    int error = (rec_root_folder_of(path) ? stat_in_root : stat_file)(path, status, target);
    if (error == -ENOENT && rec_loader_cache_adds_folder(path)) {
        *status = (struct stat){ .st_mode = S_IFDIR | 0755 };
        return 0;
    }
    const char *library = error == -ENOENT ? rec_loader_cache_link(path) : NULL;
    if (!library)
        return error;
    *status = (struct stat){ .st_mode = S_IFLNK | ACCESSPERMS };
    *target = g_strdup(library);
    return 0;
}

static int list_folder(const char *path, GPtrArray *names)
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

int rec_disk_list(const char *path, GPtrArray *names)
{
    g_autoptr(GPtrArray) added = g_ptr_array_new_with_free_func(g_free);
    bool leads_to_mounts = rec_root_leads_to_mounts(path, added);
    if (strcmp(path, REC_OWN_DIR) == 0)
        g_ptr_array_add(added, g_strdup(REC_HOSTS_NAME));
    int error = list_folder(path, names);
    for (unsigned i = 0; i < added->len; i++)
        if (!g_ptr_array_find_with_equal_func(names, added->pdata[i], g_str_equal, NULL))
            g_ptr_array_add(names, g_strdup(added->pdata[i]));
    return leads_to_mounts || rec_loader_cache_adds_folder(path) ? 0 : error;
}

int rec_disk_reopen(int fd, bool for_writing)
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
    return rec_checked(open(path, (for_writing ? O_WRONLY : O_RDONLY) | O_CLOEXEC));
}

int rec_disk_open(const char *path, bool for_writing)
{
    REC_AUTO_CLOSE int fd = find_file(path);
    int opened = fd < 0 ? fd : rec_disk_reopen(fd, for_writing);
    return for_writing ? opened : rec_bytecode_adapt(path, opened);
}

int rec_disk_create(const char *path, mode_t mode)
{
    return open_path(path, O_RDWR | O_CREAT | O_EXCL, mode & SAFE_MODE_BITS);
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
        error = rec_disk_rename(draft, path, 0);
    if (error)
        rec_disk_remove(draft, false);
    return error;
}

int rec_disk_install_copy(const char *path, int from, mode_t mode)
{
    g_autofree char *draft = unique_sibling(path);
    int fd = rec_disk_create(draft, mode);
    if (fd < 0)
        return fd;
    int error = finish_install(draft, path, rec_host_copy(from, fd));
    if (error)
        close(fd);
    return error ? error : fd;
}

int rec_disk_install_symlink(const char *path, const char *target)
{
    g_autofree char *draft = unique_sibling(path);
    int error = rec_disk_make(draft, S_IFLNK, target);
    return error ? error : finish_install(draft, path, 0);
}

int rec_disk_make(const char *path, mode_t mode, const char *target)
{
    const char *name;
    REC_AUTO_CLOSE int dir = open_parent(path, &name);
    if (dir < 0)
        return dir;
    if (S_ISDIR(mode))
        return rec_checked(mkdirat(dir, name, mode & SAFE_MODE_BITS));
    if (S_ISLNK(mode))
        return rec_checked(symlinkat(target, dir, name));
    if (S_ISFIFO(mode) || S_ISSOCK(mode))
        return rec_checked(mknodat(dir, name, mode & (S_IFMT | SAFE_MODE_BITS), 0));
    return -EPERM;
}

int rec_disk_link(const char *from, const char *to)
{
    const char *from_name, *to_name;
    REC_AUTO_CLOSE int from_dir = open_parent(from, &from_name);
    REC_AUTO_CLOSE int to_dir = open_parent(to, &to_name);
    if (from_dir < 0 || to_dir < 0)
        return MIN(from_dir, to_dir);
    return rec_checked(linkat(from_dir, from_name, to_dir, to_name, 0));
}

int rec_disk_rename(const char *from, const char *to, unsigned flags)
{
    const char *from_name, *to_name;
    REC_AUTO_CLOSE int from_dir = open_parent(from, &from_name);
    REC_AUTO_CLOSE int to_dir = open_parent(to, &to_name);
    if (from_dir < 0 || to_dir < 0)
        return MIN(from_dir, to_dir);
    return rec_checked(renameat2(from_dir, from_name, to_dir, to_name, flags));
}

int rec_disk_remove(const char *path, bool is_directory)
{
    const char *name;
    REC_AUTO_CLOSE int dir = open_parent(path, &name);
    return dir < 0 ? dir : rec_checked(unlinkat(dir, name, is_directory ? AT_REMOVEDIR : 0));
}

int rec_disk_set_mode(const char *path, int fd, mode_t mode)
{
    if (!path)
        return rec_checked(fchmod(fd, mode & SAFE_MODE_BITS));
    const char *name;
    REC_AUTO_CLOSE int dir = open_parent(path, &name);
    return dir < 0 ? dir
                   : rec_checked(fchmodat(dir, name, mode & SAFE_MODE_BITS, AT_SYMLINK_NOFOLLOW));
}

int rec_disk_set_times(const char *path, int fd, const struct timespec times[2])
{
    if (!path)
        return rec_checked(futimens(fd, times));
    const char *name;
    REC_AUTO_CLOSE int dir = open_parent(path, &name);
    return dir < 0 ? dir : rec_checked(utimensat(dir, name, times, AT_SYMLINK_NOFOLLOW));
}

/* The flag is set only meanwhile, since it would make pwrite() append too. */
int64_t rec_disk_append(int fd, const void *data, size_t nbytes, int64_t *offset)
{
    if (fcntl(fd, F_SETFL, O_APPEND) != 0)
        return -errno;
    int64_t put = rec_checked(TEMP_FAILURE_RETRY(write(fd, data, nbytes)));
    if (put > 0)
        *offset = lseek(fd, 0, SEEK_CUR) - put;
    fcntl(fd, F_SETFL, 0);
    return put;
}

int rec_disk_truncate(int fd, int64_t nbytes)
{
    return rec_checked(TEMP_FAILURE_RETRY(ftruncate(fd, nbytes)));
}
