/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "purpose.h"

#include <errno.h>
#include <fcntl.h>

#include "bytecode.h"
#include "loader_cache.h"

#define OPENS_TO_EXECUTE 040 /* Linux's __FMODE_EXEC */

static bool is_python_source(const struct rec_entry *entry)
{
    return entry && g_str_has_suffix(entry->name, ".py");
}

bool rec_purpose_watches(const struct rec_fs *fs, const struct rec_node *node)
{
    return !fs->is_format_1 && !S_ISDIR(node->mode) && is_python_source(rec_node_entry(node));
}

void rec_purpose_note_lookup(struct rec_fs *fs, uint32_t thread, struct rec_entry *entry)
{
    if (!is_python_source(entry))
        return;
    GHashTable *sources = g_hash_table_lookup(fs->sources_seen, GUINT_TO_POINTER(thread));
    if (!sources) {
        sources = g_hash_table_new(NULL, NULL);
        g_hash_table_insert(fs->sources_seen, GUINT_TO_POINTER(thread), sources);
    }
    g_hash_table_add(sources, entry);
}

/* Python looks a source up, and then opens its cache. What copies files opens each as it goes. */
static bool is_import(const struct rec_fs *fs, uint32_t thread, const struct rec_entry *entry)
{
    const struct rec_entry *folder = rec_node_entry(entry->dir);
    GHashTable *sources = g_hash_table_lookup(fs->sources_seen, GUINT_TO_POINTER(thread));
    if (!sources || !folder || !g_str_equal(folder->name, "__pycache__"))
        return false;
    g_autofree char *name = rec_bytecode_source_name(entry->name);
    return name && g_hash_table_contains(sources, g_hash_table_lookup(folder->dir->entries, name));
}

void rec_purpose_begin_open(struct rec_fs *fs, uint32_t thread, const struct rec_node *node,
                            unsigned flags)
{
    const struct rec_entry *entry = rec_node_entry(node);
    if (!entry || fs->is_format_1)
        return;
    if (flags & OPENS_TO_EXECUTE) {
        rec_times_note_exec(fs, thread, entry->name);
        if (g_str_has_prefix(entry->name, "ldconfig"))
            rec_loader_cache_show_all();
    } else if ((flags & O_ACCMODE) == O_RDONLY && !node->new_data && is_import(fs, thread, entry)) {
        g_autofree char *path = rec_node_host_path(node);
        rec_bytecode_import(path, rec_times_view(fs, thread));
    }
}

void rec_purpose_end_open(struct rec_fs *fs, uint32_t thread, int error)
{
    rec_bytecode_import(NULL, REC_TIMES_FIXED);
    if (error != -ESTALE)
        g_hash_table_remove(fs->sources_seen, GUINT_TO_POINTER(thread));
}
