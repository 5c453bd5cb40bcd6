/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "client.h"

#include <ftw.h>
#include <stdlib.h>

struct rec_fs *fs;
char *scratch;
GByteArray *transcript;
size_t reply_nbytes;
struct reply reply;
static GPtrArray *kept;

const char *keep(char *text)
{
    g_ptr_array_add(kept, text);
    return text;
}

const char *host(const char *path)
{
    return keep(g_build_filename(scratch, path, NULL));
}

void host_write(const char *path, const char *text)
{
    assert_int_equal(g_mkdir_with_parents(keep(g_path_get_dirname(host(path))), 0755), 0);
    assert_true(g_file_set_contents_full(host(path), text, -1, 0, 0644, NULL));
}

const char *host_read(const char *path)
{
    char *text;
    return g_file_get_contents(host(path), &text, NULL, NULL) ? keep(text) : "(none)";
}

struct stat host_stat(const char *path)
{
    struct stat status;
    return lstat(host(path), &status) == 0 ? status : (struct stat){ 0 };
}

const char *joined(GPtrArray *strings)
{
    g_ptr_array_add(strings, NULL);
    char *text = g_strjoinv(",", (char **)strings->pdata);
    g_ptr_array_unref(strings);
    return keep(text);
}

const char *read_and_close(int fd)
{
    char text[256];
    assert_true(fd >= 0);
    ssize_t nbytes = read(fd, text, sizeof text);
    close(fd);
    return keep(g_strndup(text, MAX(nbytes, 0)));
}

void restart(const char *working_dir, int stdin_fd)
{
    rec_fs_free(fs);
    g_byte_array_set_size(transcript, 0);
    struct rec_fs_options options = {
        .working_dir = working_dir,
        .writable_dirs = (const char *[]){ host("extra"), NULL },
        .hidden_files =
            (const char *[]){ host("proj/trace.gz"), host("extra/out/trace.tmp"), NULL },
        .stdin_fd = stdin_fd,
    };
    char *error = NULL;
    fs = rec_fs_new(&options, &error);
    assert_non_null(fs);
}

int set_up(void **state G_GNUC_UNUSED)
{
    umask(022);
    kept = g_ptr_array_new_with_free_func(g_free);
    transcript = g_byte_array_new();
    scratch = realpath(keep(g_dir_make_tmp("fs-test-XXXXXX", NULL)), NULL);
    host_write("proj/in", "input");
    host_write("proj/trace.gz", "trace");
    host_write("extra/out/trace.tmp", "draft");
    host_write("data/a", "alpha");
    host_write("data/sub/b", "beta");
    restart(host("proj"), -1);
    return 0;
}

static int remove_one(const char *path, const struct stat *status G_GNUC_UNUSED,
                      int type G_GNUC_UNUSED, struct FTW *position G_GNUC_UNUSED)
{
    return remove(path);
}

int tear_down(void **state G_GNUC_UNUSED)
{
    g_clear_pointer(&fs, rec_fs_free);
    int result = nftw(scratch, remove_one, 16, FTW_DEPTH | FTW_PHYS);
    free(scratch);
    g_byte_array_unref(transcript);
    g_ptr_array_unref(kept);
    return result;
}

int send_raw(const void *message, size_t nbytes)
{
    /* A block of the exact size lets ASan see a read past the request's end. */
    g_autofree void *exact = g_memdup2(message, nbytes);
    size_t length = rec_fs_serve(fs, (struct timespec){ .tv_sec = NOW }, exact, nbytes, &reply);
    reply_nbytes = 0;
    if (length == 0)
        return 0;
    assert_int_equal(reply.header.len, length);
    assert_in_range(-reply.header.error, 0, 511); /* all that the kernel accepts */
    g_byte_array_append(transcript, (void *)&reply, length);
    reply_nbytes = length - sizeof reply.header;
    return reply.header.error;
}

int ask(uint32_t opcode, uint64_t nodeid, const void *fixed, size_t fixed_nbytes, const char *name,
        const char *second_name)
{
    g_autoptr(GByteArray) message = g_byte_array_new();
    struct fuse_in_header header = { .opcode = opcode, .nodeid = nodeid, .unique = 2 };
    g_byte_array_append(message, (void *)&header, sizeof header);
    if (fixed)
        g_byte_array_append(message, fixed, fixed_nbytes);
    if (name)
        g_byte_array_append(message, (void *)name, strlen(name) + (opcode != FUSE_WRITE));
    if (second_name)
        g_byte_array_append(message, (void *)second_name, strlen(second_name) + 1);
    ((struct fuse_in_header *)message->data)->len = message->len;
    return send_raw(message->data, message->len);
}

static int walk(const char *path, uint64_t *id)
{
    g_auto(GStrv) names = g_strsplit(keep(g_canonicalize_filename(path, TR_GUEST_CWD)) + 1, "/", 0);
    *id = FUSE_ROOT_ID;
    for (char **name = names; *name; name++) {
        int error = ask(FUSE_LOOKUP, *id, NULL, 0, *name, NULL);
        if (error || !reply.entry.nodeid)
            return error ? error : -ENOENT;
        *id = reply.entry.nodeid;
    }
    return 0;
}

int look_up(const char *path)
{
    uint64_t id;
    return walk(path, &id);
}

uint64_t id_of(const char *path)
{
    uint64_t id;
    assert_int_equal(walk(path, &id), 0);
    return id;
}

static uint64_t parent_of(const char *path)
{
    return id_of(keep(g_path_get_dirname(path)));
}

static const char *name_of(const char *path)
{
    return keep(g_path_get_basename(path));
}

int ask_about(uint32_t opcode, const char *path, const void *fixed, size_t fixed_nbytes)
{
    bool takes_name = opcode == FUSE_CREATE || opcode == FUSE_MKNOD || opcode == FUSE_MKDIR ||
                      opcode == FUSE_LINK || opcode == FUSE_UNLINK || opcode == FUSE_RMDIR;
    if (takes_name)
        return ask(opcode, parent_of(path), fixed, fixed_nbytes, name_of(path), NULL);
    return ask(opcode, id_of(path), fixed, fixed_nbytes, NULL, NULL);
}

struct fuse_attr attributes_of(const char *path)
{
    assert_int_equal(ask_about(FUSE_GETATTR, path, NULL, 0), 0);
    return reply.attr.attr;
}

uint64_t open_file(const char *path, unsigned flags)
{
    assert_int_equal(ask_about(FUSE_OPEN, path, IN(fuse_open_in, .flags = flags)), 0);
    return reply.open.fh;
}

uint64_t create_file(const char *path, unsigned flags, mode_t mode)
{
    assert_int_equal(
        ask_about(FUSE_CREATE, path, IN(fuse_create_in, .flags = flags, .mode = S_IFREG | mode)),
        0);
    return reply.created.fh;
}

int write_at(uint64_t handle, uint64_t offset, const char *text)
{
    return ask(FUSE_WRITE, 0,
               IN(fuse_write_in, .fh = handle, .offset = offset, .size = strlen(text)), text, NULL);
}

const char *read_handle(uint64_t handle)
{
    assert_int_equal(ask(FUSE_READ, 0, IN(fuse_read_in, .fh = handle, .size = 4096), NULL, NULL),
                     0);
    return keep(g_strndup(reply.body, reply_nbytes));
}

void release(uint64_t handle)
{
    assert_int_equal(ask(FUSE_RELEASE, 0, IN(fuse_release_in, .fh = handle), NULL, NULL), 0);
}

const char *get(const char *path)
{
    uint64_t handle = open_file(path, O_RDONLY);
    const char *text = read_handle(handle);
    release(handle);
    return text;
}

void put(const char *path, const char *text)
{
    uint64_t handle = look_up(path) == 0 ? open_file(path, O_WRONLY | O_TRUNC)
                                         : create_file(path, O_WRONLY, 0644);
    assert_int_equal(write_at(handle, 0, text), 0);
    release(handle);
}

int make_dir(const char *path)
{
    return ask_about(FUSE_MKDIR, path, IN(fuse_mkdir_in, .mode = 0755));
}

int make_symlink(const char *path, const char *target)
{
    return ask(FUSE_SYMLINK, parent_of(path), NULL, 0, name_of(path), target);
}

int make_link(const char *from, const char *to)
{
    return ask_about(FUSE_LINK, to, IN(fuse_link_in, .oldnodeid = id_of(from)));
}

int move(const char *from, const char *to, unsigned flags)
{
    uint64_t from_dir = parent_of(from), to_dir = parent_of(to);
    return ask(FUSE_RENAME2, from_dir, IN(fuse_rename2_in, .newdir = to_dir, .flags = flags),
               name_of(from), name_of(to));
}

int remove_file(const char *path)
{
    return ask_about(FUSE_UNLINK, path, NULL, 0);
}

int remove_dir(const char *path)
{
    return ask_about(FUSE_RMDIR, path, NULL, 0);
}

const char *list_from(uint64_t handle, uint64_t offset, uint32_t nbytes)
{
    struct fuse_read_in in = { .fh = handle, .offset = offset, .size = nbytes };
    assert_int_equal(ask(FUSE_READDIR, 0, &in, sizeof in, NULL, NULL), 0);
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (size_t at = 0; at < reply_nbytes;) {
        const struct fuse_dirent *dirent = (void *)(reply.body + at);
        assert_int_equal(dirent->off, ++offset);
        g_ptr_array_add(names, g_strndup(dirent->name, dirent->namelen));
        at += FUSE_DIRENT_SIZE(dirent);
    }
    return joined(names);
}

const char *list(const char *path)
{
    assert_int_equal(ask_about(FUSE_OPENDIR, path, IN(fuse_open_in, 0)), 0);
    uint64_t handle = reply.open.fh;
    const char *names = list_from(handle, 2, TR_FS_MAX_DATA_NBYTES);
    release(handle);
    return names;
}
