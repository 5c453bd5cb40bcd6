/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which rows of the two sides are the same function, line or instruction. */
#include <string.h>

#include "filter/source/source_text.h"
#include "source_files.h"
#include "tables.h"

/* Where a branch leads and where data lies, both of which any edit moves. */
#define ADDRESSES                                                                                  \
    "(?:^| )(?:j|call|loop)\\w* \\K0x\\w+$|-?(?:0x)?\\w+(?=\\(%rip\\))|(?<=rip) [-+] \\w+"

static const char *const name_columns[] = { "function", "caller", "callee", NULL };

static void add_names(tf_pairing *pairing, enum tf_side side, const json_t *row)
{
    for (const char *const *column = name_columns; *column; column++)
        if (tf_text_at(row, *column))
            tf_pairing_add(pairing, side, tf_text_at(row, *column));
}

static bool calls_itself(const json_t *row)
{
    return json_equal(json_object_get(row, "caller"), json_object_get(row, "callee"));
}

/* A call from a function to a part of itself that now shares its name is dropped. */
static void unify_names(GArray *renames, json_t *const *rows)
{
    g_autoptr(tf_pairing) pairing = tf_pairing_new(renames, true);
    for (int side = 0; side < TF_SIDES; side++)
        for (size_t i = 0; i < json_array_size(rows[side]); i++)
            add_names(pairing, side, json_array_get(rows[side], i));
    for (int side = 0; side < TF_SIDES; side++) {
        for (size_t i = json_array_size(rows[side]); i-- > 0;) {
            json_t *row = json_array_get(rows[side], i);
            bool is_inner = tf_text_at(row, "callee") &&
                            strlen(tf_text_at(row, "callee")) > strlen(tf_text_at(row, "caller"));
            for (const char *const *column = name_columns; *column; column++)
                if (tf_text_at(row, *column))
                    json_object_set_new(
                        row, *column,
                        tf_cell_text(tf_pairing_row(pairing, side, tf_text_at(row, *column))));
            if (is_inner && calls_itself(row))
                json_array_remove(rows[side], i);
        }
    }
}

static void key_by_columns(const struct tf_table_kind *kind, json_t *row)
{
    g_autoptr(GString) key = g_string_new(NULL);
    for (const char *const *column = kind->keys; *column; column++)
        g_string_append_printf(key, "%s\n",
                               tf_text_at(row, *column) ? tf_text_at(row, *column) : "");
    json_object_set_new(row, TF_ROW_KEY, json_string(key->str));
}

/* Code with no line is told apart only from what is unlogged. */
static void key_by_line(tf_source_files *files, enum tf_side side, json_t *row)
{
    const struct tf_source_file *file = tf_source_file_of(files, side, row);
    uint32_t line = tf_number_at(row, "line"), partner = file ? tf_paired_line(file, line) : 0;
    const char *texts[TF_SIDES];
    texts[side] = file ? tf_source_line(file->text, line) : NULL;
    texts[!side] = partner ? tf_source_line(file->partner->text, partner) : NULL;
    bool is_edited = texts[TF_OLD] && texts[TF_NEW] && !g_str_equal(texts[TF_OLD], texts[TF_NEW]);
    json_object_set_new(row, "source", tf_cell_text(texts[texts[TF_NEW] ? TF_NEW : TF_OLD]));
    json_object_set_new(row, "old_source", tf_cell_text(is_edited ? texts[TF_OLD] : NULL));
    json_object_set_new(row, "old_line", tf_cell_id(side == TF_OLD ? line : partner));
    json_object_set_new(row, "line", tf_cell_id(side == TF_NEW ? line : partner));
    if (side == TF_OLD && file && file->partner)
        json_object_set_new(row, "file", json_string(file->partner->name));
    json_object_set_new(row, TF_ROW_KEY,
                        json_sprintf("%lld %lld %s", tf_number_at(row, "old_line"),
                                     tf_number_at(row, "line"),
                                     tf_text_at(row, "file") ? tf_text_at(row, "file") : ""));
}

/* With `exactly`, all but addresses must agree; else only the mnemonic. */
static GPtrArray *describe_insns(const json_t *rows, bool with_lines, bool exactly)
{
    g_autoptr(GRegex) ignored = g_regex_new(exactly ? ADDRESSES : " .*", G_REGEX_RAW, 0, NULL);
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        g_autofree char *code =
            g_regex_replace_literal(ignored, tf_text_at(row, "disassembly"), -1, 0, "", 0, NULL);
        g_ptr_array_add(texts, g_strjoin("\n", tf_text_at(row, "function"), code,
                                         with_lines ? tf_text_at(row, TF_ROW_KEY) : NULL, NULL));
    }
    return texts;
}

/*
 * Instructions of the same line come first, so that an instruction pairs with one of another line
 * only where that was edited.
 */
static void key_by_insn(json_t *const *rows)
{
    static const struct {
        bool with_lines, exactly, may_move;
    } passes[] = {
        { true, true, false }, { true, false, false }, { false, true, false }, { true, true, true }
    };
    g_autoptr(tf_alignment) alignment =
        tf_alignment_new(json_array_size(rows[TF_OLD]), json_array_size(rows[TF_NEW]));
    for (size_t i = 0; i < G_N_ELEMENTS(passes); i++) {
        g_autoptr(GPtrArray) old =
            describe_insns(rows[TF_OLD], passes[i].with_lines, passes[i].exactly);
        g_autoptr(GPtrArray) new =
            describe_insns(rows[TF_NEW], passes[i].with_lines, passes[i].exactly);
        (passes[i].may_move ? tf_align_moved : tf_align)(alignment, (GPtrArray *[]){ old, new });
    }
    for (uint32_t i = 0; i < alignment->lengths[TF_NEW]; i++) {
        json_t *row = json_array_get(rows[TF_NEW], i);
        json_t *old = json_array_get(rows[TF_OLD], alignment->partners[TF_NEW][i]);
        json_object_set_new(row, TF_ROW_KEY, json_sprintf("new %u", i));
        json_object_set_new(row, "old_address", tf_cell_at(old, "address"));
        json_object_set_new(row, "old_disassembly", tf_cell_at(old, "disassembly"));
        json_object_set(old, TF_ROW_KEY, json_object_get(row, TF_ROW_KEY));
    }
    for (uint32_t i = 0; i < alignment->lengths[TF_OLD]; i++) {
        json_t *row = json_array_get(rows[TF_OLD], i);
        if (alignment->partners[TF_OLD][i] == TF_UNPAIRED)
            json_object_update_new(
                row, json_pack("{s:o, s:O, s:O, s:n}", TF_ROW_KEY, json_sprintf("old %u", i),
                               "old_address", json_object_get(row, "address"), "old_disassembly",
                               json_object_get(row, "disassembly"), "address"));
    }
}

static bool has_lines(const json_t *rows)
{
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (tf_number_at(json_array_get(rows, i), "line"))
            return true;
    return false;
}

/* In a file's listing: old lines that neither stayed nor had code, and other files of its name. */
static void drop_old_text(json_t *const *rows)
{
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < json_array_size(rows[TF_NEW]); i++)
        g_hash_table_add(listed, (char *)tf_text_at(json_array_get(rows[TF_NEW], i), "file"));
    for (size_t i = 0; i < json_array_size(rows[TF_OLD]); i++) {
        json_t *row = json_array_get(rows[TF_OLD], i);
        if (tf_count_at(row, "instructions") < 0 ||
            !g_hash_table_contains(listed, tf_text_at(row, "file")))
            json_object_del(row, TF_ROW_KEY);
    }
}

bool tf_rows_add_keys(struct tf_comparison *comparison, tf_profile *const *profiles,
                      const struct tf_table_kind *kind, json_t *const *rows, GError **error)
{
    unify_names(comparison->settings->renames, rows);
    bool of_insns = json_object_get(json_array_get(rows[TF_NEW], 0), "disassembly");
    for (int side = 0; !*kind->keys && !of_insns && side < TF_SIDES; side++)
        if (!has_lines(rows[side]) && has_lines(rows[!side]))
            return tf_fail(error,
                           "the %s run has no source lines; it needs its own build, made with -g, "
                           "and --elf names a copy of that",
                           tf_side_words[side]);
    tf_source_files *files = *kind->keys ? NULL : tf_source_files_new(comparison, profiles, rows);
    for (int side = 0; side < TF_SIDES; side++) {
        for (size_t i = 0; i < json_array_size(rows[side]); i++) {
            if (files)
                key_by_line(files, side, json_array_get(rows[side], i));
            else
                key_by_columns(kind, json_array_get(rows[side], i));
        }
    }
    if (!files)
        return true;
    tf_source_files_finish(files);
    if (of_insns)
        key_by_insn(rows);
    else if (tf_table_is_listing(kind))
        drop_old_text(rows);
    return true;
}
