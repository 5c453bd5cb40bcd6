/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "paths.h"

void tr_paths_init(struct tr_paths *paths, const struct tr_tables *tables)
{
    *paths = (struct tr_paths){ tables, TR_ARRAY_NEW(struct tr_path),
                                TR_ARRAY_NEW_ZEROED(struct tr_context_state),
                                TR_ARRAY_NEW_ZEROED(tr_step) };
}

void tr_paths_clear(struct tr_paths *paths)
{
    tr_array_free(paths->guesses);
    tr_array_free(paths->contexts);
    tr_array_free(paths->rows);
}

/* Only what the rows touched is cleared, or many small dictionaries would take quadratic time. */
void tr_paths_empty(struct tr_paths *paths)
{
    tr_step *guesses = tr_paths_guesses(paths);
    for (uint32_t number = 0; number < paths->rows->len; number++) {
        const struct tr_path *path = tr_path_at(paths, number);
        tr_step context = path->context;
        *tr_paths_context(paths, context) = (struct tr_context_state){ 0 };
        for (unsigned i = 0; i < path->nsteps;
             context = tr_context_after(context, path->steps[i++]))
            guesses[tr_context_index(context)] = 0;
    }
    tr_array_resize(paths->rows, 0);
}

tr_step *tr_paths_guesses(struct tr_paths *paths)
{
    return (void *)tr_array_resize(paths->guesses, tr_context_limit(paths->tables))->data;
}

const char *tr_paths_check_step(const struct tr_paths *paths, tr_step step)
{
    const struct tr_tables *t = paths->tables;
    enum tr_step_kind kind = tr_step_kind(step);
    if (tr_step_is_block(step) && tr_step_operand(step) >= t->blocks->len)
        return "a step names an undefined run";
    if (kind == TR_STEP_BLOCK_TAKEN && !tr_block_at(t, tr_step_operand(step))->branches)
        return "a run that ends in no branch is taken";
    if (kind == TR_STEP_MARK && tr_step_operand(step) >= t->marks->len)
        return "a step names an undefined mark";
    if (kind == TR_STEP_KERNEL && tr_kernel_step_of(step).cause >= t->causes->len)
        return "a step names an undefined cause of kernel work";
    return tr_step_is_lone(step) ? "a step is of an unknown kind" : NULL;
}

static bool confine(struct tr_path *path, uint32_t process)
{
    if (path->process == TR_NONE)
        path->process = process;
    return process == TR_NONE || process == path->process;
}

const char *tr_paths_add_rare_step(const struct tr_paths *paths, struct tr_path *path, tr_step step)
{
    const char *cause = tr_paths_check_step(paths, step);
    uint32_t operand = tr_step_operand(step);
    if (cause)
        return cause;
    if (tr_step_is_block(step)) {
        const struct tr_block *block = tr_block_at(paths->tables, operand);
        path->ninsns += block->length;
        return confine(path, block->process) ? NULL : "a thread runs code of another address space";
    }
    path->ninsns += tr_step_kind(step) == TR_STEP_GAP ? operand : 0;
    path->has_kernel_step |= tr_step_kind(step) == TR_STEP_KERNEL;
    if (tr_step_kind(step) != TR_STEP_MARK)
        return NULL;
    path->has_mark = true;
    return confine(path, tr_mark_at(paths->tables, operand)->process)
               ? NULL
               : "a thread makes a mark of another address space";
}

const char *tr_paths_add(struct tr_paths *paths, tr_step context, const tr_step *steps)
{
    struct tr_path path = { .next_context = context };
    tr_path_start(&path, context);
    for (; path.nsteps < TR_PATH_MAX_STEPS && steps[path.nsteps] != TR_NO_STEP; path.nsteps++) {
        const char *cause = tr_paths_add_step(paths, &path, path.nsteps, steps[path.nsteps]);
        if (cause)
            return cause;
        path.next_context = tr_context_after(path.next_context, steps[path.nsteps]);
    }
    path.rank = tr_paths_context(paths, context)->npaths++;
    TR_ARRAY_PUSH(paths->rows, path);
    return NULL;
}
