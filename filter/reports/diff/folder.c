/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The traces in a folder. */
#include <string.h>

#include "filter/print/output_file.h"
#include "parts.h"

#define SUFFIX ".gz"

bool tf_is_folder(const char *path)
{
    return !g_str_equal(path, "-") && g_file_test(path, G_FILE_TEST_IS_DIR);
}

static size_t stem_length(const char *name)
{
    size_t length = strlen(name), stem = length - MIN(length, strlen(SUFFIX));
    return g_ascii_strcasecmp(name + stem, SUFFIX) == 0 ? stem : length;
}

json_t *tf_trace_name(const char *file_name)
{
    return tf_cell_take(g_strndup(file_name, stem_length(file_name)));
}

/* A hidden file may be a draft that is still being written. */
static bool add_traces(GTree *traces, const char *folder, const char *prefix, GError **error)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, error);
    for (const char *entry; listing && (entry = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, entry, NULL);
        g_autofree char *inner = g_build_filename(prefix, entry, NULL);
        g_autoptr(json_t) name = tf_trace_name(inner);
        if (*entry == '.')
            continue;
        if (tf_is_folder(path)) {
            if (!g_file_test(path, G_FILE_TEST_IS_SYMLINK) &&
                !add_traces(traces, path, inner, error))
                return false;
        } else if (entry[stem_length(entry)]) {
            const char *twin = g_tree_lookup(traces, json_string_value(name));
            if (twin)
                return tf_fail(error, "%s and %s would be one benchmark", twin, path);
            g_tree_insert(traces, g_strdup(json_string_value(name)), g_steal_pointer(&path));
        }
    }
    return listing;
}

static int by_name(const void *a, const void *b, void *data G_GNUC_UNUSED)
{
    return strcmp(a, b);
}

GTree *tf_folder_traces(const char *folder, const struct tf_options *options, GError **error)
{
    g_autoptr(GTree) traces = g_tree_new_full(by_name, NULL, g_free, g_free);
    if (!add_traces(traces, folder, "", error))
        return NULL;
    for (GTreeNode *node = g_tree_node_first(traces); node; node = g_tree_node_next(node))
        if (!tf_output_file_spares(options->output_path, g_tree_node_value(node), error))
            return NULL;
    if (g_tree_nnodes(traces))
        return g_steal_pointer(&traces);
    (void)tf_fail(error, "%s holds no trace whose name ends in " SUFFIX, folder);
    return NULL;
}
