/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "file.h"

#include <fcntl.h>

#include "disk.h"

enum { READ, WRITE };

#define MAX_RESTING 32
#define MAX_RESTING_NBYTES (1 << 20) /* a larger file costs too much to move without need */
#define BLOCK_NBYTES 4096

/* The files that have descriptors, the one last used first. */
static GQueue active, resting;
/* The contents of the unnamed files that have none. */
static struct rec_spool shelf;
static unsigned nshelved;

static void enqueue(struct rec_file *file, GQueue *queue)
{
    if (file->queue)
        g_queue_unlink(file->queue, &file->link);
    file->queue = queue;
    if (queue)
        g_queue_push_head_link(queue, &file->link);
}

static void take_descriptor(struct rec_file *file, int fd)
{
    int access = fcntl(fd, F_GETFL) & O_ACCMODE;
    file->allows[READ] = access != O_WRONLY;
    file->allows[WRITE] = access != O_RDONLY;
    for (int i = READ; i <= WRITE; i++)
        file->fds[i] = file->allows[i] ? fd : -1;
    enqueue(file, &active);
}

static void close_pair(int fds[2], int *first_error)
{
    if (fds[READ] == fds[WRITE])
        fds[READ] = -1;
    rec_host_close(&fds[READ]);
    int error = rec_host_close(&fds[WRITE]);
    if (!*first_error)
        *first_error = error;
}

struct rec_file *rec_file_new(int fd)
{
    struct rec_file *file = g_new(struct rec_file, 1);
    *file = (struct rec_file){ .nrefs = 1, .link.data = file };
    take_descriptor(file, fd);
    return file;
}

int rec_file_adopt_unnamed(int fd, struct rec_file **file)
{
    if (fd < 0)
        return fd;
    *file = rec_file_new(fd);
    (*file)->is_unnamed = true;
    return 0;
}

int rec_file_new_unnamed(struct rec_file **file)
{
    return rec_file_adopt_unnamed(rec_host_create_unnamed(), file);
}

struct rec_file *rec_file_ref(struct rec_file *file)
{
    file->nrefs++;
    return file;
}

static int64_t whole_blocks(int64_t nbytes)
{
    return (nbytes + BLOCK_NBYTES - 1) / BLOCK_NBYTES * BLOCK_NBYTES;
}

static void leave_shelf(const struct rec_file *file)
{
    if (--nshelved == 0)
        rec_spool_clear(&shelf);
    else
        rec_host_allocate(shelf.fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                          file->shelved.offset, whole_blocks(file->shelved.nbytes));
}

static int shelve(struct rec_file *file)
{
    if (nshelved++ == 0)
        rec_spool_init(&shelf);
    int error = rec_spool_add_file(&shelf, file->fds[READ], &file->shelved);
    shelf.nbytes = whole_blocks(shelf.nbytes);
    if (error)
        leave_shelf(file);
    else
        file->is_unnamed = true;
    return error;
}

static int unshelve(struct rec_file *file)
{
    int fd = rec_spool_extract(&shelf, &file->shelved);
    if (fd < 0)
        return fd;
    leave_shelf(file);
    take_descriptor(file, fd);
    return 0;
}

int rec_file_drop(struct rec_file **pointer)
{
    struct rec_file *file = g_steal_pointer(pointer);
    if (!file || --file->nrefs)
        return 0;
    if (!file->queue && file->is_unnamed)
        leave_shelf(file);
    enqueue(file, NULL);
    int error = file->close_error;
    close_pair(file->fds, &error);
    g_free(file);
    return error;
}

static int open_again(const struct rec_file *file, const char *path, bool for_writing)
{
    struct stat status;
    int fd = path ? rec_disk_open(path, for_writing) : -ENOENT;
    if (fd < 0 ||
        (fstat(fd, &status) == 0 && status.st_dev == file->device && status.st_ino == file->inode))
        return fd;
    rec_host_close(&fd);
    return -ESTALE;
}

static int find_again(const struct rec_file *file, int fds[2])
{
    g_autofree char *path = file->locate ? file->locate(file->owner) : NULL;
    int error = 0;
    for (int i = READ; i <= WRITE && !error; i++) {
        if (file->allows[i]) {
            fds[i] = open_again(file, path, i == WRITE);
            error = MIN(fds[i], 0);
        }
    }
    if (error)
        close_pair(fds, &error);
    return error;
}

static int revive(struct rec_file *file)
{
    int error = file->queue ? 0 : file->is_unnamed ? unshelve(file) : find_again(file, file->fds);
    if (!error)
        enqueue(file, &active);
    return error;
}

int rec_file_any_descriptor(struct rec_file *file)
{
    int error = revive(file);
    return error ? error : MAX(file->fds[READ], file->fds[WRITE]);
}

int rec_file_descriptor(struct rec_file *file, bool for_writing)
{
    int error = revive(file);
    return error ? error : file->allows[for_writing] ? file->fds[for_writing] : -EBADF;
}

int rec_file_allow(struct rec_file *file, bool for_writing)
{
    int fd = rec_file_any_descriptor(file);
    if (fd < 0 || file->allows[for_writing])
        return MIN(fd, 0);
    if ((fd = rec_disk_reopen(fd, for_writing)) < 0)
        return fd;
    file->fds[for_writing] = fd;
    file->allows[for_writing] = true;
    return 0;
}

void rec_file_rest(struct rec_file *file)
{
    if (file && file->queue == &active &&
        rec_host_size(MAX(file->fds[READ], file->fds[WRITE])) <= MAX_RESTING_NBYTES)
        enqueue(file, &resting);
}

/* A file with a name must be found by it: a change of mode, for one, may have closed that way. */
static bool can_return(struct rec_file *file)
{
    struct stat status;
    if (file->is_shared || fstat(rec_file_any_descriptor(file), &status) != 0)
        return false;
    if (file->is_unnamed || status.st_nlink == 0)
        return rec_file_allow(file, false) == 0 && shelve(file) == 0;
    file->device = status.st_dev;
    file->inode = status.st_ino;
    int fds[] = { -1, -1 }, error = find_again(file, fds);
    close_pair(fds, &error);
    return !error;
}

static void trim(GQueue *queue, unsigned room)
{
    for (unsigned ntries = queue->length; ntries > 0 && queue->length > room; ntries--) {
        struct rec_file *file = g_queue_peek_tail(queue);
        bool lets_go = can_return(file);
        if (lets_go)
            close_pair(file->fds, &file->close_error);
        enqueue(file, lets_go ? NULL : &active);
    }
}

void rec_files_trim(void)
{
    /* A file may have two descriptors, and the rest of the program needs some. */
    unsigned room = rec_host_max_descriptors() / 4;
    trim(&resting, MIN(room / 4, MAX_RESTING));
    trim(&active, room);
}
