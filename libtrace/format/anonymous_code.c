/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "generated.h"

#include "filter/base/ranking.h"

struct orphan {
    uint64_t vaddr;
    uint32_t pid; /* 0 in the list for symbols of any process */
    uint32_t insn;
    uint32_t skip; /* once named: every orphan from this one up to that index is named too */
};

static int by_place(const void *left, const void *right)
{
    const struct orphan *a = left, *b = right;
    return a->pid != b->pid ? tf_compare(a->pid, b->pid) : tf_compare(a->vaddr, b->vaddr);
}

static GArray *find_orphans(const struct tr_tables *tables, bool by_pid)
{
    GArray *orphans = g_array_new(FALSE, FALSE, sizeof(struct orphan));
    for (uint32_t number = 0; number < tables->insns->len; number++) {
        const struct tr_insn *insn = tr_insn_at(tables, number);
        struct orphan orphan = { .vaddr = insn->vaddr,
                                 .pid = by_pid ? tr_process_at(tables, insn->process)->pid : 0,
                                 .insn = number };
        if (insn->module == TR_NONE && insn->symbol == TR_NONE)
            g_array_append_val(orphans, orphan);
    }
    g_array_sort(orphans, by_place);
    return orphans;
}

static uint32_t first_at_or_above(const GArray *orphans, struct orphan place)
{
    uint32_t low = 0, high = orphans->len;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (by_place(&g_array_index(orphans, struct orphan, middle), &place) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Shortens the chain it follows, so that many overlapping symbols do not cost quadratic time. */
static uint32_t first_unnamed(GArray *orphans, uint32_t index)
{
    struct orphan *all = (struct orphan *)orphans->data;
    while (index < orphans->len && all[index].skip) {
        uint32_t next = all[index].skip;
        if (next < orphans->len && all[next].skip)
            all[index].skip = all[next].skip;
        index = all[index].skip;
    }
    return index;
}

static void adopt(GArray *orphans, const struct tr_symbol *symbol, uint32_t number,
                  uint32_t *owners)
{
    uint32_t index =
        first_at_or_above(orphans, (struct orphan){ .vaddr = symbol->address, .pid = symbol->pid });
    while ((index = first_unnamed(orphans, index)) < orphans->len) {
        struct orphan *orphan = &g_array_index(orphans, struct orphan, index);
        if (orphan->pid != symbol->pid || orphan->vaddr - symbol->address >= symbol->nbytes)
            return;
        if (owners[orphan->insn] == TR_NONE)
            owners[orphan->insn] = number;
        orphan->skip = index + 1;
    }
}

void tf_name_generated_code(const struct tr_tables *tables, uint32_t *owners)
{
    g_autoptr(GArray) of_any = NULL;
    g_autoptr(GArray) by_pid = NULL;
    for (uint32_t number = tables->symbols->len; number-- > 0;) {
        const struct tr_symbol *symbol = tr_symbol_at(tables, number);
        if (symbol->module != TR_NONE || symbol->owner != TR_NONE)
            continue;
        GArray **orphans = symbol->pid ? &by_pid : &of_any;
        if (!*orphans)
            *orphans = find_orphans(tables, symbol->pid != 0);
        adopt(*orphans, symbol, number, owners);
    }
}
