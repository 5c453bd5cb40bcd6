/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the fast path's two loops share. */
#ifndef BOCHS_INSTR_RECORDER_FAST_PATH_H
#define BOCHS_INSTR_RECORDER_FAST_PATH_H

#include "internal.h"

#define TB_PREFETCH_NWORDS 512 /* they come from another core's cache */

/* As tb_fast_path_take(). No step may be waiting, and the top frame must be shown. */
const uint32_t *tb_whole_paths_take(struct tb_recorder *r, struct tr_path_room room,
                                    const uint32_t *word, const uint32_t *end);

/* Whether the next exit shows that a return led back to its call. */
TB_INLINE bool tb_comes_back(const struct tb_exit *exits, const struct tb_frame *frame,
                             const uint32_t *next, const uint32_t *end)
{
    for (; next < end; next += TB_EVENT_NWORDS) {
        if (G_LIKELY(tb_is_exit(*next)))
            return exits[tb_exit_slot(*next)].entrance == (uint32_t)frame->return_vaddr;
        if (*next != TB_EVENT_STACK && tb_event_kind_of(*next) != TB_EVENT_ACCESS)
            break;
    }
    return false;
}

#endif
