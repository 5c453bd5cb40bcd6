/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "probe_dwarf.h"

#include <dwarf.h>
#include <stdlib.h>

#include "common/demangle.h"
#include "common/name_match.h"
#include "common/source_line.h"

struct statement {
    Dwarf_Addr address;
    int column;
};

struct line_search {
    const struct tr_elf_symbols *symbols;
    const char *file;
    uint32_t line, next_line;
    GArray *starts;
};

static const char *text_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

/* A new set of those of the unit's file names that fit, as libdw's own pointers. */
static GHashTable *fitting_files(Dwarf_Die *unit, const char *typed)
{
    GHashTable *fitting = g_hash_table_new(NULL, NULL);
    const char *directory = text_of(unit, DW_AT_comp_dir);
    Dwarf_Files *files;
    size_t nfiles;
    for (size_t i = 0; dwarf_getsrcfiles(unit, &files, &nfiles) == 0 && i < nfiles; i++) {
        const char *name = dwarf_filesrc(files, i, NULL, NULL);
        g_autofree char *path = directory && !g_path_is_absolute(name)
                                    ? g_build_filename(directory, name, NULL)
                                    : g_strdup(name);
        if (tr_source_file_matches(typed, path))
            g_hash_table_add(fitting, (char *)name);
    }
    return fitting;
}

/* In order of address. Returns whether some of the unit's rows are no statements. */
static bool find_statements(struct line_search *s, Dwarf_Die *unit, GArray *found)
{
    g_autoptr(GHashTable) files = fitting_files(unit, s->file);
    Dwarf_Lines *rows;
    size_t nrows;
    bool has_others = false;
    if (!g_hash_table_size(files) || dwarf_getsrclines(unit, &rows, &nrows) != 0)
        return false;
    for (size_t i = 0; i < nrows; i++) {
        Dwarf_Line *row = dwarf_onesrcline(rows, i);
        struct statement statement;
        bool ends, begins;
        int line;
        if (dwarf_lineaddr(row, &statement.address) || dwarf_linecol(row, &statement.column) ||
            dwarf_lineno(row, &line) || dwarf_lineendsequence(row, &ends) || ends ||
            dwarf_linebeginstatement(row, &begins))
            continue;
        has_others |= !begins;
        /* The rows of code that the linker discarded stay, at or near address 0. */
        if (!begins || (uint32_t)line < s->line ||
            !g_hash_table_contains(files, dwarf_linesrc(row, NULL, NULL)) ||
            dwarf_haspc(unit, statement.address) <= 0)
            continue;
        if ((uint32_t)line == s->line)
            g_array_append_val(found, statement);
        else if (!s->next_line || (uint32_t)line < s->next_line)
            s->next_line = line;
    }
    return has_others;
}

/* Tells apart the functions and inlined copies of a unit. With split DWARF, only functions. */
static gsize copy_at(const struct line_search *s, Dwarf_Die *unit, Dwarf_Addr address)
{
    Dwarf_Die *scopes = NULL;
    int nscopes = dwarf_getscopes(unit, address, &scopes), i = 0;
    while (i < nscopes && dwarf_tag(&scopes[i]) == DW_TAG_lexical_block)
        i++;
    gsize copy = i < nscopes && dwarf_tag(&scopes[i]) != DW_TAG_skeleton_unit &&
                         dwarf_tag(&scopes[i]) != DW_TAG_compile_unit
                     ? dwarf_dieoffset(&scopes[i])
                     : ~(gsize)tr_elf_symbols_owner(s->symbols, address);
    free(scopes);
    return copy;
}

static void add_first_of_each_copy(struct line_search *s, Dwarf_Die *unit, const GArray *found)
{
    g_autoptr(GHashTable) copies = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < found->len; i++) {
        uint64_t address = g_array_index(found, struct statement, i).address;
        if (g_hash_table_add(copies, GSIZE_TO_POINTER(copy_at(s, unit, address))))
            g_array_append_val(s->starts, address);
    }
}

static void add_leftmost(struct line_search *s, const GArray *found)
{
    const struct statement *statements = (const void *)found->data;
    int column = INT_MAX;
    for (guint i = 0; i < found->len; i++)
        column = MIN(column, statements[i].column);
    for (guint i = 0; i < found->len; i++)
        if (statements[i].column == column)
            g_array_append_val(s->starts, statements[i].address);
}

/*
 * An optimising GCC marks just where each statement starts, in every copy that it makes of one, as
 * by unrolling. Otherwise a row may only come back to the line, so the first alone is sure.
 */
GArray *tb_dwarf_line_starts(Dwarf *dwarf, const struct tr_elf_symbols *symbols, const char *file,
                             uint32_t line, uint32_t *next_line)
{
    struct line_search s = { symbols, file, line, 0, g_array_new(FALSE, FALSE, sizeof(uint64_t)) };
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(struct statement));
    Dwarf_Die unit;
    for (Dwarf_CU *cu = NULL; dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &unit, NULL) == 0;) {
        const char *producer = text_of(&unit, DW_AT_producer);
        if (find_statements(&s, &unit, g_array_set_size(found, 0)) && producer &&
            g_str_has_prefix(producer, "GNU ") && found->len &&
            g_array_index(found, struct statement, 0).column)
            add_leftmost(&s, found);
        else
            add_first_of_each_copy(&s, &unit, found);
    }
    *next_line = s.next_line;
    return s.starts;
}

static int stop_if_inlined(Dwarf_Die *function, void *name)
{
    if (dwarf_func_inline(function) <= 0)
        return DWARF_CB_OK;
    const char *raw = text_of(function, DW_AT_linkage_name);
    if (!raw && !(raw = dwarf_diename(function)))
        return DWARF_CB_OK;
    g_autofree char *full = tr_demangle(raw);
    return tr_name_answers_to(raw, full, name) ? DWARF_CB_ABORT : DWARF_CB_OK;
}

bool tb_dwarf_inlines(Dwarf *dwarf, const char *name)
{
    Dwarf_Die unit;
    for (Dwarf_CU *cu = NULL; dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &unit, NULL) == 0;)
        if (dwarf_getfuncs(&unit, stop_if_inlined, (char *)name, 0) > 0)
            return true;
    return false;
}
