/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "origin.h"

#include <gelf.h>

#include "disk.h"
#include "root.h"

/* The real path, or NULL if there is no such file. */
static char *find(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *on_host = rec_root_host_path(path);
    return g_file_test(on_host, G_FILE_TEST_EXISTS) ? rec_root_resolve(path) : NULL;
}

static char *load_from(const char *origin, const char *name, GHashTable *cached)
{
    char *beside = find(origin, name);
    const char *path = g_hash_table_lookup(cached, name);
    return beside || !path ? beside : find(path, NULL);
}

static bool leads_elsewhere(const char *search_path, const char *folder)
{
    g_autofree char *own = find(folder, NULL);
    g_auto(GStrv) dirs = g_strsplit(search_path, ":", 0);
    for (char **dir = dirs; *dir; dir++) {
        g_autoptr(GString) path = g_string_new(*dir);
        unsigned nuses = g_string_replace(path, "$ORIGIN", folder, 0);
        nuses += g_string_replace(path, "${ORIGIN}", folder, 0);
        g_autofree char *real = nuses ? find(path->str, NULL) : NULL;
        if (real && g_strcmp0(real, own) != 0)
            return true;
    }
    return false;
}

/* The strings belong to `elf`. */
static void read_tags(Elf *elf, const char **search_path, GPtrArray *needed)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        GElf_Dyn tag;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNAMIC)
            continue;
        for (int i = 0; gelf_getdyn(elf_getdata(section, NULL), i, &tag); i++) {
            bool is_path = tag.d_tag == DT_RUNPATH || (tag.d_tag == DT_RPATH && !*search_path);
            char *text = is_path || tag.d_tag == DT_NEEDED
                             ? elf_strptr(elf, header.sh_link, tag.d_un.d_val)
                             : NULL;
            if (is_path)
                *search_path = text;
            else if (text)
                g_ptr_array_add(needed, text);
        }
    }
}

bool rec_origin_matters(const char *library, const char *link_folder, GHashTable *cached)
{
    g_autofree char *real = rec_root_resolve(library), *folder = g_path_get_dirname(library);
    REC_AUTO_CLOSE int fd = real ? rec_disk_open(real, false) : -1;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    const char *search_path = NULL;
    g_autoptr(GPtrArray) needed = g_ptr_array_new();
    read_tags(elf, &search_path, needed);
    bool uses_origin = search_path && strstr(search_path, "ORIGIN");
    bool matters = uses_origin && leads_elsewhere(search_path, folder);
    for (unsigned i = 0; uses_origin && !matters && i < needed->len; i++) {
        g_autofree char *native = load_from(folder, needed->pdata[i], cached);
        g_autofree char *linked = load_from(link_folder, needed->pdata[i], cached);
        matters = g_strcmp0(native, linked) != 0;
    }
    elf_end(elf);
    return matters;
}
