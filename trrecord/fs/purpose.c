/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "purpose.h"

#include <errno.h>
#include <fcntl.h>

#include "bytecode.h"
#include "loader_cache.h"

#define OPENS_TO_EXECUTE 040 /* Linux's __FMODE_EXEC */

/* What a thread has looked up since it last opened a file. */
struct lookups {
    GHashTable *sources; /* the last entry of each name */
    GHashTable *caches;  /* how often, by entry */
};

static bool has_suffix(const struct rec_entry *entry, const char *suffix)
{
    return entry && g_str_has_suffix(entry->name, suffix);
}

bool rec_purpose_watches(const struct rec_fs *fs, const struct rec_node *node)
{
    const struct rec_entry *entry = rec_node_entry(node);
    return !fs->is_format_1 && !S_ISDIR(node->mode) &&
           (has_suffix(entry, ".py") || has_suffix(entry, ".pyc"));
}

void rec_purpose_free_lookups(void *pointer)
{
    struct lookups *lookups = pointer;
    g_hash_table_unref(lookups->sources);
    g_hash_table_unref(lookups->caches);
    g_free(lookups);
}

static struct lookups *lookups_of(struct rec_fs *fs, uint32_t thread)
{
    struct lookups *lookups = g_hash_table_lookup(fs->lookups, GUINT_TO_POINTER(thread));
    if (!lookups) {
        lookups = g_new(struct lookups, 1);
        *lookups = (struct lookups){ g_hash_table_new(g_str_hash, g_str_equal),
                                     g_hash_table_new(NULL, NULL) };
        g_hash_table_insert(fs->lookups, GUINT_TO_POINTER(thread), lookups);
    }
    return lookups;
}

void rec_purpose_note_lookup(struct rec_fs *fs, uint32_t thread, struct rec_entry *entry)
{
    if (has_suffix(entry, ".py"))
        g_hash_table_insert(lookups_of(fs, thread)->sources, entry->name, entry);
    if (has_suffix(entry, ".pyc")) {
        GHashTable *caches = lookups_of(fs, thread)->caches;
        g_hash_table_insert(
            caches, entry,
            GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(caches, entry)) + 1));
    }
}

/*
 * Python 3 looks a source up, and then opens its cache unseen. What copies files looks at each
 * first, or opens each as it goes. Python 2 is like those, so only its name tells.
 */
static const struct rec_entry *imported_source(struct rec_fs *fs, uint32_t thread,
                                               const struct rec_entry *cache)
{
    g_autofree char *name = g_strdup_printf("%.*s.py", (int)strcspn(cache->name, "."), cache->name);
    if (strlen(cache->name) == strlen(name) + 1)
        return fs->runs_python_2 ? g_hash_table_lookup(cache->dir->entries, name) : NULL;
    const struct lookups *lookups = lookups_of(fs, thread);
    return GPOINTER_TO_UINT(g_hash_table_lookup(lookups->caches, cache)) <= 1
               ? g_hash_table_lookup(lookups->sources, name)
               : NULL;
}

static void note_exec(struct rec_fs *fs, uint32_t thread, const char *name)
{
    rec_times_note_exec(fs, thread, name);
    fs->runs_python_2 |= g_str_has_prefix(name, "python2");
    if (g_str_has_prefix(name, "ldconfig"))
        rec_loader_cache_show_all();
}

static void note_read(struct rec_fs *fs, uint32_t thread, const struct rec_entry *entry)
{
    const struct rec_entry *source = has_suffix(entry, ".pyc") && !entry->node->new_data
                                         ? imported_source(fs, thread, entry)
                                         : NULL;
    if (!source || !source->node)
        return;
    g_autofree char *cache_path = rec_node_host_path(entry->node);
    g_autofree char *source_path = source->node->new_data ? NULL : rec_node_host_path(source->node);
    rec_bytecode_import(cache_path, source_path, rec_times_view(fs, thread));
}

void rec_purpose_begin_open(struct rec_fs *fs, uint32_t thread, const struct rec_node *node,
                            unsigned flags)
{
    const struct rec_entry *entry = rec_node_entry(node);
    if (!entry || fs->is_format_1)
        return;
    if (flags & OPENS_TO_EXECUTE)
        note_exec(fs, thread, entry->name);
    else if ((flags & O_ACCMODE) == O_RDONLY)
        note_read(fs, thread, entry);
}

void rec_purpose_end_open(struct rec_fs *fs, uint32_t thread, int error)
{
    rec_bytecode_import(NULL, NULL, REC_TIMES_FIXED);
    if (error != -ESTALE)
        g_hash_table_remove(fs->lookups, GUINT_TO_POINTER(thread));
}
