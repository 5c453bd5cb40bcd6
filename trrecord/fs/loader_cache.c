/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The format is that of glibc's sysdeps/generic/dl-cache.h. */
#include "loader_cache.h"

#include <gelf.h>
#include <string.h>

#include "disk.h"
#include "root.h"

#define MAGIC "glibc-ld.so.cache1.1"
#define MAX_NBYTES (64 << 20)
#define IS_LITTLE_ENDIAN 2
#define ABI_X86_64 0x303

/* Offsets of strings count from its start. */
struct header {
    char magic[sizeof MAGIC - 1];
    uint32_t nentries, strings_nbytes, flags, unused[4];
};

struct entry {
    uint32_t abi, name, path, os_version;
    uint64_t hwcap;
};

struct library {
    uint32_t abi;
    const char *name, *path;
};

static struct {
    GHashTable *links; /* targets by path; NULL until the host's cache has been read */
    int fd;
    bool shows_all;
} cache = { .fd = -1 };

static GString *read_host_cache(void)
{
    g_autofree char *path = rec_root_host_path(REC_LOADER_CACHE_PATH);
    struct stat status;
    char *bytes;
    gsize nbytes;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > MAX_NBYTES ||
        !g_file_get_contents(path, &bytes, &nbytes, NULL))
        return g_string_new(NULL);
    /* Before glibc 2.32, a table in an older format came first. */
    const char *start = memmem(bytes, nbytes, MAGIC, sizeof MAGIC - 1);
    GString *contents = g_string_new_len(start, start ? bytes + nbytes - start : 0);
    g_free(bytes);
    return contents;
}

/* The loader takes the first entry of a name and ABI. It finds variants for a processor itself. */
static GArray *parse(const GString *contents)
{
    struct header header;
    if (contents->len < sizeof header)
        return NULL;
    memcpy(&header, contents->str, sizeof header);
    if (header.nentries > (contents->len - sizeof header) / sizeof(struct entry))
        return NULL;
    g_autoptr(GArray) libraries = g_array_new(false, false, sizeof(struct library));
    struct library last = { .name = "" };
    for (uint32_t i = 0; i < header.nentries; i++) {
        struct entry entry;
        memcpy(&entry, contents->str + sizeof header + i * sizeof entry, sizeof entry);
        if (entry.name >= contents->len || entry.path >= contents->len)
            return NULL;
        struct library next = { entry.abi, contents->str + entry.name, contents->str + entry.path };
        if (entry.hwcap || *next.path != '/' ||
            (next.abi == last.abi && g_str_equal(next.name, last.name)))
            continue;
        g_array_append_val(libraries, next);
        last = next;
    }
    return g_steal_pointer(&libraries);
}

static bool is_libc(const struct library *library)
{
    return g_str_equal(library->name, "libc.so.6");
}

static const char *without_usr(const char *path)
{
    return g_str_has_prefix(path, "/usr/") ? path + strlen("/usr") : path;
}

static bool is_searched(const char *folder, const char *libc_folder)
{
    bool is_multiarch = strstr(libc_folder, "-linux-");
    return g_str_equal(without_usr(folder), without_usr(libc_folder)) ||
           (is_multiarch && g_str_equal(without_usr(folder), "/lib"));
}

static bool leads_elsewhere(const char *search_path, const char *folder)
{
    g_autoptr(GString) expanded = g_string_new(search_path);
    if (g_string_replace(expanded, "$ORIGIN", folder, 0) +
            g_string_replace(expanded, "${ORIGIN}", folder, 0) ==
        0)
        return false;
    g_autofree char *own = rec_root_resolve(folder);
    g_auto(GStrv) dirs = g_strsplit(expanded->str, ":", 0);
    for (char **dir = dirs; *dir; dir++) {
        g_autofree char *real = rec_root_resolve(*dir), *on_host = rec_root_host_path(*dir);
        if (g_str_has_prefix(*dir, folder) && g_strcmp0(real, own) != 0 &&
            g_file_test(on_host, G_FILE_TEST_IS_DIR))
            return true;
    }
    return false;
}

static bool section_leads_elsewhere(Elf *elf, Elf_Scn *section, const char *folder)
{
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNAMIC)
        return false;
    GElf_Dyn tag;
    for (int i = 0; gelf_getdyn(elf_getdata(section, NULL), i, &tag); i++) {
        const char *search_path = tag.d_tag == DT_RPATH || tag.d_tag == DT_RUNPATH
                                      ? elf_strptr(elf, header.sh_link, tag.d_un.d_val)
                                      : NULL;
        if (search_path && leads_elsewhere(search_path, folder))
            return true;
    }
    return false;
}

/* Behind a link, $ORIGIN is the link's folder. The libraries beside this one have links there. */
static bool needs_its_origin(const struct library *library, const char *folder)
{
    g_autofree char *real = rec_root_resolve(library->path);
    REC_AUTO_CLOSE int fd = real ? rec_disk_open(real, false) : -1;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    bool needs = false;
    for (Elf_Scn *section = NULL; !needs && (section = elf_nextscn(elf, section));)
        needs = section_leads_elsewhere(elf, section, folder);
    elf_end(elf);
    return needs;
}

static bool add_link(const struct library *library, const char *libc_folder)
{
    g_autofree char *folder = rec_root_resolve(libc_folder);
    g_autofree char *path = g_build_filename(folder ? folder : "/", library->name, NULL);
    g_autofree char *target = NULL;
    struct stat status;
    if (!folder || rec_disk_stat(path, &status, &target) != -ENOENT)
        return false;
    g_hash_table_insert(cache.links, g_steal_pointer(&path), g_strdup(library->path));
    return true;
}

static bool needs_entry(const struct library *library, GHashTable *libc_folders)
{
    const char *libc_folder = g_hash_table_lookup(libc_folders, GUINT_TO_POINTER(library->abi));
    if (!libc_folder || is_libc(library))
        return is_libc(library) && library->abi == ABI_X86_64;
    g_autofree char *folder = g_path_get_dirname(library->path);
    return !is_searched(folder, libc_folder) &&
           (needs_its_origin(library, folder) || !add_link(library, libc_folder));
}

static uint32_t add_string(GString *bytes, const char *text)
{
    uint32_t offset = bytes->len;
    g_string_append_len(bytes, text, strlen(text) + 1);
    return offset;
}

static int write_cache(const GPtrArray *libraries)
{
    struct header header = { .nentries = libraries->len, .flags = IS_LITTLE_ENDIAN };
    size_t table_nbytes = sizeof header + libraries->len * sizeof(struct entry);
    g_autoptr(GString) bytes = g_string_set_size(g_string_new(NULL), table_nbytes);
    for (unsigned i = 0; i < libraries->len; i++) {
        const struct library *library = libraries->pdata[i];
        struct entry entry = { .abi = library->abi, .name = add_string(bytes, library->name) };
        entry.path = add_string(bytes, library->path);
        memcpy(bytes->str + sizeof header + i * sizeof entry, &entry, sizeof entry);
    }
    memcpy(header.magic, MAGIC, sizeof header.magic);
    header.strings_nbytes = bytes->len - table_nbytes;
    memcpy(bytes->str, &header, sizeof header);
    return rec_own_make(bytes->str, bytes->len, 0644);
}

static void load(void)
{
    cache.links = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GString) contents = read_host_cache();
    g_autoptr(GArray) libraries = parse(contents);
    if (!libraries)
        return;
    const struct library *all = (const struct library *)libraries->data;
    g_autoptr(GHashTable) libc_folders = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (unsigned i = 0; i < libraries->len; i++)
        if (is_libc(&all[i]))
            g_hash_table_insert(libc_folders, GUINT_TO_POINTER(all[i].abi),
                                g_path_get_dirname(all[i].path));
    g_autoptr(GPtrArray) listed = g_ptr_array_new();
    for (unsigned i = 0; i < libraries->len; i++)
        if (needs_entry(&all[i], libc_folders))
            g_ptr_array_add(listed, (void *)&all[i]);
    if (g_hash_table_size(libc_folders))
        cache.fd = write_cache(listed);
}

int rec_loader_cache_open(void)
{
    if (!cache.links)
        load();
    return cache.fd < 0 || cache.shows_all ? -ENOENT : rec_host_duplicate(cache.fd);
}

const char *rec_loader_cache_link(const char *path)
{
    if (!cache.links && strstr(path, ".so"))
        load();
    return cache.links ? g_hash_table_lookup(cache.links, path) : NULL;
}

void rec_loader_cache_show_all(void)
{
    cache.shows_all = true;
}

void rec_loader_cache_forget(void)
{
    g_clear_pointer(&cache.links, g_hash_table_unref);
    rec_host_close(&cache.fd);
    cache.shows_all = false;
}
