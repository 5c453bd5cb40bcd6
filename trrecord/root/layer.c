/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Links are followed within the folder, as a container engine does, so no member can leave it. */
#include "layer.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "trrecord/fs/disk.h"
#include "trrecord/fs/root.h"
#include "trrecord/host/interrupt.h"
#include "trrecord/host/remove.h"
#include "trrecord/host/tar.h"

#define MAX_NBYTES (INT64_C(32) << 30)
#define WHITEOUT ".wh."
#define OPAQUE WHITEOUT WHITEOUT ".opq"

struct layer {
    struct archive *archive;
    const char *folder;
    bool has_whiteouts;
    GHashTable *own; /* the host's paths that this layer has made or passed through */
    int64_t nbytes;
};

static bool is_folder(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* The host's path for a member, whose last name is not followed. NULL if there is none. */
static char *place_of(const struct layer *layer, const char *member)
{
    g_autofree char *clean = g_canonicalize_filename(member, "/");
    g_autofree char *dir = g_path_get_dirname(clean),
                    *real = rec_resolve_within(layer->folder, dir);
    return real ? g_build_filename(layer->folder, real, strrchr(clean, '/') + 1, NULL) : NULL;
}

static int make_parents(struct layer *layer, const char *path)
{
    g_autofree char *dir = g_path_get_dirname(path);
    if (strlen(dir) <= strlen(layer->folder) || g_hash_table_contains(layer->own, dir))
        return 0;
    int error = make_parents(layer, dir);
    if (!error && !is_folder(dir) && (mkdir(dir, 0700) != 0 || chmod(dir, 0755) != 0))
        error = -errno;
    g_hash_table_add(layer->own, g_steal_pointer(&dir));
    return error;
}

static void hide_lower(const struct layer *layer, const char *path);

static void hide_lower_within(const struct layer *layer, const char *dir)
{
    g_autoptr(GDir) listing = is_folder(dir) ? g_dir_open(dir, 0, NULL) : NULL;
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(dir, name, NULL);
        hide_lower(layer, path);
    }
}

/* A whiteout may come after members of its own layer, which it does not hide. */
static void hide_lower(const struct layer *layer, const char *path)
{
    if (g_hash_table_contains(layer->own, path))
        hide_lower_within(layer, path);
    else
        rec_remove_tree(path);
}

static int white_out(const struct layer *layer, const char *path, const char *name)
{
    g_autofree char *dir = g_path_get_dirname(path);
    const char *hidden_name = name + strlen(WHITEOUT);
    if (!*hidden_name || g_str_equal(hidden_name, ".") || g_str_equal(hidden_name, ".."))
        return -EINVAL;
    g_autofree char *hidden = g_build_filename(dir, hidden_name, NULL);
    if (g_str_equal(name, OPAQUE))
        hide_lower_within(layer, dir);
    else
        hide_lower(layer, hidden);
    return 0;
}

/* 1 if the archive failed. */
static int copy_data(struct archive *archive, int fd)
{
    const void *block;
    size_t nbytes;
    la_int64_t offset;
    for (int result;
         (result = archive_read_data_block(archive, &block, &nbytes, &offset)) != ARCHIVE_EOF;) {
        int error = result != ARCHIVE_OK || rec_interrupted()
                        ? 1
                        : rec_host_write_all(fd, block, nbytes, offset);
        if (error)
            return error;
    }
    return 0;
}

static int make_file(struct archive *archive, struct archive_entry *entry, const char *path)
{
    REC_AUTO_CLOSE int fd = rec_checked(open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    int error = fd < 0 ? fd : copy_data(archive, fd);
    struct timespec time = { .tv_sec = archive_entry_mtime(entry) }, times[] = { time, time };
    if (!error && (ftruncate(fd, archive_entry_size(entry)) != 0 ||
                   fchmod(fd, rec_root_mode(archive_entry_mode(entry)) & ALLPERMS) != 0 ||
                   futimens(fd, times) != 0))
        error = -errno;
    return error ? error : rec_host_close(&fd);
}

static int make(const struct layer *layer, struct archive_entry *entry, const char *path)
{
    const char *original = archive_entry_hardlink(entry), *target = archive_entry_symlink(entry);
    mode_t mode = original ? 0 : rec_root_mode(archive_entry_mode(entry));
    g_autofree char *original_path = original ? place_of(layer, original) : NULL;
    if (g_strcmp0(original_path, path) == 0)
        return 0;
    if (!S_ISDIR(mode) || !is_folder(path))
        rec_remove_tree(path);
    if (original)
        return original_path ? rec_checked(link(original_path, path)) : -ELOOP;
    if (S_ISLNK(mode))
        return rec_checked(symlink(target ? target : "", path));
    if (S_ISDIR(mode) && !is_folder(path) && mkdir(path, 0700) != 0)
        return -errno;
    if (S_ISDIR(mode))
        return rec_checked(chmod(path, mode & ALLPERMS));
    return mode ? make_file(layer->archive, entry, path) : 0;
}

static int put_member(struct layer *layer, struct archive_entry *entry, const char *member)
{
    g_autofree char *path = place_of(layer, member);
    if (!path || strlen(path) <= strlen(layer->folder) + 1)
        return path ? 0 : -ELOOP;
    const char *name = strrchr(path, '/') + 1;
    int error = make_parents(layer, path);
    if (!error && layer->has_whiteouts && g_str_has_prefix(name, WHITEOUT))
        return white_out(layer, path, name);
    if (!error)
        error = make(layer, entry, path);
    g_hash_table_add(layer->own, g_steal_pointer(&path));
    return error;
}

static char *unpack_member(void *context, struct archive *archive, struct archive_entry *entry)
{
    struct layer *layer = context;
    layer->archive = archive;
    const char *member = archive_entry_pathname(entry);
    if (!member || strlen(member) >= PATH_MAX)
        return g_strdup("a member's name is missing or too long");
    if (rec_tar_climbs(member))
        return g_strdup_printf("its member %s leads outside the root", member);
    int64_t nbytes = archive_entry_size(entry);
    if (nbytes < 0 || nbytes > MAX_NBYTES - layer->nbytes ||
        archive_file_count(layer->archive) > REC_ROOT_MAX_FILES)
        return g_strdup(REC_ROOT_TOO_LARGE);
    layer->nbytes += nbytes;
    int error = put_member(layer, entry, member);
    if (error > 0)
        return rec_tar_failure(layer->archive);
    return error ? g_strdup_printf("cannot unpack its member %s: %s", member, g_strerror(-error))
                 : NULL;
}

char *rec_layer_unpack(const char *path, const char *folder, bool has_whiteouts)
{
    REC_AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || (mkdir(folder, 0755) != 0 && errno != EEXIST))
        return g_strdup(g_strerror(errno));
    g_autoptr(GHashTable) own = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct layer layer = { .folder = folder, .has_whiteouts = has_whiteouts, .own = own };
    /* Some tools write a layer with no end. */
    return rec_tar_each(fd, !has_whiteouts, unpack_member, &layer);
}
