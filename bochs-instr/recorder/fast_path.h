/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the fast path's two loops share. */
#ifndef BOCHS_INSTR_RECORDER_FAST_PATH_H
#define BOCHS_INSTR_RECORDER_FAST_PATH_H

#include "internal.h"

/* As tb_fast_path_take(). The step buffer must have room for a step for each event. */
const struct tb_event *tb_logged_run_take(struct tb_recorder *r, const struct tb_event *event,
                                          const struct tb_event *end);

TB_INLINE bool tb_is_exit(const struct tb_event *event)
{
    return (event->head & ((1U << TB_EVENT_KIND_BITS) - 1) & ~TB_EVENT_TAKEN) == TB_EVENT_EXIT;
}

TB_INLINE const struct tb_exit *tb_exit_of(const struct tb_exit *exits,
                                           const struct tb_event *event)
{
    G_STATIC_ASSERT(sizeof *exits == 1U << TB_EVENT_KIND_BITS);
    return (const void *)((const char *)exits + (event->head & -(1U << TB_EVENT_KIND_BITS)));
}

/* Whether the next event shows that a return led back to its call. */
TB_INLINE bool tb_comes_back(const struct tb_exit *exits, const struct tb_frame *frame,
                             const struct tb_event *next, const struct tb_event *end)
{
    return next < end && tb_is_exit(next) &&
           tb_exit_of(exits, next)->entrance == (uint32_t)frame->return_vaddr;
}

#endif
