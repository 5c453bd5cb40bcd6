/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "raw_symbols.h"

#include <string.h>

#include "common/search.h"

/* Of several names for one address, the lowest rank is the one that people know it by. */
static size_t rank(const struct tr_raw_symbol *symbol)
{
    bool is_label = symbol->kind == TR_SYMBOL_LABEL, is_local = symbol->binding == STB_LOCAL;
    static const char *const bsd_names[] = { "bcmp", "index", "rindex", NULL };
    bool is_old_name = symbol->type == STT_GNU_IFUNC && g_strv_contains(bsd_names, symbol->name);
    return (size_t)symbol->is_alias_only << 20 |
           (size_t)g_str_has_prefix(symbol->name, ".L") << 19 |
           (size_t)(symbol->nbytes == 0) << 18 | (size_t)is_label << 17 |
           (size_t)(is_label && is_local) << 16 | MIN(strspn(symbol->name, "_"), 3) << 14 |
           (size_t)(is_local || is_old_name) << 13 | strlen(symbol->name);
}

static int compare(const void *left, const void *right)
{
    const struct tr_raw_symbol *a = left, *b = right;
    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    return rank(a) != rank(b) ? (rank(a) < rank(b) ? -1 : 1) : strcmp(a->name, b->name);
}

void tr_raw_symbols_sort(GArray *raw)
{
    g_array_sort(raw, compare);
}

uint32_t tr_raw_symbols_search(const GArray *raw, uint64_t address)
{
    return TR_PARTITION_POINT(raw->len,
                              g_array_index(raw, struct tr_raw_symbol, middle).address < address);
}
