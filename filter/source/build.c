/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "build.h"

static bool adopt(tf_elf_file *file, void *data)
{
    struct tf_build *build = data;
    g_ptr_array_add(build->files, file);
    if (!build->code && file->segments->len)
        build->code = file;
    if (build->debug_info)
        return true;
    build->debug_info = tf_debug_info_new(file->path);
    if (build->debug_info || !build->symbols)
        build->symbols = file;
    return build->debug_info;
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
    g_autofree char *other_build = tf_module_files_find(profile->file_search, module, adopt, build);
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
