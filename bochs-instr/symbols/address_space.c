/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "address_space.h"

#include "common/range.h"

/* A binary at one load address. */
struct module {
    const struct tb_binary *file;
    uint64_t bias;
    uint32_t number;           /* in the trace; TR_NONE until its code is logged */
    GHashTable *owner_numbers; /* index in the binary -> number in the trace */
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

struct tb_catalog {
    struct tr_writer *writer;
    GArray *ranges;      /* struct watched_range */
    GHashTable *modules; /* a set of struct module */
};

struct tb_layout {
    struct tb_catalog *catalog;
    GArray *mappings; /* struct mapping, in order and apart; anonymous memory is left out */
    const struct module *program;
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
    g_free(module);
}

struct tb_catalog *tb_catalog_new(struct tr_writer *writer, const GPtrArray *ranges)
{
    struct tb_catalog *catalog = g_new(struct tb_catalog, 1);
    *catalog =
        (struct tb_catalog){ writer, g_array_new(FALSE, FALSE, sizeof(struct watched_range)),
                             g_hash_table_new_full(hash_module, same_module, free_module, NULL) };
    for (unsigned i = 0; i < ranges->len; i++) {
        struct watched_range watched = { .text = ranges->pdata[i] };
        tr_range_parse(watched.text, &watched.range);
        g_array_append_val(catalog->ranges, watched);
    }
    return catalog;
}

void tb_catalog_free(struct tb_catalog *catalog)
{
    g_array_unref(catalog->ranges);
    g_hash_table_unref(catalog->modules);
    g_free(catalog);
}

const char *tb_catalog_unused_range(const struct tb_catalog *catalog)
{
    for (unsigned i = 0; i < catalog->ranges->len; i++) {
        const struct watched_range *watched =
            &g_array_index(catalog->ranges, struct watched_range, i);
        if (!watched->used)
            return watched->text;
    }
    return NULL;
}

static struct module *find_module(struct tb_catalog *catalog, const struct tb_binary *file,
                                  uint64_t bias)
{
    struct module wanted = { file, bias, TR_NONE, NULL };
    struct module *module = g_hash_table_lookup(catalog->modules, &wanted);
    if (!module) {
        module = g_memdup2(&wanted, sizeof wanted);
        module->owner_numbers = g_hash_table_new(NULL, NULL);
        g_hash_table_add(catalog->modules, module);
    }
    return module;
}

struct tb_layout *tb_layout_new(struct tb_catalog *catalog, const struct tb_layout *parent)
{
    struct tb_layout *layout = g_new(struct tb_layout, 1);
    layout->catalog = catalog;
    layout->mappings =
        parent ? g_array_copy(parent->mappings) : g_array_new(FALSE, FALSE, sizeof(struct mapping));
    layout->program = parent ? parent->program : NULL;
    return layout;
}

void tb_layout_free(struct tb_layout *layout)
{
    g_array_unref(layout->mappings);
    g_free(layout);
}

static struct mapping *mapping_at(const struct tb_layout *layout, unsigned index)
{
    return index < layout->mappings->len ? &g_array_index(layout->mappings, struct mapping, index)
                                         : NULL;
}

static unsigned first_ending_above(const struct tb_layout *layout, uint64_t vaddr)
{
    unsigned low = 0, high = layout->mappings->len;
    while (low < high) {
        unsigned middle = low + (high - low) / 2;
        if (mapping_at(layout, middle)->high <= vaddr)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Returns whether anything lay there. */
static bool unmap(struct tb_layout *layout, uint64_t low, uint64_t high)
{
    bool changed = false;
    unsigned index = first_ending_above(layout, low);
    for (struct mapping *old; (old = mapping_at(layout, index)) && old->low < high;
         changed = true) {
        struct mapping below = *old, above = *old;
        below.high = low;
        above.low = high;
        g_array_remove_index(layout->mappings, index);
        if (below.low < below.high)
            g_array_insert_val(layout->mappings, index++, below);
        if (above.low < above.high)
            g_array_insert_val(layout->mappings, index++, above);
    }
    return changed;
}

bool tb_layout_map(struct tb_layout *layout, uint64_t vaddr, uint64_t nbytes,
                   const struct tb_binary *file, uint64_t offset)
{
    struct mapping mapping = { vaddr, vaddr + nbytes, vaddr - offset, NULL };
    if (!file)
        return unmap(layout, mapping.low, mapping.high);

    /* mprotect reports a mapping again. */
    const struct mapping *old = mapping_at(layout, first_ending_above(layout, vaddr));
    if (old && old->low <= mapping.low && mapping.high <= old->high && old->module->file == file &&
        old->file_start == mapping.file_start)
        return false;

    mapping.module =
        find_module(layout->catalog, file, tb_binary_bias(file, vaddr, nbytes, offset));
    if (!layout->program)
        layout->program = mapping.module;
    unmap(layout, mapping.low, mapping.high);
    g_array_insert_val(layout->mappings, first_ending_above(layout, vaddr), mapping);
    return true;
}

const char *tb_layout_program(const struct tb_layout *layout)
{
    return layout->program ? layout->program->file->path : "";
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
    /* A program in the guest's own memory, such as a memfd, cannot be read. */
    return segments->len == 0 && module && module->file == program->file;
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
        module->number =
            tr_writer_module(writer, &(struct tr_module){ file->path, file->build_id, file->sha256,
                                                          module->bias, file->has_dot_labels });
    return module->number;
}

/* Only the symbols of code that ran are written, which keeps a large program's trace small. */
static uint32_t owner_number(struct tr_writer *writer, struct module *module, uint32_t index)
{
    void *known;
    if (g_hash_table_lookup_extended(module->owner_numbers, GUINT_TO_POINTER(index), NULL, &known))
        return GPOINTER_TO_UINT(known);
    const GArray *symbols = module->file->symbols;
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

static struct module *module_at(const struct tb_layout *layout, uint64_t vaddr)
{
    const struct mapping *mapping = mapping_at(layout, first_ending_above(layout, vaddr));
    return mapping && mapping->low <= vaddr ? mapping->module : NULL;
}

bool tb_layout_locate(struct tb_layout *layout, struct tr_insn *insn)
{
    struct module *module = module_at(layout, insn->vaddr);
    struct tb_catalog *catalog = layout->catalog;
    bool logged = false;
    for (unsigned i = 0; i < catalog->ranges->len; i++) {
        struct watched_range *watched = &g_array_index(catalog->ranges, struct watched_range, i);
        if (is_in_range(&watched->range, layout->program, module, insn->vaddr))
            logged = watched->used = true;
    }
    insn->module = insn->symbol = TR_NONE;
    if (!logged || !module)
        return logged;
    insn->module = module_number(catalog->writer, module);
    uint32_t owner = tb_binary_owner(module->file, insn->vaddr - module->bias);
    if (owner != TR_NONE)
        insn->symbol = owner_number(catalog->writer, module, owner);
    return true;
}

void tb_layout_describe(const struct tb_layout *layout, uint64_t vaddr, struct tr_code_place *place)
{
    const struct module *module = module_at(layout, vaddr);
    *place = (struct tr_code_place){ .address = module ? vaddr - module->bias : vaddr };
    if (!module)
        return;
    g_autofree char *name = g_path_get_basename(module->file->path);
    g_strlcpy(place->module, name, sizeof place->module);
    uint32_t owner = tb_binary_owner(module->file, place->address);
    if (owner != TR_NONE)
        g_strlcpy(place->function,
                  g_array_index(module->file->symbols, struct tr_symbol, owner).name,
                  sizeof place->function);
}
