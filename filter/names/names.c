/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "names.h"

#include <inttypes.h>
#include <string.h>

#include "common/demangle.h"
#include "generated.h"

struct tr_names {
    const struct tr_tables *tables;
    uint32_t *owners; /* by instruction */
    char **demangled; /* by symbol, filled on demand */
};

struct tr_names *tr_names_new(const struct tr_tables *tables)
{
    struct tr_names *names = g_new(struct tr_names, 1);
    names->tables = tables;
    names->demangled = g_new0(char *, tables->symbols->len);
    names->owners = g_new(uint32_t, tables->insns->len);
    for (uint32_t insn = 0; insn < tables->insns->len; insn++)
        names->owners[insn] = tr_insn_at(tables, insn)->symbol;
    tr_name_generated_code(tables, names->owners);
    return names;
}

void tr_names_free(struct tr_names *names)
{
    if (!names)
        return;
    for (uint32_t symbol = 0; symbol < names->tables->symbols->len; symbol++)
        g_free(names->demangled[symbol]);
    g_free(names->demangled);
    g_free(names->owners);
    g_free(names);
}

uint32_t tr_names_owner(const struct tr_names *names, uint32_t insn)
{
    return names->owners[insn];
}

const char *tr_names_symbol(struct tr_names *names, uint32_t symbol)
{
    if (symbol == TR_NONE)
        return NULL;
    if (!names->demangled[symbol])
        names->demangled[symbol] = tr_demangle(tr_symbol_at(names->tables, symbol)->name);
    return names->demangled[symbol];
}

char *tr_names_place(struct tr_names *names, uint32_t insn)
{
    const struct tr_tables *tables = names->tables;
    uint32_t owner = names->owners[insn];
    if (owner == TR_NONE)
        return NULL;
    const char *name = tr_names_symbol(names, owner);
    uint64_t offset =
        tr_insn_address(tables, tr_insn_at(tables, insn)) - tr_symbol_at(tables, owner)->address;
    return offset ? g_strdup_printf("%s+0x%" PRIx64, name, offset) : g_strdup(name);
}

const char *tr_base_name(const char *path)
{
    if (!path || !*path)
        return NULL;
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *tr_module_name(const struct tr_tables *tables, uint32_t module)
{
    return module == TR_NONE ? NULL : tr_base_name(tr_module_at(tables, module)->path);
}
