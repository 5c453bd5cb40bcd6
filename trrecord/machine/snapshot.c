/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "snapshot.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <zlib.h>

#include "files.h"
#include "trrecord/fs/host.h"
#include "trrecord/host/interrupt.h"
#include "trrecord/host/progress.h"

#define MANIFEST "manifest"
#define STAMP ".checked"
#define STAMP_LIFETIME_SECONDS (24 * 60 * 60)

/* Appends what is to be known of a file. False if it cannot be read. */
typedef bool describer(GString *text, int fd);

static bool describe_contents(GString *text, int fd)
{
    unsigned char block[65536];
    unsigned long sum = 0;
    intmax_t nbytes = 0;
    ssize_t got;
    for (; (got = read(fd, block, sizeof block)) > 0 && !rec_interrupted(); nbytes += got)
        sum = crc32(sum, block, got);
    g_string_append_printf(text, " %jd %08lx\n", nbytes, sum);
    return got == 0;
}

/* Every write moves a file's ctime, and nothing can set that back. */
static bool describe_inode(GString *text, int fd)
{
    struct stat info;
    if (fstat(fd, &info) != 0)
        return false;
    g_string_append_printf(text, " %ju %jd %jd.%09ld\n", (uintmax_t)info.st_ino,
                           (intmax_t)info.st_size, (intmax_t)info.st_ctime, info.st_ctim.tv_nsec);
    return true;
}

static int is_content(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && strcmp(entry->d_name, MANIFEST) != 0;
}

/* NULL if a file cannot be read. */
static char *describe_files(const char *dir, describer *describe)
{
    struct dirent **entries = NULL;
    int count = scandir(dir, &entries, is_content, alphasort);
    GString *text = g_string_new("files:\n");
    bool readable = count > 0;
    for (int i = 0; i < count; i++) {
        g_autofree char *path = g_build_filename(dir, entries[i]->d_name, NULL);
        REC_AUTO_CLOSE int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
        readable = readable && fd >= 0 && describe(g_string_append(text, entries[i]->d_name), fd);
        free(entries[i]);
    }
    free(entries);
    return g_string_free(text, !readable);
}

static bool holds(const char *path, const char *text)
{
    g_autofree char *found = NULL;
    return text && g_file_get_contents(path, &found, NULL, NULL) && g_str_equal(found, text);
}

/* A cache that cannot take the stamp is only slower. */
static void stamp(const char *dir, const char *inodes)
{
    g_autofree char *path = g_build_filename(dir, STAMP, NULL);
    if (inodes)
        g_file_set_contents_full(path, inodes, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0666, NULL);
}

bool rec_snapshot_check(const char *dir)
{
    g_autofree char *manifest = g_build_filename(dir, MANIFEST, NULL);
    g_autofree char *inodes = describe_files(dir, describe_inode);
    g_autofree char *contents = describe_files(dir, describe_contents);
    bool is_whole = holds(manifest, contents);
    /* An empty stamp matches nothing. */
    if (!rec_interrupted())
        stamp(dir, is_whole ? inodes : "");
    return is_whole;
}

/* Reading it all takes half as long as a short run, so it is done only when there is reason to. */
bool rec_snapshot_is_whole(const char *dir)
{
    g_autofree char *path = g_build_filename(dir, STAMP, NULL);
    g_autofree char *inodes = describe_files(dir, describe_inode);
    struct stat info;
    bool is_recent = stat(path, &info) == 0 && time(NULL) - info.st_mtime < STAMP_LIFETIME_SECONDS;
    return (is_recent && holds(path, inodes)) || rec_snapshot_check(dir);
}

static bool sync_file(G_GNUC_UNUSED GString *text, int fd)
{
    return fdatasync(fd) == 0;
}

static bool seal(const char *dir)
{
    g_autofree char *path = g_build_filename(dir, MANIFEST, NULL);
    g_autofree char *synced = describe_files(dir, sync_file);
    g_autofree char *inodes = describe_files(dir, describe_inode);
    g_autofree char *contents = synced ? describe_files(dir, describe_contents) : NULL;
    if (!contents || !g_file_set_contents(path, contents, -1, NULL))
        return false;
    stamp(dir, inodes);
    return true;
}

static struct rec_finish boot(const struct rec_machine *machine, int dir_fd)
{
    g_autoptr(GString) settings = g_string_new(NULL);
    rec_list_add(settings, "snapshot=" REC_FD_PATH, REC_FD_SNAPSHOT);
    rec_list_add(settings, "boot=" REC_FD_PATH, REC_FD_KERNEL);
    rec_list_add(settings, "initrd=" REC_FD_PATH, REC_FD_INITRD);
    g_autofree char *kernel_options = rec_machine_kernel_options(machine);
    rec_list_add(settings, "kernel_options=%s", kernel_options);
    rec_list_add_engine(settings, machine->interprets);
    rec_progress_booting();
    struct rec_finish finish = rec_emulator_run_without_files((struct rec_emulation){
        .machine = machine, .snapshot_fd = dir_fd, .trace_fd = -1, .settings = settings });
    rec_progress_erase();
    return finish;
}

struct rec_finish rec_snapshot_make(const struct rec_machine *machine, const char *dir)
{
    int dir_fd = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct rec_finish finish = boot(machine, dir_fd);
    if (finish.stop == TR_STOP_SNAPSHOT && !seal(dir)) {
        finish.stop = TR_STOP_FAILED;
        g_snprintf(finish.outcome.text, sizeof finish.outcome.text, "cannot save a snapshot: %s",
                   g_strerror(errno));
    }
    if (dir_fd >= 0)
        close(dir_fd);
    return finish;
}
