/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "writer.h"

#include "counter.h"
#include "definitions.h"
#include "intern.h"
#include "path.h"
#include "rows.h"
#include "sink.h"

/* These bound what a killed recorder loses, and keep a record of definitions within its limit. */
#define CHUNK_INSTRUCTIONS (1U << 28)
#define CHUNK_DEFINITIONS_NBYTES (1U << 24)
#define ROW_NBYTES 48   /* no row takes more, apart from its strings and members */
#define MEMBER_NBYTES 4 /* nor does a member */

struct tr_writer {
    struct tr_sink sink;
    struct tr_tables tables;
    struct tr_index insns, runs;
    uint32_t nwritten[TR_RECORD_LAST_DEFINITION + 1]; /* rows of each table */
    uint64_t written_definitions_nbytes;
    struct tr_counter *counter;
    struct tr_tally *tally;
    struct tr_path *path;
    GString *path_bytes;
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
    return w;
}

void tr_writer_free(struct tr_writer *w)
{
    if (!w)
        return;
    g_string_free(w->path_bytes, TRUE);
    tr_path_free(w->path);
    tr_tally_free(w->tally);
    tr_counter_free(w->counter);
    tr_index_clear(&w->runs);
    tr_index_clear(&w->insns);
    tr_tables_clear(&w->tables);
    tr_sink_clear(&w->sink);
    g_free(w);
}

const char *tr_writer_error(const struct tr_writer *w)
{
    return w->sink.error;
}

/* An upper bound on the encoded size of all rows so far. */
static uint64_t definitions_nbytes(const struct tr_tables *t)
{
    uint64_t nrows = t->facts->len + t->spaces->len + t->images->len + t->threads->len +
                     t->modules->len + t->symbols->len + t->insns->len + t->runs->len;
    return nrows * ROW_NBYTES + (uint64_t)t->members->len * MEMBER_NBYTES + t->strings_nbytes;
}

static void write_definitions(struct tr_writer *w)
{
    for (int type = TR_RECORD_FACTS; type <= TR_RECORD_LAST_DEFINITION; type++) {
        g_autoptr(GString) payload = tr_definitions_encode(&w->tables, type, &w->nwritten[type]);
        if (payload)
            tr_sink_record(&w->sink, type, payload);
    }
    w->written_definitions_nbytes = definitions_nbytes(&w->tables);
}

static void write_steps(struct tr_writer *w, const struct tr_sums *sums)
{
    g_autoptr(GString) payload = tr_sums_encode(sums);
    const char *cause = tr_tally_accept(w->tally, sums);
    if (cause)
        tr_sink_fail(&w->sink, cause);
    tr_sink_record(&w->sink, TR_RECORD_SUMS, payload);
    tr_sink_flush(&w->sink, TR_MEMBER_TABLES);
    /* A chunk's side records belong here: the path that follows them completes it. */
    tr_path_finish_encoding(w->path);
    tr_sink_record(&w->sink, TR_RECORD_PATH, w->path_bytes);
    tr_sink_flush(&w->sink, TR_MEMBER_PATH);
    tr_path_start_encoding(w->path, w->path_bytes);
    w->nchunks++;
}

static void close_chunk(struct tr_writer *w)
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
        close_chunk(w);
    return table->len - 1;
}

uint32_t tr_writer_space(struct tr_writer *w, const struct tr_space *space)
{
    struct tr_tables *t = &w->tables;
    return w->sink.error ? 0 : defined(w, t->spaces, tr_rows_add_space(t, *space));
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

void tr_writer_image(struct tr_writer *w, const struct tr_image *image)
{
    if (!w->sink.error)
        defined(w, w->tables.images, tr_rows_add_image(&w->tables, *image));
}

void tr_writer_fact(struct tr_writer *w, const char *key, const char *value)
{
    if (!w->sink.error)
        defined(w, w->tables.facts, tr_rows_add_fact(&w->tables, (struct tr_fact){ key, value }));
}

uint32_t tr_writer_insn(struct tr_writer *w, const struct tr_insn *insn)
{
    uint32_t row = 0;
    if (!w->sink.error)
        defined(w, w->tables.insns, tr_intern_insn(&w->insns, &w->tables, insn, &row));
    return row;
}

uint32_t tr_writer_run(struct tr_writer *w, const uint32_t *insns, uint32_t length)
{
    uint32_t row = 0;
    if (!w->sink.error)
        defined(w, w->tables.runs, tr_intern_run(&w->runs, &w->tables, insns, length, &row));
    return row;
}

void tr_writer_steps(struct tr_writer *w, const tr_step *steps, size_t nsteps)
{
    while (nsteps && !w->sink.error) {
        size_t taken = tr_counter_add(w->counter, steps, nsteps, CHUNK_INSTRUCTIONS);
        tr_path_encode(w->path, steps, taken);
        if (tr_counter_error(w->counter))
            tr_sink_fail(&w->sink, tr_counter_error(w->counter));
        else if (tr_counter_is_full(w->counter, CHUNK_INSTRUCTIONS))
            close_chunk(w);
        steps += taken;
        nsteps -= taken;
    }
}

bool tr_writer_finish(struct tr_writer *w, const struct tr_ending *ending)
{
    if (ending->exit_status < -1 || ending->exit_status > TR_MAX_EXIT_STATUS ||
        ending->signal < 0 || ending->signal > TR_MAX_EXIT_STATUS)
        tr_sink_fail(&w->sink, "an impossible exit status or signal");
    if (w->sink.error)
        return false;
    close_chunk(w);
    struct tr_end end = { *ending, w->nchunks, tr_tally_totals(w->tally) };
    g_autoptr(GString) payload = tr_end_encode(&end);
    tr_sink_record(&w->sink, TR_RECORD_END, payload);
    tr_sink_flush(&w->sink, TR_MEMBER_END);
    return !w->sink.error;
}
