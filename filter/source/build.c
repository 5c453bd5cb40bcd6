/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "build.h"

#include <elfutils/libdwelf.h>
#include <string.h>
#include <zlib.h>

static bool holds_what_ran(const struct tr_tables *tables, uint32_t module, const tf_elf_file *file)
{
    for (uint32_t i = 0; file->segments->len && i < tables->insns->len; i++) {
        const struct tr_insn *insn = tr_insn_at(tables, i);
        if (insn->module == module && !tf_elf_file_holds(file, insn, tf_insn_address(tables, insn)))
            return false;
    }
    return true;
}

/* A build id survives stripping. It can also be set by hand, so the code must agree too. */
bool tf_is_recorded_build(const tf_profile *profile, uint32_t module, const tf_elf_file *file)
{
    const struct tr_module *recorded = tr_module_at(profile->tables, module);
    if (*recorded->build_id && !g_str_equal(recorded->build_id, file->build_id))
        return false;
    return (*recorded->build_id && holds_what_ran(profile->tables, module, file)) ||
           tf_elf_file_has_sha256(file, recorded->sha256);
}

static void adopt(struct tf_build *build, tf_elf_file *file)
{
    g_ptr_array_add(build->files, file);
    if (!build->code && file->segments->len)
        build->code = file;
    if (build->debug_info)
        return;
    build->debug_info = tf_debug_info_new(file->path);
    if (build->debug_info || !build->symbols)
        build->symbols = file;
}

static GPtrArray *likely_paths(const tf_profile *profile, const struct tr_module *module)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *beside_trace = g_path_get_dirname(profile->path);
    if (profile->options->elf_path)
        g_ptr_array_add(paths, g_strdup(profile->options->elf_path));
    g_ptr_array_add(paths, g_strdup(module->path));
    if (!g_path_is_absolute(module->path))
        g_ptr_array_add(paths, g_build_filename(beside_trace, module->path, NULL));
    g_ptr_array_add(paths, g_build_filename(beside_trace, tf_base_name(module->path), NULL));
    if (strlen(module->build_id) > 2)
        g_ptr_array_add(paths, g_strdup_printf(TF_DEBUG_ROOT "/.build-id/%.2s/%s.debug",
                                               module->build_id, module->build_id + 2));
    return paths;
}

static bool has_crc(const tf_elf_file *file, uint32_t crc)
{
    size_t nbytes;
    const uint8_t *bytes = g_bytes_get_data(file->contents, &nbytes);
    return crc32_z(0, bytes, nbytes) == crc;
}

/* Looks in the directories where GDB does. */
static void follow_debug_link(struct tf_build *build)
{
    GElf_Word crc;
    const char *name = dwelf_elf_gnu_debuglink(build->code->elf, &crc);
    g_autofree char *real = realpath(build->code->path, NULL);
    if (!name || !real)
        return;
    g_autofree char *directory = g_path_get_dirname(real);
    static const char *const dirs[][2] = { { "", "" }, { "", ".debug" }, { TF_DEBUG_ROOT, "" } };
    for (size_t i = 0; i < G_N_ELEMENTS(dirs) && !build->debug_info; i++) {
        g_autofree char *path = g_build_filename(dirs[i][0], directory, dirs[i][1], name, NULL);
        g_autoptr(tf_elf_file) file = tf_elf_file_open(path, NULL);
        if (file && has_crc(file, crc))
            adopt(build, g_steal_pointer(&file));
    }
}

static void free_file(void *file)
{
    tf_elf_file_free(file);
}

struct tf_build *tf_build_find(const tf_profile *profile, uint32_t module)
{
    const struct tr_module *recorded = tr_module_at(profile->tables, module);
    struct tf_build *build = g_new0(struct tf_build, 1);
    build->files = g_ptr_array_new_with_free_func(free_file);
    g_autoptr(GPtrArray) paths = likely_paths(profile, recorded);
    const char *other_build = NULL;
    for (guint i = 0; i < paths->len && !(build->code && build->debug_info); i++) {
        g_autoptr(tf_elf_file) file = tf_elf_file_open(paths->pdata[i], NULL);
        if (file && tf_is_recorded_build(profile, module, file))
            adopt(build, g_steal_pointer(&file));
        else if (file && !other_build && (i || !profile->options->elf_path))
            other_build = paths->pdata[i];
    }
    if (build->code && !build->debug_info)
        follow_debug_link(build);
    if (!build->symbols)
        build->problem = other_build ? g_strconcat(other_build, " is not the recorded build", NULL)
                                     : g_strconcat(recorded->path, " was not found", NULL);
    return build;
}

void tf_build_free(struct tf_build *build)
{
    if (!build)
        return;
    tf_debug_info_free(build->debug_info);
    g_ptr_array_unref(build->files);
    g_free(build->problem);
    g_free(build);
}
