/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The format is that of glibc's sysdeps/generic/dl-cache.h. */
#include "loader_cache.h"

#include <string.h>

#include "disk.h"
#include "origin.h"
#include "root.h"

#define MAGIC "glibc-ld.so.cache1.1"
#define LIBC "libc.so.6"
#define MAX_NBYTES (64 << 20)
#define IS_LITTLE_ENDIAN 2
#define ABI_ANY_ELF 1 /* of an i386 library that needs no C library */
#define ABI_I386 3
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

/* The libraries of one ABI. */
struct abi {
    GHashTable *paths;               /* by name */
    const char *libc;                /* its path, or NULL */
    char *libc_folder, *real_folder; /* that without and with links followed; each may be NULL */
};

static struct {
    GHashTable *links; /* targets by path; NULL until the host's cache has been read */
    char *libc_folder;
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
        struct library next = { entry.abi == ABI_ANY_ELF ? ABI_I386 : entry.abi,
                                contents->str + entry.name, contents->str + entry.path };
        if (entry.hwcap || *next.path != '/' ||
            (next.abi == last.abi && g_str_equal(next.name, last.name)))
            continue;
        g_array_append_val(libraries, next);
        last = next;
    }
    return g_steal_pointer(&libraries);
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

static bool add_link(const struct library *library, const char *folder)
{
    g_autofree char *path = g_build_filename(folder ? folder : "/", library->name, NULL);
    g_autofree char *target = NULL;
    struct stat status;
    if (!folder || rec_disk_stat(path, &status, &target) != -ENOENT)
        return false;
    g_hash_table_insert(cache.links, g_steal_pointer(&path), g_strdup(library->path));
    return true;
}

static bool needs_entry(const struct library *library, const struct abi *abi)
{
    if (!abi->libc || abi->libc == library->path)
        return abi->libc && library->abi == ABI_X86_64;
    g_autofree char *folder = g_path_get_dirname(library->path);
    return !is_searched(folder, abi->libc_folder) &&
           (rec_origin_matters(library->path, abi->libc_folder, abi->paths) ||
            !add_link(library, abi->real_folder));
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

static void free_abi(void *pointer)
{
    struct abi *abi = pointer;
    g_hash_table_unref(abi->paths);
    g_free(abi->libc_folder);
    g_free(abi->real_folder);
    g_free(abi);
}

static struct abi *abi_of(GHashTable *abis, uint32_t number)
{
    struct abi *abi = g_hash_table_lookup(abis, GUINT_TO_POINTER(number));
    if (!abi) {
        abi = g_new0(struct abi, 1);
        abi->paths = g_hash_table_new(g_str_hash, g_str_equal);
        g_hash_table_insert(abis, GUINT_TO_POINTER(number), abi);
    }
    return abi;
}

static void find_libc(void *number G_GNUC_UNUSED, void *pointer, void *data G_GNUC_UNUSED)
{
    struct abi *abi = pointer;
    abi->libc = g_hash_table_lookup(abi->paths, LIBC);
    abi->libc_folder = abi->libc ? g_path_get_dirname(abi->libc) : NULL;
    abi->real_folder = abi->libc ? rec_root_resolve(abi->libc_folder) : NULL;
}

static void load(void)
{
    cache.links = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GString) contents = read_host_cache();
    g_autoptr(GArray) libraries = parse(contents);
    if (!libraries)
        return;
    const struct library *all = (const struct library *)libraries->data;
    g_autoptr(GHashTable) abis = g_hash_table_new_full(NULL, NULL, NULL, free_abi);
    for (unsigned i = 0; i < libraries->len; i++)
        g_hash_table_insert(abi_of(abis, all[i].abi)->paths, (char *)all[i].name,
                            (char *)all[i].path);
    g_hash_table_foreach(abis, find_libc, NULL);
    g_autoptr(GPtrArray) listed = g_ptr_array_new();
    for (unsigned i = 0; i < libraries->len; i++)
        if (needs_entry(&all[i], abi_of(abis, all[i].abi)))
            g_ptr_array_add(listed, (void *)&all[i]);
    cache.fd = write_cache(listed);
    cache.libc_folder = g_strdup(abi_of(abis, ABI_X86_64)->real_folder);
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

bool rec_loader_cache_adds_folder(const char *path)
{
    static const char *const folders[] = { "/glibc-hwcaps", "/glibc-hwcaps/x86-64-v2",
                                           "/glibc-hwcaps/x86-64-v3", "/glibc-hwcaps/x86-64-v4",
                                           NULL };
    return cache.libc_folder && g_str_has_prefix(path, cache.libc_folder) &&
           g_strv_contains(folders, path + strlen(cache.libc_folder));
}

void rec_loader_cache_show_all(void)
{
    cache.shows_all = true;
}

void rec_loader_cache_forget(void)
{
    g_clear_pointer(&cache.links, g_hash_table_unref);
    g_clear_pointer(&cache.libc_folder, g_free);
    rec_host_close(&cache.fd);
    cache.shows_all = false;
}
