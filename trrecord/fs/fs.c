/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Sets the tree up, and opens its files for the recorder. */
#include "fs.h"

#include <errno.h>
#include <string.h>

#include "content.h"
#include "disk.h"
#include "loader_cache.h"
#include "purpose.h"
#include "request.h"
#include "root.h"

static struct rec_node *new_fixed_node(struct rec_fs *fs, mode_t mode)
{
    struct rec_node *node = rec_node_new(fs, mode);
    node->pinned = true;
    rec_node_reveal(fs, (struct rec_position){ node, REC_ROOT_BRANCH });
    return node;
}

/* Loads a directory, and keeps it and all above it in place. */
static int pin_directory(struct rec_fs *fs, const char *real_path, struct rec_node **dir)
{
    g_auto(GStrv) names = g_strsplit(real_path + 1, "/", 0);
    *dir = fs->root;
    for (char **name = names; *name; name++) {
        struct rec_entry *entry;
        int error = rec_tree_load(fs, *dir, *name, &entry);
        if (error)
            return error;
        if (!S_ISDIR(entry->node->mode))
            return -ENOTDIR;
        *dir = entry->node;
        (*dir)->pinned = true;
    }
    return 0;
}

static int pin_given_directory(struct rec_fs *fs, const char *path, struct rec_node **dir)
{
    g_autofree char *real_path = NULL;
    int error = rec_host_resolve(path, &real_path);
    return error ? error : pin_directory(fs, real_path, dir);
}

/* /usr keeps its caching even when it is writable, as in a run from the root. */
static void mark_writable(const struct rec_fs *fs, struct rec_node *dir, bool below_usr)
{
    dir->through = !fs->spares_host;
    dir->system = dir->system && !below_usr;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, dir->entries);
    for (void *entry; g_hash_table_iter_next(&iterator, NULL, &entry);)
        mark_writable(fs, ((struct rec_entry *)entry)->node, below_usr);
}

static struct rec_node *add_writable(struct rec_fs *fs, const char *path, char **message)
{
    struct rec_node *dir;
    int error = pin_given_directory(fs, path, &dir);
    if (error) {
        *message = g_strdup_printf("%s: %s", path, g_strerror(-error));
        return NULL;
    }
    mark_writable(fs, dir, dir != fs->root && rec_node_parent(dir)->system);
    return dir;
}

static void hide_name(struct rec_fs *fs, const char *path)
{
    g_autofree char *dir_path = g_path_get_dirname(path), *name = g_path_get_basename(path);
    struct rec_node *dir;
    if (pin_given_directory(fs, dir_path, &dir) != 0)
        return;
    struct rec_entry *entry = rec_entry_get(dir, name);
    entry->hidden = !entry->node;
}

static void hide_file(struct rec_fs *fs, const char *path)
{
    g_autofree char *real_path = NULL;
    hide_name(fs, path);
    if (rec_host_resolve(path, &real_path) == 0)
        hide_name(fs, real_path);
}

/* A directory in the root that the guest needs, whether the host has it or not. */
static struct rec_node *require_directory(struct rec_fs *fs, const char *name, mode_t mode)
{
    struct rec_entry *entry;
    if (rec_tree_load(fs, fs->root, name, &entry) != 0) {
        entry = rec_entry_get(fs->root, name);
        entry->original = rec_node_new(fs, S_IFDIR | mode);
        rec_entry_set(entry, entry->original);
    }
    entry->node->pinned = true;
    return entry->node;
}

static void add_standard_directories(struct rec_fs *fs)
{
    static const char *const mount_points[] = { "dev", "proc", "sys" };
    for (size_t i = 0; i < G_N_ELEMENTS(mount_points); i++) {
        struct rec_node *dir = require_directory(fs, mount_points[i], 0755);
        dir->mode = (dir->mode & S_IFMT) | 0755;
        dir->masked = true;
        dir->through = false;
        g_clear_pointer(&dir->origin, g_free);
    }
    require_directory(fs, "tmp", 01777);
}

static void add_views(struct rec_fs *fs, struct rec_node *working_dir)
{
    for (unsigned branch = 0; branch < REC_NBRANCHES; branch++)
        fs->views[branch] = new_fixed_node(fs, S_IFDIR | 0755);
    struct rec_node *dir = working_dir;
    for (unsigned branch = REC_CWD_BRANCH; branch > REC_ROOT_BRANCH; branch--) {
        fs->views[branch]->shown = dir;
        dir = dir == fs->root ? dir : rec_node_parent(dir);
    }
    fs->views[REC_ROOT_BRANCH]->shown = fs->root;
}

static bool add_stdin(struct rec_fs *fs, int fd, char **message)
{
    struct rec_node *node = new_fixed_node(fs, S_IFREG | 0444);
    if (fd < 0)
        return true;
    int copy = rec_host_duplicate(fd);
    if (copy < 0) {
        *message = g_strdup_printf("standard input: %s", g_strerror(-copy));
        return false;
    }
    rec_content_adopt(node, rec_file_new(copy));
    node->file->is_shared = true;
    node->retained = true;
    node->nbytes = rec_host_size(copy);
    fs->stdin_file = node;
    return true;
}

static struct rec_node *find_node(struct rec_fs *fs, const char *guest_path);

/* The host's /tmp may be a link. */
static void mark_tmp(struct rec_fs *fs)
{
    struct rec_node *tmp = find_node(fs, "/tmp");
    if (tmp && S_ISDIR(tmp->mode)) {
        fs->tmp = rec_node_real(tmp);
        fs->tmp->is_tmp = true;
    }
}

static bool set_up(struct rec_fs *fs, const struct rec_fs_options *options, char **message)
{
    fs->spares_host = options->spares_host;
    fs->is_format_1 = options->is_format_1;
    fs->root = rec_node_new(fs, S_IFDIR | 0755);
    fs->root->origin = g_strdup("/");
    fs->root->pinned = true;
    struct rec_node *working_dir = add_writable(fs, options->working_dir, message);
    if (!working_dir)
        return false;
    for (const char *const *dir = options->writable_dirs; dir && *dir; dir++)
        if (!add_writable(fs, *dir, message))
            return false;
    struct rec_node *pinned;
    for (const char *const *dir = options->pinned_dirs; dir && *dir; dir++)
        pin_given_directory(fs, *dir, &pinned);
    for (const char *const *file = options->hidden_files; file && *file; file++)
        hide_file(fs, *file);
    add_standard_directories(fs);
    add_views(fs, working_dir);
    mark_tmp(fs);
    return add_stdin(fs, options->stdin_fd, message);
}

struct rec_fs *rec_fs_new(const struct rec_fs_options *options, char **error)
{
    rec_host_use_journal(options->journal);
    rec_host_stop_when(options->must_stop);
    struct rec_fs *fs = g_new0(struct rec_fs, 1);
    fs->nodes = g_ptr_array_new_with_free_func(rec_node_free);
    fs->numbered = g_ptr_array_new();
    g_ptr_array_add(fs->numbered, NULL); /* no node has the number 0 */
    fs->hard_links = g_hash_table_new(g_str_hash, g_str_equal);
    fs->handles = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, rec_handle_free);
    fs->retries = g_hash_table_new_full(NULL, NULL, NULL, rec_retry_end);
    fs->lookups = g_hash_table_new_full(NULL, NULL, NULL, rec_purpose_free_lookups);
    rec_times_init(&fs->times, options->shows_times);
    fs->held_back = g_byte_array_new();
    fs->touched_entries = g_ptr_array_new();
    fs->inputs = g_ptr_array_new_with_free_func(g_free);
    fs->refused_files = g_ptr_array_new_with_free_func(g_free);
    fs->sought_files = g_ptr_array_new_with_free_func(g_free);
    if (set_up(fs, options, error))
        return fs;
    rec_fs_free(fs);
    return NULL;
}

void rec_fs_free(struct rec_fs *fs)
{
    if (!fs)
        return;
    rec_fs_flush(fs);
    rec_host_use_journal(NULL);
    g_ptr_array_unref(fs->sought_files);
    g_ptr_array_unref(fs->refused_files);
    g_ptr_array_unref(fs->inputs);
    g_ptr_array_unref(fs->touched_entries);
    g_byte_array_unref(fs->held_back);
    rec_loader_cache_forget();
    rec_times_clear(&fs->times);
    g_hash_table_unref(fs->lookups);
    g_hash_table_unref(fs->retries);
    g_hash_table_unref(fs->handles);
    g_hash_table_unref(fs->hard_links);
    g_ptr_array_unref(fs->numbered);
    g_ptr_array_unref(fs->nodes);
    g_free(fs);
}

static int open_node(struct rec_node *node)
{
    if (!node || !S_ISREG(node->mode))
        return -1;
    int fd = rec_content_reader(node);
    if (fd >= 0)
        fd = rec_disk_reopen(fd, false);
    rec_content_settle(node);
    rec_files_trim();
    return MAX(fd, -1);
}

int rec_fs_open_inode(struct rec_fs *fs, uint64_t inode, char sha256[65])
{
    struct rec_node *node = inode < fs->numbered->len ? fs->numbered->pdata[inode] : NULL;
    int fd = node ? open_node(node) : -1;
    if (fd < 0 || !sha256)
        return fd;
    int error = 0;
    if (node->sha256 && !node->new_data)
        g_strlcpy(sha256, node->sha256, 65);
    else
        error = rec_host_hash(fd, sha256);
    if (error && error != -EINTR)
        rec_host_close(&fd);
    return fd;
}

/* Follows `path` as the guest's kernel would. `trail` holds the positions from the root down. */
static bool walk(struct rec_fs *fs, GArray *trail, const char *path, unsigned *nsymlinks)
{
    g_auto(GStrv) names = g_strsplit(path, "/", 0);
    if (path[0] == '/')
        g_array_set_size(trail, 1);
    for (char **name = names; *name; name++) {
        struct rec_position found, dir = g_array_index(trail, struct rec_position, trail->len - 1);
        struct rec_entry *entry;
        if (!S_ISDIR(dir.node->mode))
            return false;
        if (!**name || strcmp(*name, ".") == 0)
            continue;
        if (strcmp(*name, "..") == 0) {
            g_array_set_size(trail, MAX(trail->len - 1, 1));
            continue;
        }
        if (rec_tree_find(fs, dir, *name, &found, &entry) != 0)
            return false;
        if (!found.node->target)
            g_array_append_val(trail, found);
        else if (++*nsymlinks > REC_MAX_SYMLINKS || !walk(fs, trail, found.node->target, nsymlinks))
            return false;
    }
    return true;
}

static struct rec_node *find_node(struct rec_fs *fs, const char *guest_path)
{
    g_autoptr(GArray) trail = g_array_new(false, false, sizeof(struct rec_position));
    struct rec_position root = { fs->views[REC_ROOT_BRANCH], REC_ROOT_BRANCH };
    g_array_append_val(trail, root);
    unsigned nsymlinks = 0;
    if (!walk(fs, trail, guest_path, &nsymlinks))
        return NULL;
    return g_array_index(trail, struct rec_position, trail->len - 1).node;
}

int rec_fs_open_path(struct rec_fs *fs, const char *guest_path)
{
    return open_node(find_node(fs, guest_path));
}
