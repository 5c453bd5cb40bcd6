/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "writer.h"

#include "intern.h"
#include "libtrace/codec/path.h"
#include "libtrace/format/counter.h"
#include "libtrace/format/definitions.h"
#include "libtrace/format/operands.h"
#include "libtrace/format/rows.h"
#include "outliner.h"
#include "sink.h"

/* These bound what a killed recorder loses, and keep a record of definitions within its limit. */
#define CHUNK_INSTRUCTIONS (1U << 28)
#define CHUNK_DEFINITIONS_NBYTES (1U << 24)
#define CHUNK_OPERANDS_NBYTES (1U << 22)
/* Short chunks make seeks quick. They are longer where their fixed cost would outweigh the path. */
#define CHUNK_STEPS (1U << 20)
#define LONG_CHUNK_STEPS (1U << 21)
#define LONG_CHUNK_PATH_NBYTES 1024
/* Deep stacks make outlines long. This keeps them within the limit on skippable records. */
#define OUTLINES_FREE_NBYTES (TR_SKIPPABLE_FREE_NBYTES / 2)
#define OUTLINES_PER_PATH_BYTE (TR_SKIPPABLE_MAX_RATIO / 2)
#define ROW_NBYTES 48       /* no row takes more, apart from strings and a block's instructions */
#define BLOCK_INSN_NBYTES 4 /* nor does each of those instructions */

struct tr_writer {
    struct tr_sink sink;
    struct tr_tables tables;
    struct tr_index insns, blocks, marks;
    uint32_t nwritten[TR_RECORD_LAST_DEFINITION + 1]; /* rows of each table */
    uint64_t written_definitions_nbytes;
    struct tr_counter *counter;
    struct tr_tally *tally;
    struct tr_path *path;
    GString *path_bytes;
    struct tr_columns_out operands;
    struct tr_access_coder *accesses; /* NULL unless they are wanted */
    uint32_t noperands, naccesses;    /* in this chunk */
    GArray *steps, *tags;             /* of this chunk, as in struct tr_chunk_steps */
    int64_t outline_allowance;        /* in bytes; below 0 once one has been left out */
    uint64_t nchunks;
};

struct tr_writer *tr_writer_new(int fd)
{
    struct tr_writer *w = g_new0(struct tr_writer, 1);
    tr_sink_init(&w->sink, fd);
    tr_tables_init(&w->tables);
    w->counter = tr_counter_new(&w->tables);
    w->tally = tr_tally_new(&w->tables);
    w->path = tr_path_new();
    w->path_bytes = g_string_new(NULL);
    tr_path_start_encoding(w->path, w->path_bytes);
    w->steps = g_array_new(FALSE, FALSE, sizeof(tr_step));
    w->tags = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    w->outline_allowance = OUTLINES_FREE_NBYTES;
    return w;
}

void tr_writer_free(struct tr_writer *w)
{
    if (!w)
        return;
    g_array_unref(w->tags);
    g_array_unref(w->steps);
    tr_access_coder_free(w->accesses);
    g_string_free(tr_columns_join(&w->operands, TR_OPERAND_COLUMNS), TRUE);
    g_string_free(w->path_bytes, TRUE);
    tr_path_free(w->path);
    tr_tally_free(w->tally);
    tr_counter_free(w->counter);
    tr_index_clear(&w->marks);
    tr_index_clear(&w->blocks);
    tr_index_clear(&w->insns);
    tr_tables_clear(&w->tables);
    tr_sink_clear(&w->sink);
    g_free(w);
}

const char *tr_writer_error(const struct tr_writer *w)
{
    return w->sink.error;
}

const struct tr_tables *tr_writer_tables(const struct tr_writer *w)
{
    return &w->tables;
}

/* An upper bound on the encoded size of all rows so far. */
static uint64_t definitions_nbytes(const struct tr_tables *t)
{
    uint64_t nrows = t->metadata->len + t->processes->len + t->execs->len + t->threads->len +
                     t->modules->len + t->symbols->len + t->insns->len + t->blocks->len +
                     t->marks->len;
    return nrows * ROW_NBYTES + (uint64_t)t->block_insns->len * BLOCK_INSN_NBYTES +
           t->strings_nbytes;
}

static void write_definitions(struct tr_writer *w)
{
    for (int type = TR_RECORD_METADATA; type <= TR_RECORD_LAST_DEFINITION; type++) {
        g_autoptr(GString) payload = tr_definitions_encode(&w->tables, type, &w->nwritten[type]);
        if (payload)
            tr_sink_record(&w->sink, type, payload);
    }
    w->written_definitions_nbytes = definitions_nbytes(&w->tables);
}

static void check_operands(struct tr_writer *w, const GArray *marks)
{
    uint32_t needed = 0;
    for (uint32_t i = 0; i < marks->len; i++) {
        const struct tr_mark_sum *sum = &g_array_index(marks, struct tr_mark_sum, i);
        needed += tr_mark_has_operand(tr_mark_at(&w->tables, sum->mark)->type) ? sum->count : 0;
    }
    if (needed != w->noperands)
        tr_sink_fail(&w->sink, "a mark lacks its operand");
}

static void write_operands(struct tr_writer *w)
{
    g_autoptr(GString) payload = tr_columns_join(&w->operands, TR_OPERAND_COLUMNS);
    if (w->noperands)
        tr_sink_record(&w->sink, TR_RECORD_OPERANDS, payload);
    w->noperands = 0;
}

static void write_accesses(struct tr_writer *w)
{
    tr_sink_record(&w->sink, TR_RECORD_ACCESSES, tr_access_finish_encoding(w->accesses));
    tr_access_start_encoding(w->accesses);
    w->naccesses = 0;
}

static void write_outline(struct tr_writer *w, uint32_t first_thread)
{
    struct tr_chunk_steps chunk = { &w->tables, first_thread, (const void *)w->steps->data,
                                    w->steps->len, (const void *)w->tags->data };
    struct tr_outline outline;
    tr_outline_init(&outline);
    tr_outline_frames(&chunk, outline.steps);
    tr_outline_marks(&chunk, outline.marks);
    g_autoptr(GString) payload = tr_outline_encode(&outline);
    tr_outline_clear(&outline);
    w->outline_allowance -= (int64_t)payload->len;
    if (w->outline_allowance < 0)
        return;
    tr_sink_record(&w->sink, TR_RECORD_OUTLINE, payload);
    w->outline_allowance += (int64_t)w->path_bytes->len * OUTLINES_PER_PATH_BYTE;
}

static void write_steps(struct tr_writer *w, const struct tr_sums *sums)
{
    g_autoptr(GString) payload = tr_sums_encode(sums);
    const char *cause = tr_tally_accept(w->tally, sums);
    if (cause)
        tr_sink_fail(&w->sink, cause);
    check_operands(w, sums->marks);
    if (w->outline_allowance >= 0 && !w->sink.error)
        write_outline(w, sums->first_thread);
    tr_sink_record(&w->sink, TR_RECORD_SUMS, payload);
    tr_sink_flush(&w->sink, TR_MEMBER_TABLES);
    write_operands(w);
    if (w->accesses)
        write_accesses(w);
    tr_sink_flush(&w->sink, TR_MEMBER_SIDE);
    tr_path_finish_encoding(w->path);
    tr_sink_record(&w->sink, TR_RECORD_PATH, w->path_bytes);
    tr_sink_flush(&w->sink, TR_MEMBER_PATH);
    tr_path_start_encoding(w->path, w->path_bytes);
    g_array_set_size(w->steps, 0);
    g_array_set_size(w->tags, 0);
    w->nchunks++;
}

void tr_writer_close_chunk(struct tr_writer *w)
{
    const struct tr_sums *sums = tr_counter_close_chunk(w->counter);
    write_definitions(w);
    if (sums->nsteps)
        write_steps(w, sums);
    else
        tr_sink_flush(&w->sink, TR_MEMBER_TABLES);
}

/* Follows each attempt to add a row to `table`, and returns the number of its last row. */
static uint32_t defined(struct tr_writer *w, const GArray *table, const char *cause)
{
    if (cause) {
        tr_sink_fail(&w->sink, cause);
        return 0;
    }
    if (definitions_nbytes(&w->tables) - w->written_definitions_nbytes >= CHUNK_DEFINITIONS_NBYTES)
        tr_writer_close_chunk(w);
    return table->len - 1;
}

uint32_t tr_writer_process(struct tr_writer *w, const struct tr_process *process)
{
    struct tr_tables *t = &w->tables;
    return w->sink.error ? 0 : defined(w, t->processes, tr_rows_add_process(t, *process));
}

uint32_t tr_writer_thread(struct tr_writer *w, const struct tr_thread *thread)
{
    struct tr_tables *t = &w->tables;
    return w->sink.error ? 0 : defined(w, t->threads, tr_rows_add_thread(t, *thread));
}

uint32_t tr_writer_module(struct tr_writer *w, const struct tr_module *module)
{
    struct tr_tables *t = &w->tables;
    return w->sink.error ? 0 : defined(w, t->modules, tr_rows_add_module(t, *module));
}

uint32_t tr_writer_symbol(struct tr_writer *w, const struct tr_symbol *symbol)
{
    struct tr_tables *t = &w->tables;
    return w->sink.error ? 0 : defined(w, t->symbols, tr_rows_add_symbol(t, *symbol));
}

void tr_writer_exec(struct tr_writer *w, const struct tr_exec *exec)
{
    if (!w->sink.error)
        defined(w, w->tables.execs, tr_rows_add_exec(&w->tables, *exec));
}

void tr_writer_metadata(struct tr_writer *w, const char *key, const char *value)
{
    if (!w->sink.error)
        defined(w, w->tables.metadata,
                tr_rows_add_metadata(&w->tables, (struct tr_metadata){ key, value }));
}

uint32_t tr_writer_insn(struct tr_writer *w, const struct tr_insn *insn)
{
    uint32_t row = 0;
    if (!w->sink.error)
        defined(w, w->tables.insns, tr_intern_insn(&w->insns, &w->tables, insn, &row));
    return row;
}

uint32_t tr_writer_block(struct tr_writer *w, const uint32_t *insns, uint32_t length)
{
    uint32_t row = 0;
    if (!w->sink.error)
        defined(w, w->tables.blocks, tr_intern_block(&w->blocks, &w->tables, insns, length, &row));
    return row;
}

uint32_t tr_writer_mark(struct tr_writer *w, const struct tr_mark *mark)
{
    uint32_t row = 0;
    if (!w->sink.error)
        defined(w, w->tables.marks, tr_intern_mark(&w->marks, &w->tables, mark, &row));
    return row;
}

void tr_writer_want_accesses(struct tr_writer *w)
{
    if (w->accesses)
        return;
    tr_writer_metadata(w, "mem", "1");
    w->accesses = tr_access_coder_new(&w->tables);
    tr_access_start_encoding(w->accesses);
}

/* Up to and including the step that fills the chunk with accesses. */
static size_t steps_that_fit(const struct tr_writer *w, size_t nsteps, const uint32_t *first)
{
    while (nsteps > 1 && w->naccesses + first[nsteps - 1] - first[0] >= TR_MAX_CHUNK_ACCESSES)
        nsteps--;
    return nsteps;
}

static bool has_enough_steps(const struct tr_writer *w)
{
    return w->steps->len == LONG_CHUNK_STEPS ||
           (w->steps->len == CHUNK_STEPS && w->path_bytes->len >= LONG_CHUNK_PATH_NBYTES);
}

/* Returns how many it took. `first` is NULL unless the trace holds accesses. */
static size_t add_to_chunk(struct tr_writer *w, const tr_step *steps, size_t nsteps,
                           const struct tr_access_lists *accesses, const uint32_t *first)
{
    nsteps = MIN(nsteps, CHUNK_STEPS - w->steps->len % CHUNK_STEPS);
    nsteps = first ? steps_that_fit(w, nsteps, first) : nsteps;
    size_t taken = tr_counter_add(w->counter, steps, nsteps, CHUNK_INSTRUCTIONS);
    tr_path_encode(w->path, steps, taken);
    g_array_append_vals(w->steps, steps, taken);
    if (first && !tr_access_encode(w->accesses, steps, taken, accesses, first))
        tr_sink_fail(&w->sink, "a step has impossible data accesses");
    w->naccesses += first ? first[taken] - first[0] : 0;
    if (tr_counter_error(w->counter))
        tr_sink_fail(&w->sink, tr_counter_error(w->counter));
    else if (tr_counter_is_full(w->counter, CHUNK_INSTRUCTIONS) || has_enough_steps(w) ||
             w->naccesses >= TR_MAX_CHUNK_ACCESSES ||
             (w->noperands && tr_columns_nbytes(&w->operands) >= CHUNK_OPERANDS_NBYTES))
        tr_writer_close_chunk(w);
    return taken;
}

void tr_writer_steps_with_accesses(struct tr_writer *w, const tr_step *steps, size_t nsteps,
                                   const struct tr_access_lists *accesses, const uint32_t *first)
{
    if (!w->accesses)
        tr_sink_fail(&w->sink, "data accesses come unannounced");
    for (size_t done = 0; done < nsteps && !w->sink.error;)
        done += add_to_chunk(w, steps + done, nsteps - done, accesses, first + done);
}

void tr_writer_steps(struct tr_writer *w, const tr_step *steps, size_t nsteps)
{
    static uint32_t no_descriptor;
    static uint64_t no_number;
    static const struct tr_access_lists none = { &no_descriptor, &no_number, &no_number };
    static const uint32_t first[2];
    for (size_t done = 0; done < nsteps && !w->sink.error;)
        done += w->accesses ? add_to_chunk(w, steps + done, 1, &none, first)
                            : add_to_chunk(w, steps + done, nsteps - done, NULL, NULL);
}

void tr_writer_step_with_operand(struct tr_writer *w, uint32_t mark,
                                 const struct tr_mark_operand *operand)
{
    if (w->sink.error)
        return;
    const char *cause = "a step names an undefined mark";
    if (mark < w->tables.marks->len)
        cause = tr_operand_put(&w->operands, tr_mark_at(&w->tables, mark)->type, operand);
    if (cause)
        tr_sink_fail(&w->sink, cause);
    else if (tr_mark_at(&w->tables, mark)->type == TR_MARK_SSC)
        g_array_append_vals(w->tags, &operand->number, 1);
    w->noperands++;
    tr_writer_steps(w, &(tr_step){ tr_step_make(TR_STEP_MARK, mark) }, 1);
}

bool tr_writer_help(struct tr_writer *w)
{
    return w->accesses && tr_access_help_encode(w->accesses);
}

bool tr_writer_finish(struct tr_writer *w, const struct tr_ending *ending)
{
    if (ending->exit_status < -1 || ending->exit_status > TR_MAX_EXIT_STATUS ||
        ending->signal < 0 || ending->signal > TR_MAX_EXIT_STATUS)
        tr_sink_fail(&w->sink, "an impossible exit status or signal");
    if (w->sink.error)
        return false;
    tr_writer_close_chunk(w);
    struct tr_end end = { *ending, w->nchunks, tr_tally_totals(w->tally) };
    g_autoptr(GString) payload = tr_end_encode(&end);
    tr_sink_record(&w->sink, TR_RECORD_END, payload);
    tr_sink_flush(&w->sink, TR_MEMBER_END);
    return !w->sink.error;
}
