/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The fast path's first loop, for most events of most runs: logged blocks, in frames that are
 * shown, with no gap before them. It stands alone so that its state fits in registers.
 */
#include "fast_path.h"

#define PREFETCH_NEVENTS 256 /* they come from another core's cache */

const struct tb_event *tb_logged_run_take(struct tb_recorder *r, const struct tb_event *event,
                                          const struct tb_event *end)
{
    struct tb_frame *top = r->task->stack->top;
    tr_step *step = r->out.steps + r->out.nsteps;
    uint64_t count = r->count;
    int64_t digest = r->task->digest;
    const struct tb_exit *exits = r->exits;
    const uint32_t plain = tb_exit_key(r->generation, TB_EXIT_PLAIN);
    for (; event < end; event++) {
        const struct tb_exit *exit = tb_exit_of(exits, event);
        const struct tb_stretch *stretch = &exit->stretch;
        __builtin_prefetch(event + PREFETCH_NEVENTS);
        if (G_UNLIKELY(!tb_is_exit(event)))
            break;
        if (__builtin_expect_with_probability(exit->key == plain, true, 0.99)) {
            if (G_UNLIKELY(!tb_is_regular(top, TB_NO_EFFECT, event->value)))
                break;
            *step++ = tb_retire_shown(&top, stretch, TB_NO_EFFECT, event->head & TB_EVENT_TAKEN, 0);
        } else if (exit->key - plain == TB_EXIT_CALL) {
            if (G_UNLIKELY(!tb_is_regular(top, TB_CALLS, event->value) ||
                           top + 1 == r->task->stack->end))
                break;
            *step++ = tb_retire_shown(&top, stretch, TB_CALLS, false, event->value);
        } else {
            if (G_UNLIKELY(exit->key - plain != TB_EXIT_RETURN ||
                           !tb_is_regular(top, TB_RETURNS, event->value) || !top[-1].shown ||
                           !tb_comes_back(exits, top, event + 1, end)))
                break;
            *step++ = tb_retire_shown(&top, stretch, TB_RETURNS, false, 0);
        }
        count += stretch->length;
        digest = tb_digest_after(digest, r->factors[stretch->length], stretch->digest);
    }
    r->out.nsteps = step - r->out.steps;
    r->count = count;
    r->task->digest = digest;
    r->task->stack->top = top;
    return event;
}
