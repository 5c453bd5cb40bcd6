/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "rows.h"

#include <string.h>

#include "format.h"

static bool is_row_or_none(const struct tr_array *table, uint32_t number)
{
    return number == TR_NONE || number < table->len;
}

static bool is_hexadecimal(const char *text)
{
    return !text || !text[strspn(text, "0123456789abcdefABCDEF")];
}

static const char *append_unless(const char *cause, const struct tr_array *table, const void *row)
{
    if (!cause)
        tr_array_append(tr_table_to_change(table), row, 1);
    return cause;
}

const char *tr_rows_add_metadata(struct tr_tables *t, struct tr_metadata item)
{
    if (t->metadata->len >= TR_MAX_METADATA)
        return "more facts than the format's limit";
    const char *cause = tr_tables_keep_string(t, &item.key);
    return append_unless(cause ? cause : tr_tables_keep_string(t, &item.value), t->metadata, &item);
}

const char *tr_rows_add_process(struct tr_tables *t, struct tr_process process)
{
    if (t->processes->len >= TR_MAX_PROCESSES)
        return "more address spaces than the format's limit";
    if (!is_row_or_none(t->processes, process.parent))
        return "an address space has an undefined parent";
    TR_ARRAY_PUSH(tr_table_to_change(t->processes), process);
    return NULL;
}

const char *tr_rows_add_exec(struct tr_tables *t, struct tr_exec exec)
{
    if (t->execs->len >= TR_MAX_EXECS)
        return "more program images than the format's limit";
    if (exec.process >= t->processes->len)
        return "a program image is in an undefined address space";
    return append_unless(tr_tables_keep_string(t, &exec.program), t->execs, &exec);
}

const char *tr_rows_add_thread(struct tr_tables *t, struct tr_thread thread)
{
    if (t->threads->len >= TR_MAX_THREADS)
        return "more threads than the format's limit";
    if (thread.process >= t->processes->len)
        return "a thread is in an undefined address space";
    TR_ARRAY_PUSH(tr_table_to_change(t->threads), thread);
    return NULL;
}

const char *tr_rows_add_module(struct tr_tables *t, struct tr_module module)
{
    if (t->modules->len >= TR_MAX_MODULES)
        return "more modules than the format's limit";
    if (!is_hexadecimal(module.build_id) || !is_hexadecimal(module.sha256))
        return "a module's build ID or hash is not hexadecimal";
    const char *cause = tr_tables_keep_string(t, &module.path);
    if (!cause)
        cause = tr_tables_keep_string(t, &module.build_id);
    return append_unless(cause ? cause : tr_tables_keep_string(t, &module.sha256), t->modules,
                         &module);
}

static bool is_owner_in(const struct tr_tables *t, uint32_t symbol, uint32_t module)
{
    return symbol < t->symbols->len && tr_symbol_at(t, symbol)->owner == TR_NONE &&
           tr_symbol_at(t, symbol)->module == module;
}

static const char *check_owned_symbol(const struct tr_tables *t, const struct tr_symbol *symbol)
{
    if (!is_owner_in(t, symbol->owner, symbol->module))
        return "a symbol's owner is no owner in its module";
    const struct tr_symbol *owner = tr_symbol_at(t, symbol->owner);
    if (symbol->address - owner->address > owner->nbytes)
        return "a symbol lies outside its owner";
    return symbol->nbytes ? "a symbol has both an owner and an extent" : NULL;
}

const char *tr_rows_add_symbol(struct tr_tables *t, struct tr_symbol symbol)
{
    if (t->symbols->len >= TR_MAX_SYMBOLS)
        return "more symbols than the format's limit";
    if (!is_row_or_none(t->modules, symbol.module))
        return "a symbol is in an undefined module";
    if ((unsigned)symbol.kind >= TR_SYMBOL_KINDS)
        return "a symbol is of an unknown kind";
    if (symbol.nbytes > UINT64_MAX - symbol.address)
        return "a symbol passes the end of the address space";
    const char *cause = symbol.owner == TR_NONE ? NULL : check_owned_symbol(t, &symbol);
    return append_unless(cause ? cause : tr_tables_keep_string(t, &symbol.name), t->symbols,
                         &symbol);
}

const char *tr_rows_add_mark(struct tr_tables *t, struct tr_mark mark)
{
    if (t->marks->len >= TR_MAX_MARKS)
        return "more distinct marks than the format's limit";
    if (mark.process >= t->processes->len)
        return "a mark is in an undefined address space";
    if ((unsigned)mark.type >= TR_MARK_TYPES || (unsigned)mark.text_status >= TR_TEXT_STATUSES)
        return "a mark is of an unknown type";
    return append_unless(tr_tables_keep_string(t, &mark.name), t->marks, &mark);
}

const char *tr_rows_add_cause(struct tr_tables *t, struct tr_cause cause)
{
    if (t->causes->len >= TR_MAX_CAUSES)
        return "more kinds of system call than the format's limit";
    if ((unsigned)cause.kind >= TR_CAUSE_KINDS)
        return "a cause of kernel work is of an unknown kind";
    return append_unless(tr_tables_keep_string(t, &cause.name), t->causes, &cause);
}

static const char *check_insn(const struct tr_tables *t, const struct tr_insn *insn)
{
    if (!is_row_or_none(t->processes, insn->process))
        return "an instruction is in an undefined address space";
    if (insn->process == TR_NONE && insn->module == TR_NONE)
        return "an instruction is in no file and no address space";
    if (!is_row_or_none(t->modules, insn->module))
        return "an instruction is in an undefined module";
    if (insn->symbol != TR_NONE && !is_owner_in(t, insn->symbol, insn->module))
        return "an instruction's symbol is no owner in its module";
    if (insn->bits != 16 && insn->bits != 32 && insn->bits != 64)
        return "an instruction has an unknown CPU mode";
    if (insn->kind >= TR_INSN_KINDS)
        return "an instruction is of an unknown kind";
    if (insn->nbytes < 1 || insn->nbytes > TR_INSN_MAX_NBYTES)
        return "an instruction has an impossible length";
    if (insn->vaddr > UINT64_MAX - insn->nbytes)
        return "an instruction passes the end of the address space";
    return NULL;
}

const char *tr_rows_add_insn(struct tr_tables *t, const struct tr_insn *insn)
{
    if (t->insns->len >= TR_MAX_INSNS)
        return "more distinct instructions than the format's limit";
    return append_unless(check_insn(t, insn), t->insns, insn);
}

/* Also finds its process. */
static const char *check_block(const struct tr_tables *t, const uint32_t *insns,
                               struct tr_block *block)
{
    const struct tr_insn *before = NULL;
    for (uint32_t i = 0; i < block->length; i++) {
        if (insns[i] >= t->insns->len)
            return "a run holds an undefined instruction";
        const struct tr_insn *insn = tr_insn_at(t, insns[i]);
        if (before && before->kind > TR_INSN_BRANCH)
            return "a run goes on past a jump";
        if (block->process == TR_NONE)
            block->process = insn->process;
        if (insn->process != TR_NONE && insn->process != block->process)
            return "a run spans two address spaces";
        if (before && before->vaddr + before->nbytes != insn->vaddr)
            return "a run's instructions are not adjacent";
        if (before && before->is_kernel != insn->is_kernel)
            return "a run spans user code and the kernel";
        block->is_kernel = insn->is_kernel;
        before = insn;
    }
    return NULL;
}

const char *tr_rows_add_block(struct tr_tables *t, const uint32_t *insns, uint32_t length)
{
    if (length < 1 || length > TR_BLOCK_MAX_LENGTH)
        return "a run has an impossible length";
    if (t->blocks->len >= TR_MAX_BLOCKS || t->block_insns->len + length > TR_MAX_BLOCK_INSNS)
        return "more runs than the format's limit";
    struct tr_block block = { .first = t->block_insns->len, .process = TR_NONE, .length = length };
    const char *cause = check_block(t, insns, &block);
    if (cause)
        return cause;
    block.branches = tr_insn_at(t, insns[length - 1])->kind == TR_INSN_BRANCH;
    block.is_open = tr_insn_at(t, insns[length - 1])->kind < TR_INSN_BRANCH;
    TR_ARRAY_PUSH(tr_table_to_change(t->blocks), block);
    tr_array_append(tr_table_to_change(t->block_insns), insns, length);
    return NULL;
}
