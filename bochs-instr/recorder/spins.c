/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "spins.h"

#include <inttypes.h>

/* Room for a loop that reads a clock, yields or scans some queues on each pass. */
#define MAX_PASS_NINSNS 1000
#define MAX_ITEMS 1024

struct spin {
    uint64_t start, end; /* the process's instruction numbers; `end` is the first outside */
    uint64_t ninsns;     /* of this thread's between them, those that spun */
};

static bool join(struct spin *earlier, struct spin later, uint64_t within)
{
    if (later.start - earlier->end > within)
        return false;
    earlier->end = later.end;
    earlier->ninsns += later.ninsns;
    return true;
}

/* Keeps the list short. The sum stays exact; only where it was spent is blurred. */
static void coarsen(struct tb_spins *spins)
{
    struct spin *items = (struct spin *)spins->list->data;
    spins->join_within = MAX(2 * spins->join_within, MAX_PASS_NINSNS);
    guint nkept = 1;
    for (guint i = 1; i < spins->list->len; i++)
        if (!join(&items[nkept - 1], items[i], spins->join_within))
            items[nkept++] = items[i];
    g_array_set_size(spins->list, nkept);
}

static void add_pass(struct tb_spins *spins, struct spin pass)
{
    GArray *list = spins->list;
    if (list->len &&
        join(&g_array_index(list, struct spin, list->len - 1), pass, spins->join_within))
        return;
    g_array_append_val(list, pass);
    while (list->len > MAX_ITEMS)
        coarsen(spins);
}

void tb_spins_add_pause(struct tb_spins *spins, uint64_t thread_count, uint64_t process_count)
{
    uint64_t ninsns = thread_count - spins->last_thread_count;
    if (!spins->list)
        spins->list = g_array_new(FALSE, FALSE, sizeof(struct spin));
    else if (ninsns <= MAX_PASS_NINSNS)
        add_pass(spins, (struct spin){ spins->last_process_count, process_count, ninsns });
    spins->last_thread_count = thread_count;
    spins->last_process_count = process_count;
}

void tb_spins_write(const struct tb_spins *spins, uint32_t thread, struct tr_writer *writer)
{
    for (guint i = 0; spins->list && i < spins->list->len; i++) {
        const struct spin *spin = &g_array_index(spins->list, struct spin, i);
        g_autofree char *text = g_strdup_printf("%" PRIu32 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64,
                                                thread, spin->start, spin->end, spin->ninsns);
        tr_writer_metadata(writer, "spin", text);
    }
}

void tb_spins_clear(struct tb_spins *spins)
{
    g_clear_pointer(&spins->list, g_array_unref);
}
