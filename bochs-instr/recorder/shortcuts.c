/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "shortcuts.h"

#define FIRST_NBUCKETS 4096
#define BUCKETS_PER_SHORTCUT 4
#define MAX_SHORTCUTS ((1U << TB_SHORTCUT_HASH_BITS) / BUCKETS_PER_SHORTCUT)
#define MAX_NBYTES                                                                                 \
    (sizeof(struct tb_shortcut) + TR_PATH_MAX_STEPS * sizeof(union tb_shortcut_frame))
#define FIRST_PLACE 1

/* Exits are followed on a stack of their own, from here. The first frame stands for earlier ones.
 */
#define ORIGIN (UINT64_C(1) << 32)

static void empty_buckets(struct tb_shortcuts *table, uint32_t nbuckets)
{
    memset(table->buckets, 0, nbuckets * sizeof *table->buckets);
    table->mask = nbuckets - 1;
}

static void forget(struct tb_shortcuts *table)
{
    empty_buckets(table, FIRST_NBUCKETS);
    table->nshortcuts = table->slot_limit = 0;
    table->next_place = FIRST_PLACE;
}

struct tb_shortcuts *tb_shortcuts_new(void)
{
    struct tb_shortcuts *table = g_malloc(sizeof *table + MAX_SHORTCUTS * MAX_NBYTES);
    forget(table);
    table->dictionary = 0;
    return table;
}

void tb_shortcuts_prepare(struct tb_shortcuts *table, uint32_t dictionary, size_t nnew)
{
    if (dictionary != table->dictionary || table->nshortcuts + nnew > MAX_SHORTCUTS)
        forget(table);
    table->dictionary = dictionary;
}

/* Bochs gives out slots in order, and then starts again, so this seldom forgets. */
void tb_shortcuts_reuse_slots(struct tb_shortcuts *table, uint32_t lowest)
{
    if (lowest < table->slot_limit)
        forget(table);
}

struct making {
    struct tb_shortcut *made;
    struct tb_frame frames[TR_PATH_MAX_STEPS + 1], *top;
    int64_t offset, reach;
};

/* `next` is NULL after the last exit. */
static bool follow_return(struct making *m, const struct tb_exit *next)
{
    if (m->top == m->frames) {
        m->made->frames[m->made->npopped++].popped =
            (struct tb_popped){ m->reach, m->offset, next ? next->entrance : 0, next ? ~0U : 0 };
        m->reach = m->offset;
        return true;
    }
    if (!tb_is_regular(m->top, TB_RETURNS, ORIGIN + m->offset) ||
        (next && next->entrance != (uint32_t)m->top->return_vaddr))
        return false;
    if (--m->top == m->frames)
        m->reach = MAX(m->reach, m->offset);
    m->made->pops_last_pushed = !next;
    return true;
}

/* Returns the step, or TR_NO_STEP. */
static tr_step follow(struct making *m, uint32_t word, const struct tb_stretch *stretch,
                      const struct tb_exit *next)
{
    m->offset += tb_exit_sp_move(word);
    if (stretch->effect == TB_RETURNS)
        return follow_return(m, next) ? tr_step_make(TR_STEP_BLOCK_RETURN, stretch->block)
                                      : TR_NO_STEP;
    if (!tb_is_regular(m->top, stretch->effect, ORIGIN + m->offset))
        return TR_NO_STEP;
    if (m->top == m->frames)
        m->reach = MAX(m->reach, m->offset + (stretch->effect == TB_CALLS));
    return tb_retire_shown(&m->top, stretch, word & TB_EXIT_TAKEN, ORIGIN + m->offset);
}

static void list_pushed(const struct making *m)
{
    struct tb_shortcut *made = m->made;
    for (const struct tb_frame *frame = m->frames + 1; frame <= m->top + made->pops_last_pushed;
         frame++)
        made->frames[made->npopped + made->npushed++].pushed =
            (struct tb_pushed){ frame->return_vaddr, (int32_t)(frame->sp - ORIGIN),
                                frame->call_nbytes };
}

struct tb_shortcut *tb_shortcut_make(struct tb_recorder *r, const uint32_t *exits,
                                     uint64_t approach, tr_step steps[TR_PATH_MAX_STEPS])
{
    const struct tb_exit *known[TR_PATH_MAX_STEPS + 1];
    for (unsigned i = 0; i < TR_PATH_MAX_STEPS; i++) {
        known[i] = &r->exits[tb_exit_slot(exits[i])];
        if (known[i]->generation != r->generation || known[i]->stretch.block == TR_NONE)
            return NULL;
    }
    known[TR_PATH_MAX_STEPS] = NULL;
    if (approach != tb_approach_to((tr_step)approach, known[0]))
        return NULL;

    struct tb_shortcuts *table = r->shortcuts;
    struct tb_shortcut *made = (void *)&table->arena[table->next_place];
    *made = (struct tb_shortcut){ .approach = approach, .generation = r->generation };
    memcpy(made->exits, exits, sizeof made->exits);
    struct making m; /* its other frames are written before they are read */
    m.made = made;
    m.top = m.frames;
    m.top->sp = UINT64_MAX;
    m.offset = 0;
    m.reach = INT16_MIN;
    int64_t digest = 0;
    for (unsigned i = 0; i < TR_PATH_MAX_STEPS; i++) {
        const struct tb_stretch *stretch = &known[i]->stretch;
        if ((steps[i] = follow(&m, exits[i], stretch, known[i + 1])) == TR_NO_STEP)
            return NULL;
        made->ninsns += stretch->length;
        digest = tb_digest_after(digest, r->factors[stretch->length], stretch->digest);
    }
    list_pushed(&m);
    made->digest = tb_digest_value(digest);
    made->last_step = steps[TR_PATH_MAX_STEPS - 1];
    made->sp_move = (int16_t)m.offset;
    made->reach = (int16_t)m.reach;
    return made;
}

/* Returns the next place. */
static uint32_t index_shortcut(struct tb_shortcuts *table, uint32_t place)
{
    const struct tb_shortcut *s = (const void *)&table->arena[place];
    uint32_t hash = s->hash;
    while (table->buckets[hash & table->mask])
        hash++;
    table->buckets[hash & table->mask] = place;
    return place +
           (sizeof *s + (s->npopped + s->npushed) * sizeof *s->frames) / sizeof *table->arena;
}

void tb_shortcut_keep(struct tb_shortcuts *table, struct tb_shortcut *made, uint32_t hash)
{
    if (table->nshortcuts++ * BUCKETS_PER_SHORTCUT > table->mask) {
        empty_buckets(table, 2 * (table->mask + 1));
        for (uint32_t place = FIRST_PLACE; place < table->next_place;)
            place = index_shortcut(table, place);
    }
    made->hash = hash;
    table->next_place = index_shortcut(table, table->next_place);
    for (unsigned i = 0; i < TR_PATH_MAX_STEPS; i++)
        table->slot_limit = MAX(table->slot_limit, tb_exit_slot(made->exits[i]) + 1);
}
