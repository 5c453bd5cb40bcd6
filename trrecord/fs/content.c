/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "content.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "host.h"
#include "report.h"
#include "shifts.h"
#include "write.h"

#define MAX_RETAINED_FILES 256

static char *locate(const void *node)
{
    return rec_node_host_path(node);
}

static void own_file(struct rec_node *node)
{
    node->file->locate = locate;
    node->file->owner = node;
}

/* NFS may tell of a full disk only now, when the program's close() has returned. */
static void drop_file(struct rec_node *node)
{
    rec_file_rest(node->file);
    rec_report_failed_write(node, rec_file_drop(&node->file));
    node->reads = node->writes = false;
}

void rec_content_adopt(struct rec_node *node, struct rec_file *file)
{
    drop_file(node);
    rec_file_drop(&node->copy);
    node->file = file;
    node->reads = node->writes = true;
    node->version.is_outdated = false;
    own_file(node);
    rec_version_note(node);
}

static int open_on_host(struct rec_node *node, bool for_writing, rec_check_fn *check)
{
    bool *is_open = for_writing ? &node->writes : &node->reads;
    if (*is_open && !check)
        return 0;
    if (node->special)
        return -ENXIO;
    g_autofree char *path = rec_node_host_path(node);
    int error = -ENOENT;
    if (node->file)
        error = rec_host_reopen(node->file, for_writing, check, node);
    else if (path)
        error = rec_host_open(path, for_writing, check, node, &node->file);
    if (error)
        return error;
    own_file(node);
    *is_open = true;
    return 0;
}

static int renew(struct rec_fs *fs, struct rec_node *node, bool for_writing)
{
    bool was_open = node->file;
    if (!was_open)
        rec_node_follow_name(node);
    g_autofree char *path = rec_node_host_path(node);
    struct stat status;
    /* What is open stays so, and if it is being read a journal needs the new contents. */
    bool only_writes = was_open ? !node->reads : for_writing;
    int error = rec_host_renew(path, only_writes, &node->file, &status);
    if (error)
        return error;
    own_file(node);
    *(only_writes ? &node->writes : &node->reads) = true;
    rec_node_renew(fs, node, &status, was_open);
    return open_on_host(node, for_writing, NULL);
}

static int update(struct rec_fs *fs, struct rec_node *node, bool for_writing, rec_check_fn *check)
{
    if (node->copy)
        return 0;
    if (rec_node_is_removed(node) || node == fs->stdin_file)
        return open_on_host(node, for_writing, NULL);
    int error = open_on_host(node, for_writing, check);
    return error == -ESTALE ? renew(fs, node, for_writing) : error;
}

int rec_content_update(struct rec_fs *fs, struct rec_node *node, bool for_writing)
{
    return update(fs, node, for_writing, rec_version_check);
}

int rec_content_reader(struct rec_node *node)
{
    int error = node->copy ? 0 : open_on_host(node, false, NULL);
    return error ? error : rec_file_descriptor(node->copy ? node->copy : node->file, false);
}

int rec_content_host_descriptor(struct rec_node *node)
{
    return node->file ? rec_file_any_descriptor(node->file) : -EBADF;
}

static int copy_data(struct rec_fs *fs, struct rec_node *node, struct rec_file *copy)
{
    int error = rec_content_update(fs, node, false);
    int from = error ? error : rec_content_reader(node);
    if (from < 0)
        return from;
    error = rec_host_copy(from, rec_file_descriptor(copy, true));
    return error ? error : rec_host_truncate(copy, node->nbytes);
}

int rec_content_detach(struct rec_fs *fs, struct rec_node *node, bool keep_data)
{
    if (node->copy)
        return 0;
    struct rec_file *copy = NULL;
    int error = rec_file_new_unnamed(&copy);
    if (!error && keep_data)
        error = copy_data(fs, node, copy);
    if (error)
        rec_file_drop(&copy);
    node->copy = copy;
    return error;
}

int rec_content_writer(struct rec_fs *fs, struct rec_node *node, bool keep_data)
{
    if (node == fs->stdin_file || node->special)
        return -EACCES;
    int error =
        node->through ? open_on_host(node, true, NULL) : rec_content_detach(fs, node, keep_data);
    return error ? error : rec_file_descriptor(node->through ? node->file : node->copy, true);
}

static int hash_input(struct rec_fs *fs, struct rec_node *node)
{
    if (node->new_data || node->sha256)
        return 0;
    char sha256[65];
    int error = rec_host_hash_start(rec_content_reader(node), node->nbytes, sha256);
    if (error)
        return error == -EINTR ? 0 : error;
    node->sha256 = g_strdup(sha256);
    rec_report_input(fs, node);
    return 0;
}

/* A run that only adds to a shared log must not depend on what others have added. */
static int check_before_open(struct rec_fs *fs, struct rec_node *node, unsigned flags)
{
    bool writes_through = node->through && (flags & O_ACCMODE) != O_RDONLY;
    bool only_appends = (flags & (O_ACCMODE | O_APPEND)) == (O_WRONLY | O_APPEND);
    if ((flags & O_TRUNC) || (writes_through && only_appends))
        return writes_through ? update(fs, node, true, rec_version_check_name) : 0;
    int error = update(fs, node, writes_through, rec_version_check_both);
    return !error && node->has_untold_size ? -ESTALE : error;
}

static int prepare(struct rec_fs *fs, struct rec_node *node, unsigned flags, bool is_fresh)
{
    bool reads = (flags & O_ACCMODE) != O_WRONLY, writes = (flags & O_ACCMODE) != O_RDONLY;
    int result = writes && node == fs->stdin_file ? -EACCES : 0;
    if (result >= 0 && !is_fresh)
        result = check_before_open(fs, node, flags);
    if (result >= 0 && writes && node->through)
        result = open_on_host(node, true, NULL);
    if (result >= 0 && (flags & O_TRUNC))
        result = rec_write_truncate(fs, node, 0);
    /* A file that is copied at its first write must be readable, so say so now. */
    if (result >= 0 && (reads || !node->through))
        result = rec_content_reader(node);
    if (result >= 0 && reads)
        result = hash_input(fs, node);
    return MIN(result, 0);
}

int rec_content_open(struct rec_fs *fs, struct rec_node *node, unsigned flags, bool is_fresh)
{
    if (!S_ISREG(node->mode))
        return S_ISDIR(node->mode) ? -EISDIR : -EINVAL;
    if (node->special) {
        rec_report_refusal(fs, node);
        return -ENXIO;
    }
    rec_content_hold(node);
    int error = prepare(fs, node, flags, is_fresh);
    if (error)
        rec_content_close(node);
    return error;
}

void rec_content_hold(struct rec_node *node)
{
    node->nopens++;
}

void rec_content_close(struct rec_node *node)
{
    node->nopens--;
    rec_content_settle(node);
}

void rec_content_settle(struct rec_node *node)
{
    if (node->nopens)
        return;
    if (node->retained)
        rec_file_rest(node->file);
    else
        drop_file(node);
    if (rec_node_is_removed(node) && !node->retained)
        rec_file_drop(&node->copy);
    rec_file_rest(node->copy);
}

static bool is_code(struct rec_node *node)
{
    Elf32_Ehdr header;
    return rec_host_read(rec_content_reader(node), &header, sizeof header, 0) == sizeof header &&
           memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
           (header.e_type == ET_EXEC || header.e_type == ET_DYN);
}

void rec_content_prepare_removal(struct rec_fs *fs, struct rec_node *node)
{
    rec_content_host_descriptor(node); /* while the name still leads to it */
    bool was_opened = node->sha256 || node->new_data;
    if (S_ISREG(node->mode) && was_opened && !node->retained && node->links.length == 1 &&
        fs->nretained < MAX_RETAINED_FILES && is_code(node)) {
        node->retained = true;
        fs->nretained++;
    }
    rec_content_settle(node);
}

int64_t rec_content_read(struct rec_node *node, void *data, size_t nbytes, uint64_t offset)
{
    int fd = offset <= INT64_MAX ? rec_content_reader(node) : -EINVAL;
    if (fd < 0 || offset >= (uint64_t)node->nbytes)
        return MIN(fd, 0);
    nbytes = MIN(nbytes, node->nbytes - offset);
    size_t done = 0;
    for (int64_t got = 1; got > 0 && done < nbytes; done += got) {
        size_t room = nbytes - done;
        int64_t at = rec_shifts_find(node->shifts, offset + done, &room);
        if ((got = rec_host_read(fd, (char *)data + done, room, at)) < 0)
            return got;
    }
    rec_version_watch(node);
    node->was_unsteady |= node->version.is_outdated && !node->copy;
    return done;
}
