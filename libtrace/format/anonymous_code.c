/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "anonymous_code.h"

#include "common/search.h"

struct indexed_insn {
    uint64_t vaddr;
    uint32_t pid; /* 0 in the index across all processes */
    uint32_t insn;
    uint32_t skip; /* once named: every entry from this one up to that one is named too */
};

static int by_address(const void *left, const void *right)
{
    const struct indexed_insn *a = left, *b = right;
    return a->pid != b->pid ? (a->pid > b->pid) - (a->pid < b->pid)
                            : (a->vaddr > b->vaddr) - (a->vaddr < b->vaddr);
}

struct tr_array *tr_anonymous_code_index(const struct tr_tables *tables, bool by_pid)
{
    struct tr_array *index = TR_ARRAY_NEW(struct indexed_insn);
    for (uint32_t number = 0; number < tables->insns->len; number++) {
        const struct tr_insn *insn = tr_insn_at(tables, number);
        if (insn->module != TR_NONE || insn->symbol != TR_NONE)
            continue;
        uint32_t pid = by_pid ? tr_process_at(tables, insn->process)->pid : 0;
        tr_array_append(index, &(struct indexed_insn){ insn->vaddr, pid, number, 0 }, 1);
    }
    tr_array_sort(index, by_address);
    return index;
}

static uint32_t first_at_or_above(const struct tr_array *index, const struct tr_symbol *symbol)
{
    struct indexed_insn start = { .vaddr = symbol->address, .pid = symbol->pid };
    return TR_PARTITION_POINT(
        index->len, by_address(&TR_ARRAY_AT(index, struct indexed_insn, middle), &start) < 0);
}

static bool covers(const struct tr_symbol *symbol, const struct tr_array *index, uint32_t number)
{
    const struct indexed_insn *all = (const struct indexed_insn *)index->data;
    return number < index->len && all[number].pid == symbol->pid &&
           all[number].vaddr - symbol->address < symbol->nbytes;
}

bool tr_anonymous_code_is_covered(const struct tr_array *index, const struct tr_symbol *symbol)
{
    return covers(symbol, index, first_at_or_above(index, symbol));
}

/* Shortens the chain it follows, so that many overlapping symbols do not cost quadratic time. */
static uint32_t first_unnamed(struct tr_array *index, uint32_t number)
{
    struct indexed_insn *all = (struct indexed_insn *)index->data;
    while (number < index->len && all[number].skip) {
        uint32_t next = all[number].skip;
        if (next < index->len && all[next].skip)
            all[number].skip = all[next].skip;
        number = all[number].skip;
    }
    return number;
}

void tr_anonymous_code_name(struct tr_tables *tables)
{
    TR_AUTO_ARRAY of_any = NULL;
    TR_AUTO_ARRAY by_pid = NULL;
    for (uint32_t owner = tables->symbols->len; owner-- > 0;) {
        const struct tr_symbol *symbol = tr_symbol_at(tables, owner);
        if (symbol->module != TR_NONE || symbol->owner != TR_NONE)
            continue;
        struct tr_array **index = symbol->pid ? &by_pid : &of_any;
        if (!*index)
            *index = tr_anonymous_code_index(tables, symbol->pid != 0);
        uint32_t number = first_at_or_above(*index, symbol);
        while (covers(symbol, *index, number = first_unnamed(*index, number))) {
            struct indexed_insn *indexed = &TR_ARRAY_AT(*index, struct indexed_insn, number);
            struct tr_insn *insn = &TR_ARRAY_AT(tables->insns, struct tr_insn, indexed->insn);
            if (insn->symbol == TR_NONE)
                insn->symbol = owner;
            indexed->skip = number + 1;
        }
    }
}
