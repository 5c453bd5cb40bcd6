/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "change.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "content.h"
#include "host.h"
#include "report.h"

/* The entry, in use or free, that the guest may change under this name. */
static int claim(struct rec_fs *fs, struct rec_name name, struct rec_entry **entry)
{
    struct rec_node *dir = rec_node_real(name.dir.node);
    if (rec_tree_reserved(fs, name.dir, name.text).node)
        return -EBUSY;
    if (dir->masked)
        return -EACCES;
    int error = rec_tree_load(fs, dir, name.text, entry);
    if (error && error != -ENOENT)
        return error;
    *entry = rec_entry_get(dir, name.text);
    rec_entry_mark_named(*entry, name.dir.branch);
    return 0;
}

static int claim_free(struct rec_fs *fs, struct rec_name name, struct rec_entry **entry)
{
    int error = claim(fs, name, entry);
    if (error)
        return error == -EBUSY ? -EEXIST : error;
    return (*entry)->hidden ? -EACCES : (*entry)->node ? -EEXIST : 0;
}

static int claim_used(struct rec_fs *fs, struct rec_name name, struct rec_entry **entry)
{
    int error = claim(fs, name, entry);
    if (error)
        return error;
    return !(*entry)->node ? -ENOENT : (*entry)->node->pinned ? -EBUSY : 0;
}

static void outdate_other_branches(struct rec_node *node, unsigned branch)
{
    node->stale_branches |= node->cached_branches & ~(1u << branch);
}

/* Records a change that has succeeded. */
static void assign(struct rec_fs *fs, struct rec_name name, struct rec_entry *entry,
                   struct rec_node *node)
{
    struct rec_node *old = entry->node;
    rec_entry_set(entry, node);
    rec_report_change(fs, entry);
    name.dir.node->mtime = name.dir.node->ctime = fs->now;
    if (old && rec_node_is_removed(old)) {
        outdate_other_branches(old, name.dir.branch);
        rec_node_unshare(fs, old);
        rec_content_settle(old);
    }
}

/* Sets `*file` for a regular file. */
static int make_storage(const struct rec_entry *entry, mode_t mode, const char *target,
                        struct rec_file **file)
{
    if (!rec_entry_is_through(entry))
        return S_ISREG(mode) ? rec_file_new_unnamed(file) : 0;
    g_autofree char *path = rec_entry_host_path(entry);
    return S_ISREG(mode) ? rec_host_create(path, mode, file) : rec_host_make(path, mode, target);
}

/* A set-gid directory passes its group on, and to directories that bit too. */
static void set_first_owner(const struct rec_fs *fs, struct rec_node *node, struct rec_node *dir)
{
    node->owner = fs->caller;
    if (fs->has_owners && (dir->mode & S_ISGID)) {
        node->owner.gid = rec_node_real(dir)->owner.gid;
        node->mode |= S_ISDIR(node->mode) ? S_ISGID : 0;
    }
}

int rec_change_make(struct rec_fs *fs, struct rec_name name, mode_t mode, const char *target,
                    struct rec_node **made)
{
    struct rec_entry *entry;
    struct rec_file *file = NULL;
    int error = claim_free(fs, name, &entry);
    if (error || (error = make_storage(entry, mode, target, &file)))
        return error;
    struct rec_node *node = *made = rec_node_new(fs, mode & (S_IFMT | ALLPERMS));
    node->through = rec_entry_is_through(entry);
    set_first_owner(fs, node, name.dir.node);
    node->new_data = true;
    node->target = g_strdup(target);
    node->nbytes = target ? strlen(target) : 0;
    rec_node_set_times(node, fs->now);
    if (file && node->through)
        rec_content_adopt(node, file);
    else
        node->copy = file;
    assign(fs, name, entry, node);
    return 0;
}

int rec_change_link(struct rec_fs *fs, struct rec_node *node, struct rec_name name)
{
    if (S_ISDIR(node->mode) || node->pinned || node->special)
        return -EPERM;
    struct rec_entry *entry;
    int error = rec_node_is_removed(node) ? -ENOENT : claim_free(fs, name, &entry);
    if (error)
        return error;
    if (node->through != rec_entry_is_through(entry))
        return -EXDEV;
    if (node->through) {
        g_autofree char *from = rec_node_host_path(node), *to = rec_entry_host_path(entry);
        error = rec_host_link(from, to);
    }
    if (!error)
        assign(fs, name, entry, node);
    return error;
}

/* Whether `node` can be removed, or replaced, by a call that expects this kind of file. */
static int prepare_removal(struct rec_fs *fs, struct rec_node *node, bool is_directory)
{
    if (S_ISDIR(node->mode) != is_directory)
        return is_directory ? -ENOTDIR : -EISDIR;
    rec_content_prepare_removal(fs, node);
    if (!is_directory || node->through)
        return 0;
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    int error = rec_tree_list(fs, (struct rec_position){ node, REC_ROOT_BRANCH }, entries);
    return error ? error : entries->len ? -ENOTEMPTY : 0;
}

int rec_change_remove(struct rec_fs *fs, struct rec_name name, bool is_directory)
{
    struct rec_entry *entry;
    int error = claim_used(fs, name, &entry);
    if (!error)
        error = prepare_removal(fs, entry->node, is_directory);
    if (!error && rec_entry_is_through(entry)) {
        g_autofree char *path = rec_entry_host_path(entry);
        error = rec_host_remove(path, is_directory);
    }
    if (!error)
        assign(fs, name, entry, NULL);
    return error;
}

/* The guest's made-up times would mislead the host's tools, such as make. */
static struct timespec time_for_host(const struct rec_fs *fs, struct timespec time)
{
    if (time.tv_nsec == UTIME_OMIT || rec_time_is_fixed(time))
        return (struct timespec){ .tv_nsec = UTIME_OMIT };
    if (rec_time_is_by_guest_clock(fs, time))
        return (struct timespec){ .tv_nsec = UTIME_NOW };
    return rec_times_restore(fs, time);
}

static int set_host_times(const struct rec_fs *fs, const char *path, int fd, struct timespec atime,
                          struct timespec mtime)
{
    struct timespec times[] = { time_for_host(fs, atime), time_for_host(fs, mtime) };
    return rec_host_set_times(path, fd, times);
}

static int move_to_host(struct rec_fs *fs, struct rec_node *node, const char *path)
{
    if (node->target)
        return rec_host_install_symlink(path, node->target);
    struct rec_file *file;
    int error = rec_content_update(fs, node, false);
    int from = error ? error : rec_content_reader(node);
    if ((error = from < 0 ? from : rec_host_install_copy(path, from, node->mode, &file)))
        return error;
    set_host_times(fs, NULL, rec_file_descriptor(file, true), node->atime, node->mtime);
    rec_content_adopt(node, file);
    return 0;
}

static int move_from_host(struct rec_fs *fs, struct rec_node *node, const char *path)
{
    int error = node->target ? 0 : rec_content_detach(fs, node, true);
    if (!error && (error = rec_host_remove(path, false)))
        rec_file_drop(&node->copy);
    return error;
}

/* Copies a file into or out of the writable folders. It stays the same node, open or not. */
static int move_across(struct rec_fs *fs, struct rec_entry *from, struct rec_entry *to)
{
    struct rec_node *node = from->node;
    if (!(S_ISREG(node->mode) || S_ISLNK(node->mode)) || node->special || node->links.length > 1)
        return -EXDEV;
    g_autofree char *path = rec_entry_host_path(node->through ? from : to);
    int error = node->through ? move_from_host(fs, node, path) : move_to_host(fs, node, path);
    if (!error) {
        node->through = !node->through;
        g_clear_pointer(&node->origin, g_free);
        rec_node_unshare(fs, node);
    }
    rec_content_settle(node);
    return error;
}

static int move_storage(struct rec_fs *fs, struct rec_entry *from, struct rec_entry *to,
                        unsigned flags)
{
    if (rec_entry_is_through(from) != rec_entry_is_through(to))
        return flags & RENAME_EXCHANGE ? -EXDEV : move_across(fs, from, to);
    if (!rec_entry_is_through(from))
        return 0;
    g_autofree char *from_path = rec_entry_host_path(from), *to_path = rec_entry_host_path(to);
    /* RENAME_NOREPLACE has been checked, and not every host file system knows it. */
    return rec_host_rename(from_path, to_path, flags & RENAME_EXCHANGE);
}

/* The guest's kernel cannot check this when the two names are on different branches. */
static bool contains(const struct rec_node *outer, const struct rec_node *dir)
{
    while (dir && dir != outer)
        dir = rec_node_parent(dir);
    return dir != NULL;
}

static int check_destination(struct rec_fs *fs, const struct rec_entry *from,
                             const struct rec_entry *to, unsigned flags)
{
    if (to->hidden)
        return -EACCES;
    if (contains(from->node, to->dir))
        return -EINVAL;
    if (!to->node)
        return flags & RENAME_EXCHANGE ? -ENOENT : 0;
    if (flags & RENAME_NOREPLACE)
        return -EEXIST;
    if (to->node->pinned)
        return -EBUSY;
    if (flags & RENAME_EXCHANGE)
        return contains(to->node, from->dir) ? -EINVAL : 0;
    return to->node == from->node ? 0 : prepare_removal(fs, to->node, S_ISDIR(from->node->mode));
}

int rec_change_rename(struct rec_fs *fs, struct rec_name from, struct rec_name to, unsigned flags)
{
    if (flags != 0 && flags != RENAME_NOREPLACE && flags != RENAME_EXCHANGE)
        return -EINVAL;
    struct rec_entry *source, *destination;
    int error = claim_used(fs, from, &source);
    if (!error)
        error = claim(fs, to, &destination);
    if (!error)
        error = check_destination(fs, source, destination, flags);
    if (error || source->node == destination->node)
        return error;
    error = move_storage(fs, source, destination, flags);
    if (error)
        return error;
    struct rec_node *moved = source->node;
    struct rec_node *exchanged = flags & RENAME_EXCHANGE ? destination->node : NULL;
    outdate_other_branches(moved, from.dir.branch);
    if (exchanged) {
        outdate_other_branches(exchanged, to.dir.branch);
        rec_entry_set(destination, NULL); /* so that it is not taken for removed */
    }
    assign(fs, to, destination, moved);
    assign(fs, from, source, exchanged);
    return 0;
}

static void note_new_status(struct rec_fs *fs, struct rec_node *node)
{
    node->new_status = true;
    rec_report_change(fs, rec_node_entry(node));
}

int rec_change_mode(struct rec_fs *fs, struct rec_node *node, mode_t mode)
{
    struct rec_node *real = rec_node_real(node);
    if (S_ISLNK(real->mode) || real->special || real == fs->stdin_file)
        return -EPERM;
    if (real->through) {
        g_autofree char *path = rec_node_host_path(real);
        int error = rec_host_set_mode(path, rec_content_host_descriptor(real), mode);
        if (error)
            return error;
    }
    if ((real->mode ^ mode) & ALLPERMS)
        note_new_status(fs, real);
    real->mode = (real->mode & S_IFMT) | (mode & ALLPERMS);
    if (fs->has_owners)
        node->mode = real->mode;
    node->ctime = fs->now;
    return 0;
}

static void apply_time(const struct rec_fs *fs, struct timespec *field, struct timespec time)
{
    if (time.tv_nsec != UTIME_OMIT)
        *field = time.tv_nsec == UTIME_NOW ? fs->now : time;
}

int rec_change_times(struct rec_fs *fs, struct rec_node *node, const struct timespec times[2])
{
    struct rec_node *real = rec_node_real(node);
    if (real->through) {
        g_autofree char *path = rec_node_host_path(real);
        int error = set_host_times(fs, path, rec_content_host_descriptor(real), times[0], times[1]);
        if (error)
            return error;
        real->version.lacks_mtime = true;
    }
    apply_time(fs, &node->atime, times[0]);
    apply_time(fs, &node->mtime, times[1]);
    node->ctime = fs->now;
    if (!S_ISDIR(node->mode) && times[1].tv_nsec != UTIME_OMIT)
        note_new_status(fs, node);
    return 0;
}
