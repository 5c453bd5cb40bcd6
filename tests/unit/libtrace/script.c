/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "script.h"

#include "libtrace/format/rows.h"

static uint64_t any_magnitude(GRand *rand)
{
    uint64_t high = g_rand_int(rand), bits = high << 32 | g_rand_int(rand);
    bits >>= g_rand_int_range(rand, 0, 64);
    return g_rand_boolean(rand) ? bits : -bits;
}

/* The sample's mark of a process gives way to an event or a value there, or stays. */
static struct tr_mark_operand vary_mark(GRand *rand, tr_step *step)
{
    static const char *const texts[] = { "", "a", "\xff\n", "a longer text" };
    int variant = g_rand_int_range(rand, 0, 3);
    *step = tr_step_make(TR_STEP_MARK, tr_step_operand(*step) + 2 * variant);
    if (variant == 1)
        return (struct tr_mark_operand){ .text = texts[g_rand_int_range(rand, 0, 4)],
                                         .text_status =
                                             g_rand_int_range(rand, 0, TR_TEXT_STATUSES) };
    return (struct tr_mark_operand){ .number = variant ? any_magnitude(rand) : 0 };
}

/* Mostly regular, so that every guess is right at times, and now and then as many as may be. */
static void add_accesses(struct script *script, GRand *rand, uint32_t block, uint64_t *sweep)
{
    uint32_t length = tr_block_at(&script->sample.tables, block)->length;
    bool is_odd = g_rand_int_range(rand, 0, 8) == 0, is_full = g_rand_int_range(rand, 0, 300) == 0;
    for (uint32_t insn = 0; insn < length; insn++) {
        for (uint32_t n = is_full ? TR_INSN_MAX_ACCESSES : (block + insn + is_odd) % 3; n > 0;
             n--) {
            struct tr_access access = { *sweep += 8ULL * (block % 4), 1,    8,
                                        1 + (block + n) % 3,          insn, false };
            if (is_odd) {
                access.vaddr += any_magnitude(rand);
                access.count = g_rand_boolean(rand) ? any_magnitude(rand) | 2 : 1;
                access.nbytes = g_rand_int_range(rand, 1, UINT16_MAX + 1);
                access.descends = g_rand_boolean(rand);
            }
            g_array_append_val(script->accesses, access);
        }
    }
}

void script_init(struct script *script, uint32_t seed, uint32_t nblocks, uint32_t nsteps,
                 uint32_t nchunks)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
    sample_init(&script->sample, seed, nblocks, nsteps, nchunks);
    for (uint32_t i = 0; i < 4; i++)
        tr_rows_add_mark(&script->sample.tables, (struct tr_mark){ i % 2, TR_MARK_EVENT + i / 2,
                                                                   .name = i < 2 ? "" : "v" });
    script->operands = g_array_new(FALSE, FALSE, sizeof(struct tr_mark_operand));
    script->accesses = g_array_sized_new(FALSE, FALSE, sizeof(struct tr_access), 1);
    script->first_access = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    uint64_t sweep = 0;
    for (uint32_t i = 0; i < nsteps; i++) {
        tr_step *step = &g_array_index(script->sample.steps, tr_step, i);
        struct tr_mark_operand operand = { 0 };
        if (tr_step_kind(*step) == TR_STEP_MARK)
            operand = vary_mark(rand, step);
        g_array_append_val(script->operands, operand);
        g_array_append_val(script->first_access, script->accesses->len);
        if (tr_step_is_block(*step))
            add_accesses(script, rand, tr_step_operand(*step), &sweep);
    }
    guint n = script->accesses->len;
    g_array_append_val(script->first_access, n);
    script->lists = (struct tr_access_lists){ g_new(uint32_t, n + 1), g_new(uint64_t, n + 1),
                                              g_new(uint64_t, n + 1) };
    for (guint i = 0; i < n; i++)
        tr_access_store(&script->lists, i, &g_array_index(script->accesses, struct tr_access, i));
}

void script_clear(struct script *script)
{
    g_free(script->lists.counts);
    g_free(script->lists.vaddrs);
    g_free(script->lists.descriptors);
    g_array_unref(script->first_access);
    g_array_unref(script->accesses);
    g_array_unref(script->operands);
    sample_clear(&script->sample);
}

bool script_has_operand(const struct script *script, size_t step)
{
    tr_step mark = g_array_index(script->sample.steps, tr_step, step);
    return tr_step_kind(mark) == TR_STEP_MARK && tr_step_operand(mark) >= 2;
}

/* Returns how many steps. */
static size_t write_some(const struct script *script, struct tr_writer *w, size_t first,
                         size_t batch)
{
    const tr_step *steps = &g_array_index(script->sample.steps, tr_step, first);
    size_t n = 0;
    while (n < batch && first + n < script->sample.steps->len &&
           !script_has_operand(script, first + n))
        n++;
    if (n)
        tr_writer_steps_with_accesses(w, steps, n, &script->lists,
                                      &g_array_index(script->first_access, uint32_t, first));
    else
        tr_writer_step_with_operand(
            w, tr_step_operand(*steps),
            &g_array_index(script->operands, struct tr_mark_operand, first));
    return MAX(n, 1);
}

GString *script_write(const struct script *script, size_t batch)
{
    int fd = file_holding("", 0);
    struct tr_writer *w = tr_writer_new(fd);
    sample_define(&script->sample, w);
    tr_writer_want_accesses(w);
    for (size_t i = 0; i < script->sample.steps->len;)
        i += write_some(script, w, i, batch);
    if (!tr_writer_finish(w, &script->sample.ending, NULL))
        g_error("%s", tr_writer_error(w));
    tr_writer_free(w);
    return file_contents(fd);
}
