/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "debug_info.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <inttypes.h>
#include <string.h>

#include "dwarf_name.h"
#include "dwarf_package.h"
#include "libtrace/include/model.h"
#include "spans.h"

#define MAX_DIE_DEPTH 256

/* A function, or an inlined copy of one. */
struct scope {
    struct tf_inlined inlined; /* filled in when first asked for */
    Dwarf_Die die;
    struct scope *outer; /* NULL for a function */
};

struct unit {
    Dwarf_Die die;
    const struct tf_packaged_unit *packaged; /* its split unit, if we took that from a .dwp */
    bool was_sought;                         /* there */
    GArray *lines, *line_spans; /* struct tf_line, and where each applies; NULL until read */
    GPtrArray *scopes;          /* struct scope; NULL until read */
    GArray *scope_spans;
};

struct tf_debug_info {
    char *path, *problem;
    struct tf_sections *sections;
    struct tf_dwarf_package *package; /* NULL until needed */
    Dwarf *dwarf;
    GArray *units, *unit_spans;
    GHashTable *paths;        /* from libdw's name for a file */
    GHashTable *functions;    /* struct tf_source_function, by its name and line */
    GHashTable *declarations; /* the same, by where its DIE is in memory */
};

/* Linkers move the debug information of code that they discard to address 0. False if it was. */
static bool add_ranges(GArray *spans, const struct tf_packaged_unit *packaged, Dwarf_Die *die,
                       uint32_t item)
{
    Dwarf_Addr base = packaged ? packaged->base : 0, low, high;
    ptrdiff_t at = packaged ? tf_packaged_first_range(packaged, die) : 0;
    bool is_kept = true;
    while ((at = dwarf_ranges(die, at, &base, &low, &high)) > 0) {
        if (low)
            tf_spans_add(spans, low, high, item);
        is_kept &= low != 0;
    }
    return is_kept;
}

static void read_units(struct tf_debug_info *info)
{
    Dwarf_CU *cu = NULL;
    struct unit unit = { 0 };
    while (dwarf_get_units(info->dwarf, cu, &cu, NULL, NULL, &unit.die, NULL) == 0) {
        add_ranges(info->unit_spans, NULL, &unit.die, info->units->len);
        g_array_append_val(info->units, unit);
    }
    tf_spans_sort(info->unit_spans);
}

static void clear_unit(void *data)
{
    struct unit *unit = data;
    g_clear_pointer(&unit->lines, g_array_unref);
    g_clear_pointer(&unit->line_spans, g_array_unref);
    g_clear_pointer(&unit->scopes, g_ptr_array_unref);
    g_clear_pointer(&unit->scope_spans, g_array_unref);
}

static void free_function(void *function)
{
    g_free(((struct tf_source_function *)function)->name);
    g_free(function);
}

static void note_missing_supplement(struct tf_debug_info *info)
{
    const char *name;
    const void *build_id;
    if (info->dwarf && !info->problem &&
        dwelf_dwarf_gnu_debugaltlink(info->dwarf, &name, &build_id) > 0 &&
        !dwarf_getalt(info->dwarf))
        info->problem = g_strdup_printf(
            "dwz moved part of the DWARF of %s to %s, which cannot be read", info->path, name);
}

struct tf_debug_info *tf_debug_info_new(const char *path)
{
    struct tf_debug_info *info = g_new0(struct tf_debug_info, 1);
    info->units = g_array_new(FALSE, FALSE, sizeof(struct unit));
    g_array_set_clear_func(info->units, clear_unit);
    info->unit_spans = tf_spans_new();
    info->paths = g_hash_table_new(NULL, NULL);
    info->functions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_function);
    info->declarations = g_hash_table_new(NULL, NULL);
    info->path = g_strdup(path);
    /* From its descriptor, libdw finds .dwo and dwz files beside the file. */
    info->sections = tf_sections_open(path);
    if (info->sections->damaged)
        info->problem = g_strdup_printf("section %s of %s is damaged, or compressed with neither "
                                        "zlib nor zstd",
                                        info->sections->damaged, path);
    if (info->sections->elf)
        info->dwarf = dwarf_begin_elf(info->sections->elf, DWARF_C_READ, NULL);
    note_missing_supplement(info);
    read_units(info);
    if (info->unit_spans->len == 0 && !info->problem)
        g_clear_pointer(&info, tf_debug_info_free);
    return info;
}

void tf_debug_info_free(struct tf_debug_info *info)
{
    if (!info)
        return;
    g_hash_table_unref(info->paths);
    g_array_unref(info->unit_spans);
    g_array_unref(info->units);
    g_hash_table_unref(info->declarations);
    g_hash_table_unref(info->functions);
    tf_dwarf_package_free(info->package);
    dwarf_end(info->dwarf);
    tf_sections_free(info->sections);
    g_free(info->problem);
    g_free(info->path);
    g_free(info);
}

const char *tf_debug_info_problem(const struct tf_debug_info *info)
{
    return info->problem;
}

/* Reproducible builds record a relative directory, which libdw has put before some names. */
static char *full_path(const char *name, const char *directory)
{
    bool whole = g_path_is_absolute(name) || !directory || g_str_has_prefix(name, directory);
    g_autofree char *path = whole ? g_strdup(name) : g_build_filename(directory, name, NULL);
    if (g_str_has_prefix(path, "../") || g_str_has_prefix(path, "./../"))
        return g_steal_pointer(&path);
    g_autofree char *clean = g_canonicalize_filename(path, "/");
    return g_strdup(clean + !g_path_is_absolute(path));
}

static struct tf_line make_line(struct tf_debug_info *info, struct unit *unit, const char *name,
                                uint32_t number)
{
    if (!name || !number)
        return (struct tf_line){ 0 };
    const char *path = g_hash_table_lookup(info->paths, name);
    if (!path) {
        Dwarf_Attribute attribute;
        const char *directory =
            dwarf_formstring(dwarf_attr(&unit->die, DW_AT_comp_dir, &attribute));
        g_autofree char *full = full_path(name, directory);
        path = g_intern_string(full);
        g_hash_table_insert(info->paths, (void *)name, (void *)path);
    }
    return (struct tf_line){ path, number };
}

static void note_missing_unit(struct tf_debug_info *info, Dwarf_Die *skeleton)
{
    if (info->problem)
        return;
    g_autofree char *loose = tf_split_unit_path(skeleton);
    const char *package = tf_dwarf_package_path(info->package);
    if (g_file_test(package, G_FILE_TEST_EXISTS))
        info->problem = g_strdup_printf("%s lacks the split DWARF of %s: it is of another build, "
                                        "damaged, or made from DWARF 5 by dwp and not by llvm-dwp",
                                        package, info->path);
    else if (g_file_test(loose, G_FILE_TEST_EXISTS))
        info->problem =
            g_strdup_printf("%s lacks the split DWARF of %s: it is of another build, or "
                            "damaged",
                            loose, info->path);
    else
        info->problem = g_strdup_printf("%s has split DWARF, but neither %s nor %s was found",
                                        info->path, loose, package);
}

/* With split DWARF, all but the lines is in another file. */
static Dwarf_Die full_die(struct tf_debug_info *info, struct unit *unit)
{
    uint8_t type = 0;
    Dwarf_Die split = { 0 };
    dwarf_cu_info(unit->die.cu, NULL, &type, NULL, &split, NULL, NULL, NULL);
    if (type != DW_UT_skeleton)
        return unit->die;
    if (split.addr)
        return split;
    if (!info->package)
        info->package = tf_dwarf_package_open(info->path, info->sections);
    if (!unit->was_sought)
        unit->packaged = tf_dwarf_package_unit(info->package, &unit->die);
    unit->was_sought = true;
    if (unit->packaged)
        return unit->packaged->die;
    /* Clang can copy the inlined calls to the skeleton. */
    if (dwarf_haschildren(&unit->die) <= 0)
        note_missing_unit(info, &unit->die);
    return unit->die;
}

static int note_discarded(Dwarf_Die *function, void *data)
{
    Dwarf_Addr *end = data, low, high;
    if (dwarf_lowpc(function, &low) == 0 && low == 0 && dwarf_highpc(function, &high) == 0)
        *end = MAX(*end, high);
    return DWARF_CB_OK;
}

/* libdw sorts all rows by address, so below this those of discarded code are mixed with others. */
static Dwarf_Addr end_of_discarded(struct tf_debug_info *info, struct unit *unit, Dwarf_Lines *rows)
{
    Dwarf_Addr first = 0, end = 0;
    if (dwarf_lineaddr(dwarf_onesrcline(rows, 0), &first) == 0 && first == 0) {
        Dwarf_Die die = full_die(info, unit);
        dwarf_getfuncs(&die, note_discarded, &end, 0);
    }
    return end;
}

/* `end` is the next row's address. */
typedef void row_visitor(struct unit *unit, struct tf_line_start start, uint64_t end, void *data);

static void visit_rows(struct tf_debug_info *info, struct unit *unit, row_visitor *visit,
                       void *data)
{
    Dwarf_Lines *rows;
    size_t nrows;
    if (dwarf_getsrclines(&unit->die, &rows, &nrows) != 0)
        return;
    Dwarf_Addr doubtful = end_of_discarded(info, unit, rows);
    for (size_t i = 0; i + 1 < nrows; i++) {
        Dwarf_Line *row = dwarf_onesrcline(rows, i);
        Dwarf_Addr low, high;
        bool ends, is_statement;
        int number;
        if (dwarf_lineaddr(row, &low) || dwarf_lineaddr(dwarf_onesrcline(rows, i + 1), &high) ||
            dwarf_lineendsequence(row, &ends) || dwarf_lineno(row, &number) ||
            dwarf_linebeginstatement(row, &is_statement) || ends || low <= doubtful)
            continue;
        struct tf_line line = make_line(info, unit, dwarf_linesrc(row, NULL, NULL), number);
        visit(unit, (struct tf_line_start){ low, line, is_statement }, high, data);
    }
}

static void add_line(struct unit *unit, struct tf_line_start start, uint64_t end,
                     void *data G_GNUC_UNUSED)
{
    tf_spans_add(unit->line_spans, start.address, end, unit->lines->len);
    g_array_append_val(unit->lines, start.line);
}

static void read_lines(struct tf_debug_info *info, struct unit *unit)
{
    unit->lines = g_array_new(FALSE, FALSE, sizeof(struct tf_line));
    unit->line_spans = tf_spans_new();
    visit_rows(info, unit, add_line, NULL);
    tf_spans_sort(unit->line_spans);
}

static struct unit *unit_at(struct tf_debug_info *info, uint64_t address)
{
    uint32_t number = tf_spans_item(info->unit_spans, address);
    return number == TR_NONE ? NULL : &g_array_index(info->units, struct unit, number);
}

bool tf_debug_info_covers(struct tf_debug_info *info, uint64_t address)
{
    return unit_at(info, address) != NULL;
}

struct tf_line tf_debug_info_line(struct tf_debug_info *info, uint64_t address)
{
    struct unit *unit = unit_at(info, address);
    if (unit && !unit->lines)
        read_lines(info, unit);
    uint32_t row = unit ? tf_spans_item(unit->line_spans, address) : TR_NONE;
    return row == TR_NONE ? (struct tf_line){ 0 } : g_array_index(unit->lines, struct tf_line, row);
}

GArray *tf_debug_info_ranges(struct tf_debug_info *info)
{
    GArray *ranges = g_array_new(FALSE, FALSE, sizeof(struct tf_line_range));
    for (guint i = 0; i < info->units->len; i++) {
        struct unit *unit = &g_array_index(info->units, struct unit, i);
        if (!unit->lines)
            read_lines(info, unit);
        for (guint j = 0; j < unit->line_spans->len; j++) {
            const struct tf_span *span = tf_span_at(unit->line_spans, j);
            struct tf_line_range range = { span->low, span->high,
                                           g_array_index(unit->lines, struct tf_line, span->item) };
            /* Every unit that uses a C++ inline function describes its one copy. */
            if (range.line.file && unit_at(info, range.low) == unit)
                g_array_append_val(ranges, range);
        }
    }
    return ranges;
}

static void add_start(struct unit *unit G_GNUC_UNUSED, struct tf_line_start start,
                      uint64_t end G_GNUC_UNUSED, void *starts)
{
    if (start.line.file)
        g_array_append_val(starts, start);
}

GArray *tf_debug_info_starts(struct tf_debug_info *info)
{
    GArray *starts = g_array_new(FALSE, FALSE, sizeof(struct tf_line_start));
    for (guint i = 0; i < info->units->len; i++)
        visit_rows(info, &g_array_index(info->units, struct unit, i), add_start, starts);
    return starts;
}

/* A file's number is of the unit that the attribute is in, which after LTO or dwz is another. */
static struct tf_line line_in(struct tf_debug_info *info, struct unit *unit, Dwarf_Die *die,
                              unsigned file_attribute, unsigned line_attribute)
{
    Dwarf_Attribute attribute;
    Dwarf_Word file, number;
    Dwarf_Files *files;
    struct unit holder = { .die = unit->die };
    if (dwarf_formudata(dwarf_attr_integrate(die, line_attribute, &attribute), &number) ||
        dwarf_formudata(dwarf_attr_integrate(die, file_attribute, &attribute), &file) ||
        (attribute.cu != die->cu &&
         !dwarf_cu_die(attribute.cu, &holder.die, NULL, NULL, NULL, NULL, NULL, NULL)) ||
        dwarf_getsrcfiles(&holder.die, &files, NULL))
        return (struct tf_line){ 0 };
    return make_line(info, &holder, dwarf_filesrc(files, file, NULL, NULL), number);
}

/* Each unit describes a header's functions anew. */
static const struct tf_source_function *function_of(struct tf_debug_info *info, struct unit *unit,
                                                    Dwarf_Die *die)
{
    void *declaration = tf_dwarf_declaration(*die).addr;
    struct tf_source_function *function = g_hash_table_lookup(info->declarations, declaration);
    if (function)
        return function;
    Dwarf_Die whole = full_die(info, unit);
    bool is_bare;
    g_autofree char *name = tf_dwarf_function_name(die, &whole, &is_bare);
    struct tf_line line = line_in(info, unit, die, DW_AT_decl_file, DW_AT_decl_line);
    /* Among a template's arguments, GCC writes different lambdas alike. */
    const void *place = strstr(name, "<lambda(") ? declaration : line.file;
    g_autofree char *key = g_strdup_printf("%p %" PRIu32 " %s", place, line.number, name);
    if (!(function = g_hash_table_lookup(info->functions, key))) {
        function = g_new(struct tf_source_function, 1);
        *function = (struct tf_source_function){ g_steal_pointer(&name), line, is_bare };
        g_hash_table_insert(info->functions, g_steal_pointer(&key), function);
    }
    g_hash_table_insert(info->declarations, declaration, function);
    return function;
}

static uint64_t entry_of(const struct unit *unit, Dwarf_Die *die)
{
    Dwarf_Addr entry = 0;
    if (dwarf_entrypc(die, &entry) == 0)
        return entry;
    g_autoptr(GArray) spans = tf_spans_new();
    add_ranges(spans, unit->packaged, die, 0);
    return spans->len ? tf_span_at(spans, 0)->low : 0;
}

static void describe(struct tf_debug_info *info, struct unit *unit, struct scope *scope)
{
    for (; scope && !scope->inlined.function; scope = scope->outer)
        scope->inlined =
            (struct tf_inlined){ function_of(info, unit, &scope->die),
                                 line_in(info, unit, &scope->die, DW_AT_call_file, DW_AT_call_line),
                                 scope->outer && scope->outer->outer ? &scope->outer->inlined
                                                                     : NULL,
                                 entry_of(unit, &scope->die) };
}

static void find_scopes(struct unit *unit, Dwarf_Die *parent, struct scope *outer, unsigned depth)
{
    Dwarf_Die die;
    if (depth > MAX_DIE_DEPTH || dwarf_child(parent, &die) != 0)
        return;
    do {
        int tag = dwarf_tag(&die);
        struct scope *scope = outer;
        if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) {
            scope = g_new(struct scope, 1);
            *scope = (struct scope){ .die = die, .outer = tag == DW_TAG_subprogram ? NULL : outer };
            g_ptr_array_add(unit->scopes, scope);
            if (!add_ranges(unit->scope_spans, unit->packaged, &die, unit->scopes->len - 1))
                continue;
        }
        find_scopes(unit, &die, scope, depth + 1);
    } while (dwarf_siblingof(&die, &die) == 0);
}

static uint32_t scope_at(struct tf_debug_info *info, struct unit *unit, uint64_t address)
{
    if (unit && !unit->scopes) {
        unit->scopes = g_ptr_array_new_with_free_func(g_free);
        unit->scope_spans = tf_spans_new();
        Dwarf_Die die = full_die(info, unit);
        find_scopes(unit, &die, NULL, 0);
        tf_spans_sort(unit->scope_spans);
    }
    return unit ? tf_spans_item(unit->scope_spans, address) : TR_NONE;
}

static const struct scope *described_scope(struct tf_debug_info *info, uint64_t address)
{
    struct unit *unit = unit_at(info, address);
    uint32_t number = scope_at(info, unit, address);
    if (number == TR_NONE)
        return NULL;
    describe(info, unit, unit->scopes->pdata[number]);
    return unit->scopes->pdata[number];
}

const struct tf_inlined *tf_debug_info_inlined(struct tf_debug_info *info, uint64_t address)
{
    const struct scope *scope = described_scope(info, address);
    return scope && scope->outer ? &scope->inlined : NULL;
}

const struct tf_source_function *tf_debug_info_function(struct tf_debug_info *info,
                                                        uint64_t address)
{
    const struct scope *scope = described_scope(info, address);
    while (scope && scope->outer)
        scope = scope->outer;
    return scope ? scope->inlined.function : NULL;
}

uint64_t tf_debug_info_copy(struct tf_debug_info *info, uint64_t address)
{
    return (uint64_t)tf_spans_item(info->unit_spans, address) << 32 |
           scope_at(info, unit_at(info, address), address);
}
