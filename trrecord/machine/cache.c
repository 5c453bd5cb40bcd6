/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "cache.h"

#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "common/text.h"
#include "snapshot.h"
#include "trrecord/host/interrupt.h"
#include "trrecord/host/remove.h"

/* Pruning touches no other names, whatever directory the cache is pointed at. */
#define ENTRY_FORMAT "snapshot-%.32s"
#define ENTRY_PATTERN "^(snapshot|root)-[0-9a-f]{32}(-digest|\\.lock|\\.new-\\w{6})?$"

#define DAY_SECONDS (24 * 60 * 60)
#define KEEP_DAYS 14

static const struct rec_finish ready = { .stop = TR_STOP_SNAPSHOT };

/* For a user with no home, GLib would choose the same, but with two warnings. */
static const char *user_cache_dir(void)
{
    const char *chosen = g_getenv("XDG_CACHE_HOME");
    return (chosen && *chosen) || g_getenv("HOME") || getpwuid(getuid()) ? g_get_user_cache_dir()
                                                                         : "/.cache";
}

char *rec_cache_dir(void)
{
    const char *chosen = g_getenv("TRFILTER_CACHE");
    return chosen && *chosen ? g_canonicalize_filename(chosen, NULL)
                             : g_build_filename(user_cache_dir(), "trfilter", NULL);
}

/* A directory's time is that of its last use. What a killed run left half-made goes sooner. */
void rec_cache_prepare(void)
{
    g_autofree char *dir = rec_cache_dir();
    g_mkdir_with_parents(dir, 0777);
    g_autoptr(GDir) listing = g_dir_open(dir, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(dir, name, NULL);
        time_t lifetime = strchr(name, '.') ? DAY_SECONDS : KEEP_DAYS * DAY_SECONDS;
        struct stat info;
        if (g_regex_match_simple(ENTRY_PATTERN, name, G_REGEX_RAW, 0) && lstat(path, &info) == 0 &&
            time(NULL) - info.st_mtime > lifetime)
            rec_remove_tree(path);
    }
}

/* The lock only spares a second boot. Where locks do not work, the rename keeps things right. */
static int lock_entry(const char *entry)
{
    g_autofree char *path = g_strconcat(entry, ".lock", NULL);
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    while (fd >= 0 && flock(fd, LOCK_EX) != 0 && errno == EINTR && !rec_interrupted())
        continue;
    return fd;
}

static struct rec_finish make_temporary(const struct rec_machine *machine, const char *prefix,
                                        int mode, struct rec_snapshot *snapshot)
{
    struct rec_finish finish = { .stop = TR_STOP_FAILED };
    g_autofree char *dir = g_strconcat(prefix, ".new-XXXXXX", NULL);
    if (rec_interrupted() || !g_mkdtemp_full(dir, mode)) {
        g_snprintf(finish.outcome.text, sizeof finish.outcome.text,
                   "no place for a snapshot (%s); set TRFILTER_CACHE to a writable directory",
                   g_strerror(errno));
        return finish;
    }
    *snapshot = (struct rec_snapshot){ g_steal_pointer(&dir), .is_temporary = true };
    return rec_snapshot_make(machine, snapshot->dir);
}

static bool use_entry(const char *entry, struct rec_snapshot *snapshot)
{
    utimensat(AT_FDCWD, entry, NULL, 0);
    if (!rec_snapshot_is_whole(entry))
        return false;
    rec_cache_release(snapshot);
    snapshot->dir = g_strdup(entry);
    return true;
}

/* If this fails, the snapshot serves one run from where it is. */
static void publish(const char *entry, struct rec_snapshot *snapshot)
{
    if (use_entry(entry, snapshot) || rec_interrupted())
        return;
    rec_remove_tree(entry);
    rename(snapshot->dir, entry);
    use_entry(entry, snapshot);
}

static struct rec_finish fill_entry(const struct rec_machine *machine, const char *entry,
                                    struct rec_snapshot *snapshot)
{
    int lock = lock_entry(entry);
    struct rec_finish finish = ready;
    if (!use_entry(entry, snapshot)) {
        finish = make_temporary(machine, entry, 0777, snapshot);
        if (finish.stop == TR_STOP_SNAPSHOT)
            publish(entry, snapshot);
    }
    if (lock >= 0)
        close(lock);
    return finish;
}

/* The cache may be read-only or full. */
static struct rec_finish boot_elsewhere(const struct rec_machine *machine,
                                        struct rec_snapshot *snapshot)
{
    rec_cache_release(snapshot);
    g_autofree char *prefix = g_build_filename(g_get_tmp_dir(), "trfilter-snapshot", NULL);
    return make_temporary(machine, prefix, 0700, snapshot);
}

struct rec_finish rec_cache_get(const struct rec_machine *machine, struct rec_snapshot *snapshot)
{
    *snapshot = (struct rec_snapshot){ 0 };
    g_autofree char *dir = rec_cache_dir(), *hash = rec_machine_hash(machine);
    g_autofree char *entry = g_strdup_printf("%s/" ENTRY_FORMAT, dir, hash);
    if (use_entry(entry, snapshot))
        return ready;

    rec_cache_prepare();
    struct rec_finish finish = fill_entry(machine, entry, snapshot);
    if (finish.stop == TR_STOP_FAILED)
        finish = boot_elsewhere(machine, snapshot);
    if (finish.stop == TR_STOP_SNAPSHOT && snapshot->is_temporary && !rec_interrupted() &&
        access(entry, F_OK) == 0)
        tr_say("warning: the snapshot %s is damaged and cannot be replaced, so each run boots; "
               "remove it or set TRFILTER_CACHE",
               entry);
    return finish;
}

void rec_cache_blame(const struct rec_snapshot *snapshot)
{
    if (!snapshot->is_temporary && !rec_snapshot_check(snapshot->dir) && !rec_interrupted())
        tr_say("the snapshot %s is damaged; the next run makes it again", snapshot->dir);
}

void rec_cache_release(struct rec_snapshot *snapshot)
{
    if (snapshot->is_temporary)
        rec_remove_tree(snapshot->dir);
    g_free(snapshot->dir);
    *snapshot = (struct rec_snapshot){ 0 };
}
