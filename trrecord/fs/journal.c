/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "journal.h"

#include <fcntl.h>
#include <string.h>

#include "disk.h"

static void free_file(void *pointer)
{
    struct rec_saved_file *file = pointer;
    rec_file_drop(&file->stand_in);
    g_free(file->path);
    g_free(file);
}

void rec_journal_init(struct rec_journal *journal, bool is_replay)
{
    *journal = (struct rec_journal){
        .is_replay = is_replay,
        .files = g_ptr_array_new_with_free_func(free_file),
        .by_inode = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .link_groups = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    rec_answers_init(&journal->answers);
    rec_spool_init(&journal->spool);
    journal->error = MIN(journal->spool.fd, 0);
}

void rec_journal_clear(struct rec_journal *journal)
{
    g_hash_table_unref(journal->link_groups);
    g_hash_table_unref(journal->by_inode);
    g_ptr_array_unref(journal->files);
    rec_spool_clear(&journal->spool);
    rec_answers_clear(&journal->answers);
}

static int note_error(struct rec_journal *journal, int result)
{
    if (result < 0 && !journal->error)
        journal->error = result;
    return result;
}

static char *inode_key(const struct stat *status)
{
    return g_strdup_printf("%jx %jx", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino);
}

static struct stat status_of(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 ? status : (struct stat){ 0 };
}

/* A new file may get the inode of one that is gone, but seldom its time of birth. */
static char *descriptor_key(int fd)
{
    struct statx status = { 0 };
    statx(fd, "", AT_EMPTY_PATH, STATX_INO | STATX_BTIME, &status);
    return g_strdup_printf("%x %x %jx %jx %x", status.stx_dev_major, status.stx_dev_minor,
                           (uintmax_t)status.stx_ino, (uintmax_t)status.stx_btime.tv_sec,
                           status.stx_btime.tv_nsec);
}

static bool is_untouched(const struct rec_saved_file *file, const struct stat *status)
{
    return status->st_size == file->nbytes && status->st_mtim.tv_sec == file->mtime.tv_sec &&
           status->st_mtim.tv_nsec == file->mtime.tv_nsec;
}

struct rec_saved_file *rec_journal_add(struct rec_journal *journal, const char *path, mode_t mode,
                                       int64_t nbytes)
{
    struct rec_saved_file *file = g_new(struct rec_saved_file, 1);
    *file = (struct rec_saved_file){ .number = journal->files->len,
                                     .path = g_strdup(path),
                                     .mode = mode & ACCESSPERMS,
                                     .nbytes = nbytes };
    g_ptr_array_add(journal->files, file);
    return file;
}

static struct rec_saved_file *find_file(const struct rec_journal *journal, int fd)
{
    g_autofree char *key = descriptor_key(fd);
    return g_hash_table_lookup(journal->by_inode, key);
}

void rec_journal_forget(struct rec_journal *journal, int fd)
{
    g_autofree char *key = descriptor_key(fd);
    g_hash_table_remove(journal->by_inode, key);
}

/* One that is opened for writing may be read later, when it is too late to copy it. */
static void copy_contents(struct rec_journal *journal, struct rec_saved_file *file, int fd,
                          bool for_writing)
{
    REC_AUTO_CLOSE int reader = for_writing ? rec_disk_reopen(fd, false) : rec_host_duplicate(fd);
    if (reader == -EACCES)
        return;
    int error = reader < 0 ? reader : rec_spool_add_file(&journal->spool, reader, &file->contents);
    file->is_copied = true;
    note_error(journal, error);
}

void rec_journal_note_use(struct rec_journal *journal, struct rec_saved_file *file, int fd,
                          bool for_writing)
{
    if (!file->is_copied && !file->was_emptied)
        copy_contents(journal, file, fd, for_writing);
    file->was_written |= for_writing;
    file->was_read |= !for_writing && !file->was_emptied;
}

struct rec_saved_file *rec_journal_save(struct rec_journal *journal, const char *path, int fd,
                                        bool for_writing)
{
    struct rec_saved_file *file = find_file(journal, fd);
    struct stat status = status_of(fd);
    if (!file || !(file->was_written || is_untouched(file, &status))) {
        file = rec_journal_add(journal, path, status.st_mode, status.st_size);
        file->mtime = status.st_mtim;
        g_hash_table_insert(journal->by_inode, descriptor_key(fd), file);
    }
    rec_journal_note_use(journal, file, fd, for_writing);
    return file;
}

struct rec_saved_file *rec_journal_save_new(struct rec_journal *journal, const char *path, int fd)
{
    struct rec_saved_file *file = rec_journal_add(journal, path, 0, 0);
    file->was_emptied = file->was_written = true;
    g_hash_table_insert(journal->by_inode, descriptor_key(fd), file);
    return file;
}

unsigned rec_journal_link_group(struct rec_journal *journal, const struct stat *status)
{
    g_autofree char *key = inode_key(status);
    unsigned group = GPOINTER_TO_UINT(g_hash_table_lookup(journal->link_groups, key));
    if (!group) {
        group = g_hash_table_size(journal->link_groups) + 1;
        g_hash_table_insert(journal->link_groups, g_steal_pointer(&key), GUINT_TO_POINTER(group));
    }
    return group;
}

bool rec_journal_is_outdated(const struct rec_journal *journal, const struct rec_saved_file *file)
{
    if (!file->was_read || file->was_written || *file->path != '/')
        return false;
    REC_AUTO_CLOSE int fd = rec_disk_open(file->path, false);
    if (fd < 0 || find_file(journal, fd) != file)
        return false;
    struct stat status = status_of(fd);
    char sha256[65];
    return !is_untouched(file, &status) && rec_host_hash(fd, sha256) == 0 &&
           strcmp(sha256, file->contents.sha256) != 0;
}

static int make_blank(int64_t nbytes)
{
    int fd = rec_host_create_unnamed(), error = fd < 0 ? fd : rec_disk_truncate(fd, nbytes);
    if (error)
        rec_host_close(&fd);
    return error ? error : fd;
}

int rec_journal_restore(struct rec_journal *journal, int number, struct rec_file **stand_in)
{
    if (number < 0 || (unsigned)number >= journal->files->len)
        return -EIO;
    struct rec_saved_file *file = journal->files->pdata[number];
    if (!file->stand_in) {
        int fd = file->was_read ? rec_spool_extract(&journal->spool, &file->contents)
                                : make_blank(file->nbytes);
        if (rec_file_adopt_unnamed(fd, &file->stand_in) != 0)
            return note_error(journal, fd);
        file->stand_in->saved = file;
    }
    *stand_in = rec_file_ref(file->stand_in);
    return 0;
}
