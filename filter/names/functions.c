/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "functions.h"

#include <inttypes.h>
#include <string.h>

#include "common/hash.h"

#define CALL_RELATIVE 0xe8
#define CALL_RELATIVE_NBYTES 5

#define LOW_BITS_LIMIT (1U << 20)

/* The targets of direct calls. */
struct targets {
    GHashTable *keys; /* by target_key() */
    uint64_t
        *low_bits; /* a set of their addresses' low bits, which rules out most others quickly */
};

/* What is needed only while the owning functions are found. */
struct owner_search {
    struct tf_functions *functions;
    uint32_t *by_symbol; /* its function; 0 until needed */
    GHashTable *by_name; /* "MODULE NAME" of each function symbol, to its number plus 1 */
    struct targets targets;
};

static uint32_t intern(struct tf_functions *functions, struct tf_function function)
{
    const char *name =
        function.symbol == TR_NONE ? "" : tr_symbol_at(functions->tables, function.symbol)->name;
    g_autofree char *key = g_strdup_printf("%" PRIu32 " %d %" PRIx64 " %s", function.module,
                                           function.has_address, function.address, name);
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(functions->numbers, key));
    if (number)
        return number;
    number = functions->list->len;
    g_array_append_val(functions->list, function);
    g_hash_table_insert(functions->numbers, g_steal_pointer(&key), GUINT_TO_POINTER(number));
    return number;
}

uint32_t tf_functions_starting_at(struct tf_functions *functions, uint32_t insn)
{
    const struct tr_tables *tables = functions->tables;
    if (!functions->nameless[insn]) {
        struct tf_function function = { .symbol = TR_NONE,
                                        .module = functions->owners[insn].module,
                                        .address =
                                            tf_insn_address(tables, tr_insn_at(tables, insn)),
                                        .has_address = true };
        functions->nameless[insn] = intern(functions, function);
    }
    return functions->nameless[insn];
}

uint32_t tf_functions_of_module(struct tf_functions *functions, uint32_t module)
{
    return intern(functions, (struct tf_function){ .symbol = TR_NONE, .module = module });
}

uint32_t tf_functions_of_slot(struct tf_functions *functions, uint32_t symbol)
{
    const struct tr_symbol *slot = tr_symbol_at(functions->tables, symbol);
    return intern(functions,
                  (struct tf_function){ .symbol = symbol,
                                        .module = tf_first_module(functions, slot->module),
                                        .address = slot->address,
                                        .has_address = true,
                                        .is_stub = true });
}

/* A direct call stays in its module, and generated code in its process. */
static void *target_key(const struct tr_insn *insn, uint64_t vaddr)
{
    return GSIZE_TO_POINTER(vaddr ^ tr_hash_mix(0, (uint64_t)insn->process << 32 | insn->module));
}

/* A call to the very next instruction only fetches its address. */
static void note_target(struct targets *targets, const struct tr_insn *insn)
{
    if (insn->kind != TR_INSN_CALL || insn->nbytes < CALL_RELATIVE_NBYTES ||
        insn->bytes[insn->nbytes - CALL_RELATIVE_NBYTES] != CALL_RELATIVE)
        return;
    int32_t distance;
    memcpy(&distance, insn->bytes + insn->nbytes - sizeof distance, sizeof distance);
    uint64_t target = insn->vaddr + insn->nbytes + (uint64_t)GINT32_FROM_LE(distance);
    if (!distance)
        return;
    g_hash_table_add(targets->keys, target_key(insn, insn->bits == 64 ? target : (uint32_t)target));
    targets->low_bits[target % LOW_BITS_LIMIT / 64] |= UINT64_C(1) << target % 64;
}

static bool is_target(const struct targets *targets, const struct tr_insn *insn)
{
    return targets->low_bits[insn->vaddr % LOW_BITS_LIMIT / 64] >> insn->vaddr % 64 & 1 &&
           g_hash_table_contains(targets->keys, target_key(insn, insn->vaddr));
}

static char *name_key(const struct tr_symbol *symbol, size_t name_nbytes)
{
    return g_strdup_printf("%" PRIu32 " %.*s", symbol->module, (int)name_nbytes, symbol->name);
}

/* The symbol that a cold part was split from, if the trace has it; else `number` itself. */
static uint32_t warm_symbol(const struct owner_search *search, uint32_t number)
{
    const struct tr_symbol *symbol = tr_symbol_at(search->functions->tables, number);
    const char *suffix = tr_fragment_suffix(symbol->name);
    g_autofree char *key = suffix ? name_key(symbol, suffix - symbol->name) : NULL;
    uint32_t ordinal = key ? GPOINTER_TO_UINT(g_hash_table_lookup(search->by_name, key)) : 0;
    return ordinal ? ordinal - 1 : number;
}

static uint32_t function_of_symbol(struct owner_search *search, uint32_t number)
{
    if (!search->by_symbol[number]) {
        uint32_t warm = warm_symbol(search, number);
        const struct tr_symbol *symbol = tr_symbol_at(search->functions->tables, warm);
        struct tf_function function = { .symbol = warm,
                                        .module =
                                            tf_first_module(search->functions, symbol->module),
                                        .address = symbol->address,
                                        .has_address = true,
                                        .is_stub = symbol->kind == TR_SYMBOL_STUB };
        search->by_symbol[number] = intern(search->functions, function);
    }
    return search->by_symbol[number];
}

static void find_owner(struct owner_search *search, uint32_t number)
{
    struct tf_functions *functions = search->functions;
    const struct tr_insn *insn = tr_insn_at(functions->tables, number);
    uint32_t covering = tf_insn_symbol(functions->names, number);
    struct tf_owner *owner = &functions->owners[number];
    *owner =
        (struct tf_owner){ TR_NONE, tf_first_module(functions, insn->module), .is_fragment = true };
    if (covering != TR_NONE) {
        const struct tr_symbol *symbol = tr_symbol_at(functions->tables, covering);
        owner->function = function_of_symbol(search, covering);
        struct tf_function *function =
            &g_array_index(functions->list, struct tf_function, owner->function);
        owner->is_start = tf_insn_address(functions->tables, insn) == function->address;
        owner->is_fragment =
            symbol->kind == TR_SYMBOL_LABEL || symbol->address != function->address;
    }
    if (owner->is_fragment && (covering == TR_NONE || owner->is_start) &&
        is_target(&search->targets, insn)) {
        if (covering == TR_NONE)
            owner->function = tf_functions_starting_at(functions, number);
        owner->is_start = true;
        owner->is_fragment = false;
    }
}

static void find_owners(struct tf_functions *functions)
{
    const struct tr_tables *tables = functions->tables;
    g_autofree uint32_t *by_symbol = g_new0(uint32_t, tables->symbols->len);
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) keys = g_hash_table_new(NULL, NULL);
    g_autofree uint64_t *low_bits = g_new0(uint64_t, LOW_BITS_LIMIT / 64);
    struct targets targets = { keys, low_bits };
    for (uint32_t number = 0; number < tables->symbols->len; number++) {
        const struct tr_symbol *symbol = tr_symbol_at(tables, number);
        if (symbol->kind == TR_SYMBOL_FUNCTION)
            g_hash_table_insert(by_name, name_key(symbol, strlen(symbol->name)),
                                GUINT_TO_POINTER(number + 1));
    }
    for (uint32_t insn = 0; insn < tables->insns->len; insn++)
        note_target(&targets, tr_insn_at(tables, insn));
    struct owner_search search = { functions, by_symbol, by_name, targets };
    for (uint32_t insn = 0; insn < tables->insns->len; insn++)
        find_owner(&search, insn);
}

struct tf_functions *tf_functions_new(const struct tr_tables *tables, struct tf_names *names)
{
    struct tf_functions *functions = g_new(struct tf_functions, 1);
    *functions = (struct tf_functions){
        .tables = tables,
        .names = names,
        .first_modules = tf_find_first_modules(tables),
        .owners = g_new(struct tf_owner, tables->insns->len),
        .list = g_array_new(FALSE, FALSE, sizeof(struct tf_function)),
        .limit = tables->insns->len + tables->symbols->len + tables->modules->len + 2,
        .numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .nameless = g_new0(uint32_t, tables->insns->len),
    };
    struct tf_function unlogged = { TR_NONE, TR_NONE, TR_NONE, .name = g_strdup("(unlogged)") };
    g_array_append_val(functions->list, unlogged);
    find_owners(functions);
    return functions;
}

void tf_functions_free(struct tf_functions *functions)
{
    if (!functions)
        return;
    for (uint32_t function = 0; function < functions->list->len; function++)
        g_free(tf_function_at(functions, function)->name);
    g_array_unref(functions->list);
    g_hash_table_unref(functions->numbers);
    g_free(functions->nameless);
    g_free(functions->owners);
    g_free(functions->first_modules);
    g_free(functions);
}

static char *make_name(const struct tr_tables *tables, const struct tf_function *function)
{
    const char *module = tf_module_name(tables, function->module);
    if (!function->has_address)
        return g_strdup_printf("(%s)", module ? module : "generated code");
    return g_strdup_printf("%s%s0x%" PRIx64, module ? module : "", module ? "+" : "",
                           function->address);
}

const char *tf_function_name(struct tf_functions *functions, uint32_t number)
{
    struct tf_function *function = &g_array_index(functions->list, struct tf_function, number);
    if (function->symbol != TR_NONE)
        return tf_names_symbol(functions->names, function->symbol);
    if (!function->name)
        function->name = make_name(functions->tables, function);
    return function->name;
}
