/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "partners.h"

#include "filter/base/ranking.h"

/* A process among its parent's children, or a thread among its process's. */
struct sibling {
    uint32_t family, id, row;
};

static int by_birth(const void *left, const void *right)
{
    const struct sibling *a = left, *b = right;
    if (a->family != b->family)
        return tf_compare(a->family, b->family);
    return a->id != b->id ? tf_compare(a->id, b->id) : tf_compare(a->row, b->row);
}

/* Takes `siblings`. */
static uint32_t *ranks_of(GArray *siblings)
{
    g_array_sort(siblings, by_birth);
    uint32_t *ranks = g_new(uint32_t, siblings->len);
    for (guint i = 0; i < siblings->len; i++) {
        const struct sibling *own = &g_array_index(siblings, struct sibling, i);
        ranks[own->row] = i && own[-1].family == own->family ? ranks[own[-1].row] + 1 : 0;
    }
    g_array_unref(siblings);
    return ranks;
}

uint32_t *tf_process_lineages(const struct tr_tables *tables, struct tr_pairs *lineages)
{
    GArray *siblings = g_array_new(FALSE, FALSE, sizeof(struct sibling));
    for (uint32_t row = 0; row < tables->processes->len; row++) {
        const struct tr_process *process = tr_process_at(tables, row);
        struct sibling sibling = { process->parent, process->pid, row };
        g_array_append_val(siblings, sibling);
    }
    g_autofree uint32_t *ranks = ranks_of(siblings);
    uint32_t *numbers = g_new(uint32_t, tables->processes->len);
    for (uint32_t row = 0; row < tables->processes->len; row++) {
        uint32_t parent = tr_process_at(tables, row)->parent;
        numbers[row] =
            tr_pairs_number(lineages, parent < row ? numbers[parent] : TR_NONE, ranks[row]);
    }
    return numbers;
}

/* The program's own pid is set apart from the others, and is higher than its threads' ids. */
uint32_t *tf_thread_ranks(const struct tr_tables *tables)
{
    GArray *siblings = g_array_new(FALSE, FALSE, sizeof(struct sibling));
    for (uint32_t row = 0; row < tables->threads->len; row++) {
        const struct tr_thread *thread = tr_thread_at(tables, row);
        bool is_main = thread->tid == tr_process_at(tables, thread->process)->pid;
        struct sibling sibling = { thread->process, is_main ? 0 : thread->tid, row };
        g_array_append_val(siblings, sibling);
    }
    return ranks_of(siblings);
}

uint32_t tf_partner_process(const struct tr_tables *from, uint32_t process,
                            const struct tr_tables *to)
{
    struct tr_pairs lineages;
    tr_pairs_init(&lineages, sizeof(struct tr_pair));
    g_autofree uint32_t *own = tf_process_lineages(from, &lineages);
    g_autofree uint32_t *others = tf_process_lineages(to, &lineages);
    tr_pairs_clear(&lineages);
    for (uint32_t row = 0; row < to->processes->len; row++)
        if (others[row] == own[process])
            return row;
    return TR_NONE;
}

uint32_t tf_partner_thread(const struct tr_tables *from, uint32_t thread,
                           const struct tr_tables *to)
{
    uint32_t process = tf_partner_process(from, tr_thread_at(from, thread)->process, to);
    g_autofree uint32_t *own = tf_thread_ranks(from), *others = tf_thread_ranks(to);
    for (uint32_t row = 0; row < to->threads->len; row++)
        if (tr_thread_at(to, row)->process == process && others[row] == own[thread])
            return row;
    return TR_NONE;
}
