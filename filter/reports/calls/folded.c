/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One line for each call stack: its functions from the root, then its own cost. */
#include <inttypes.h>
#include <string.h>

#include "common/text.h"
#include "reports.h"
#include "tree.h"

/* The format has no escapes. A semicolon would split a name, and a last number pass for a cost. */
static char *fold_name(const char *name)
{
    g_autofree char *printable = tr_printable(name);
    GString *text = g_string_new(printable);
    g_string_replace(text, ";", "\\x3b", 0);
    const char *blank = strrchr(text->str, ' ');
    if (blank && !blank[1 + strspn(blank + 1, "0123456789.")]) {
        gssize at = blank - text->str;
        g_string_insert(g_string_erase(text, at, 1), at, "\\x20");
    }
    return g_string_free(text, FALSE);
}

static void print_stack(const tf_tree *tree, uint32_t leaf, const GPtrArray *names, FILE *file)
{
    uint32_t depth = tf_node_at(tree, leaf)->depth;
    g_autofree const char **path = g_new(const char *, depth);
    for (uint32_t i = depth, node = leaf; i-- > 0; node = tf_node_at(tree, node)->parent) {
        uint32_t function = tf_node_at(tree, node)->function;
        path[i] = function == TF_PRUNED ? TF_PRUNED_NAME : names->pdata[function];
    }
    for (uint32_t i = 0; i < depth; i++) {
        fputs(path[i], file);
        fputc(i + 1 < depth ? ';' : ' ', file);
    }
    fprintf(file, "%" PRIu64 "\n", tf_node_at(tree, leaf)->self);
}

bool tf_export_folded(const tf_profile *profile, const struct tf_output *output, GError **error)
{
    g_autoptr(tf_tree) tree = tf_tree_new(profile, NULL, error);
    if (!tree)
        return false;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (uint32_t function = 0; function < profile->functions->list->len; function++)
        g_ptr_array_add(names, fold_name(tf_function_name(profile->functions, function)));
    for (uint32_t node = 0; node < tree->nodes.rows->len && !ferror(output->file); node++)
        if (tf_node_at(tree, node)->self)
            print_stack(tree, node, names, output->file);
    return true;
}
