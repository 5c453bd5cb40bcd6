/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "parts.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <unistd.h>

#include "common/text.h"
#include "machine.h"
#include "trrecord/fs/host.h"

/* In a bzImage, the word at this offset leads to the version string. */
#define VERSION_POINTER_OFFSET 0x20e
#define VERSION_BASE 0x200

#define LIB "lib/trfilter"

const char *const rec_part_names[] = { "kernel", "initrd", "bios", "vgabios", "boot.img" };

static bool find_file(char **path, const char *dir, const char *name)
{
    *path = g_canonicalize_filename(name, dir);
    if (access(*path, R_OK) == 0)
        return true;
    tr_say("%s: %s; the build or installation is incomplete", *path, g_strerror(errno));
    return false;
}

static bool read_id(char **id, const char *dir, const char *name)
{
    g_autofree char *path = NULL;
    g_autoptr(GError) error = NULL;
    if (find_file(&path, dir, name) && g_file_get_contents(path, id, NULL, &error))
        return g_strstrip(*id);
    if (error)
        tr_say("%s", error->message);
    return false;
}

static char *read_release(const char *kernel)
{
    char version[128] = "";
    uint16_t pointer;
    int fd = open(kernel, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return g_strdup("unknown");
    bool found = pread(fd, &pointer, sizeof pointer, VERSION_POINTER_OFFSET) == sizeof pointer &&
                 pread(fd, version, sizeof version - 1, VERSION_BASE + pointer) > 0;
    close(fd);
    return found ? g_strndup(version, strcspn(version, " ")) : g_strdup("unknown");
}

/* In the portable build the running file is the loader, which is not in bin/ but beside it. */
char *rec_parts_folder(const char *name)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    if (!self) {
        tr_say("cannot read /proc/self/exe; is /proc mounted?");
        return NULL;
    }
    g_autofree char *top = g_canonicalize_filename("../..", self);
    return g_canonicalize_filename(name, top);
}

bool rec_parts_find_emulator(struct rec_parts *parts)
{
    g_autofree char *bin = rec_parts_folder("bin"), *lib = bin ? rec_parts_folder(LIB) : NULL;
    return lib && find_file(&parts->bochs, bin, "trbochs") &&
           read_id(&parts->bochs_id, lib, "bochs.id");
}

bool rec_parts_find(struct rec_parts *parts)
{
    g_autofree char *lib = rec_parts_find_emulator(parts) ? rec_parts_folder(LIB) : NULL;
    if (!lib)
        return false;
    for (size_t i = 0; i < REC_NPARTS; i++)
        if (!find_file(&parts->paths[i], lib, rec_part_names[i]))
            return false;
    parts->kernel_release = read_release(parts->paths[REC_PART_KERNEL]);
    parts->kernel_options = g_strdup(rec_kernel_options);
    return read_id(&parts->guest_id, lib, "guest.id");
}

/* The id names a snapshot in the cache, so it comes from the contents and never from a claim. */
int rec_parts_adopt(struct rec_parts *parts, const int fds[REC_NPARTS])
{
    g_autoptr(GString) hashes = g_string_new(NULL);
    for (size_t i = 0; i < REC_NPARTS; i++) {
        parts->paths[i] = g_strdup_printf(REC_FD_PATH, fds[i]);
        char sha256[65];
        int error = rec_host_hash(fds[i], sha256);
        if (error)
            return error;
        g_string_append_printf(hashes, "%s\n", sha256);
    }
    parts->guest_id = g_compute_checksum_for_string(G_CHECKSUM_SHA256, hashes->str, -1);
    parts->kernel_release = read_release(parts->paths[REC_PART_KERNEL]);
    return 0;
}

void rec_parts_clear(struct rec_parts *parts)
{
    char *strings[] = { parts->bochs, parts->bochs_id, parts->guest_id, parts->kernel_release,
                        parts->kernel_options };
    for (size_t i = 0; i < G_N_ELEMENTS(strings); i++)
        g_free(strings[i]);
    for (size_t i = 0; i < REC_NPARTS; i++)
        g_free(parts->paths[i]);
}
