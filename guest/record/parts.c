/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "parts.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <unistd.h>

#include "common/text.h"

/* In a bzImage, the word at this offset leads to the version string. */
#define VERSION_POINTER_OFFSET 0x20e
#define VERSION_BASE 0x200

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

bool tr_parts_find(struct tr_parts *parts)
{
    *parts = (struct tr_parts){ 0 };
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    if (!self) {
        tr_say("cannot read /proc/self/exe; is /proc mounted?");
        return false;
    }
    g_autofree char *bin = g_path_get_dirname(self);
    g_autofree char *lib = g_build_filename(bin, "../lib/trfilter", NULL);
    if (!find_file(&parts->bochs, bin, "trbochs") || !find_file(&parts->kernel, lib, "kernel") ||
        !find_file(&parts->initrd, lib, "initrd") || !find_file(&parts->bios, lib, "bios") ||
        !find_file(&parts->vgabios, lib, "vgabios") ||
        !find_file(&parts->boot_sector, lib, "boot.img") ||
        !read_id(&parts->bochs_id, lib, "bochs.id") || !read_id(&parts->guest_id, lib, "guest.id"))
        return false;
    parts->kernel_release = read_release(parts->kernel);
    return true;
}

void tr_parts_clear(struct tr_parts *parts)
{
    char *strings[] = { parts->bochs,    parts->kernel,   parts->initrd,
                        parts->bios,     parts->vgabios,  parts->boot_sector,
                        parts->bochs_id, parts->guest_id, parts->kernel_release };
    for (size_t i = 0; i < G_N_ELEMENTS(strings); i++)
        g_free(strings[i]);
}
