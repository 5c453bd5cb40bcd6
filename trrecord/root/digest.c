/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "digest.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <string.h>
#include <time.h>

#include "layer.h"
#include "trrecord/fs/host.h"
#include "trrecord/fs/root.h"
#include "trrecord/host/interrupt.h"

#define SETTLING_NANOSECONDS 20000000 /* two ticks of the slowest clock that Linux stamps by */
#define NANOSECONDS_PER_SECOND INT64_C(1000000000)

typedef void describe_fn(const FTSENT *file, GString *text);

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* The guest has its own, and in a chroot they may be mounted. */
static bool is_masked(const FTSENT *file)
{
    static const char *const names[] = { "dev", "proc", "sys", NULL };
    return file->fts_level == 1 && g_strv_contains(names, file->fts_name);
}

static char *hash_tree(const char *path, describe_fn *describe, char **hash, int64_t *newest)
{
    char *paths[] = { (char *)path, NULL };
    FTS *walk = fts_open(paths, FTS_PHYSICAL | FTS_NOCHDIR, by_name);
    if (!walk)
        return g_strdup(g_strerror(errno));
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autoptr(GString) text = g_string_new(NULL);
    unsigned nfiles = 0;
    for (FTSENT *file;
         nfiles <= REC_ROOT_MAX_FILES && !rec_interrupted() && (file = fts_read(walk));) {
        if (is_masked(file))
            fts_set(walk, file, FTS_SKIP);
        if (is_masked(file) || file->fts_info == FTS_DP || file->fts_info == FTS_NS ||
            !rec_root_mode(file->fts_statp->st_mode))
            continue;
        nfiles++;
        const struct timespec *changed = &file->fts_statp->st_ctim;
        *newest = MAX(*newest, changed->tv_sec * NANOSECONDS_PER_SECOND + changed->tv_nsec);
        g_string_append_c(g_string_assign(text, file->fts_path + strlen(path)), '\0');
        describe(file, text);
        g_checksum_update(sum, (const guchar *)text->str, text->len + 1);
    }
    fts_close(walk);
    if (rec_interrupted() || nfiles > REC_ROOT_MAX_FILES)
        return g_strdup(REC_ROOT_TOO_LARGE);
    *hash = g_strdup(g_checksum_get_string(sum));
    return NULL;
}

static void describe_contents(const FTSENT *file, GString *text)
{
    const struct stat *status = file->fts_statp;
    if (file->fts_level)
        g_string_append_printf(text, "%o", rec_root_mode(status->st_mode));
    if (S_ISLNK(status->st_mode)) {
        g_autofree char *target = g_file_read_link(file->fts_path, NULL);
        g_string_append_printf(text, " %s", target ? target : "");
    } else if (S_ISREG(status->st_mode)) {
        REC_AUTO_CLOSE int fd = open(file->fts_path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
        char sha256[65];
        rec_host_hash(fd, sha256);
        g_string_append_printf(text, " %s", sha256);
        /* That decides whether its cache is valid. */
        if (g_str_has_suffix(file->fts_name, ".py"))
            g_string_append_printf(text, " %jd", (intmax_t)status->st_mtime);
    }
}

char *rec_root_digest(const char *folder, char **digest)
{
    int64_t newest = 0;
    return hash_tree(folder, describe_contents, digest, &newest);
}

static void describe_time(const FTSENT *file, GString *text)
{
    if (S_ISREG(file->fts_statp->st_mode))
        g_string_append_printf(text, "%jd", (intmax_t)file->fts_statp->st_mtime);
}

char *rec_root_hash_times(const char *folder, char **hash)
{
    int64_t newest = 0;
    return hash_tree(folder, describe_time, hash, &newest);
}

static void describe_inode(const FTSENT *file, GString *text)
{
    const struct stat *status = file->fts_statp;
    g_string_append_printf(text, "%jx %jx %jx %jx %lx", (uintmax_t)status->st_dev,
                           (uintmax_t)status->st_ino, (uintmax_t)status->st_size,
                           (uintmax_t)status->st_ctime, status->st_ctim.tv_nsec);
}

char *rec_root_stamp(const char *path, char **stamp, bool *is_settled)
{
    int64_t newest = 0, now = g_get_real_time() * 1000;
    char *problem = hash_tree(path, describe_inode, stamp, &newest);
    bool has_whole_seconds = newest % NANOSECONDS_PER_SECOND == 0;
    *is_settled =
        now - newest > (has_whole_seconds ? 2 * NANOSECONDS_PER_SECOND : SETTLING_NANOSECONDS);
    return problem;
}
