/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The fast path's first loop, for most events of most runs: logged blocks, in frames that are
 * shown, with no gap before them. It stands alone so that its state fits in registers.
 */
#include "fast_path.h"

#define PREFETCH_NWORDS 512 /* they come from another core's cache */

const uint32_t *tb_logged_run_take(struct tb_recorder *r, const uint32_t *word,
                                   const uint32_t *limit, const uint32_t *end)
{
    uint64_t last_sp = r->sp;
    struct tb_frame *top = r->task->stack->top;
    tr_step *step = r->out.steps + r->out.nsteps;
    uint64_t count = r->count;
    int64_t digest = r->task->digest;
    const struct tb_exit *exits = r->exits;
    const uint32_t plain = tb_exit_key(r->generation, TB_EXIT_PLAIN);
    while (word < limit) {
        __builtin_prefetch(word + PREFETCH_NWORDS);
        if (G_UNLIKELY(!tb_is_exit(*word))) {
            if (*word != TB_EVENT_STACK)
                break;
            last_sp = tb_event_value(word);
            word += TB_EVENT_NWORDS;
            continue;
        }
        const struct tb_exit *exit = &exits[tb_exit_slot(*word)];
        const struct tb_stretch *stretch = &exit->stretch;
        uint64_t sp = last_sp + tb_exit_sp_move(*word);
        if (__builtin_expect_with_probability(exit->key == plain, true, 0.99)) {
            if (G_UNLIKELY(!tb_is_regular(top, TB_NO_EFFECT, sp)))
                break;
            *step++ = tb_retire_shown(&top, stretch, TB_NO_EFFECT, *word & TB_EXIT_TAKEN, 0);
        } else if (exit->key - plain == TB_EXIT_CALL) {
            if (G_UNLIKELY(!tb_is_regular(top, TB_CALLS, sp) || top + 1 == r->task->stack->end))
                break;
            *step++ = tb_retire_shown(&top, stretch, TB_CALLS, false, sp);
        } else {
            if (G_UNLIKELY(exit->key - plain != TB_EXIT_RETURN ||
                           !tb_is_regular(top, TB_RETURNS, sp) || !top[-1].shown ||
                           !tb_comes_back(exits, top, word + 1, end)))
                break;
            *step++ = tb_retire_shown(&top, stretch, TB_RETURNS, false, 0);
        }
        word++;
        last_sp = sp;
        count += stretch->length;
        digest = tb_digest_after(digest, r->factors[stretch->length], stretch->digest);
    }
    r->out.nsteps = step - r->out.steps;
    r->count = count;
    r->task->digest = digest;
    r->task->stack->top = top;
    r->sp = last_sp;
    return word;
}
