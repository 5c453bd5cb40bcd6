/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tree.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "host.h"
#include "own_files.h"
#include "shifts.h"

uint32_t rec_perf_map_pid(const char *name)
{
    if (!g_str_has_prefix(name, "perf-"))
        return 0;
    const char *digits = name + strlen("perf-");
    size_t ndigits = strspn(digits, "0123456789");
    return *digits != '0' && ndigits <= 9 && strcmp(digits + ndigits, ".map") == 0
               ? strtoul(digits, NULL, 10)
               : 0;
}

static bool is_guest_only(const struct rec_node *dir, const char *name)
{
    return dir->is_tmp && rec_perf_map_pid(name);
}

static bool is_through(const struct rec_node *dir, const char *name)
{
    return dir->through && !is_guest_only(dir, name) && !(dir->is_etc && rec_own_is_name(name));
}

struct rec_node *rec_node_new(struct rec_fs *fs, mode_t mode)
{
    struct rec_node *node = g_new0(struct rec_node, 1);
    node->mode = mode;
    rec_node_set_times(node, (struct timespec){ .tv_sec = TR_GUEST_FILE_TIME });
    if (S_ISDIR(mode))
        node->entries = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_ptr_array_add(fs->nodes, node);
    return node;
}

void rec_node_free(void *pointer)
{
    struct rec_node *node = pointer;
    rec_file_drop(&node->file);
    rec_file_drop(&node->copy);
    rec_shifts_cut(&node->shifts, 0);
    g_queue_clear(&node->links);
    if (node->entries)
        g_hash_table_unref(node->entries);
    g_free(node->target);
    g_free(node->origin);
    g_free(node->link_key);
    g_free(node->sha256);
    g_free(node);
}

struct rec_node *rec_node_real(struct rec_node *node)
{
    return node->shown ? node->shown : node;
}

struct rec_entry *rec_node_entry(const struct rec_node *node)
{
    return node->links.head ? node->links.head->data : NULL;
}

struct rec_node *rec_node_parent(const struct rec_node *node)
{
    const struct rec_entry *entry = rec_node_entry(node);
    return entry ? entry->dir : NULL;
}

bool rec_node_is_removed(const struct rec_node *node)
{
    return node->links.length == 0 && !node->pinned;
}

void rec_node_set_times(struct rec_node *node, struct timespec time)
{
    node->atime = node->mtime = node->ctime = time;
}

uint32_t rec_node_reveal(struct rec_fs *fs, struct rec_position position)
{
    struct rec_node *node = position.node;
    if (node->number)
        return node->number;
    if (fs->is_format_1 && node->system && position.branch == REC_ROOT_BRANCH &&
        S_ISREG(node->mode))
        rec_node_set_times(node, node->host_time);
    node->number = fs->numbered->len;
    g_ptr_array_add(fs->numbered, node);
    return node->number;
}

void rec_node_unshare(struct rec_fs *fs, struct rec_node *node)
{
    if (node->link_key)
        g_hash_table_remove(fs->hard_links, node->link_key);
    g_clear_pointer(&node->link_key, g_free);
}

/* Climbs from `entry` to the first directory that is one of `tops`, and returns its index or -1. */
static int climb(const struct rec_entry *entry, struct rec_node *const *tops, int ntops,
                 GString *path)
{
    for (; entry; entry = rec_node_entry(entry->dir)) {
        g_string_prepend_c(g_string_prepend(path, entry->name), '/');
        for (int i = ntops - 1; i >= 0; i--)
            if (tops[i]->shown == entry->dir)
                return i;
    }
    return -1;
}

char *rec_entry_host_path(const struct rec_entry *entry)
{
    GString *path = g_string_new(NULL);
    climb(entry, NULL, 0, path);
    return g_string_free(path, false);
}

char *rec_node_host_path(const struct rec_node *node)
{
    if (!node->through)
        return g_strdup(node->origin);
    if (node->links.length)
        return rec_entry_host_path(rec_node_entry(node));
    return node->pinned ? g_strdup("/") : NULL;
}

char *rec_entry_portable_path(const struct rec_fs *fs, const struct rec_entry *entry)
{
    g_autoptr(GString) path = g_string_new(NULL);
    int branch = climb(entry, fs->views, entry->branch + 1, path);
    if (branch < 0)
        return NULL;
    if (branch == REC_CWD_BRANCH)
        g_string_prepend(path, TR_GUEST_CWD);
    else
        g_string_prepend_len(path, TR_GUEST_CWD, branch * strlen(REC_CHAIN_STEP));
    return rec_fs_portable_path(path->str);
}

struct rec_entry *rec_entry_get(struct rec_node *dir, const char *name)
{
    struct rec_entry *entry = g_hash_table_lookup(dir->entries, name);
    if (!entry) {
        size_t nbytes = strlen(name) + 1;
        entry = g_malloc0(sizeof *entry + nbytes);
        entry->dir = dir;
        entry->guest_only = is_guest_only(dir, name);
        memcpy(entry->name, name, nbytes);
        g_hash_table_insert(dir->entries, entry->name, entry);
    }
    return entry;
}

bool rec_entry_is_through(const struct rec_entry *entry)
{
    return is_through(entry->dir, entry->name);
}

void rec_entry_set(struct rec_entry *entry, struct rec_node *node)
{
    if (entry->node)
        g_queue_remove(&entry->node->links, entry);
    entry->node = node;
    entry->temporary = false;
    if (node)
        g_queue_push_tail(&node->links, entry);
}

void rec_entry_mark_named(struct rec_entry *entry, unsigned branch)
{
    entry->seen = true;
    entry->branch = branch;
    if (entry->node && rec_node_entry(entry->node) != entry) {
        g_queue_remove(&entry->node->links, entry);
        g_queue_push_head(&entry->node->links, entry);
    }
}

static struct rec_node *node_from_status(struct rec_fs *fs, const struct stat *status,
                                         const char *target)
{
    mode_t mode = status->st_mode;
    bool special = !S_ISREG(mode) && !S_ISDIR(mode) && !S_ISLNK(mode);
    struct rec_node *node = rec_node_new(fs, special ? S_IFREG | (mode & 0666) : mode);
    node->special = special;
    node->host_time = status->st_mtim;
    node->version = rec_version_of(status);
    node->target = g_strdup(target);
    if (target)
        node->nbytes = strlen(target);
    else if (S_ISREG(mode))
        node->nbytes = status->st_size;
    return node;
}

/* Links on the two sides of the writable folders' border must not share their changes. */
static char *link_key(const struct stat *status, bool through)
{
    if (!S_ISREG(status->st_mode) || status->st_nlink <= 1)
        return NULL;
    return g_strdup_printf("%jx %jx %d", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino,
                           through);
}

static void share(struct rec_fs *fs, struct rec_node *node, const char *key)
{
    if (key && !g_hash_table_contains(fs->hard_links, key)) {
        node->link_key = g_strdup(key);
        g_hash_table_insert(fs->hard_links, node->link_key, node);
    }
}

static int load_node(struct rec_fs *fs, const struct rec_node *dir, const char *path,
                     struct rec_node **loaded)
{
    struct stat status;
    g_autofree char *target = NULL;
    int error = rec_host_stat(path, &status, &target);
    if (error)
        return error;
    bool through = is_through(dir, strrchr(path, '/') + 1);
    g_autofree char *key = link_key(&status, through);
    if (key && (*loaded = g_hash_table_lookup(fs->hard_links, key)))
        return 0;
    struct rec_node *node = *loaded = node_from_status(fs, &status, target);
    node->through = through;
    node->origin = through ? NULL : g_strdup(path);
    node->system = dir->system || strcmp(path, "/usr") == 0;
    node->is_etc = strcmp(path, REC_OWN_DIR) == 0;
    share(fs, node, key);
    return 0;
}

void rec_node_follow_name(struct rec_node *node)
{
    const struct rec_entry *entry = rec_node_entry(node);
    if (node->origin && entry && entry->original == node && entry->dir->origin) {
        g_free(node->origin);
        node->origin = g_build_filename(entry->dir->origin, entry->name, NULL);
    }
}

/* Frees the names that came from the host, but for `kept`. */
static void forget_names(struct rec_fs *fs, struct rec_node *node, const struct rec_entry *kept)
{
    rec_node_unshare(fs, node);
    for (GList *link = node->links.head, *next; link; link = next) {
        struct rec_entry *entry = link->data;
        next = link->next;
        if (entry != kept && (node->through || entry->original == node)) {
            rec_entry_set(entry, NULL);
            entry->original = NULL;
        }
    }
}

void rec_node_forget(struct rec_fs *fs, struct rec_node *node)
{
    if (node->links.length)
        node->former_entry = rec_node_entry(node);
    forget_names(fs, node, NULL);
    if (!node->links.length)
        g_clear_pointer(&node->origin, g_free);
}

void rec_node_renew(struct rec_fs *fs, struct rec_node *node, const struct stat *status,
                    bool is_same)
{
    g_autofree char *key = link_key(status, node->through);
    if (!is_same && !(key && g_strcmp0(key, node->link_key) == 0)) {
        forget_names(fs, node, rec_node_entry(node));
        share(fs, node, key);
    }
    if (!node->new_status)
        node->mode = status->st_mode;
    node->nbytes = status->st_size;
    node->version = rec_version_of(status);
    node->new_data = node->knows_host_time = false;
    node->has_untold_size = node->has_stale_pages = true;
    g_clear_pointer(&node->sha256, g_free);
    rec_shifts_cut(&node->shifts, 0);
}

static int note_sought(struct rec_fs *fs, struct rec_entry *entry)
{
    if (!entry->sought)
        g_ptr_array_add(fs->sought_files, rec_entry_host_path(entry));
    entry->sought = true;
    return -ENOENT;
}

int rec_tree_load(struct rec_fs *fs, struct rec_node *dir, const char *name,
                  struct rec_entry **entry)
{
    *entry = g_hash_table_lookup(dir->entries, name);
    if (*entry && (*entry)->node)
        return 0;
    if (*entry && (*entry)->hidden)
        return note_sought(fs, *entry);
    if (is_guest_only(dir, name) || (*entry && (*entry)->original && !is_through(dir, name)))
        return -ENOENT;
    g_autofree char *dir_path = rec_node_host_path(dir);
    if (!dir_path)
        return -ENOENT;
    g_autofree char *path = g_build_filename(dir_path, name, NULL);
    struct rec_node *node;
    int error = load_node(fs, dir, path, &node);
    if (error)
        return error;
    *entry = rec_entry_get(dir, name);
    rec_entry_set(*entry, node);
    (*entry)->original = node;
    return 0;
}

struct rec_position rec_tree_reserved(const struct rec_fs *fs, struct rec_position dir,
                                      const char *name)
{
    unsigned next = dir.branch + 1;
    const char *step = next == REC_CWD_BRANCH ? REC_CHAIN_END : REC_CHAIN_STEP;
    if (dir.node->shown && next < REC_NBRANCHES && strcmp(name, step + 1) == 0)
        return (struct rec_position){ fs->views[next], next };
    if (dir.node == fs->views[REC_ROOT_BRANCH] && strcmp(name, &TR_GUEST_STDIN[1]) == 0)
        return (struct rec_position){ fs->stdin_file, REC_ROOT_BRANCH };
    return (struct rec_position){ 0 };
}

/* A mount point keeps the way to writable folders below it, but only off the root's branch. */
static bool shows_nothing(struct rec_position dir)
{
    return dir.node->masked && dir.branch == REC_ROOT_BRANCH;
}

int rec_tree_find(struct rec_fs *fs, struct rec_position dir, const char *name,
                  struct rec_position *found, struct rec_entry **entry)
{
    *entry = NULL;
    *found = rec_tree_reserved(fs, dir, name);
    if (found->node)
        return 0;
    int error =
        shows_nothing(dir) ? -ENOENT : rec_tree_load(fs, rec_node_real(dir.node), name, entry);
    if (!error)
        *found = (struct rec_position){ (*entry)->node, dir.branch };
    return error;
}

static int compare_entries(const void *a, const void *b)
{
    return strcmp((*(struct rec_entry *const *)a)->name, (*(struct rec_entry *const *)b)->name);
}

static bool is_shown(void *context, const char *name)
{
    const struct rec_node *dir = context;
    const struct rec_entry *entry = g_hash_table_lookup(dir->entries, name);
    return !(entry && entry->hidden) && !is_guest_only(dir, name);
}

static int load_all(struct rec_fs *fs, struct rec_node *dir)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *path = rec_node_host_path(dir);
    int error = path ? rec_host_list(path, is_shown, dir, names) : 0;
    for (unsigned i = 0; !error && i < names->len; i++) {
        struct rec_entry *entry;
        error = rec_tree_load(fs, dir, names->pdata[i], &entry);
        /* Another user's or a dead mount must not cost the whole listing. */
        if (error == -ENOENT || error == -EACCES || error == -ENOTCONN || error == -ESTALE)
            error = 0;
    }
    return error;
}

int rec_tree_list(struct rec_fs *fs, struct rec_position dir, GPtrArray *entries)
{
    struct rec_node *real = rec_node_real(dir.node);
    int error = load_all(fs, real);
    if (error || shows_nothing(dir))
        return error;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, real->entries);
    for (void *value; g_hash_table_iter_next(&iterator, NULL, &value);) {
        struct rec_entry *entry = value;
        if (entry->node && !rec_tree_reserved(fs, dir, entry->name).node)
            g_ptr_array_add(entries, entry);
    }
    g_ptr_array_sort(entries, compare_entries);
    return 0;
}
