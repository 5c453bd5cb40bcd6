/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The rules that the fast and the slow path both follow, inlined into each. */
#ifndef BOCHS_INSTR_RECORDER_RULES_H
#define BOCHS_INSTR_RECORDER_RULES_H

#include "stack.h"

#define TB_INLINE static inline __attribute__((always_inline))

enum tb_effect { TB_NO_EFFECT, TB_JUMPS_INDIRECTLY, TB_CALLS, TB_RETURNS };

/* Consecutive instructions that are all logged or all unlogged. */
struct tb_stretch {
    uint32_t block; /* TR_NONE when unlogged */
    uint8_t length;
    uint8_t effect; /* enum tb_effect, of the last one */
    uint8_t last_nbytes;
    uint64_t end; /* the address after it */
    uint64_t digest;
};

/* How a path adds a step to `out`. Any pending gap goes first. */
typedef void tb_put_step(void *out, tr_step step);

/* Whether the stack pointer after a stretch is where its effect should leave it. */
TB_INLINE bool tb_is_regular(const struct tb_frame *top, enum tb_effect effect, uint64_t sp)
{
    if (effect == TB_RETURNS)
        return top->sp < sp && top[-1].sp >= sp;
    return top->sp >= sp + (effect == TB_CALLS);
}

TB_INLINE void tb_show_frame(tb_put_step *put, void *out, struct tb_frame *frame)
{
    if (G_UNLIKELY(!frame->shown)) {
        put(out, tr_step_make(TR_STEP_ENTER, 0));
        frame->shown = true;
    }
}

/* These three are for a regular stretch. For a call, the stack must have room for a frame. */
TB_INLINE void tb_retire_unlogged(tb_put_step *put, void *out, struct tb_frame **top, uint64_t *gap,
                                  const struct tb_stretch *stretch, uint64_t sp)
{
    *gap += stretch->length;
    if (stretch->effect == TB_CALLS)
        *++*top = (struct tb_frame){ sp, stretch->end, false, 0 };
    else if (stretch->effect == TB_RETURNS && ((*top)--)->shown)
        put(out, tr_step_make(TR_STEP_LEAVE, 1));
}

/* For a logged one in a frame that is shown. Returns its step. */
TB_INLINE tr_step tb_retire_shown(struct tb_frame **top, const struct tb_stretch *stretch,
                                  bool taken, uint64_t sp)
{
    if (stretch->effect < TB_CALLS)
        return tr_step_make(TR_STEP_BLOCK, stretch->block) + taken;
    if (stretch->effect == TB_CALLS) {
        *++*top = (struct tb_frame){ sp, stretch->end, true, stretch->last_nbytes };
        return tr_step_make(TR_STEP_BLOCK_CALL, stretch->block);
    }
    --*top;
    return tr_step_make(TR_STEP_BLOCK_RETURN, stretch->block);
}

TB_INLINE void tb_retire_logged(tb_put_step *put, void *out, struct tb_frame **top,
                                const struct tb_stretch *stretch, bool taken, uint64_t sp)
{
    tb_show_frame(put, out, *top);
    put(out, tb_retire_shown(top, stretch, taken, sp));
}

/* Beside a write, as in a masked store or ENTER, a read-modify-write is only the emulator's test of
 * whether a page is writable. A true one comes as one access. */
TB_INLINE bool tb_write_replaces(unsigned earlier_kind, unsigned later_kind)
{
    return earlier_kind == TR_ACCESS_MODIFY && later_kind == TR_ACCESS_WRITE;
}

/* Extends `earlier` by an access that touches it. That may lie above, as the second part of one
 * that crosses a page does, or below, as a masked load's next element does. */
TB_INLINE bool tb_merge_access(struct tr_access *earlier, struct tr_access later)
{
    if (earlier->kind != later.kind || (earlier->vaddr + earlier->nbytes != later.vaddr &&
                                        later.vaddr + later.nbytes != earlier->vaddr))
        return false;
    earlier->vaddr = MIN(earlier->vaddr, later.vaddr);
    earlier->nbytes += later.nbytes;
    return true;
}

#endif
