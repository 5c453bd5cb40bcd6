/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "report.h"

#include <errno.h>
#include <string.h>

#include "root.h"

/* What tools leave behind for their own use. */
#define LEFTOVERS "^/tmp/(jit-\\d+\\.dump$|hsperfdata_[^/]+(/|$))|(^|/)__pycache__(/|$)"

char *rec_fs_portable_path(const char *guest_path)
{
    const char *rest = guest_path;
    unsigned depth = 0;
    for (; depth < REC_CWD_BRANCH; depth++) {
        const char *next =
            rec_path_below(depth + 1 == REC_CWD_BRANCH ? REC_CHAIN_END : REC_CHAIN_STEP, rest);
        if (!next)
            break;
        rest = next;
    }
    if (depth == 0)
        return g_strdup(guest_path);
    GString *path = g_string_new(NULL);
    for (; depth < REC_CWD_BRANCH; depth++)
        g_string_append(path, "/..");
    g_string_append(path, rest);
    if (path->len <= 1)
        g_string_assign(path, "/.");
    return g_string_free(g_string_erase(path, 0, 1), false);
}

static char *node_path(const struct rec_fs *fs, const struct rec_node *node)
{
    if (node == fs->stdin_file)
        return g_strdup(TR_GUEST_STDIN);
    const struct rec_entry *entry = rec_node_entry(node);
    return entry ? rec_entry_portable_path(fs, entry) : g_strdup("(deleted)");
}

void rec_report_input(struct rec_fs *fs, const struct rec_node *node)
{
    g_autofree char *path = node_path(fs, node);
    g_ptr_array_add(fs->inputs, g_strconcat(node->sha256, " ", path, NULL));
}

void rec_report_refusal(struct rec_fs *fs, struct rec_node *node)
{
    if (!node->refused)
        g_ptr_array_add(fs->refused_files, node_path(fs, node));
    node->refused = true;
}

/* EINTR: the run is ending, and the copy that was given up would have ended with it. */
void rec_report_failed_write(struct rec_node *node, int error)
{
    if (!node->write_error && error != -EINTR)
        node->write_error = error;
}

GPtrArray *rec_fs_failed_writes(const struct rec_fs *fs)
{
    GPtrArray *failures = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < fs->nodes->len; i++) {
        const struct rec_node *node = fs->nodes->pdata[i];
        g_autofree char *path = node->write_error ? node_path(fs, node) : NULL;
        if (path)
            g_ptr_array_add(failures,
                            g_strdup_printf("%s (%s)", path, g_strerror(-node->write_error)));
    }
    return failures;
}

static GPtrArray *paths_where(const struct rec_fs *fs, size_t flag_offset)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < fs->nodes->len; i++)
        if (G_STRUCT_MEMBER(bool, fs->nodes->pdata[i], flag_offset))
            g_ptr_array_add(paths, node_path(fs, fs->nodes->pdata[i]));
    return paths;
}

GPtrArray *rec_fs_unsteady_files(const struct rec_fs *fs)
{
    return paths_where(fs, offsetof(struct rec_node, was_unsteady));
}

GPtrArray *rec_fs_timeless_files(const struct rec_fs *fs)
{
    return paths_where(fs, offsetof(struct rec_node, lost_its_time));
}

void rec_report_change(struct rec_fs *fs, struct rec_entry *entry)
{
    if (entry && !rec_entry_is_through(entry) && !entry->touched) {
        entry->touched = true;
        g_ptr_array_add(fs->touched_entries, entry);
    }
}

static bool differs_from_host(const struct rec_entry *entry)
{
    const struct rec_node *node = entry->node;
    if (node != entry->original)
        return true;
    return node && !node->through && (node->new_data || node->new_status);
}

static bool is_temporary(const struct rec_entry *entry, const char *path, const GRegex *leftovers)
{
    if (entry->original || entry->guest_only)
        return entry->guest_only;
    bool in_temporary_dir = g_str_has_prefix(path, "/tmp/") || g_str_has_prefix(path, "/var/tmp/");
    return S_ISFIFO(entry->node->mode) || S_ISSOCK(entry->node->mode) ||
           (entry->temporary && in_temporary_dir) || g_regex_match(leftovers, path, 0, NULL);
}

GPtrArray *rec_fs_lost_changes(const struct rec_fs *fs)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GRegex) leftovers = g_regex_new(LEFTOVERS, G_REGEX_RAW, 0, NULL);
    for (unsigned i = 0; i < fs->touched_entries->len; i++) {
        const struct rec_entry *entry = fs->touched_entries->pdata[i];
        /* What was in a removed directory has no path: the directory stands for it. */
        g_autofree char *path =
            differs_from_host(entry) ? rec_entry_portable_path(fs, entry) : NULL;
        if (path && !is_temporary(entry, path, leftovers))
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
    return paths;
}

static int compare_pids(const void *a, const void *b)
{
    uint32_t one = *(const uint32_t *)a, other = *(const uint32_t *)b;
    return (one > other) - (one < other);
}

GArray *rec_fs_perf_maps(const struct rec_fs *fs)
{
    GArray *pids = g_array_new(false, false, sizeof(uint32_t));
    if (!fs->tmp)
        return pids;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, fs->tmp->entries);
    for (void *value; g_hash_table_iter_next(&iterator, NULL, &value);) {
        const struct rec_entry *entry = value;
        uint32_t pid = rec_perf_map_pid(entry->name);
        if (pid && entry->node)
            g_array_append_val(pids, pid);
    }
    g_array_sort(pids, compare_pids);
    return pids;
}

static GPtrArray *copy_strings(const GPtrArray *strings)
{
    GPtrArray *copy = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < strings->len; i++)
        g_ptr_array_add(copy, g_strdup(strings->pdata[i]));
    return copy;
}

GPtrArray *rec_fs_inputs(const struct rec_fs *fs)
{
    return copy_strings(fs->inputs);
}

GPtrArray *rec_fs_sought_files(const struct rec_fs *fs)
{
    return copy_strings(fs->sought_files);
}

GPtrArray *rec_fs_refused_files(const struct rec_fs *fs)
{
    return copy_strings(fs->refused_files);
}
