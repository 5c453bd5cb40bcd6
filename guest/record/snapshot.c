/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "snapshot.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "guest/fs/layout.h"
#include "progress.h"

#define MANIFEST "manifest"

static int is_content(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && strcmp(entry->d_name, MANIFEST) != 0;
}

/* Hashing the memory would take longer than a short run, so sizes and times stand for contents. */
static char *describe_files(const char *dir)
{
    struct dirent **entries = NULL;
    int count = scandir(dir, &entries, is_content, alphasort);
    GString *text = g_string_new("files:\n");
    for (int i = 0; i < count; i++) {
        g_autofree char *path = g_build_filename(dir, entries[i]->d_name, NULL);
        struct stat info;
        if (stat(path, &info) == 0 && access(path, R_OK) == 0)
            g_string_append_printf(text, "%s %jd %jd\n", entries[i]->d_name, (intmax_t)info.st_size,
                                   (intmax_t)info.st_mtime);
        free(entries[i]);
    }
    free(entries);
    return g_string_free(text, FALSE);
}

bool tr_snapshot_is_whole(const char *dir)
{
    g_autofree char *path = g_build_filename(dir, MANIFEST, NULL);
    g_autofree char *manifest = NULL, *description = describe_files(dir);
    return g_file_get_contents(path, &manifest, NULL, NULL) && g_str_equal(manifest, description);
}

/* With a time long past, even a write in the same second shows. */
static bool settle_file(int dir_fd, const char *name)
{
    static const struct timespec times[2] = { { .tv_nsec = UTIME_OMIT },
                                              { .tv_sec = TR_GUEST_FILE_TIME } };
    int fd = openat(dir_fd, name, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool settled = fdatasync(fd) == 0 && futimens(fd, times) == 0;
    close(fd);
    return settled;
}

static bool seal(const char *dir, int dir_fd)
{
    g_autoptr(GDir) listing = g_dir_open(dir, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (!settle_file(dir_fd, name))
            return false;
    g_autofree char *path = g_build_filename(dir, MANIFEST, NULL);
    g_autofree char *description = describe_files(dir);
    return g_file_set_contents(path, description, -1, NULL);
}

static struct tr_finish boot(const struct tr_machine *machine, int dir_fd)
{
    g_autoptr(GString) settings = g_string_new(NULL);
    tr_list_add(settings, "snapshot=" TR_FD_PATH, TR_FD_SNAPSHOT);
    tr_list_add(settings, "kernel=" TR_FD_PATH, TR_FD_KERNEL);
    tr_list_add(settings, "initrd=" TR_FD_PATH, TR_FD_INITRD);
    tr_list_add(settings, "kernel_options=%s", machine->parts->kernel_options);
    tr_progress_booting();
    struct tr_finish finish = tr_emulator_run(&(struct tr_emulation){
        .machine = machine, .snapshot_fd = dir_fd, .trace_fd = -1, .settings = settings });
    tr_progress_erase();
    return finish;
}

struct tr_finish tr_snapshot_make(const struct tr_machine *machine, const char *dir)
{
    int dir_fd = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct tr_finish finish = boot(machine, dir_fd);
    if (finish.stop == TR_STOP_SNAPSHOT && !seal(dir, dir_fd)) {
        finish.stop = TR_STOP_FAILED;
        g_snprintf(finish.outcome.text, sizeof finish.outcome.text, "cannot save a snapshot: %s",
                   g_strerror(errno));
    }
    if (dir_fd >= 0)
        close(dir_fd);
    return finish;
}

void tr_snapshot_remove(const char *dir)
{
    g_autoptr(GDir) listing =
        g_file_test(dir, G_FILE_TEST_IS_SYMLINK) ? NULL : g_dir_open(dir, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(dir, name, NULL);
        unlink(path);
    }
    remove(dir);
}
