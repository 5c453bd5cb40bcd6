/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "sample.h"

#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include "common/io.h"
#include "libtrace/format/rows.h"
#include "libtrace/include/digest.h"

#define APPEND(table, type, ...)                                                                   \
    tr_array_append(tr_table_to_change(table), &(struct type){ __VA_ARGS__ }, 1)

static uint32_t below(GRand *rand, uint32_t limit)
{
    return g_rand_int_range(rand, 0, (int32_t)limit);
}

static void add_names(struct tr_tables *t)
{
    APPEND(t->metadata, tr_metadata, "command", "./prog");
    APPEND(t->metadata, tr_metadata, "command", "");
    APPEND(t->processes, tr_process, 7, TR_NONE, true);
    APPEND(t->processes, tr_process, UINT32_MAX, 0, false);
    APPEND(t->execs, tr_exec, 1, 0xffffffffff000, "/bin/sh");
    for (uint32_t i = 0; i < SAMPLE_THREADS; i++)
        APPEND(t->threads, tr_thread, i % 2, 9 - i);
    APPEND(t->modules, tr_module, "prog", "0aF1", "", UINT64_MAX - 4095, true);
    APPEND(t->symbols, tr_symbol, 0, TR_NONE, 0x1000, 0x100, TR_SYMBOL_FUNCTION, "f\xff\n", 0);
    APPEND(t->symbols, tr_symbol, 0, 0, 0x1010, 0, TR_SYMBOL_LABEL, ".L3", 0);
    APPEND(t->symbols, tr_symbol, TR_NONE, TR_NONE, 16, 1, TR_SYMBOL_STUB, "puts@plt", 7);
}

static void add_block(struct tr_tables *t, GRand *rand, uint32_t process)
{
    uint32_t insns[TR_BLOCK_MAX_LENGTH];
    uint32_t length = 1 + below(rand, below(rand, 16) ? 4 : TR_BLOCK_MAX_LENGTH);
    bool is_shared = g_rand_boolean(rand);
    struct tr_insn insn = { .vaddr = (uint64_t)g_rand_int(rand) << 32 | t->blocks->len << 10,
                            .process = is_shared ? TR_NONE : process,
                            .module = is_shared ? 0 : TR_NONE,
                            .symbol = is_shared ? 0 : TR_NONE,
                            .bits = 16 << below(rand, 3) };
    for (uint32_t i = 1; i <= length; i++) {
        insn.vaddr += insn.nbytes;
        insn.kind = below(rand, i < length || below(rand, 2) ? TR_INSN_JUMP : TR_INSN_KINDS);
        insn.nbytes = 1 + below(rand, TR_INSN_MAX_NBYTES);
        for (int j = 0; j < insn.nbytes; j++)
            insn.bytes[j] = below(rand, 256);
        insns[i - 1] = t->insns->len;
        TR_ARRAY_PUSH(tr_table_to_change(t->insns), insn);
    }
    tr_rows_add_block(t, insns, length);
}

/* Mostly a neighbour of the last block, so that paths recur. */
static tr_step random_block(const struct tr_tables *t, GRand *rand, uint32_t thread, uint32_t *last)
{
    uint32_t half = t->blocks->len / 2;
    *last = (below(rand, 8) ? *last + 1 + below(rand, 9) / 8 : below(rand, half)) % half;
    uint32_t number = *last + (tr_block_at(t, *last)->process == TR_NONE ? 0 : thread % 2 * half);
    const struct tr_block *block = tr_block_at(t, number);
    enum tr_step_kind kind = below(rand, 8) ? number % 4 : below(rand, 4);
    if (kind == TR_STEP_BLOCK_TAKEN && !block->branches)
        kind = TR_STEP_BLOCK;
    return tr_step_make(kind, number);
}

static tr_step random_other(GRand *rand, uint32_t *thread)
{
    enum tr_step_kind kind = TR_STEP_GAP + below(rand, TR_STEP_KINDS - TR_STEP_GAP);
    if (kind == TR_STEP_THREAD)
        return tr_step_make(kind, *thread = below(rand, SAMPLE_THREADS));
    if (kind == TR_STEP_KERNEL)
        return tr_kernel_step_make(
            (struct tr_kernel_step){ below(rand, SAMPLE_CAUSES), below(rand, 2),
                                     TR_KERNEL_STEP_MAX_NINSNS >> below(rand, 17) });
    if (kind == TR_STEP_MARK)
        return tr_step_make(kind, *thread == 1);
    if (kind == TR_STEP_SIGRETURN || kind == TR_STEP_GAP)
        return tr_step_make(kind, below(rand, kind == TR_STEP_GAP ? 5 : 2));
    return tr_step_make(kind, TR_STEP_MAX_OPERAND >> below(rand, 29));
}

void sample_init(struct sample *sample, uint32_t seed, uint32_t nblocks, uint32_t nsteps,
                 uint32_t nchunks)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
    uint32_t thread = 0, last = 0;
    tr_tables_init(&sample->tables);
    add_names(&sample->tables);
    tr_rows_add_mark(&sample->tables, (struct tr_mark){ 0, TR_MARK_BEGIN, TR_TEXT_WHOLE, "a" });
    tr_rows_add_mark(&sample->tables, (struct tr_mark){ 1, TR_MARK_IR, TR_TEXT_CUT, "b" });
    for (uint32_t i = 0; i < SAMPLE_CAUSES; i++)
        tr_rows_add_cause(&sample->tables, (struct tr_cause){ i, 231 * i, "cause" });
    for (uint32_t i = 0; i < nblocks; i++)
        add_block(&sample->tables, rand, i >= nblocks / 2);
    sample->ending = (struct tr_ending){ true, (int)below(rand, 256), (int)below(rand, 65) };
    sample->digests = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (uint64_t i = 0; i < SAMPLE_THREADS; i++)
        g_array_append_vals(sample->digests, &(uint64_t){ i * (TR_DIGEST_MODULUS - 1) / 2 }, 1);
    sample->steps = g_array_new(FALSE, FALSE, sizeof(tr_step));
    for (uint32_t i = 0; i < nsteps; i++) {
        tr_step step = i ? STEP(GAP, TR_STEP_MAX_OPERAND) : STEP(THREAD, 0);
        if (i % (nsteps / nchunks + 1))
            step = below(rand, 6) ? random_block(&sample->tables, rand, thread, &last)
                                  : random_other(rand, &thread);
        g_array_append_val(sample->steps, step);
    }
}

void sample_clear(struct sample *sample)
{
    tr_tables_clear(&sample->tables);
    g_array_unref(sample->digests);
    g_array_unref(sample->steps);
}

void sample_define(const struct sample *sample, struct tr_writer *w)
{
    const struct tr_tables *t = &sample->tables;
    for (uint32_t i = 0; i < t->metadata->len; i++)
        tr_writer_metadata(w, tr_metadata_at(t, i)->key, tr_metadata_at(t, i)->value);
    for (uint32_t i = 0; i < t->processes->len; i++)
        tr_writer_process(w, tr_process_at(t, i));
    for (uint32_t i = 0; i < t->execs->len; i++)
        tr_writer_exec(w, tr_exec_at(t, i));
    for (uint32_t i = 0; i < t->threads->len; i++)
        tr_writer_thread(w, tr_thread_at(t, i));
    for (uint32_t i = 0; i < t->modules->len; i++)
        tr_writer_module(w, tr_module_at(t, i));
    for (uint32_t i = 0; i < t->symbols->len; i++)
        tr_writer_symbol(w, tr_symbol_at(t, i));
    for (uint32_t i = 0; i < t->insns->len; i++)
        tr_writer_insn(w, tr_insn_at(t, i));
    for (uint32_t i = 0; i < t->blocks->len; i++)
        tr_writer_block(w, tr_block_insns(t, tr_block_at(t, i)), tr_block_at(t, i)->length);
    for (uint32_t i = 0; i < t->causes->len; i++)
        tr_writer_cause(w, tr_cause_at(t, i));
    for (uint32_t i = 0; i < t->marks->len; i++)
        tr_writer_mark(w, tr_mark_at(t, i));
}

GString *sample_write(const struct sample *sample, size_t batch)
{
    return sample_write_in_chunks(sample, batch, false);
}

GString *sample_write_in_chunks(const struct sample *sample, size_t batch, bool ends_chunks)
{
    int fd = file_holding("", 0);
    struct tr_writer *w = tr_writer_new(fd);
    sample_define(sample, w);
    for (size_t i = 0; i < sample->steps->len; i += batch) {
        tr_writer_steps(w, &g_array_index(sample->steps, tr_step, i),
                        MIN(batch, sample->steps->len - i));
        if (ends_chunks)
            tr_writer_close_chunk(w);
    }
    if (!tr_writer_finish(w, &sample->ending, sample->digests))
        g_error("%s", tr_writer_error(w));
    tr_writer_free(w);
    return file_contents(fd);
}

GString *string_from(struct tr_bytes *bytes)
{
    GString *string = g_string_new_len(bytes->str, (gssize)bytes->len);
    tr_bytes_free(bytes);
    return string;
}

int file_holding(const void *bytes, size_t nbytes)
{
    int fd = memfd_create("trace", 0);
    if (fd < 0 || !tr_write_all(fd, bytes, nbytes) || lseek(fd, 0, SEEK_SET) != 0)
        g_error("cannot make a file in memory");
    return fd;
}

GString *file_contents(int fd)
{
    GString *bytes = g_string_set_size(g_string_new(NULL), lseek(fd, 0, SEEK_END));
    if (lseek(fd, 0, SEEK_SET) != 0 || !tr_read_all(fd, bytes->str, bytes->len))
        g_error("cannot read a file in memory");
    close(fd);
    return bytes;
}

GString *gunzipped(const GString *gzip)
{
    gzFile file = gzdopen(file_holding(gzip->str, gzip->len), "r");
    GString *plain = g_string_new(NULL);
    char buffer[4096];
    int nbytes;
    while ((nbytes = gzread(file, buffer, sizeof buffer)) > 0)
        g_string_append_len(plain, buffer, nbytes);
    if (gzclose(file) != Z_OK || nbytes < 0)
        g_error("not a valid gzip file");
    return plain;
}

GString *gzipped(const GString *plain)
{
    int fd = file_holding("", 0);
    gzFile file = gzdopen(dup(fd), "w");
    gzwrite(file, plain->str, plain->len);
    gzclose(file);
    return file_contents(fd);
}
