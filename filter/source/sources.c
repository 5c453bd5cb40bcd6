/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "sources.h"

#include <string.h>

#include "common/name_syntax.h"
#include "filter/base/warning.h"
#include "filter/profile/naming.h"

struct tf_sources {
    const tf_profile *profile;
    struct tf_build **builds; /* by module, found on demand */
    GHashTable *distinct;     /* owns them: a file loaded at several addresses is read once */
    GPtrArray *warnings;
    bool is_quiet;
};

void tf_sources_warn(tf_sources *sources, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (g_ptr_array_find_with_equal_func(sources->warnings, text, g_str_equal, NULL))
        return;
    if (!sources->is_quiet)
        tf_warn("%s", text);
    g_ptr_array_add(sources->warnings, g_steal_pointer(&text));
}

const GPtrArray *tf_sources_warnings(const tf_sources *sources)
{
    return sources->warnings;
}

static bool check_elf_option(tf_sources *sources, const char *path, GError **error)
{
    g_autoptr(tf_elf_file) file = tf_elf_file_open(path, error);
    if (file && tf_naming_ignores_elf_option(sources->profile))
        tf_sources_warn(sources, "%s is not the recorded build, so it is not used", path);
    return file;
}

static void free_build(void *build)
{
    tf_build_free(build);
}

tf_sources *tf_sources_new_quiet(const tf_profile *profile)
{
    tf_sources *sources = g_new(tf_sources, 1);
    sources->is_quiet = true;
    sources->profile = profile;
    sources->builds = g_new0(struct tf_build *, profile->tables->modules->len);
    sources->distinct = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_build);
    sources->warnings = g_ptr_array_new_with_free_func(g_free);
    return sources;
}

tf_sources *tf_sources_new(const tf_profile *profile, GError **error)
{
    g_autoptr(tf_sources) sources = tf_sources_new_quiet(profile);
    sources->is_quiet = false;
    const char *path = profile->options->elf_path;
    return !path || check_elf_option(sources, path, error) ? g_steal_pointer(&sources) : NULL;
}

void tf_sources_free(tf_sources *sources)
{
    if (!sources)
        return;
    g_ptr_array_unref(sources->warnings);
    g_hash_table_unref(sources->distinct);
    g_free(sources->builds);
    g_free(sources);
}

static void warn_of_dwarf(tf_sources *sources, const struct tf_debug_info *info)
{
    if (info && tf_debug_info_problem(info))
        tf_sources_warn(sources, "%s; lines or inlined functions may be missing",
                        tf_debug_info_problem(info));
}

static struct tf_build *find_build(tf_sources *sources, uint32_t module)
{
    const struct tr_module *recorded = tr_module_at(sources->profile->tables, module);
    g_autofree char *key =
        g_strjoin(" ", recorded->sha256, recorded->build_id, recorded->path, NULL);
    struct tf_build *build = g_hash_table_lookup(sources->distinct, key);
    if (build)
        return build;
    build = tf_build_find(sources->profile, module);
    g_hash_table_insert(sources->distinct, g_steal_pointer(&key), build);
    if (build->problem && recorded->path[0] != '[')
        tf_sources_warn(sources,
                        "%s, so its source lines and code that never ran are left out; "
                        "--elf PATH names the right file",
                        build->problem);
    warn_of_dwarf(sources, build->debug_info);
    return build;
}

const struct tf_build *tf_sources_build(tf_sources *sources, uint32_t module)
{
    static const struct tf_build nothing;
    if (module == TR_NONE)
        return &nothing;
    if (!sources->builds[module])
        sources->builds[module] = find_build(sources, module);
    return sources->builds[module];
}

struct tf_line tf_sources_line_at(tf_sources *sources, uint32_t module, uint64_t address)
{
    struct tf_debug_info *info = tf_sources_build(sources, module)->debug_info;
    return info ? tf_debug_info_line(info, address) : (struct tf_line){ 0 };
}

static bool is_rewritten(tf_sources *sources, const struct tr_insn *row, uint64_t address)
{
    const tf_elf_file *code = tf_sources_build(sources, row->module)->code;
    return code && !tf_elf_file_holds(code, row, address);
}

struct tf_line tf_sources_line(tf_sources *sources, uint32_t insn)
{
    const struct tr_insn *row = tr_insn_at(sources->profile->tables, insn);
    uint64_t address = tf_insn_address(sources->profile->tables, row);
    return is_rewritten(sources, row, address) ? (struct tf_line){ 0 }
                                               : tf_sources_line_at(sources, row->module, address);
}

const struct tf_inlined *tf_sources_inlined_at(tf_sources *sources, uint32_t module,
                                               uint64_t address)
{
    struct tf_debug_info *info = tf_sources_build(sources, module)->debug_info;
    const struct tf_inlined *inlined = info ? tf_debug_info_inlined(info, address) : NULL;
    warn_of_dwarf(sources, info);
    return inlined;
}

const struct tf_inlined *tf_sources_inlined(tf_sources *sources, uint32_t insn)
{
    const struct tr_insn *row = tr_insn_at(sources->profile->tables, insn);
    uint64_t address = tf_insn_address(sources->profile->tables, row);
    return is_rewritten(sources, row, address)
               ? NULL
               : tf_sources_inlined_at(sources, row->module, address);
}

bool tf_sources_describes(tf_sources *sources, uint32_t number)
{
    const struct tf_function *function = tf_function_at(sources->profile->functions, number);
    struct tf_debug_info *info = tf_sources_build(sources, function->module)->debug_info;
    return info && function->has_address && tf_debug_info_covers(info, function->address);
}

/* A part or a clone, such as f.part.0, is not all of f. Linkers give one address to twins. */
static bool is_symbol_of(const char *symbol, const struct tf_source_function *source)
{
    if (g_str_equal(symbol, source->name))
        return true;
    if (source->is_bare)
        return false;
    const char *dot = strchr(symbol, '.');
    if (tr_name_is_mangled(source->name)) {
        if (!g_str_has_prefix(symbol, source->name))
            return false;
        dot = strchr(symbol + strlen(source->name), '.');
    }
    return !dot || g_str_has_prefix(dot, ".llvm.") || g_str_has_prefix(dot, ".lto_priv.");
}

const struct tf_source_function *tf_sources_function(tf_sources *sources, uint32_t number)
{
    const struct tf_function *function = tf_function_at(sources->profile->functions, number);
    struct tf_debug_info *info = tf_sources_build(sources, function->module)->debug_info;
    if (!info || function->symbol == TR_NONE || function->is_stub)
        return NULL;
    const struct tf_source_function *source = tf_debug_info_function(info, function->address);
    const char *symbol = tr_symbol_at(sources->profile->tables, function->symbol)->name;
    return source && is_symbol_of(symbol, source) ? source : NULL;
}

/* A build with no DWARF, in the place of the recorded one, says that this had none either. */
static bool may_have_had_dwarf(const struct tr_module *recorded)
{
    if (!*recorded->sha256 && !*recorded->build_id)
        return false;
    struct tf_debug_info *info = tf_debug_info_new(recorded->path);
    bool may = info || !g_file_test(recorded->path, G_FILE_TEST_IS_REGULAR);
    tf_debug_info_free(info);
    return may && recorded->path[0] != '[';
}

char *tf_sources_inlining_problem(tf_sources *sources, uint32_t module)
{
    const struct tf_build *build = tf_sources_build(sources, module);
    if (build->debug_info)
        return g_strdup(tf_debug_info_problem(build->debug_info));
    return build->problem && may_have_had_dwarf(tr_module_at(sources->profile->tables, module))
               ? g_strconcat(build->problem, " (--elf PATH names the right file)", NULL)
               : NULL;
}

struct tf_line tf_sources_outer_line(tf_sources *sources, uint32_t module, uint64_t address)
{
    struct tf_line line = tf_sources_line_at(sources, module, address);
    const struct tf_inlined *inlined = tf_sources_inlined_at(sources, module, address);
    for (; inlined; inlined = inlined->outer)
        line = inlined->call;
    return line;
}
