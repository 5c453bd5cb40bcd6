/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "labels.h"

#include "filter/base/ranking.h"

/* Processes share symbols, so rows could otherwise far outnumber what the trace holds. */
#define MAX_NROWS (1U << 24)

/* An address that ran, however often its code was rewritten. */
struct address_count {
    uint32_t module;
    uint64_t address, count;
    uint32_t owner;
};

static int by_address(const void *left, const void *right)
{
    const struct address_count *a = left, *b = right;
    if (a->module != b->module)
        return tf_compare(a->module, b->module);
    return tf_compare(a->address, b->address);
}

static void merge_rewritten(GArray *rows)
{
    struct address_count *all = (struct address_count *)rows->data;
    guint nkept = 0;
    for (guint i = 0; i < rows->len; i++) {
        if (nkept && by_address(&all[nkept - 1], &all[i]) == 0)
            all[nkept - 1].count += all[i].count;
        else
            all[nkept++] = all[i];
    }
    g_array_set_size(rows, nkept);
}

static GArray *count_addresses(const tf_profile *profile, const struct tf_counts *counts)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(struct address_count));
    for (guint i = 0; i < counts->ran->len; i++) {
        uint32_t number = tf_counts_ran_at(counts, i);
        const struct tr_insn *insn = tr_insn_at(profile->tables, number);
        struct address_count row = { insn->module, tf_insn_address(profile->tables, insn),
                                     counts->insns[number],
                                     tf_insn_symbol(profile->names, number) };
        g_array_append_val(rows, row);
    }
    g_array_sort(rows, by_address);
    merge_rewritten(rows);
    return rows;
}

/* By symbol: the next in its owner's list, which starts at the owner and ends with TR_NONE. */
static uint32_t *link_symbols(const struct tr_tables *tables)
{
    uint32_t *next = g_new(uint32_t, tables->symbols->len);
    for (uint32_t symbol = 0; symbol < tables->symbols->len; symbol++) {
        uint32_t owner = tr_symbol_at(tables, symbol)->owner;
        next[symbol] = owner == TR_NONE ? TR_NONE : next[owner];
        if (owner != TR_NONE)
            next[owner] = symbol;
    }
    return next;
}

static void rank_symbol(GArray *ranking, const struct tr_tables *tables, const GArray *rows,
                        uint32_t process, uint32_t number)
{
    const struct tr_symbol *symbol = tr_symbol_at(tables, number);
    if (symbol->kind == TR_SYMBOL_STUB)
        return;
    struct address_count key = { .module = symbol->module, .address = symbol->address };
    const struct address_count *row = bsearch(&key, rows->data, rows->len, sizeof key, by_address);
    tf_ranking_add(ranking, (struct tf_rank){ row ? row->count : 0, symbol->address, number,
                                              .process = process });
}

struct label_search {
    const tf_profile *profile;
    GArray *ranking;
    const uint32_t *next;
    uint32_t *done_in; /* by symbol: a process plus 1 */
    uint64_t nvisited;
};

static void rank_process(const struct tf_counts *counts, void *data)
{
    struct label_search *search = data;
    g_autoptr(GArray) rows = count_addresses(search->profile, counts);
    for (guint i = 0; i < rows->len && search->nvisited <= MAX_NROWS; i++) {
        uint32_t symbol = g_array_index(rows, struct address_count, i).owner;
        if (symbol == TR_NONE || search->done_in[symbol] == counts->process + 1)
            continue;
        search->done_in[symbol] = counts->process + 1;
        for (; symbol != TR_NONE; symbol = search->next[symbol], search->nvisited++)
            rank_symbol(search->ranking, counts->tables, rows, counts->process, symbol);
    }
}

GArray *tf_labels_rank(const tf_profile *profile, GError **error)
{
    g_autofree uint32_t *next = link_symbols(profile->tables);
    g_autofree uint32_t *done_in = g_new0(uint32_t, profile->tables->symbols->len);
    g_autoptr(GArray) ranking = tf_ranking_new();
    struct label_search search = { profile, ranking, next, .done_in = done_in };
    if (!tf_counts_each_process(profile->counts, rank_process, &search, error))
        return NULL;
    if (search.nvisited > MAX_NROWS) {
        (void)tf_fail(error, "more than %u labels; choose one process with --space N", MAX_NROWS);
        return NULL;
    }
    tf_ranking_sort(ranking);
    return g_steal_pointer(&ranking);
}

/* Marks the modules that ran. With `programs`, only those that have one of these paths. */
static bool mark_modules(const tf_profile *profile, GHashTable *programs, bool *marked)
{
    const struct tr_tables *tables = profile->tables;
    bool any = false;
    for (guint i = 0; i < profile->counts->ran->len; i++) {
        uint32_t module = tr_insn_at(tables, tf_counts_ran_at(profile->counts, i))->module;
        if (module != TR_NONE && !marked[module] &&
            (!programs || g_hash_table_contains(programs, tr_module_at(tables, module)->path)))
            any = marked[module] = true;
    }
    return any;
}

static GHashTable *list_programs(const tf_profile *profile)
{
    GHashTable *programs = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t process = 0; process < profile->tables->processes->len; process++) {
        const char *program = tf_process_program(&profile->processes[process]);
        if (program && profile->counts->processes[process].logged)
            g_hash_table_add(programs, (char *)program);
    }
    return programs;
}

/* `_start` and `main` are often untyped symbols, and the linker adds labels of its own. */
static bool is_programmers_label(const struct tr_symbol *symbol)
{
    return symbol->kind == TR_SYMBOL_LABEL && !g_str_equal(symbol->name, "_start") &&
           !g_str_equal(symbol->name, "main") && !g_str_has_prefix(symbol->name, "__");
}

enum tf_labels_kept tf_labels_kept(const tf_profile *profile)
{
    const struct tr_tables *tables = profile->tables;
    g_autofree bool *judged = g_new0(bool, tables->modules->len);
    g_autoptr(GHashTable) programs = list_programs(profile);
    if (!mark_modules(profile, programs, judged))
        mark_modules(profile, NULL, judged);
    for (uint32_t module = 0; module < tables->modules->len; module++)
        if (judged[module] && tr_module_at(tables, module)->has_dot_labels)
            return TF_LABELS_ALL;
    for (uint32_t number = 0; number < tables->symbols->len; number++) {
        const struct tr_symbol *symbol = tr_symbol_at(tables, number);
        if (symbol->module != TR_NONE && judged[symbol->module] && is_programmers_label(symbol))
            return TF_LABELS_NAMED;
    }
    return TF_LABELS_NONE;
}
