/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "source_files.h"

#include <string.h>

#include "common/hash.h"
#include "common/text.h"
#include "filter/names/traits.h"
#include "filter/source/settings.h"
#include "filter/source/source_text.h"

static void free_file(void *data)
{
    struct tf_source_file *file = data;
    g_free(file->name);
    g_free(file->found);
    g_tree_unref(file->code);
    g_clear_pointer(&file->text, g_ptr_array_unref);
    g_hash_table_unref(file->paired);
    g_free(file);
}

static int by_number(const void *a, const void *b)
{
    return tf_compare(GPOINTER_TO_UINT(a), GPOINTER_TO_UINT(b));
}

static struct tf_source_file *add_file(GHashTable *by_name, const char *path, uint32_t module)
{
    g_autoptr(json_t) name = tf_cell_text(path);
    struct tf_source_file *file = g_hash_table_lookup(by_name, json_string_value(name));
    if (file)
        return file;
    file = g_new(struct tf_source_file, 1);
    *file =
        (struct tf_source_file){ g_strdup(json_string_value(name)), g_intern_string(path), module,
                                 g_tree_new(by_number), .paired = g_hash_table_new(NULL, NULL) };
    g_hash_table_insert(by_name, file->name, file);
    return file;
}

/* Registers and order change with the code around a line, and its mnemonics seldom do. */
static void add_code(tf_source_files *files, enum tf_side side)
{
    const struct tr_tables *tables = files->profiles[side]->tables;
    struct tf_source_file *file = NULL;
    for (uint32_t i = 0; i < tables->insns->len; i++) {
        const struct tr_insn *insn = tr_insn_at(tables, i);
        struct tf_line line = tf_sources_line(files->sources[side], i);
        if (!line.file || !line.number)
            continue;
        if (!file || file->path != line.file)
            file = add_file(files->by_name[side], line.file, insn->module);
        void *key = GUINT_TO_POINTER(line.number);
        guint hash = GPOINTER_TO_UINT(g_tree_lookup(file->code, key)) +
                     tr_hash_mix(0, g_str_hash(tf_insn_traits(insn).mnemonic));
        g_tree_insert(file->code, key, GUINT_TO_POINTER(hash));
    }
}

/* The last `depth` parts of a path, or all that it has. */
static const char *tail_of(const char *path, int depth)
{
    const char *tail = path + strlen(path);
    for (; tail > path; tail--)
        if (tail[-1] == '/' && !--depth)
            break;
    return tail;
}

/* Pairs the files that are alone on their side in having some tail. Depth 0 is no tail at all. */
static void pair_by_tail(tf_source_files *files, int depth)
{
    GHashTable *by_tail[TF_SIDES];
    GHashTableIter iter;
    void *tail, *value;
    for (int side = 0; side < TF_SIDES; side++) {
        by_tail[side] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        for (g_hash_table_iter_init(&iter, files->by_name[side]);
             g_hash_table_iter_next(&iter, NULL, &value);) {
            const struct tf_source_file *file = value;
            if (file->partner)
                continue;
            g_autofree char *name = tf_renamed(
                side == TF_OLD ? files->comparison->settings->renames : NULL, file->name, TF_NEW);
            tail = g_strdup(depth ? tail_of(name, depth) : "");
            g_hash_table_insert(by_tail[side], tail,
                                g_hash_table_contains(by_tail[side], tail) ? NULL : value);
        }
    }
    for (g_hash_table_iter_init(&iter, by_tail[TF_OLD]);
         g_hash_table_iter_next(&iter, &tail, &value);) {
        struct tf_source_file *old = value, *new = g_hash_table_lookup(by_tail[TF_NEW], tail);
        if (old && new) {
            old->partner = new;
            new->partner = old;
        }
    }
    g_hash_table_unref(by_tail[TF_OLD]);
    g_hash_table_unref(by_tail[TF_NEW]);
}

tf_source_files *tf_source_files_new(struct tf_comparison *comparison, tf_profile *const *profiles,
                                     json_t *const *rows)
{
    enum { MAX_TAIL_DEPTH = 8 };
    tf_source_files *files = g_new(tf_source_files, 1);
    *files = (tf_source_files){ comparison, profiles, .paired_by_code = g_ptr_array_new() };
    for (int side = 0; side < TF_SIDES; side++) {
        files->sources[side] = tf_sources_new_quiet(profiles[side]);
        files->by_name[side] = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_file);
        add_code(files, side);
        for (size_t i = 0; i < json_array_size(rows[side]); i++)
            if (tf_number_at(json_array_get(rows[side], i), "line"))
                add_file(files->by_name[side], tf_text_at(json_array_get(rows[side], i), "file"),
                         TR_NONE);
    }
    pair_by_tail(files, G_MAXINT);
    for (int depth = MAX_TAIL_DEPTH; depth >= 0; depth--)
        pair_by_tail(files, depth);
    return files;
}

void tf_source_files_finish(tf_source_files *files)
{
    g_autofree char *list = tr_first_few(files->paired_by_code);
    if (files->paired_by_code->len)
        tf_notes_add(files->comparison->warnings, "",
                     "the lines of %s are paired by their code, which may be wrong, as the text "
                     "that was built is gone or edited; --old-source-dir DIR names the old text, "
                     "and --source-dir the new",
                     list);
    for (int side = 0; side < TF_SIDES; side++) {
        const GPtrArray *problems = tf_sources_warnings(files->sources[side]);
        for (guint i = 0; i < problems->len; i++)
            tf_notes_add(files->comparison->warnings, "", "%s: %s", tf_side_words[side],
                         (char *)problems->pdata[i]);
        g_hash_table_unref(files->by_name[side]);
        tf_sources_free(files->sources[side]);
    }
    g_ptr_array_unref(files->paired_by_code);
    g_free(files);
}

/* A folder that the user names is often a fresh checkout, whose times say nothing. */
static void read_file(tf_source_files *files, enum tf_side side, struct tf_source_file *file)
{
    const char *folder = side == TF_OLD
                             ? files->comparison->settings->old_source_dir
                             : tf_code_settings(files->profiles[side]->options)->source_dir;
    g_autofree char *in_place = tf_source_find_under(NULL, file->path);
    file->is_read = true;
    file->found = tf_source_find_under(folder, file->path);
    file->text = tf_source_lines(file->found);
    file->is_doubtful = in_place && g_str_equal(in_place, file->found) &&
                        tf_source_is_newer(files->sources[side], file->module, file->found);
}

const struct tf_source_file *tf_source_file_of(tf_source_files *files, enum tf_side side,
                                               const json_t *row)
{
    if (!tf_number_at(row, "line"))
        return NULL;
    struct tf_source_file *file =
        g_hash_table_lookup(files->by_name[side], tf_text_at(row, "file"));
    if (file->is_read)
        return file;
    read_file(files, side, file);
    if (file->partner) {
        read_file(files, !side, file->partner);
        struct tf_source_file *sides[TF_SIDES];
        sides[side] = file;
        sides[!side] = file->partner;
        tf_pair_lines(files, sides);
    }
    return file;
}
