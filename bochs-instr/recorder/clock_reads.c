/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "clock_reads.h"

struct part {
    uint64_t from, to;
};

void tb_timed_add(struct tb_timed *timed, uint64_t from, uint64_t to)
{
    if (!timed->parts)
        timed->parts = g_array_new(FALSE, FALSE, sizeof(struct part));
    GArray *parts = timed->parts;
    struct part *last = parts->len ? &g_array_index(parts, struct part, parts->len - 1) : NULL;
    if (last && from <= last->to && last->from <= to)
        *last = (struct part){ MIN(last->from, from), MAX(last->to, to) };
    else
        g_array_append_vals(parts, &(struct part){ from, to }, 1);
}

static int compare_starts(const void *a, const void *b)
{
    const struct part *x = a, *y = b;
    return (x->from > y->from) - (x->from < y->from);
}

uint64_t tb_timed_ninsns(struct tb_timed *timed)
{
    if (!timed->parts)
        return 0;
    g_array_sort(timed->parts, compare_starts);
    uint64_t ninsns = 0, until = 0;
    for (guint i = 0; i < timed->parts->len; i++) {
        struct part part = g_array_index(timed->parts, struct part, i);
        uint64_t from = MAX(part.from, until);
        until = MAX(from, part.to);
        ninsns += until - from;
    }
    return ninsns;
}

void tb_timed_clear(struct tb_timed *timed)
{
    g_clear_pointer(&timed->parts, g_array_unref);
}

bool tb_holds_round_time(double shortest, double longest)
{
    static const double digits[] = { 1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10 };
    double unit = 1;
    while (10 * unit <= shortest)
        unit *= 10;
    for (size_t i = 0; i < G_N_ELEMENTS(digits); i++)
        if (digits[i] * unit >= shortest && digits[i] * unit <= longest)
            return true;
    return false;
}
