/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "sources.h"

#include "common/text.h"
#include "filter/profile/naming.h"

struct tf_sources {
    const tf_profile *profile;
    struct tf_build **builds; /* by module, found on demand */
    GHashTable *distinct;     /* owns them: a file loaded at several addresses is read once */
    GPtrArray *warnings;
};

void tf_sources_warn(tf_sources *sources, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (g_ptr_array_find_with_equal_func(sources->warnings, text, g_str_equal, NULL))
        return;
    tr_say("warning: %s", text);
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

tf_sources *tf_sources_new(const tf_profile *profile, GError **error)
{
    g_autoptr(tf_sources) sources = g_new(tf_sources, 1);
    sources->profile = profile;
    sources->builds = g_new0(struct tf_build *, profile->tables->modules->len);
    sources->distinct = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_build);
    sources->warnings = g_ptr_array_new_with_free_func(g_free);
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

struct tf_line tf_sources_line(tf_sources *sources, uint32_t insn)
{
    const struct tr_tables *tables = sources->profile->tables;
    const struct tr_insn *row = tr_insn_at(tables, insn);
    const struct tf_build *build = tf_sources_build(sources, row->module);
    uint64_t address = tf_insn_address(tables, row);
    if (build->code && !tf_elf_file_holds(build->code, row, address))
        return (struct tf_line){ 0 };
    return tf_sources_line_at(sources, row->module, address);
}

const struct tf_inlined *tf_sources_inlined_at(tf_sources *sources, uint32_t module,
                                               uint64_t address)
{
    struct tf_debug_info *info = tf_sources_build(sources, module)->debug_info;
    return info ? tf_debug_info_inlined(info, address) : NULL;
}

struct tf_line tf_sources_outer_line(tf_sources *sources, uint32_t module, uint64_t address)
{
    struct tf_line line = tf_sources_line_at(sources, module, address);
    const struct tf_inlined *inlined = tf_sources_inlined_at(sources, module, address);
    for (; inlined; inlined = inlined->outer)
        line = inlined->call;
    return line;
}
