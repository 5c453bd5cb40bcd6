/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "debug_info.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <unistd.h>

#include "libtrace/include/model.h"
#include "spans.h"

#define MAX_DIE_DEPTH 256

struct unit {
    Dwarf_Die die;
    GArray *lines, *line_spans; /* struct tf_line, and where each applies; NULL until read */
    GPtrArray *scopes;          /* struct tf_inlined, or NULL for a function; NULL until read */
    GArray *scope_spans;
};

struct tf_debug_info {
    int fd;
    Dwarf *dwarf;
    GArray *units, *unit_spans;
    GHashTable *paths; /* from libdw's name for a file */
};

/* Linkers move the debug information of code that they discard to address 0. */
static void add_ranges(GArray *spans, Dwarf_Die *die, uint32_t item)
{
    Dwarf_Addr base, low, high;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &low, &high)) > 0;)
        if (low)
            tf_spans_add(spans, low, high, item);
}

static void read_units(struct tf_debug_info *info)
{
    Dwarf_CU *cu = NULL;
    struct unit unit = { 0 };
    while (dwarf_get_units(info->dwarf, cu, &cu, NULL, NULL, &unit.die, NULL) == 0) {
        add_ranges(info->unit_spans, &unit.die, info->units->len);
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

struct tf_debug_info *tf_debug_info_new(const char *path)
{
    struct tf_debug_info *info = g_new0(struct tf_debug_info, 1);
    info->units = g_array_new(FALSE, FALSE, sizeof(struct unit));
    g_array_set_clear_func(info->units, clear_unit);
    info->unit_spans = tf_spans_new();
    info->paths = g_hash_table_new(NULL, NULL);
    /* Given a descriptor, libdw finds .dwo and dwz files beside the file. */
    info->fd = open(path, O_RDONLY | O_CLOEXEC);
    info->dwarf = dwarf_begin(info->fd, DWARF_C_READ);
    read_units(info);
    if (info->unit_spans->len == 0)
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
    dwarf_end(info->dwarf);
    if (info->fd >= 0)
        close(info->fd);
    g_free(info);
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

/* With split DWARF, all but the lines is in another file. */
static Dwarf_Die full_die(struct unit *unit)
{
    uint8_t type = 0;
    Dwarf_Die split = { 0 };
    dwarf_cu_info(unit->die.cu, NULL, &type, NULL, &split, NULL, NULL, NULL);
    return type == DW_UT_skeleton && split.addr ? split : unit->die;
}

static int note_discarded(Dwarf_Die *function, void *data)
{
    Dwarf_Addr *end = data, low, high;
    if (dwarf_lowpc(function, &low) == 0 && low == 0 && dwarf_highpc(function, &high) == 0)
        *end = MAX(*end, high);
    return DWARF_CB_OK;
}

/* libdw sorts all rows by address, so below this those of discarded code are mixed with others. */
static Dwarf_Addr end_of_discarded(struct unit *unit, Dwarf_Lines *rows)
{
    Dwarf_Addr first = 0, end = 0;
    if (dwarf_lineaddr(dwarf_onesrcline(rows, 0), &first) == 0 && first == 0) {
        Dwarf_Die die = full_die(unit);
        dwarf_getfuncs(&die, note_discarded, &end, 0);
    }
    return end;
}

static void read_lines(struct tf_debug_info *info, struct unit *unit)
{
    unit->lines = g_array_new(FALSE, FALSE, sizeof(struct tf_line));
    unit->line_spans = tf_spans_new();
    Dwarf_Lines *rows;
    size_t nrows;
    if (dwarf_getsrclines(&unit->die, &rows, &nrows) != 0)
        return;
    Dwarf_Addr doubtful = end_of_discarded(unit, rows);
    for (size_t i = 0; i + 1 < nrows; i++) {
        Dwarf_Line *row = dwarf_onesrcline(rows, i);
        Dwarf_Addr low, high;
        bool ends;
        int number;
        if (dwarf_lineaddr(row, &low) || dwarf_lineaddr(dwarf_onesrcline(rows, i + 1), &high) ||
            dwarf_lineendsequence(row, &ends) || dwarf_lineno(row, &number) || ends ||
            low <= doubtful)
            continue;
        struct tf_line line = make_line(info, unit, dwarf_linesrc(row, NULL, NULL), number);
        tf_spans_add(unit->line_spans, low, high, unit->lines->len);
        g_array_append_val(unit->lines, line);
    }
    tf_spans_sort(unit->line_spans);
}

static struct unit *unit_at(struct tf_debug_info *info, uint64_t address)
{
    uint32_t number = tf_spans_item(info->unit_spans, address);
    return number == TR_NONE ? NULL : &g_array_index(info->units, struct unit, number);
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

static struct tf_line call_line(struct tf_debug_info *info, struct unit *unit, Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    Dwarf_Word file, number;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr(die, DW_AT_call_file, &attribute), &file) ||
        dwarf_formudata(dwarf_attr(die, DW_AT_call_line, &attribute), &number) ||
        dwarf_getsrcfiles(&unit->die, &files, NULL))
        return (struct tf_line){ 0 };
    return make_line(info, unit, dwarf_filesrc(files, file, NULL, NULL), number);
}

static struct tf_inlined *new_inlined(struct tf_debug_info *info, struct unit *unit, Dwarf_Die *die,
                                      const struct tf_inlined *outer)
{
    Dwarf_Attribute attribute;
    const char *name = dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute));
    struct tf_inlined *inlined = g_new(struct tf_inlined, 1);
    *inlined =
        (struct tf_inlined){ name ? name : dwarf_diename(die), call_line(info, unit, die), outer };
    return inlined;
}

static bool is_discarded(Dwarf_Die *die)
{
    Dwarf_Addr low;
    return dwarf_tag(die) == DW_TAG_subprogram && dwarf_lowpc(die, &low) == 0 && low == 0;
}

static void find_scopes(struct tf_debug_info *info, struct unit *unit, Dwarf_Die *parent,
                        const struct tf_inlined *outer, unsigned depth)
{
    Dwarf_Die die;
    if (depth > MAX_DIE_DEPTH || is_discarded(parent) || dwarf_child(parent, &die) != 0)
        return;
    do {
        int tag = dwarf_tag(&die);
        struct tf_inlined *inlined =
            tag == DW_TAG_inlined_subroutine ? new_inlined(info, unit, &die, outer) : NULL;
        bool is_scope = inlined || tag == DW_TAG_subprogram;
        if (is_scope) {
            add_ranges(unit->scope_spans, &die, unit->scopes->len);
            g_ptr_array_add(unit->scopes, inlined);
        }
        find_scopes(info, unit, &die, is_scope ? inlined : outer, depth + 1);
    } while (dwarf_siblingof(&die, &die) == 0);
}

static uint32_t scope_at(struct tf_debug_info *info, struct unit *unit, uint64_t address)
{
    if (unit && !unit->scopes) {
        unit->scopes = g_ptr_array_new_with_free_func(g_free);
        unit->scope_spans = tf_spans_new();
        Dwarf_Die die = full_die(unit);
        find_scopes(info, unit, &die, NULL, 0);
        tf_spans_sort(unit->scope_spans);
    }
    return unit ? tf_spans_item(unit->scope_spans, address) : TR_NONE;
}

const struct tf_inlined *tf_debug_info_inlined(struct tf_debug_info *info, uint64_t address)
{
    struct unit *unit = unit_at(info, address);
    uint32_t scope = scope_at(info, unit, address);
    return scope == TR_NONE ? NULL : unit->scopes->pdata[scope];
}

uint64_t tf_debug_info_copy(struct tf_debug_info *info, uint64_t address)
{
    return (uint64_t)tf_spans_item(info->unit_spans, address) << 32 |
           scope_at(info, unit_at(info, address), address);
}
