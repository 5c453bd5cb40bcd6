/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Each table has a pair of functions, which name its columns by number in the same order. */
#include "definitions.h"

#include "columns.h"
#include "rows.h"

static const char malformed[] = "malformed definitions";

/* A reference is stored plus one, so that TR_NONE is 0. */
static void put_reference(struct tr_columns_out *out, int column, uint32_t row)
{
    tr_put_delta(out, column, (uint32_t)(row + 1));
}

static uint32_t get_reference(struct tr_columns_in *in, int column)
{
    return (uint32_t)tr_get_delta(in, column, UINT32_MAX) - 1;
}

static void put_item(struct tr_columns_out *out, const struct tr_tables *t, uint32_t row)
{
    tr_put_string(out, 0, tr_metadata_at(t, row)->key);
    tr_put_string(out, 1, tr_metadata_at(t, row)->value);
}

static const char *get_item(struct tr_columns_in *in, struct tr_tables *t)
{
    struct tr_metadata item = { .key = tr_get_string(in, 0), .value = tr_get_string(in, 1) };
    return in->malformed ? malformed : tr_rows_add_metadata(t, item);
}

static void put_process(struct tr_columns_out *out, const struct tr_tables *t, uint32_t row)
{
    const struct tr_process *process = tr_process_at(t, row);
    tr_put_delta(out, 0, process->pid);
    put_reference(out, 1, process->parent);
    tr_put_number(out, 2, process->target);
}

static const char *get_process(struct tr_columns_in *in, struct tr_tables *t)
{
    struct tr_process process = { .pid = tr_get_delta(in, 0, UINT32_MAX),
                                  .parent = get_reference(in, 1),
                                  .target = tr_get_number(in, 2, 1) };
    return in->malformed ? malformed : tr_rows_add_process(t, process);
}

static void put_exec(struct tr_columns_out *out, const struct tr_tables *t, uint32_t row)
{
    const struct tr_exec *exec = tr_exec_at(t, row);
    put_reference(out, 0, exec->process);
    tr_put_number(out, 1, exec->cr3);
    tr_put_string(out, 2, exec->program);
}

static const char *get_exec(struct tr_columns_in *in, struct tr_tables *t)
{
    struct tr_exec exec = { .process = get_reference(in, 0),
                            .cr3 = tr_get_number(in, 1, UINT64_MAX),
                            .program = tr_get_string(in, 2) };
    return in->malformed ? malformed : tr_rows_add_exec(t, exec);
}

static void put_thread(struct tr_columns_out *out, const struct tr_tables *t, uint32_t row)
{
    put_reference(out, 0, tr_thread_at(t, row)->process);
    tr_put_delta(out, 1, tr_thread_at(t, row)->tid);
}

static const char *get_thread(struct tr_columns_in *in, struct tr_tables *t)
{
    struct tr_thread thread = { .process = get_reference(in, 0),
                                .tid = tr_get_delta(in, 1, UINT32_MAX) };
    return in->malformed ? malformed : tr_rows_add_thread(t, thread);
}

static void put_module(struct tr_columns_out *out, const struct tr_tables *t, uint32_t row)
{
    const struct tr_module *module = tr_module_at(t, row);
    tr_put_string(out, 0, module->path);
    tr_put_string(out, 1, module->build_id);
    tr_put_string(out, 2, module->sha256);
    tr_put_number(out, 3, module->bias);
    tr_put_number(out, 4, module->has_dot_labels);
}

static const char *get_module(struct tr_columns_in *in, struct tr_tables *t)
{
    struct tr_module module = { .path = tr_get_string(in, 0),
                                .build_id = tr_get_string(in, 1),
                                .sha256 = tr_get_string(in, 2),
                                .bias = tr_get_number(in, 3, UINT64_MAX),
                                .has_dot_labels = tr_get_number(in, 4, 1) };
    return in->malformed ? malformed : tr_rows_add_module(t, module);
}

static void put_symbol(struct tr_columns_out *out, const struct tr_tables *t, uint32_t row)
{
    const struct tr_symbol *symbol = tr_symbol_at(t, row);
    put_reference(out, 0, symbol->module);
    put_reference(out, 1, symbol->owner);
    tr_put_delta(out, 2, symbol->address);
    tr_put_number(out, 3, symbol->nbytes);
    tr_put_number(out, 4, symbol->kind);
    tr_put_string(out, 5, symbol->name);
    tr_put_delta(out, 6, symbol->pid);
}

static const char *get_symbol(struct tr_columns_in *in, struct tr_tables *t)
{
    struct tr_symbol symbol = { .module = get_reference(in, 0),
                                .owner = get_reference(in, 1),
                                .address = tr_get_delta(in, 2, UINT64_MAX),
                                .nbytes = tr_get_number(in, 3, UINT64_MAX),
                                .kind = tr_get_number(in, 4, UINT8_MAX),
                                .name = tr_get_string(in, 5),
                                .pid = tr_get_delta(in, 6, UINT32_MAX) };
    return in->malformed ? malformed : tr_rows_add_symbol(t, symbol);
}

static void put_insn(struct tr_columns_out *out, const struct tr_tables *t, uint32_t row)
{
    const struct tr_insn *insn = tr_insn_at(t, row);
    uint8_t kind_and_nbytes = insn->kind << 4 | insn->nbytes;
    tr_put_delta(out, 0, insn->vaddr);
    out->previous[0] += insn->nbytes;
    put_reference(out, 1, insn->process);
    put_reference(out, 2, insn->module);
    put_reference(out, 3, insn->symbol);
    tr_put_number(out, 4, insn->bits + insn->is_kernel);
    tr_put_bytes(out, 5, &kind_and_nbytes, 1);
    tr_put_bytes(out, 5, insn->bytes, insn->nbytes);
}

static const char *get_insn(struct tr_columns_in *in, struct tr_tables *t)
{
    struct tr_insn insn = { .vaddr = tr_get_delta(in, 0, UINT64_MAX),
                            .process = get_reference(in, 1),
                            .module = get_reference(in, 2),
                            .symbol = get_reference(in, 3),
                            .bits = tr_get_number(in, 4, UINT8_MAX) };
    uint8_t kind_and_nbytes;
    insn.is_kernel = insn.bits % 2;
    insn.bits -= insn.is_kernel;
    tr_get_bytes(in, 5, &kind_and_nbytes, 1);
    insn.kind = kind_and_nbytes >> 4;
    insn.nbytes = kind_and_nbytes & 0xf;
    tr_get_bytes(in, 5, insn.bytes, insn.nbytes);
    in->previous[0] += insn.nbytes;
    return in->malformed ? malformed : tr_rows_add_insn(t, &insn);
}

/* A block's first instruction is far less regular than the rest, so it has a column to itself. */
static void put_block(struct tr_columns_out *out, const struct tr_tables *t, uint32_t row)
{
    const struct tr_block *block = tr_block_at(t, row);
    const uint32_t *insns = tr_block_insns(t, block);
    tr_put_number(out, 0, block->length);
    for (uint32_t i = 0; i < block->length; i++) {
        tr_put_delta(out, i ? 2 : 1, insns[i]);
        out->previous[1] = out->previous[2] = insns[i];
    }
}

static const char *get_block(struct tr_columns_in *in, struct tr_tables *t)
{
    uint32_t insns[TR_BLOCK_MAX_LENGTH], length = tr_get_number(in, 0, TR_BLOCK_MAX_LENGTH);
    for (uint32_t i = 0; i < length; i++) {
        insns[i] = tr_get_delta(in, i ? 2 : 1, UINT32_MAX);
        in->previous[1] = in->previous[2] = insns[i];
    }
    return in->malformed ? malformed : tr_rows_add_block(t, insns, length);
}

static void put_mark(struct tr_columns_out *out, const struct tr_tables *t, uint32_t row)
{
    const struct tr_mark *mark = tr_mark_at(t, row);
    put_reference(out, 0, mark->process);
    tr_put_number(out, 1, mark->type);
    tr_put_number(out, 2, mark->text_status);
    tr_put_string(out, 3, mark->name);
}

static const char *get_mark(struct tr_columns_in *in, struct tr_tables *t)
{
    struct tr_mark mark = { .process = get_reference(in, 0),
                            .type = tr_get_number(in, 1, UINT8_MAX),
                            .text_status = tr_get_number(in, 2, UINT8_MAX),
                            .name = tr_get_string(in, 3) };
    return in->malformed ? malformed : tr_rows_add_mark(t, mark);
}

static void put_cause(struct tr_columns_out *out, const struct tr_tables *t, uint32_t row)
{
    const struct tr_cause *cause = tr_cause_at(t, row);
    tr_put_number(out, 0, cause->kind);
    tr_put_number(out, 1, cause->number);
    tr_put_string(out, 2, cause->name);
}

static const char *get_cause(struct tr_columns_in *in, struct tr_tables *t)
{
    struct tr_cause cause = { .kind = tr_get_number(in, 0, UINT8_MAX),
                              .number = tr_get_number(in, 1, UINT32_MAX),
                              .name = tr_get_string(in, 2) };
    return in->malformed ? malformed : tr_rows_add_cause(t, cause);
}

static const struct table_codec {
    size_t table_offset;
    int ncolumns;
    void (*put)(struct tr_columns_out *out, const struct tr_tables *t, uint32_t row);
    const char *(*get)(struct tr_columns_in *in, struct tr_tables *t);
} codecs[] = {
    [TR_RECORD_METADATA] = { offsetof(struct tr_tables, metadata), 2, put_item, get_item },
    [TR_RECORD_PROCESSES] = { offsetof(struct tr_tables, processes), 3, put_process, get_process },
    [TR_RECORD_EXECS] = { offsetof(struct tr_tables, execs), 3, put_exec, get_exec },
    [TR_RECORD_THREADS] = { offsetof(struct tr_tables, threads), 2, put_thread, get_thread },
    [TR_RECORD_MODULES] = { offsetof(struct tr_tables, modules), 5, put_module, get_module },
    [TR_RECORD_SYMBOLS] = { offsetof(struct tr_tables, symbols), 7, put_symbol, get_symbol },
    [TR_RECORD_INSNS] = { offsetof(struct tr_tables, insns), 6, put_insn, get_insn },
    [TR_RECORD_BLOCKS] = { offsetof(struct tr_tables, blocks), 3, put_block, get_block },
    [TR_RECORD_MARKS] = { offsetof(struct tr_tables, marks), 4, put_mark, get_mark },
    [TR_RECORD_CAUSES] = { offsetof(struct tr_tables, causes), 3, put_cause, get_cause },
};

struct tr_bytes *tr_definitions_encode(const struct tr_tables *t, enum tr_record_type type,
                                       uint32_t *next)
{
    const struct table_codec *codec = &codecs[type];
    const struct tr_array *table =
        *(const struct tr_array *const *)((const char *)t + codec->table_offset);
    struct tr_columns_out out = { 0 };
    if (*next == table->len)
        return NULL;
    for (; *next < table->len; ++*next)
        codec->put(&out, t, *next);
    return tr_columns_join(&out, codec->ncolumns);
}

const char *tr_definitions_decode(struct tr_tables *t, enum tr_record_type type,
                                  const struct tr_bytes *payload)
{
    struct tr_columns_in in;
    tr_columns_split(&in, payload, codecs[type].ncolumns);
    while (tr_columns_more(&in, 0)) {
        const char *cause = codecs[type].get(&in, t);
        if (cause)
            return cause;
    }
    return tr_columns_done(&in) ? NULL : malformed;
}
