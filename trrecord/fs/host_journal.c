/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The calls of host.h that a journal records or answers. In a replay, no path reaches the disk:
 * only unnamed files do.
 */
#include <limits.h>
#include <string.h>

#include "disk.h"
#include "journal.h"
#include "words.h"

static struct rec_journal *journal;

void rec_host_use_journal(struct rec_journal *chosen)
{
    journal = chosen;
}

static bool is_replay(void)
{
    return journal && journal->is_replay;
}

static int note(const char *call, const char *path, int result)
{
    return journal ? rec_answers_note(&journal->answers, call, path, result, "") : result;
}

/* For the calls whose success is 0. */
static int recall(const char *call, const char *path, char ***more)
{
    int result = rec_answers_recall(&journal->answers, call, path, more);
    return MIN(result, 0);
}

#define CHANGE(call, path, on_disk)                                                                \
    (is_replay() ? recall(call, path, NULL) : note(call, path, on_disk))

/* A bundle holds paths that are resolved already. */
int rec_host_resolve(const char *path, char **real)
{
    if (!is_replay())
        return rec_disk_resolve(path, real);
    *real = g_canonicalize_filename(path, "/");
    return 0;
}

/* MODE, then TARGET for a link, or NBYTES MTIME LINK_GROUP for a file. Only format 1 has times. */
static void describe_status(GString *words, const struct stat *status, const char *target)
{
    g_string_append_printf(words, " %o", (unsigned)status->st_mode);
    if (S_ISLNK(status->st_mode))
        rec_words_add(words, target);
    if (S_ISREG(status->st_mode))
        g_string_append_printf(words, " %jd 0 %u", (intmax_t)status->st_size,
                               status->st_nlink > 1 ? rec_journal_link_group(journal, status) : 0);
}

static bool parse_status(char **words, struct stat *status, char **target)
{
    int64_t mode, group = 0;
    *status = (struct stat){ 0 };
    if (!rec_words_number(words[0], 8, 0, S_IFMT | ALLPERMS, &mode))
        return false;
    if (S_ISREG(mode) &&
        !(rec_words_number(words[1], 10, 0, INT64_MAX, &status->st_size) &&
          rec_words_number(words[2], 10, INT64_MIN, INT64_MAX, &status->st_mtime) &&
          rec_words_number(words[3], 10, 0, INT64_MAX, &group)))
        return false;
    if (S_ISLNK(mode) && (!words[1] || strlen(words[1]) >= PATH_MAX))
        return false;
    if (S_ISLNK(mode))
        *target = g_strdup(words[1]);
    status->st_mode = mode;
    status->st_ino = group;
    status->st_nlink = group ? 2 : 1;
    return true;
}

static int recall_status(const char *path, struct stat *status, char **target)
{
    g_auto(GStrv) words = NULL;
    int error = recall("stat", path, &words);
    return error || parse_status(words, status, target) ? error : -EIO;
}

static int note_status(const char *path, const struct stat *status, const char *target)
{
    if (!journal)
        return 0;
    g_autoptr(GString) words = g_string_new(NULL);
    describe_status(words, status, target);
    return rec_answers_note(&journal->answers, "stat", path, 0, words->str);
}

int rec_host_stat(const char *path, struct stat *status, char **target)
{
    if (is_replay())
        return recall_status(path, status, target);
    int error = rec_disk_stat(path, status, target);
    return error ? note("stat", path, error) : note_status(path, status, *target);
}

static int recall_time(const char *call, const char *path, struct timespec *time)
{
    g_auto(GStrv) words = NULL;
    int error = recall(call, path, &words);
    return error || (rec_words_number(words[0], 10, INT64_MIN, INT64_MAX, &time->tv_sec) &&
                     rec_words_number(words[1], 10, 0, 999999999, &time->tv_nsec))
               ? error
               : -EIO;
}

static int note_time(const char *call, const char *path, struct timespec time)
{
    g_autofree char *words = g_strdup_printf(" %jd %ld", (intmax_t)time.tv_sec, time.tv_nsec);
    return journal ? rec_answers_note(&journal->answers, call, path, 0, words) : 0;
}

int rec_host_clock(struct timespec guest_time, struct timespec *time)
{
    g_autofree char *key =
        g_strdup_printf("%jd.%09ld", (intmax_t)guest_time.tv_sec, guest_time.tv_nsec);
    return is_replay() ? recall_time("clock", key, time) : note_time("clock", key, *time);
}

int rec_host_time(const char *path, struct timespec *time)
{
    if (is_replay())
        return recall_time("time", path, time);
    struct stat status;
    g_autofree char *target = NULL;
    int error = rec_disk_stat(path, &status, &target);
    if (error)
        return note("time", path, error);
    *time = status.st_mtim;
    return note_time("time", path, *time);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static int recall_names(const char *path, GPtrArray *names)
{
    g_auto(GStrv) words = NULL;
    int error = recall("list", path, &words);
    for (char **word = words; word && *word; word++)
        g_ptr_array_add(names, g_strdup(*word));
    return error;
}

int rec_host_list(const char *path, bool (*is_wanted)(void *context, const char *name),
                  void *context, GPtrArray *names)
{
    int error = is_replay() ? recall_names(path, names) : rec_disk_list(path, names);
    for (unsigned i = names->len; i-- > 0;)
        if (error || !is_wanted(context, names->pdata[i]))
            g_ptr_array_remove_index_fast(names, i);
    g_ptr_array_sort(names, compare_names);
    if (!journal || is_replay())
        return error;
    g_autoptr(GString) words = g_string_new(NULL);
    for (unsigned i = 0; i < names->len; i++)
        rec_words_add(words, names->pdata[i]);
    return rec_answers_note(&journal->answers, "list", path, error, words->str);
}

static const char *opening(bool for_writing)
{
    return for_writing ? "write" : "read";
}

/* The answer to a call that opens a file is that file's number. */
static int recall_file(const char *call, const char *path, struct rec_file **file)
{
    int number = rec_answers_recall(&journal->answers, call, path, NULL);
    return number < 0 ? number : rec_journal_restore(journal, number, file);
}

static void save(const char *path, struct rec_file *file, bool for_writing)
{
    if (!journal)
        return;
    file->saved =
        rec_journal_save(journal, path, rec_file_descriptor(file, for_writing), for_writing);
    note(opening(for_writing), path, file->saved->number);
}

static int take_new_file(const char *call, const char *path, int fd, struct rec_file **file)
{
    if (fd < 0)
        return note(call, path, fd);
    *file = rec_file_new(fd);
    if (journal) {
        (*file)->saved = rec_journal_save_new(journal, path, fd);
        note(call, path, (*file)->saved->number);
    }
    return 0;
}

int rec_host_open(const char *path, bool for_writing, rec_check_fn *check, void *context,
                  struct rec_file **file)
{
    if (is_replay())
        return recall_file(opening(for_writing), path, file);
    int fd = rec_disk_open(path, for_writing);
    int error = fd >= 0 && check ? check(context, fd) : MIN(fd, 0);
    if (error) {
        rec_host_close(&fd);
        return note(opening(for_writing), path, error);
    }
    *file = rec_file_new(fd);
    save(path, *file, for_writing);
    return 0;
}

int rec_host_reopen(struct rec_file *file, bool for_writing, rec_check_fn *check, void *context)
{
    const char *call = for_writing ? "rewrite" : "reread";
    struct rec_saved_file *saved = file->saved;
    /* A later release may reopen a file that this one did not, so no answer means yes. */
    if (saved && is_replay())
        return rec_answers_has(&journal->answers, call, saved->path)
                   ? recall(call, saved->path, NULL)
                   : 0;
    int error = rec_file_allow(file, for_writing);
    int fd = error ? error : rec_file_descriptor(file, for_writing);
    if (error == -ESTALE) /* its name leads elsewhere, which no renewal can mend */
        error = -ENOENT;
    if (!error && check)
        error = check(context, fd);
    if (saved && !error)
        rec_journal_note_use(journal, saved, fd, for_writing);
    return saved ? note(call, saved->path, error) : error;
}

static int recall_renewal(const char *path, bool for_writing, struct rec_file **file,
                          struct stat *status)
{
    struct rec_file *renewed;
    g_autofree char *target = NULL;
    int error = recall_file(opening(for_writing), path, &renewed);
    if (error)
        return error;
    rec_file_drop(file);
    *file = renewed;
    error = recall_status(path, status, &target);
    return error || S_ISREG(status->st_mode) ? error : -EIO;
}

/* The status comes from the descriptor, so that it cannot be that of yet another file. */
int rec_host_renew(const char *path, bool for_writing, struct rec_file **file, struct stat *status)
{
    if (is_replay())
        return recall_renewal(path, for_writing, file, status);
    int fd = *file ? rec_file_descriptor(*file, for_writing) : rec_disk_open(path, for_writing);
    if (fd >= 0 && !*file)
        *file = rec_file_new(fd);
    int error = fd < 0 ? fd : rec_checked(fstat(fd, status));
    if (error)
        return note(opening(for_writing), path, error);
    if (journal)
        rec_journal_forget(journal, fd);
    save(path, *file, for_writing);
    return note_status(path, status, NULL);
}

int rec_host_create(const char *path, mode_t mode, struct rec_file **file)
{
    return is_replay() ? recall_file("create", path, file)
                       : take_new_file("create", path, rec_disk_create(path, mode), file);
}

int rec_host_install_copy(const char *path, int from, mode_t mode, struct rec_file **file)
{
    if (!is_replay())
        return take_new_file("install", path, rec_disk_install_copy(path, from, mode), file);
    int error = recall_file("install", path, file);
    if (!error && (error = rec_host_copy(from, rec_file_descriptor(*file, true))))
        rec_file_drop(file);
    return error;
}

int rec_host_truncate(struct rec_file *file, int64_t nbytes)
{
    int fd = rec_file_descriptor(file, true), error = fd < 0 ? fd : rec_disk_truncate(fd, nbytes);
    if (file->saved && !error && !nbytes)
        file->saved->was_emptied = true;
    return error;
}

/* A stand-in may hold more than the guest saw, if the file grew while it was being saved. */
int64_t rec_host_append(int fd, const void *data, size_t nbytes, int64_t *offset)
{
    return is_replay() ? rec_host_write(fd, data, nbytes, *offset)
                       : rec_disk_append(fd, data, nbytes, offset);
}

int rec_host_install_symlink(const char *path, const char *target)
{
    return CHANGE("install-symlink", path, rec_disk_install_symlink(path, target));
}

int rec_host_make(const char *path, mode_t mode, const char *target)
{
    return CHANGE("make", path, rec_disk_make(path, mode, target));
}

int rec_host_link(const char *from, const char *to)
{
    return CHANGE("link", to, rec_disk_link(from, to));
}

int rec_host_rename(const char *from, const char *to, unsigned flags)
{
    return CHANGE("rename", from, rec_disk_rename(from, to, flags));
}

int rec_host_remove(const char *path, bool is_directory)
{
    return CHANGE("remove", path, rec_disk_remove(path, is_directory));
}

int rec_host_set_mode(const char *path, int fd, mode_t mode)
{
    return CHANGE("set-mode", path ? path : "-", rec_disk_set_mode(path, fd, mode));
}

int rec_host_set_times(const char *path, int fd, const struct timespec times[2])
{
    return CHANGE("set-times", path ? path : "-", rec_disk_set_times(path, fd, times));
}
