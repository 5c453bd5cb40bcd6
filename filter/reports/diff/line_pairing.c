/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Pairs the lines of two versions of a file by their text. A trace holds no text, and what is on
 * disk may have been edited since, so the lines' code is a check on that, and the fallback.
 */
#include "common/io.h"
#include "source_files.h"

/* So many lines in a row whose code has moved alike are no coincidence. */
#define TELLING_NLINES 3

/* The lines that ran, paired by their code. */
struct by_code {
    GArray *lines[TF_SIDES]; /* uint32_t */
    GPtrArray *hashes[TF_SIDES];
    tf_alignment *alignment;
};

static void pair(struct tf_source_file *const *sides, uint32_t old, uint32_t new)
{
    g_hash_table_insert(sides[TF_OLD]->paired, GUINT_TO_POINTER(old), GUINT_TO_POINTER(new));
    g_hash_table_insert(sides[TF_NEW]->paired, GUINT_TO_POINTER(new), GUINT_TO_POINTER(old));
}

static GPtrArray *without_blanks(const GPtrArray *text)
{
    GPtrArray *lines = g_ptr_array_new_full(text->len, g_free);
    for (guint i = 0; i < text->len; i++) {
        char *line = g_strdup(text->pdata[i]), *end = line;
        for (const char *at = line; *at; at++)
            if (!g_ascii_isspace(*at))
                *end++ = *at;
        *end = '\0';
        g_ptr_array_add(lines, line);
    }
    return lines;
}

static void pair_by_text(struct tf_source_file *const *sides)
{
    g_autoptr(GPtrArray) old = without_blanks(sides[TF_OLD]->text);
    g_autoptr(GPtrArray) new = without_blanks(sides[TF_NEW]->text);
    g_autoptr(tf_alignment) alignment = tf_alignment_new(old->len, new->len);
    tf_align(alignment, (GPtrArray *[]){ old, new });
    tf_align_moved(alignment, (GPtrArray *[]){ old, new });
    tf_align_edited(alignment, (GPtrArray *[]){ old, new });
    for (uint32_t i = 0; i < old->len; i++)
        if (alignment->partners[TF_OLD][i] != TF_UNPAIRED)
            pair(sides, i + 1, alignment->partners[TF_OLD][i] + 1);
}

static struct by_code align_code(struct tf_source_file *const *sides)
{
    struct by_code code;
    for (int side = 0; side < TF_SIDES; side++) {
        code.lines[side] = g_array_new(FALSE, FALSE, sizeof(uint32_t));
        code.hashes[side] = g_ptr_array_new_with_free_func(g_free);
        for (GTreeNode *at = g_tree_node_first(sides[side]->code); at; at = g_tree_node_next(at)) {
            uint32_t line = GPOINTER_TO_UINT(g_tree_node_key(at));
            g_array_append_val(code.lines[side], line);
            g_ptr_array_add(code.hashes[side], g_strdup_printf("%p", g_tree_node_value(at)));
        }
    }
    code.alignment = tf_alignment_new(code.lines[TF_OLD]->len, code.lines[TF_NEW]->len);
    tf_align(code.alignment, code.hashes);
    return code;
}

static void clear_code(struct by_code *code)
{
    for (int side = 0; side < TF_SIDES; side++) {
        g_array_unref(code->lines[side]);
        g_ptr_array_unref(code->hashes[side]);
    }
    tf_alignment_free(code->alignment);
}

static uint32_t old_line_at(const struct by_code *code, uint32_t index)
{
    return g_array_index(code->lines[TF_OLD], uint32_t, index);
}

/* The new line with the same code as that old one, or 0. */
static uint32_t new_line_at(const struct by_code *code, uint32_t index)
{
    uint32_t partner = code->alignment->partners[TF_OLD][index];
    return partner == TF_UNPAIRED ? 0 : g_array_index(code->lines[TF_NEW], uint32_t, partner);
}

/*
 * Whether the code says that the texts are not those that were built. One file on both sides is
 * the likeliest to have been edited, so there a few lines suffice. Code that was compiled with
 * other options has too little in common to say anything.
 */
static bool contradicts_text(const struct by_code *code, const struct tf_source_file *old,
                             bool is_one_file)
{
    uint32_t nagree = 0, nagainst = 0, nrow = 0, longest = 0, nlines = code->lines[TF_OLD]->len;
    int64_t last_shift = 0;
    for (uint32_t i = 0; i < nlines; i++) {
        uint32_t by_code = new_line_at(code, i),
                 by_text = tf_paired_line(old, old_line_at(code, i));
        if (!by_code || (!by_text && !is_one_file))
            continue;
        int64_t shift = (int64_t)by_code - by_text;
        nrow = !shift ? 0 : shift == last_shift ? nrow + 1 : 1;
        longest = MAX(longest, nrow);
        last_shift = shift;
        *(shift ? &nagainst : &nagree) += 1;
    }
    if (2 * (nagree + nagainst) < nlines)
        return false;
    return is_one_file ? longest >= TELLING_NLINES || nrow >= TELLING_NLINES - 1
                       : nagainst > nagree;
}

/* Lines between two that moved alike moved so too. Returns whether anything differs. */
static bool pair_by_code(const struct by_code *code, struct tf_source_file *const *sides,
                         uint32_t nlines)
{
    bool differs = code->lines[TF_OLD]->len != code->lines[TF_NEW]->len;
    uint32_t last_old = 0, last_new = 0;
    for (uint32_t i = 0; i < code->lines[TF_OLD]->len; i++) {
        uint32_t old = old_line_at(code, i), new = new_line_at(code, i);
        differs |= old != new;
        if (!new)
            continue;
        uint32_t length = old - last_old == new - last_new ? MIN(old - last_old, nlines) : 1;
        for (uint32_t back = 0; back < length; back++)
            pair(sides, old - back, new - back);
        last_old = old;
        last_new = new;
    }
    for (; last_new && last_old < nlines; last_old++)
        pair(sides, last_old + 1, ++last_new);
    return differs;
}

static bool is_one_build(const tf_source_files *files, struct tf_source_file *const *sides)
{
    if (sides[TF_OLD]->module == TR_NONE || sides[TF_NEW]->module == TR_NONE)
        return false;
    const struct tr_module *old =
        tr_module_at(files->profiles[TF_OLD]->tables, sides[TF_OLD]->module);
    const struct tr_module *new =
        tr_module_at(files->profiles[TF_NEW]->tables, sides[TF_NEW]->module);
    return (*old->sha256 && g_str_equal(old->sha256, new->sha256)) ||
           (*old->build_id && g_str_equal(old->build_id, new->build_id));
}

/* As far as text or code tell, and no further than any real file goes. */
static uint32_t count_lines(const struct by_code *code, struct tf_source_file *const *sides)
{
    enum { MAX_NLINES = 1 << 20 };
    uint32_t nlines = 0;
    for (int side = 0; side < TF_SIDES; side++) {
        const GArray *lines = code->lines[side];
        nlines = MAX(nlines, sides[side]->text->len);
        nlines = MAX(nlines, lines->len ? g_array_index(lines, uint32_t, lines->len - 1) : 0);
    }
    return MIN(nlines, MAX_NLINES);
}

static bool try_text(tf_source_files *files, const struct by_code *code,
                     struct tf_source_file *const *sides)
{
    struct tf_source_file *old = sides[TF_OLD], *new = sides[TF_NEW];
    if (!old->text->len || !new->text->len)
        return false;
    bool is_one_file = tr_is_same_file(old->found, new->found);
    pair_by_text(sides);
    if ((is_one_file && (old->is_doubtful || new->is_doubtful)) ||
        contradicts_text(code, old, is_one_file)) {
        g_hash_table_remove_all(old->paired);
        g_hash_table_remove_all(new->paired);
        g_ptr_array_set_size(new->is_doubtful && !old->is_doubtful ? new->text : old->text, 0);
        return false;
    }
    for (int side = 0; side < TF_SIDES; side++)
        if (sides[side]->is_doubtful)
            tf_notes_add(files->comparison->warnings, tf_base_name(sides[side]->name),
                         "the %s text is newer than its build, so lines may be paired wrongly",
                         tf_side_words[side]);
    return true;
}

void tf_pair_lines(tf_source_files *files, struct tf_source_file *const *sides)
{
    struct by_code code = align_code(sides);
    uint32_t nlines = count_lines(&code, sides);
    if (is_one_build(files, sides))
        for (uint32_t line = 1; line <= nlines; line++)
            pair(sides, line, line);
    else if (!try_text(files, &code, sides) && pair_by_code(&code, sides, nlines))
        g_ptr_array_add(files->paired_by_code, (char *)tf_base_name(sides[TF_NEW]->name));
    clear_code(&code);
}
