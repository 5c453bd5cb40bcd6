/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "address_space.h"

#include "common/range.h"
#include "common/search.h"
#include "elf/got.h"

/* A binary at one load address. */
struct module {
    const struct tb_binary *file;
    uint64_t bias;
    uint32_t number;           /* in the trace; TR_NONE until its code is logged */
    GHashTable *owner_numbers; /* index in the binary -> number in the trace */
    GHashTable *slots;         /* the addresses of the GOT slots that the trace has */
    bool was_moved_here;
    struct tr_elf_span span; /* of the last instruction named, and so likely of the next */
    uint32_t span_owner;     /* in the trace */
};

struct mapping {
    uint64_t low, high;
    uint64_t file_start; /* where offset 0 of the file would lie */
    struct module *module;
};

struct watched_range {
    struct tr_range range;
    const char *text;
    bool used;
};

struct tb_symbolizer {
    struct tr_writer *writer;
    GArray *ranges;      /* struct watched_range */
    GHashTable *modules; /* a set of struct module */
};

struct tb_address_space {
    struct tb_symbolizer *symbolizer;
    GArray *mappings; /* struct mapping, in order and apart; anonymous memory is left out */
    const struct module *program;
    bool logs_all;
};

static unsigned hash_module(const void *key)
{
    const struct module *module = key;
    return g_direct_hash(module->file) ^ g_int64_hash(&module->bias);
}

static gboolean same_module(const void *left, const void *right)
{
    const struct module *a = left, *b = right;
    return a->file == b->file && a->bias == b->bias;
}

static void free_module(void *key)
{
    struct module *module = key;
    g_hash_table_unref(module->owner_numbers);
    g_hash_table_unref(module->slots);
    g_free(module);
}

struct tb_symbolizer *tb_symbolizer_new(struct tr_writer *writer, const GPtrArray *ranges)
{
    struct tb_symbolizer *symbolizer = g_new(struct tb_symbolizer, 1);
    symbolizer->writer = writer;
    symbolizer->ranges = g_array_new(FALSE, FALSE, sizeof(struct watched_range));
    symbolizer->modules = g_hash_table_new_full(hash_module, same_module, free_module, NULL);
    for (unsigned i = 0; i < ranges->len; i++) {
        struct watched_range watched = { .text = ranges->pdata[i] };
        tr_range_parse(watched.text, &watched.range);
        g_array_append_val(symbolizer->ranges, watched);
    }
    return symbolizer;
}

void tb_symbolizer_free(struct tb_symbolizer *symbolizer)
{
    g_array_unref(symbolizer->ranges);
    g_hash_table_unref(symbolizer->modules);
    g_free(symbolizer);
}

const char *tb_symbolizer_unused_range(const struct tb_symbolizer *symbolizer)
{
    for (unsigned i = 0; i < symbolizer->ranges->len; i++) {
        const struct watched_range *watched =
            &g_array_index(symbolizer->ranges, struct watched_range, i);
        if (!watched->used)
            return watched->text;
    }
    return NULL;
}

static struct module *find_module(struct tb_symbolizer *symbolizer, const struct tb_binary *file,
                                  uint64_t bias)
{
    struct module wanted = { .file = file, .bias = bias, .number = TR_NONE };
    struct module *module = g_hash_table_lookup(symbolizer->modules, &wanted);
    if (!module) {
        module = g_memdup2(&wanted, sizeof wanted);
        module->owner_numbers = g_hash_table_new(NULL, NULL);
        module->slots = g_hash_table_new(NULL, NULL);
        g_hash_table_add(symbolizer->modules, module);
    }
    return module;
}

struct tb_address_space *tb_address_space_new(struct tb_symbolizer *symbolizer,
                                              const struct tb_address_space *parent)
{
    struct tb_address_space *space = g_new(struct tb_address_space, 1);
    space->symbolizer = symbolizer;
    space->mappings =
        parent ? g_array_copy(parent->mappings) : g_array_new(FALSE, FALSE, sizeof(struct mapping));
    space->program = parent ? parent->program : NULL;
    space->logs_all = false;
    return space;
}

void tb_address_space_ignore_ranges(struct tb_address_space *space)
{
    space->logs_all = true;
}

void tb_address_space_free(struct tb_address_space *space)
{
    g_array_unref(space->mappings);
    g_free(space);
}

static struct mapping *mapping_at(const struct tb_address_space *space, unsigned index)
{
    return index < space->mappings->len ? &g_array_index(space->mappings, struct mapping, index)
                                        : NULL;
}

static unsigned first_ending_above(const struct tb_address_space *space, uint64_t vaddr)
{
    return TR_PARTITION_POINT(space->mappings->len, mapping_at(space, middle)->high <= vaddr);
}

/* Returns whether anything lay there. */
static bool unmap(struct tb_address_space *space, uint64_t low, uint64_t high)
{
    bool changed = false;
    unsigned index = first_ending_above(space, low);
    for (struct mapping *old; (old = mapping_at(space, index)) && old->low < high; changed = true) {
        struct mapping below = *old, above = *old;
        below.high = low;
        above.low = high;
        g_array_remove_index(space->mappings, index);
        if (below.low < below.high)
            g_array_insert_val(space->mappings, index++, below);
        if (above.low < above.high)
            g_array_insert_val(space->mappings, index++, above);
    }
    return changed;
}

static void place(struct tb_address_space *space, struct mapping mapping)
{
    unmap(space, mapping.low, mapping.high);
    g_array_insert_val(space->mappings, first_ending_above(space, mapping.low), mapping);
}

/* A file in the guest's own memory is mapped twice: before it can be read, and after. */
static bool is_program(const struct tb_address_space *space, const struct tb_binary *file)
{
    return !space->program || (space->program->file->segments->len == 0 &&
                               g_str_equal(space->program->file->path, file->path));
}

bool tb_address_space_map(struct tb_address_space *space, uint64_t vaddr, uint64_t nbytes,
                          const struct tb_binary *file, uint64_t offset)
{
    struct mapping mapping = { vaddr, vaddr + nbytes, vaddr - offset, NULL };
    if (!file)
        return unmap(space, mapping.low, mapping.high);

    /* mprotect reports a mapping again. */
    const struct mapping *old = mapping_at(space, first_ending_above(space, vaddr));
    if (old && old->low <= mapping.low && mapping.high <= old->high && old->module->file == file &&
        old->file_start == mapping.file_start)
        return false;

    mapping.module =
        find_module(space->symbolizer, file, tb_binary_bias(file, vaddr, nbytes, offset));
    if (is_program(space, file))
        space->program = mapping.module;
    place(space, mapping);
    return true;
}

bool tb_address_space_move(struct tb_address_space *space, const struct tb_move *move)
{
    const struct mapping *old = mapping_at(space, first_ending_above(space, move->from));
    /* Anonymous memory that is put in place of code is a copy of it, as in huge pages. */
    if (!old || old->low > move->from)
        return !move->replaces && unmap(space, move->to, move->to + move->nbytes);
    uint64_t distance = move->to - move->from;
    struct module *module =
        find_module(space->symbolizer, old->module->file, old->module->bias + distance);
    module->was_moved_here = true;
    place(space, (struct mapping){ move->to, move->to + move->nbytes, old->file_start + distance,
                                   module });
    return true;
}

const char *tb_address_space_program(const struct tb_address_space *space)
{
    return space->program ? space->program->file->path : "";
}

static bool is_text(const struct module *program, const struct module *module, uint64_t vaddr)
{
    if (!program)
        return false;
    const GArray *segments = program->file->segments;
    for (unsigned i = 0; i < segments->len; i++) {
        const struct tb_segment *segment = &g_array_index(segments, struct tb_segment, i);
        if (segment->executable && vaddr - program->bias - segment->address < segment->nbytes)
            return true;
    }
    return module && module->file == program->file &&
           (module->was_moved_here || segments->len == 0);
}

static bool is_in_range(const struct tr_range *range, const struct module *program,
                        const struct module *module, uint64_t vaddr)
{
    switch (range->kind) {
    case TR_RANGE_TEXT:
        return is_text(program, module, vaddr);
    case TR_RANGE_LIBRARY:
        return module && tr_library_matches(range->library, module->file->path);
    case TR_RANGE_ADDRESSES:
        /* For a position-independent program, people type the addresses that objdump shows. */
        return vaddr - range->low < range->high - range->low ||
               (is_text(program, module, vaddr) &&
                vaddr - program->bias - range->low < range->high - range->low);
    default:
        return true;
    }
}

static uint32_t module_number(struct tr_writer *writer, struct module *module)
{
    const struct tb_binary *file = module->file;
    if (module->number == TR_NONE)
        module->number = tr_writer_module(
            writer, &(struct tr_module){ file->path, file->build_id, file->sha256, module->bias,
                                         file->symbols.has_dot_labels });
    return module->number;
}

/* Only the symbols of code that ran are written, which keeps a large program's trace small. */
static uint32_t owner_number(struct tr_writer *writer, struct module *module, uint32_t index)
{
    void *known;
    if (g_hash_table_lookup_extended(module->owner_numbers, GUINT_TO_POINTER(index), NULL, &known))
        return GPOINTER_TO_UINT(known);
    const GArray *symbols = module->file->symbols.list;
    uint32_t owner = TR_NONE;
    for (uint32_t i = index; i < symbols->len; i++) {
        struct tr_symbol symbol = g_array_index(symbols, struct tr_symbol, i);
        if (i > index && symbol.owner != index)
            break;
        symbol.module = module->number;
        symbol.owner = owner;
        uint32_t number = tr_writer_symbol(writer, &symbol);
        if (i == index)
            owner = number;
    }
    g_hash_table_insert(module->owner_numbers, GUINT_TO_POINTER(index), GUINT_TO_POINTER(owner));
    return owner;
}

static void define_slot(struct tr_writer *writer, struct module *module, uint64_t address,
                        const char *name)
{
    struct tr_symbol slot = { module->number, TR_NONE, address, 0, TR_SYMBOL_STUB, name, 0 };
    tr_writer_symbol(writer, &slot);
}

/* Code that is built with -fno-plt has no stubs, so the slots that it reads carry their names. */
static void note_slot(struct tr_writer *writer, struct module *module, const struct tr_insn *insn)
{
    const struct tr_elf_symbols *symbols = &module->file->symbols;
    uint64_t slot = tr_got_slot_read_by(insn, insn->vaddr - module->bias, symbols->got_address);
    const char *name = slot ? g_hash_table_lookup(symbols->slots, GSIZE_TO_POINTER(slot)) : NULL;
    if (!name || !g_hash_table_add(module->slots, GSIZE_TO_POINTER(slot)))
        return;
    if (symbols->got_address && g_hash_table_size(module->slots) == 1)
        define_slot(writer, module, symbols->got_address, TR_GOT_SYMBOL);
    define_slot(writer, module, slot, name);
}

static struct module *module_at(const struct tb_address_space *space, uint64_t vaddr)
{
    const struct mapping *mapping = mapping_at(space, first_ending_above(space, vaddr));
    return mapping && mapping->low <= vaddr ? mapping->module : NULL;
}

struct tb_mapped tb_address_space_at(const struct tb_address_space *space, uint64_t vaddr)
{
    const struct module *module = module_at(space, vaddr);
    return module ? (struct tb_mapped){ module->file, module->bias,
                                        space->program && module->file == space->program->file }
                  : (struct tb_mapped){ 0 };
}

static void find_span(struct tr_writer *writer, struct module *module, uint64_t address)
{
    module->span = tr_elf_symbols_span(&module->file->symbols, address);
    module->span_owner =
        module->span.owner == TR_NONE ? TR_NONE : owner_number(writer, module, module->span.owner);
}

bool tb_address_space_identify_insn(struct tb_address_space *space, struct tr_insn *insn)
{
    struct module *module = module_at(space, insn->vaddr);
    struct tb_symbolizer *symbolizer = space->symbolizer;
    bool logged = space->logs_all;
    for (unsigned i = 0; !space->logs_all && i < symbolizer->ranges->len; i++) {
        struct watched_range *watched = &g_array_index(symbolizer->ranges, struct watched_range, i);
        if (is_in_range(&watched->range, space->program, module, insn->vaddr))
            logged = watched->used = true;
    }
    insn->module = insn->symbol = TR_NONE;
    if (!logged || !module)
        return logged;
    insn->module = module_number(symbolizer->writer, module);
    if (insn->vaddr - module->bias - module->span.address >= module->span.nbytes)
        find_span(symbolizer->writer, module, insn->vaddr - module->bias);
    insn->symbol = module->span_owner;
    uint32_t owner = module->span.owner;
    if (owner == TR_NONE || tr_elf_symbol_at(&module->file->symbols, owner)->kind != TR_SYMBOL_STUB)
        note_slot(symbolizer->writer, module, insn);
    return true;
}

bool tb_address_space_starts_function(const struct tb_address_space *space, uint64_t vaddr)
{
    const struct module *module = module_at(space, vaddr);
    uint32_t owner =
        module ? tr_elf_symbols_owner(&module->file->symbols, vaddr - module->bias) : TR_NONE;
    if (owner == TR_NONE)
        return false;
    const struct tr_symbol *symbol = tr_elf_symbol_at(&module->file->symbols, owner);
    return symbol->kind == TR_SYMBOL_FUNCTION && symbol->address == vaddr - module->bias;
}

void tb_address_space_describe(const struct tb_address_space *space, uint64_t vaddr,
                               struct tr_code_location *location)
{
    const struct module *module = module_at(space, vaddr);
    *location = (struct tr_code_location){ .address = module ? vaddr - module->bias : vaddr };
    if (!module)
        return;
    g_autofree char *name = g_path_get_basename(module->file->path);
    g_strlcpy(location->module, name, sizeof location->module);
    uint32_t owner = tr_elf_symbols_owner(&module->file->symbols, location->address);
    if (owner != TR_NONE)
        g_strlcpy(location->function, tr_elf_symbol_at(&module->file->symbols, owner)->name,
                  sizeof location->function);
}
