/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "debug_names.h"

#include "elf/layout.h"
#include "elf/symbols.h"
#include "names.h"

#include "libtrace/packed/amend.h"

struct symbol_files {
    tf_elf_file *code, *table; /* either may be NULL, and they may be the same */
};

/* Merges one file's symbols into the trace's. */
struct merger {
    const struct tr_tables *tables;
    GStringChunk *texts;
    struct tr_elf_symbols symbols;
    GHashTable *numbers; /* owner_key() -> that owner's number in the trace */
    GHashTable *known;   /* "OWNER ADDRESS NAME" of the trace's own symbols in this file */
    bool has_named;      /* any instruction that had no name */
};

static uint64_t table_nbytes(const tf_elf_file *file)
{
    GElf_Shdr header;
    return file && tr_elf_section_of_type(file->elf, SHT_SYMTAB, &header) ? header.sh_size : 0;
}

/* A file that was stripped only of its local symbols has a table too, so the largest wins. */
static bool take_file(tf_elf_file *file, void *data)
{
    struct symbol_files *files = data;
    tf_elf_file *spare = file;
    if (!files->code && file->segments->len)
        files->code = file;
    if (table_nbytes(file) > table_nbytes(files->table)) {
        spare = files->table;
        files->table = file;
    }
    if (spare != files->code)
        tf_elf_file_free(spare);
    GElf_Shdr header;
    return files->table && (!files->table->segments->len ||
                            tr_elf_section_named(files->table->elf, ".debug_info", &header));
}

static char *known_key(uint32_t owner, const struct tr_symbol *symbol)
{
    return g_strdup_printf("%u %" G_GINT64_MODIFIER "x %s", owner, symbol->address, symbol->name);
}

static void note_known(struct merger *merger, uint32_t nrecorded, const uint32_t *first_modules,
                       uint32_t file)
{
    for (uint32_t number = 0; number < nrecorded; number++) {
        const struct tr_symbol *symbol = tr_symbol_at(merger->tables, number);
        if (symbol->module != TR_NONE && first_modules[symbol->module] == file)
            g_hash_table_add(merger->known,
                             known_key(symbol->owner == TR_NONE ? number : symbol->owner, symbol));
    }
}

static uint32_t append(const struct merger *merger, struct tr_symbol symbol, uint32_t module,
                       uint32_t owner)
{
    symbol.module = module;
    symbol.owner = owner;
    symbol.nbytes = owner == TR_NONE ? symbol.nbytes : 0;
    symbol.name = g_string_chunk_insert(merger->texts, symbol.name);
    return tr_table_append(merger->tables->symbols, &symbol);
}

/* Adds an owner of the file's and all that it owns: to `owner`, unless that is TR_NONE. */
static uint32_t add_family(struct merger *merger, uint32_t index, uint32_t module, uint32_t owner)
{
    bool is_new = owner == TR_NONE;
    const struct tr_symbol *symbol;
    for (uint32_t i = index;
         (symbol = tr_elf_symbol_at(&merger->symbols, i)) && (i == index || symbol->owner == index);
         i++) {
        g_autofree char *key = is_new ? NULL : known_key(owner, symbol);
        if (key && g_hash_table_contains(merger->known, key))
            continue;
        uint32_t number = append(merger, *symbol, module, owner);
        if (owner == TR_NONE)
            owner = number;
    }
    return owner;
}

static void *owner_key(uint32_t module, uint32_t index)
{
    return GSIZE_TO_POINTER((uint64_t)module << 32 | index);
}

/* A function that the trace names keeps that name, and gains its others. */
static void name_insn(struct merger *merger, struct tr_insn *insn)
{
    uint32_t index = tr_elf_symbols_owner(&merger->symbols, tf_insn_address(merger->tables, insn));
    if (index == TR_NONE)
        return;
    uint64_t start = tr_elf_symbol_at(&merger->symbols, index)->address;
    const struct tr_symbol *old =
        insn->symbol == TR_NONE ? NULL : tr_symbol_at(merger->tables, insn->symbol);
    if (old && (old->address > start || old->kind == TR_SYMBOL_STUB))
        return;
    void *key = owner_key(insn->module, index), *number;
    if (!g_hash_table_lookup_extended(merger->numbers, key, NULL, &number)) {
        uint32_t same = old && old->address == start ? insn->symbol : TR_NONE;
        number = GUINT_TO_POINTER(add_family(merger, index, insn->module, same));
        g_hash_table_insert(merger->numbers, key, number);
    }
    merger->has_named |= insn->symbol == TR_NONE;
    insn->symbol = GPOINTER_TO_UINT(number);
    TR_ROW_TO_AMEND(struct tr_module, merger->tables->modules, insn->module)->has_dot_labels |=
        merger->symbols.has_dot_labels;
}

/* Returns whether nameless code gained a name. */
static bool merge(GStringChunk *texts, const struct tf_file_search *search,
                  const struct symbol_files *files, uint32_t nrecorded, uint32_t file)
{
    const struct tr_tables *tables = search->tables;
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct merger merger = { tables, texts, .numbers = numbers, .known = known };
    tr_elf_symbols_read(&merger.symbols, files->code ? files->code->elf : NULL, files->table->elf);
    note_known(&merger, nrecorded, search->first_modules, file);
    for (uint32_t i = search->first_insns[file]; i != TR_NONE; i = search->next_insns[i])
        name_insn(&merger, TR_ROW_TO_AMEND(struct tr_insn, tables->insns, i));
    tr_elf_symbols_clear(&merger.symbols);
    return merger.has_named;
}

static void name_file(struct tf_debug_names *names, const struct tf_file_search *search,
                      uint32_t nrecorded, uint32_t file, bool lacks_ifuncs)
{
    struct symbol_files files = { 0 };
    g_autofree char *other_build = tf_module_files_find(search, file, take_file, &files);
    if (!files.table && files.code)
        files.table = tf_elf_file_mini_debug_info(files.code);
    bool is_stripped = !files.table;
    if (is_stripped && lacks_ifuncs)
        files.table = files.code;
    const char *name = tf_module_name(search->tables, file);
    if (files.table && merge(names->texts, search, &files, nrecorded, file) && !is_stripped && name)
        g_hash_table_add(names->named, (char *)name);
    else if (name)
        g_hash_table_insert(names->stripped, (char *)name, g_steal_pointer(&other_build));
    if (files.table != files.code)
        tf_elf_file_free(files.table);
    tf_elf_file_free(files.code);
}

static bool lacks_names(const struct tf_file_search *search, uint32_t file)
{
    for (uint32_t i = search->first_insns[file]; i != TR_NONE; i = search->next_insns[i])
        if (tr_insn_at(search->tables, i)->symbol == TR_NONE)
            return true;
    return false;
}

struct tf_debug_names *tf_debug_names_add(const struct tf_file_search *search, bool lacks_ifuncs)
{
    const struct tr_tables *tables = search->tables;
    uint32_t nrecorded = tables->symbols->len;
    struct tf_debug_names *names = g_new(struct tf_debug_names, 1);
    *names = (struct tf_debug_names){ g_hash_table_new(g_str_hash, g_str_equal),
                                      g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
                                      g_string_chunk_new(1 << 16) };
    for (uint32_t module = 0; module < tables->modules->len; module++) {
        /* With neither, no file could be shown to be the recorded build. */
        const struct tr_module *row = tr_module_at(tables, module);
        bool may_gain =
            lacks_ifuncs ? search->first_insns[module] != TR_NONE : lacks_names(search, module);
        if (may_gain && (*row->build_id || *row->sha256))
            name_file(names, search, nrecorded, module, lacks_ifuncs);
    }
    return names;
}

void tf_debug_names_free(struct tf_debug_names *names)
{
    if (!names)
        return;
    g_hash_table_unref(names->named);
    g_hash_table_unref(names->stripped);
    g_string_chunk_free(names->texts);
    g_free(names);
}
