/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "code_files.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "bochs-instr/machine/emulator.h"
#include "bochs-instr/machine/page_cache.h"
#include "bochs-instr/machine/snapshot.h"
#include "bochs-instr/symbols/probe_sites.h"
#include "socket.h"

static struct {
    const struct tb_settings *settings;
    GHashTable *binaries; /* "SHA256 PATH" -> struct tb_binary */
    GHashTable *not_elf;  /* "INODE PATH" of files in the guest, which a JIT maps again and again */
} files;

void tb_code_files_start(const struct tb_settings *settings)
{
    files.settings = settings;
    files.binaries = g_hash_table_new(g_str_hash, g_str_equal);
    files.not_elf = g_hash_table_new(g_str_hash, g_str_equal);
}

/* Closes `fd`. `variant` tells apart files that have one path and no hash. */
static const struct tb_binary *read_binary(int fd, const char *path, const char *sha256,
                                           const char *variant)
{
    char *key = g_strconcat(sha256, variant, " ", path, NULL);
    struct tb_binary *binary = g_hash_table_lookup(files.binaries, key);
    if (binary) {
        g_free(key);
    } else {
        binary = tb_binary_read(fd, path, sha256);
        if (files.settings->probes->len)
            binary->probe_sites = tb_probe_sites_find(binary, fd, files.settings->probes);
        g_hash_table_insert(files.binaries, key, binary);
    }
    if (fd >= 0)
        close(fd);
    return binary;
}

/* The guest's own file systems have inode numbers too. */
bool tb_is_served_by_trrecord(const char *path)
{
    static const char *const own[] = { "/dev/", "/proc/", "/sys/", "/memfd:", "/SYSV", "/anon_" };
    for (size_t i = 0; i < G_N_ELEMENTS(own); i++)
        if (g_str_has_prefix(path, own[i]))
            return false;
    return true;
}

const struct tb_binary *tb_code_file_mapped(const struct tb_perf_record *record)
{
    if (g_str_equal(record->path, "[vdso]")) {
        bool is_64 = record->vaddr > UINT32_MAX;
        int fd = tb_snapshot_open_vdso(files.settings->snapshot_dir, is_64 ? 64 : 32);
        return read_binary(fd, record->path, "", is_64 ? "64" : "32");
    }
    if (!record->inode || g_str_has_prefix(record->path, "/dev/zero"))
        return NULL;

    g_autofree char *path = g_strdup(record->path);
    if (g_str_has_suffix(path, TB_DELETED_SUFFIX))
        path[strlen(path) - strlen(TB_DELETED_SUFFIX)] = '\0';
    struct tr_code_query query = { tb_is_served_by_trrecord(path) ? record->inode : 0 };
    g_autoptr(GString) request = g_string_new_len((const char *)&query, sizeof query);
    g_string_append(request, path);
    struct tb_reply reply = tb_socket_call(TR_OP_OPEN_CODE, 0, request->str, request->len + 1);
    if (reply.stop)
        tb_emulator_request_stop();
    if (reply.nbytes <= sizeof(struct tr_code_file))
        return read_binary(reply.fd, path, "", "");
    return read_binary(reply.fd, reply.data + sizeof(struct tr_code_file), reply.data, "");
}

/* The copy is padded to whole pages, so its hash is not the file's and stays out of the trace. */
const struct tb_binary *tb_code_file_in_guest(const char *path, uint64_t inode, uint64_t paddr,
                                              uint64_t offset)
{
    g_autofree char *key = g_strdup_printf("%" PRIu64 " %s", inode, path);
    if (g_hash_table_contains(files.not_elf, key))
        return NULL;
    int fd = tb_page_cache_copy_file(paddr, offset, ELFMAG);
    g_autoptr(GMappedFile) copy = fd < 0 ? NULL : g_mapped_file_new_from_fd(fd, FALSE, NULL);
    if (!copy) {
        g_hash_table_add(files.not_elf, g_steal_pointer(&key));
        if (fd >= 0)
            close(fd);
        return NULL;
    }
    g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(copy);
    g_autofree char *variant = g_compute_checksum_for_bytes(G_CHECKSUM_MD5, bytes);
    return read_binary(fd, path, "", variant);
}
