/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A shortcut is all that comes of eight exits when their logged blocks make up one path. Exits give
 * only moves of the stack pointer, so it holds at any depth. Offsets here are from the stack
 * pointer before the first exit.
 */
#ifndef BOCHS_INSTR_RECORDER_SHORTCUTS_H
#define BOCHS_INSTR_RECORDER_SHORTCUTS_H

#include <string.h>

#include "internal.h"

#define TB_SHORTCUT_HASH_BITS 19

/* What came before a path. One word, so that one comparison tests it. */
static inline uint64_t tb_approach(tr_step context, uint32_t returning_to)
{
    return (uint64_t)returning_to << 32 | context;
}

/* The only one with which a path may start at this exit. */
static inline uint64_t tb_approach_to(tr_step context, const struct tb_exit *first)
{
    return tb_approach(context,
                       tr_step_kind(context) == TR_STEP_BLOCK_RETURN ? first->entrance : 0);
}

union tb_shortcut_frame {
    /* An earlier frame that a return ends. */
    struct tb_popped {
        int32_t low, high;        /* its return address lies from the one up to the other */
        uint32_t entrance, known; /* where the return leads, and a mask: 0 for the last exit */
    } popped;
    struct tb_pushed {
        uint64_t return_vaddr;
        int32_t offset;
        uint8_t call_nbytes;
    } pushed;
};

struct tb_shortcut {
    uint32_t exits[TR_PATH_MAX_STEPS];
    uint64_t approach;
    uint32_t generation;
    tr_item item;
    uint64_t digest;
    tr_step last_step;
    uint16_t ninsns;
    int16_t sp_move;
    int16_t reach; /* the least offset for the top frame, of the earlier ones that are left */
    uint8_t npopped, npushed;
    bool pops_last_pushed;
    uint32_t hash;
    union tb_shortcut_frame frames[]; /* the popped, and then the pushed */
};

struct tb_shortcuts {
    uint32_t mask; /* of the buckets in use */
    uint32_t nshortcuts, next_place;
    uint32_t slot_limit;                           /* above every slot that they name */
    uint32_t dictionary;                           /* of their items */
    uint32_t buckets[1U << TB_SHORTCUT_HASH_BITS]; /* a place in `arena`, or 0 */
    uint64_t arena[];
};

/* Forgets them all, if they are of another dictionary or leave no room for so many more. */
void tb_shortcuts_prepare(struct tb_shortcuts *table, uint32_t dictionary, size_t nnew);
/*
 * Makes one that lacks only its item, and gives its steps. NULL unless the exits are known, logged
 * and regular among themselves. It lasts until the next call, unless it is kept.
 */
struct tb_shortcut *tb_shortcut_make(struct tb_recorder *r, const uint32_t *exits,
                                     uint64_t approach, tr_step steps[TR_PATH_MAX_STEPS]);
void tb_shortcut_keep(struct tb_shortcuts *table, struct tb_shortcut *made, uint32_t hash);

/* `previous` is the exit before them, which stands for their context. */
TB_INLINE uint32_t tb_shortcut_hash(uint32_t previous, const uint32_t *exits)
{
    static const uint64_t factors[] = { 0x9e3779b97f4a7c15U, 0xa0761d6478bd642fU,
                                        0xe7037ed1a0b428dbU, 0x8ebc6af09c88c6e3U };
    uint64_t pairs[G_N_ELEMENTS(factors)];
    memcpy(pairs, exits, sizeof pairs);
    uint64_t sum = pairs[0] * factors[0] + pairs[1] * factors[1] + pairs[2] * factors[2] +
                   pairs[3] * factors[3] + (previous << (32 - TB_EXIT_MOVE_SHIFT));
    return sum * factors[0] >> (64 - TB_SHORTCUT_HASH_BITS);
}

TB_INLINE bool tb_shortcut_has_exits(const struct tb_shortcut *shortcut, const uint32_t *exits)
{
    typedef uint64_t half
        __attribute__((vector_size(sizeof shortcut->exits / 2), aligned(4), may_alias));
    const half *ours = (const half *)shortcut->exits, *theirs = (const half *)exits;
    half difference = (ours[0] ^ theirs[0]) | (ours[1] ^ theirs[1]);
    return !(difference[0] | difference[1]);
}

TB_INLINE const struct tb_shortcut *tb_shortcut_find(const struct tb_shortcuts *table,
                                                     uint32_t hash, const uint32_t *exits,
                                                     uint64_t approach, uint32_t generation)
{
    for (uint32_t place; (place = table->buckets[hash & table->mask]); hash++) {
        const struct tb_shortcut *found = (const void *)&table->arena[place];
        if (G_LIKELY(tb_shortcut_has_exits(found, exits)) &&
            G_LIKELY(found->approach == approach) && G_LIKELY(found->generation == generation))
            return found;
    }
    return NULL;
}

#endif
