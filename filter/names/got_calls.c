/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "got_calls.h"

#include "elf/got.h"
#include "register_flow.h"

/* Every C program's _start calls it so, and main would gain a caller that tells nothing. */
#define START_UP_STUB "__libc_start_main@plt"

struct slots {
    struct tf_functions *functions;
    GHashTable *symbols;     /* slot_key() -> its symbol plus 1 */
    uint64_t *got_addresses; /* by module */
};

static void *slot_key(uint32_t module, uint64_t address)
{
    return GSIZE_TO_POINTER(address ^ (uint64_t)module << 44);
}

static void index_slots(struct slots *slots)
{
    const struct tr_tables *tables = slots->functions->tables;
    for (uint32_t number = 0; number < tables->symbols->len; number++) {
        const struct tr_symbol *symbol = tr_symbol_at(tables, number);
        if (!tf_symbol_is_slot(symbol) || g_str_equal(symbol->name, START_UP_STUB))
            continue;
        if (g_str_equal(symbol->name, TR_GOT_SYMBOL))
            slots->got_addresses[symbol->module] = symbol->address;
        else
            g_hash_table_insert(slots->symbols, slot_key(symbol->module, symbol->address),
                                GUINT_TO_POINTER(number + 1));
    }
}

/* The symbol of the slot that an instruction reads, or TR_NONE. */
static uint32_t slot_read_by(const struct tr_insn *insn, const void *data)
{
    const struct slots *slots = data;
    if (insn->module == TR_NONE)
        return TR_NONE;
    uint64_t slot = tr_got_slot_read_by(insn, tf_insn_address(slots->functions->tables, insn),
                                        slots->got_addresses[insn->module]);
    if (!slot || tr_got_operand_is_doubtful(insn))
        return TR_NONE;
    return GPOINTER_TO_UINT(g_hash_table_lookup(slots->symbols, slot_key(insn->module, slot))) - 1;
}

static bool is_indirect(const struct tr_insn *insn)
{
    return insn->kind == TR_INSN_CALL_INDIRECT || insn->kind == TR_INSN_JUMP_INDIRECT;
}

static void set_callee(struct tf_functions *functions, uint32_t insn, uint32_t slot)
{
    uint32_t own = functions->owners[insn].function;
    if (slot != TR_NONE && (own == TR_NONE || !tf_function_at(functions, own)->is_stub))
        functions->owners[insn].callee = tf_functions_of_slot(functions, slot);
}

/* The instruction's symbol, or else all the nameless code of its module. */
static void *neighbourhood(const struct tr_insn *insn)
{
    return GSIZE_TO_POINTER((uint64_t)insn->module << 32 | insn->symbol);
}

/* LLVM loads a slot into a register when it calls the function more than once. */
static void follow_registers(const struct slots *slots, GHashTable *loaders)
{
    const struct tr_tables *tables = slots->functions->tables;
    g_autoptr(GArray) insns = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    bool loads = false;
    for (uint32_t number = 0; number < tables->insns->len; number++) {
        void *key = neighbourhood(tr_insn_at(tables, number));
        if (!number || key != neighbourhood(tr_insn_at(tables, number - 1)))
            loads = g_hash_table_contains(loaders, key);
        if (loads)
            g_array_append_val(insns, number);
    }
    struct tf_register_flow *flow =
        tf_register_flow_new(slots->functions, insns, slot_read_by, slots);
    for (guint i = 0; i < insns->len; i++) {
        uint32_t number = g_array_index(insns, uint32_t, i);
        if (is_indirect(tr_insn_at(tables, number)))
            set_callee(slots->functions, number, tf_register_flow_target(flow, number));
    }
    tf_register_flow_free(flow);
}

void tf_got_calls_find(struct tf_functions *functions)
{
    const struct tr_tables *tables = functions->tables;
    g_autoptr(GHashTable) symbols = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) loaders = g_hash_table_new(NULL, NULL); /* by neighbourhood() */
    g_autofree uint64_t *got_addresses = g_new0(uint64_t, tables->modules->len);
    struct slots slots = { functions, symbols, got_addresses };
    index_slots(&slots);
    for (uint32_t number = 0; g_hash_table_size(symbols) && number < tables->insns->len; number++) {
        const struct tr_insn *insn = tr_insn_at(tables, number);
        uint32_t slot = slot_read_by(insn, &slots);
        if (is_indirect(insn))
            set_callee(functions, number, slot);
        else if (slot != TR_NONE)
            g_hash_table_add(loaders, neighbourhood(insn));
    }
    if (g_hash_table_size(loaders))
        follow_registers(&slots, loaders);
}
