/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "writer.h"

#include "intern.h"
#include "libtrace/codec/page_coder.h"
#include "libtrace/codec/path_coder.h"
#include "libtrace/codec/sequence_coder.h"
#include "libtrace/format/counter.h"
#include "libtrace/format/definitions.h"
#include "libtrace/format/end.h"
#include "libtrace/format/operands.h"
#include "libtrace/format/outline.h"
#include "libtrace/format/rows.h"
#include "libtrace/include/digest.h"
#include "sink.h"

/* These bound what a killed recorder loses, and keep a record of definitions within its limit. */
#define CHUNK_INSTRUCTIONS (1U << 28)
#define CHUNK_DEFINITIONS_NBYTES (1U << 24)
#define CHUNK_OPERANDS_NBYTES (1U << 22)
#define CHUNK_PROCESSES 32 /* each has rows of its own in the sums, which are held whole */
#define CHUNK_ITEMS (TR_MAX_CHUNK_STEPS / TR_PATH_MAX_STEPS)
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
    struct tr_sums sums;
    struct tr_paths paths;
    struct tr_cutter cutter;
    struct tr_outliner *outliner;
    uint32_t nwritten_paths;
    struct tr_columns_out operands;
    struct tr_access_coder *accesses; /* NULL unless they are wanted */
    struct tr_page_encoder *pages;    /* likewise */
    uint32_t noperands, naccesses;    /* in this chunk */
    uint64_t nchunks;
    bool is_finishing; /* no reader seeks past the last chunk, so it needs no outline */
};

static const char fewer_tasks[] = "record a part of the work, or leave out --children";
static const char fewer_names[] = "give marks fewer or shorter names, or leave out --children";
static const char less_code[] = "log less code with --range, or with --skip and --limit";
static const char less_text[] = "record a part of the work, with shorter arguments and variables";

/* A run can reach a limit by no fault of the recorder's, so that comes with its remedy. */
static void fail(struct tr_writer *w, const char *cause, const char *remedy)
{
    g_autofree char *advice = g_strconcat(cause, ": ", remedy, NULL);
    tr_sink_fail(&w->sink, g_str_has_suffix(cause, "the format's limit") ? advice : cause);
}

struct tr_writer *tr_writer_new(int fd)
{
    struct tr_writer *w = g_new0(struct tr_writer, 1);
    tr_sink_init(&w->sink, fd);
    tr_tables_init(&w->tables);
    tr_paths_init(&w->paths, &w->tables);
    tr_cutter_init(&w->cutter, &w->paths, CHUNK_ITEMS, CHUNK_INSTRUCTIONS);
    w->counter = tr_counter_new(&w->paths);
    w->outliner = tr_outliner_new(&w->paths);
    tr_sums_init(&w->sums);
    w->tally = tr_tally_new(&w->tables);
    return w;
}

void tr_writer_free(struct tr_writer *w)
{
    if (!w)
        return;
    tr_page_encoder_free(w->pages);
    tr_access_encoder_free(w->accesses);
    tr_bytes_free(tr_columns_join(&w->operands, TR_OPERAND_COLUMNS));
    tr_sums_clear(&w->sums);
    tr_tally_free(w->tally);
    tr_outliner_free(w->outliner);
    tr_counter_free(w->counter);
    tr_cutter_clear(&w->cutter);
    tr_paths_clear(&w->paths);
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
                     t->marks->len + t->causes->len;
    return nrows * ROW_NBYTES + (uint64_t)t->block_insns->len * BLOCK_INSN_NBYTES +
           t->strings->nbytes;
}

static void write_definitions(struct tr_writer *w)
{
    for (int type = TR_RECORD_METADATA; type <= TR_RECORD_LAST_DEFINITION; type++) {
        TR_AUTO_BYTES payload = tr_definitions_encode(&w->tables, type, &w->nwritten[type]);
        if (payload)
            tr_sink_record(&w->sink, type, payload);
    }
    w->written_definitions_nbytes = definitions_nbytes(&w->tables);
    tr_sink_flush(&w->sink, TR_MEMBER_TABLES);
}

static void check_operands(struct tr_writer *w, const struct tr_array *marks)
{
    uint32_t needed = 0;
    for (uint32_t i = 0; i < marks->len; i++) {
        const struct tr_mark_sum *sum = &TR_ARRAY_AT(marks, struct tr_mark_sum, i);
        needed += tr_mark_has_operand(tr_mark_at(&w->tables, sum->mark)->type) ? sum->count : 0;
    }
    if (needed != w->noperands)
        tr_sink_fail(&w->sink, "a mark lacks its operand");
}

static void write_operands(struct tr_writer *w)
{
    TR_AUTO_BYTES payload = tr_columns_join(&w->operands, TR_OPERAND_COLUMNS);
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

/* Frees `payload`. */
static void write_member(struct tr_writer *w, enum tr_member_role role, enum tr_record_type type,
                         struct tr_bytes *payload)
{
    tr_sink_record(&w->sink, type, payload);
    tr_sink_flush(&w->sink, role);
    tr_bytes_free(payload);
}

static void write_sums(struct tr_writer *w)
{
    TR_AUTO_BYTES sums = tr_sums_encode(&w->sums);
    const struct tr_outline *outline =
        w->is_finishing ? NULL
                        : tr_outliner_make(w->outliner, w->cutter.items, w->cutter.nitems,
                                           w->nwritten_paths, w->sums.first_thread);
    tr_sink_record(&w->sink, TR_RECORD_SUMS, sums);
    TR_AUTO_BYTES encoded = outline ? tr_outline_encode(outline) : NULL;
    if (encoded)
        tr_sink_record(&w->sink, TR_RECORD_OUTLINE, encoded);
    tr_sink_flush(&w->sink, TR_MEMBER_SUMS);
}

static void write_steps(struct tr_writer *w)
{
    struct tr_cutter *cutter = &w->cutter;
    w->sums.empties_dictionary = !w->nwritten_paths;
    write_sums(w);
    if (w->paths.rows->len > w->nwritten_paths)
        write_member(w, TR_MEMBER_PATHS, TR_RECORD_PATHS,
                     tr_paths_encode(&w->paths, w->nwritten_paths));
    write_operands(w);
    if (w->accesses)
        write_accesses(w);
    tr_sink_flush(&w->sink, TR_MEMBER_SIDE);
    if (w->pages)
        write_member(w, TR_MEMBER_SIDE, TR_RECORD_PAGES, tr_page_finish_encoding(w->pages));
    write_member(w, TR_MEMBER_SEQUENCE, TR_RECORD_SEQUENCE,
                 tr_sequence_encode(&w->paths, w->nwritten_paths, cutter->items, cutter->nitems));
    tr_cutter_start_chunk(cutter, w->paths.rows->len == TR_MAX_PATHS);
    w->nwritten_paths = w->paths.rows->len;
    w->nchunks++;
}

static void sum_steps(struct tr_writer *w)
{
    const char *cause = w->cutter.error;
    if (!cause)
        cause = tr_counter_sum(w->counter, w->cutter.items, w->cutter.nitems, &w->sums);
    if (!cause)
        cause = tr_tally_accept(w->tally, &w->sums);
    if (cause)
        fail(w, cause, less_code);
    check_operands(w, w->sums.marks);
}

void tr_writer_close_chunk(struct tr_writer *w)
{
    tr_cutter_finish_chunk(&w->cutter);
    if (!w->sink.error && (w->cutter.nitems || w->cutter.error))
        sum_steps(w);
    write_definitions(w);
    if (!w->sink.error && w->cutter.nitems)
        write_steps(w);
}

/* Follows each attempt to add a row to `table`, and returns the number of its last row. */
static uint32_t defined(struct tr_writer *w, const struct tr_array *table, const char *cause,
                        const char *remedy)
{
    if (cause) {
        fail(w, cause, remedy);
        return 0;
    }
    if (definitions_nbytes(&w->tables) - w->written_definitions_nbytes >=
            CHUNK_DEFINITIONS_NBYTES ||
        w->tables.processes->len - w->nwritten[TR_RECORD_PROCESSES] >= CHUNK_PROCESSES)
        tr_writer_close_chunk(w);
    return table->len - 1;
}

uint32_t tr_writer_process(struct tr_writer *w, const struct tr_process *process)
{
    struct tr_tables *t = &w->tables;
    return w->sink.error ? 0
                         : defined(w, t->processes, tr_rows_add_process(t, *process), fewer_tasks);
}

uint32_t tr_writer_thread(struct tr_writer *w, const struct tr_thread *thread)
{
    struct tr_tables *t = &w->tables;
    return w->sink.error ? 0 : defined(w, t->threads, tr_rows_add_thread(t, *thread), fewer_tasks);
}

uint32_t tr_writer_module(struct tr_writer *w, const struct tr_module *module)
{
    struct tr_tables *t = &w->tables;
    return w->sink.error ? 0 : defined(w, t->modules, tr_rows_add_module(t, *module), fewer_tasks);
}

uint32_t tr_writer_symbol(struct tr_writer *w, const struct tr_symbol *symbol)
{
    struct tr_tables *t = &w->tables;
    return w->sink.error ? 0 : defined(w, t->symbols, tr_rows_add_symbol(t, *symbol), less_code);
}

uint32_t tr_writer_cause(struct tr_writer *w, const struct tr_cause *cause)
{
    struct tr_tables *t = &w->tables;
    return w->sink.error ? 0 : defined(w, t->causes, tr_rows_add_cause(t, *cause), fewer_tasks);
}

void tr_writer_exec(struct tr_writer *w, const struct tr_exec *exec)
{
    if (!w->sink.error)
        defined(w, w->tables.execs, tr_rows_add_exec(&w->tables, *exec), fewer_tasks);
}

void tr_writer_metadata(struct tr_writer *w, const char *key, const char *value)
{
    if (!w->sink.error)
        defined(w, w->tables.metadata,
                tr_rows_add_metadata(&w->tables, (struct tr_metadata){ key, value }), less_text);
}

/* Code is mostly met again as it was first met, in consecutive rows. New code comes in runs too. */
void tr_writer_insns(struct tr_writer *w, struct tr_insn *insns, size_t ninsns, uint32_t *rows)
{
    struct tr_tables *t = &w->tables;
    for (size_t i = 0; i < ninsns; i++)
        insns[i].process = insns[i].module == TR_NONE ? insns[i].process : TR_NONE;
    for (size_t i = 0, nexpected = 1; i < ninsns; i++) {
        if (i && !w->sink.error && tr_intern_insn_is(t, rows[i] = rows[i - 1] + 1, &insns[i]))
            continue;
        for (nexpected = MAX(nexpected, i + 1); i && nexpected < ninsns; nexpected++)
            tr_intern_expect_insn(&w->insns, &insns[nexpected]);
        rows[i] = 0;
        if (!w->sink.error)
            defined(w, t->insns, tr_intern_insn(&w->insns, t, &insns[i], &rows[i]), less_code);
    }
}

uint32_t tr_writer_insn(struct tr_writer *w, const struct tr_insn *insn)
{
    struct tr_insn copy = *insn;
    uint32_t row;
    tr_writer_insns(w, &copy, 1, &row);
    return row;
}

uint32_t tr_writer_block(struct tr_writer *w, const uint32_t *insns, uint32_t length)
{
    uint32_t row = 0;
    if (!w->sink.error)
        defined(w, w->tables.blocks, tr_intern_block(&w->blocks, &w->tables, insns, length, &row),
                less_code);
    return row;
}

uint32_t tr_writer_mark(struct tr_writer *w, const struct tr_mark *mark)
{
    uint32_t row = 0;
    if (!w->sink.error)
        defined(w, w->tables.marks, tr_intern_mark(&w->marks, &w->tables, mark, &row), fewer_names);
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

void tr_writer_want_pages(struct tr_writer *w, const struct tr_page_map *pages)
{
    tr_writer_metadata(w, "physical", "1");
    w->pages = tr_page_encoder_new(&w->tables, pages);
}

/* Up to and including the step that fills the chunk with accesses. */
static size_t steps_that_fit(const struct tr_writer *w, size_t nsteps, const uint32_t *first)
{
    while (nsteps > 1 && w->naccesses + first[nsteps - 1] - first[0] >= TR_MAX_CHUNK_ACCESSES)
        nsteps--;
    return nsteps;
}

/* Returns how many it took. `first` is NULL unless the trace holds accesses. */
static size_t add_to_chunk(struct tr_writer *w, const tr_step *steps, size_t nsteps,
                           const struct tr_access_lists *accesses, const uint32_t *first)
{
    if (first)
        nsteps = steps_that_fit(w, nsteps, first);
    if (first && w->pages)
        nsteps = tr_page_encode(w->pages, steps, nsteps, accesses, first);
    size_t taken = tr_cutter_add(&w->cutter, steps, nsteps);
    if (w->cutter.error) {
        tr_sink_fail(&w->sink, w->cutter.error);
        return taken;
    }
    if (first && !tr_access_encode(w->accesses, steps, taken, accesses, first))
        tr_sink_fail(&w->sink, "a step has impossible data accesses");
    w->naccesses += first ? first[taken] - first[0] : 0;
    if (tr_cutter_is_full(&w->cutter) || w->naccesses >= TR_MAX_CHUNK_ACCESSES ||
        (w->pages && tr_page_encoder_is_full(w->pages)) ||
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

struct tr_path_room tr_writer_path_room(const struct tr_writer *w)
{
    return w->sink.error || w->accesses ? (struct tr_path_room){ 0 }
                                        : tr_cutter_path_room(&w->cutter);
}

void tr_writer_find_paths(struct tr_writer *w, const struct tr_path_key *keys, size_t nkeys,
                          tr_item *items)
{
    tr_cutter_find_paths(&w->cutter, keys, nkeys, items);
}

void tr_writer_took_paths(struct tr_writer *w, size_t npaths, uint64_t ninsns, tr_step last_step)
{
    tr_cutter_took_paths(&w->cutter, npaths, ninsns, last_step);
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
    w->noperands++;
    tr_writer_steps(w, &(tr_step){ tr_step_make(TR_STEP_MARK, mark) }, 1);
}

static void check_digests(struct tr_writer *w, const GArray *digests)
{
    if (digests->len != w->tables.threads->len)
        tr_sink_fail(&w->sink, "a thread has no digest");
    for (guint i = 0; i < digests->len; i++)
        if (TR_ARRAY_AT(digests, uint64_t, i) >= TR_DIGEST_MODULUS)
            tr_sink_fail(&w->sink, "a digest is not reduced");
}

bool tr_writer_finish(struct tr_writer *w, const struct tr_ending *ending, const GArray *digests)
{
    if (digests)
        check_digests(w, digests);
    if (ending->exit_status < -1 || ending->exit_status > TR_MAX_EXIT_STATUS ||
        ending->signal < 0 || ending->signal > TR_MAX_EXIT_STATUS)
        tr_sink_fail(&w->sink, "an impossible exit status or signal");
    if (w->sink.error)
        return false;
    w->is_finishing = true;
    tr_writer_close_chunk(w);
    struct tr_end end = { *ending, w->nchunks, tr_tally_totals(w->tally) };
    write_member(w, TR_MEMBER_END, TR_RECORD_END,
                 tr_end_encode(&end, digests ? (const void *)digests->data : NULL,
                               digests ? digests->len : 0));
    return !w->sink.error;
}
