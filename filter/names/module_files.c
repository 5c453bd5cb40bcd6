/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "module_files.h"

#include <elfutils/libdwelf.h>
#include <string.h>
#include <zlib.h>

#include "debuginfod.h"
#include "names.h"

/* What may be a module's files. Which are can be told only when all have been seen. */
struct candidates {
    const struct tf_file_search *search;
    uint32_t module;
    GPtrArray *files;  /* tf_elf_file; NULL once taken */
    GHashTable *codes; /* the files that hold the recorded code */
    const char *link;  /* the .gnu_debuglink of the first of those, or NULL */
    GElf_Word link_crc;
    bool id_is_shared; /* by another build, so it was set by hand and proves nothing */
};

struct tf_file_search *tf_file_search_new(const struct tr_tables *tables, const char *trace_path,
                                          const char *elf_path)
{
    struct tf_file_search *search = g_new(struct tf_file_search, 1);
    *search = (struct tf_file_search){ tables,
                                       trace_path,
                                       elf_path,
                                       tf_find_first_modules(tables),
                                       g_new(uint32_t, tables->modules->len),
                                       g_new(uint32_t, tables->insns->len) };
    for (uint32_t module = 0; module < tables->modules->len; module++)
        search->first_insns[module] = TR_NONE;
    for (uint32_t insn = tables->insns->len; insn-- > 0;) {
        uint32_t module = tr_insn_at(tables, insn)->module;
        if (module == TR_NONE)
            continue;
        uint32_t *first = &search->first_insns[search->first_modules[module]];
        search->next_insns[insn] = *first;
        *first = insn;
    }
    return search;
}

void tf_file_search_free(struct tf_file_search *search)
{
    if (!search)
        return;
    g_free(search->first_modules);
    g_free(search->first_insns);
    g_free(search->next_insns);
    g_free(search);
}

static const struct tr_module *recorded(const struct candidates *candidates)
{
    return tr_module_at(candidates->search->tables, candidates->module);
}

static bool has_build_id(const struct candidates *candidates, const tf_elf_file *file)
{
    return *file->build_id && g_str_equal(file->build_id, recorded(candidates)->build_id);
}

static bool holds_what_ran(const struct candidates *candidates, const tf_elf_file *file)
{
    const struct tf_file_search *search = candidates->search;
    for (uint32_t i = search->first_insns[search->first_modules[candidates->module]]; i != TR_NONE;
         i = search->next_insns[i]) {
        const struct tr_insn *insn = tr_insn_at(search->tables, i);
        if (!tf_elf_file_holds(file, insn, tf_insn_address(search->tables, insn)))
            return false;
    }
    return true;
}

/* A build id survives stripping. It can also be set by hand, so the code must agree too. */
static bool is_recorded_code(const struct candidates *candidates, const tf_elf_file *file)
{
    const struct tr_module *module = recorded(candidates);
    if (!file->segments->len || (*module->build_id && !has_build_id(candidates, file)))
        return false;
    return (*module->build_id && holds_what_ran(candidates, file)) ||
           tf_elf_file_has_sha256(file, module->sha256);
}

static bool is_linked(const struct candidates *candidates, const tf_elf_file *file)
{
    size_t nbytes;
    const uint8_t *bytes = g_bytes_get_data(file->contents, &nbytes);
    return candidates->link && crc32_z(0, bytes, nbytes) == candidates->link_crc;
}

static bool belongs(const struct candidates *candidates, tf_elf_file *file)
{
    if (g_hash_table_contains(candidates->codes, file))
        return true;
    if (!file->segments->len && has_build_id(candidates, file) && !candidates->id_is_shared)
        return true;
    return (!*file->build_id || !*recorded(candidates)->build_id ||
            has_build_id(candidates, file)) &&
           is_linked(candidates, file);
}

/* Returns whether this is the first file with the module's code. */
static bool add_file(struct candidates *candidates, tf_elf_file *file)
{
    if (!file)
        return false;
    g_ptr_array_add(candidates->files, file);
    if (!is_recorded_code(candidates, file)) {
        candidates->id_is_shared |= file->segments->len && has_build_id(candidates, file);
        return false;
    }
    g_hash_table_add(candidates->codes, file);
    return g_hash_table_size(candidates->codes) == 1;
}

/* Looks in the directories where GDB does. */
static void add_linked(struct candidates *candidates, const tf_elf_file *code)
{
    static const char *const dirs[][2] = { { "", "" }, { "", ".debug" }, { TF_DEBUG_ROOT, "" } };
    candidates->link = dwelf_elf_gnu_debuglink(code->elf, &candidates->link_crc);
    g_autofree char *real = candidates->link ? realpath(code->path, NULL) : NULL;
    g_autofree char *directory = real ? g_path_get_dirname(real) : NULL;
    for (size_t i = 0; directory && i < G_N_ELEMENTS(dirs); i++) {
        g_autofree char *path =
            g_build_filename(dirs[i][0], directory, dirs[i][1], candidates->link, NULL);
        add_file(candidates, tf_elf_file_open(path, NULL));
    }
}

static void add_path(struct candidates *candidates, const char *path)
{
    tf_elf_file *file = tf_elf_file_open(path, NULL);
    if (add_file(candidates, file))
        add_linked(candidates, file);
}

/* What lay in the guest's own memory, as a memfd does, is often a copy of a file that it read. */
static void add_inputs(struct candidates *candidates)
{
    const struct tr_tables *tables = candidates->search->tables;
    for (uint32_t i = 0; i < tables->metadata->len && !g_hash_table_size(candidates->codes); i++) {
        const struct tr_metadata *item = tr_metadata_at(tables, i);
        const char *blank = g_str_equal(item->key, "input") ? strchr(item->value, ' ') : NULL;
        g_autoptr(tf_elf_file) file = blank ? tf_elf_file_open(blank + 1, NULL) : NULL;
        if (file && has_build_id(candidates, file))
            add_path(candidates, file->path);
    }
}

static GPtrArray *likely_paths(const struct tf_file_search *search, const struct tr_module *module)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *directory = g_path_get_dirname(search->trace_path);
    if (search->elf_path)
        g_ptr_array_add(paths, g_strdup(search->elf_path));
    g_ptr_array_add(paths, g_strdup(module->path));
    if (!g_path_is_absolute(module->path) && !g_str_equal(directory, "."))
        g_ptr_array_add(paths, g_build_filename(directory, module->path, NULL));
    g_ptr_array_add(paths, g_build_filename(directory, tf_base_name(module->path), NULL));
    if (strlen(module->build_id) > 2)
        g_ptr_array_add(paths, g_strdup_printf(TF_DEBUG_ROOT "/.build-id/%.2s/%s.debug",
                                               module->build_id, module->build_id + 2));
    return paths;
}

static void free_file(void *file)
{
    tf_elf_file_free(file);
}

static struct candidates gather(const struct tf_file_search *search, uint32_t module)
{
    struct candidates candidates = { search, module, g_ptr_array_new_with_free_func(free_file),
                                     .codes = g_hash_table_new(NULL, NULL) };
    const struct tr_module *row = recorded(&candidates);
    g_autoptr(GPtrArray) paths = likely_paths(search, row);
    for (guint i = 0; i < paths->len; i++)
        add_path(&candidates, paths->pdata[i]);
    if (!*row->sha256 && *row->build_id && *row->path == '/')
        add_inputs(&candidates);
    return candidates;
}

static void clear(struct candidates *candidates)
{
    g_hash_table_unref(candidates->codes);
    g_ptr_array_unref(candidates->files);
}

static void ask_debuginfod(struct candidates *candidates, tf_file_taker *take, void *data)
{
    g_autofree char *path = tf_debuginfod_fetch(recorded(candidates));
    tf_elf_file *file = path ? tf_elf_file_open(path, NULL) : NULL;
    add_file(candidates, file);
    if (!file || !belongs(candidates, file))
        return;
    file->is_fetched = true;
    take(g_ptr_array_steal_index(candidates->files, candidates->files->len - 1), data);
}

char *tf_module_files_find(const struct tf_file_search *search, uint32_t module,
                           tf_file_taker *take, void *data)
{
    struct candidates candidates = gather(search, module);
    char *other_build = NULL;
    bool has_code = false, is_content = false;
    for (guint i = 0; i < candidates.files->len && !(has_code && is_content); i++) {
        tf_elf_file *file = candidates.files->pdata[i];
        if (belongs(&candidates, file)) {
            has_code |= file->segments->len > 0;
            is_content = take(g_steal_pointer(&candidates.files->pdata[i]), data);
        } else if (!other_build && g_strcmp0(file->path, search->elf_path) != 0) {
            other_build = g_strdup(file->path);
        }
    }
    if (!is_content)
        ask_debuginfod(&candidates, take, data);
    clear(&candidates);
    return other_build;
}

bool tf_module_files_use_elf_option(const struct tf_file_search *search, uint32_t module)
{
    struct candidates candidates = gather(search, module);
    tf_elf_file *first = candidates.files->len ? candidates.files->pdata[0] : NULL;
    bool is_used =
        first && g_strcmp0(first->path, search->elf_path) == 0 && belongs(&candidates, first);
    clear(&candidates);
    return is_used;
}
