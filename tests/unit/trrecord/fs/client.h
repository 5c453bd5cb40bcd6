/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Plays the guest's kernel against a server in a scratch directory, which holds "proj" (the
 * working directory), "extra" (writable) and "data" (neither). Guest paths that are not absolute
 * start in "proj", and may begin with "../"; host paths start in the scratch directory.
 */
#ifndef TESTS_UNIT_TRRECORD_FS_CLIENT_H
#define TESTS_UNIT_TRRECORD_FS_CLIENT_H

#include <errno.h>
#include <fcntl.h>
#include <linux/fuse.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

#include "trrecord/fs/fs.h"

#define NOW (TR_GUEST_START_TIME + 5)
#define OK(call) assert_int_equal(call, 0)
#define SAME assert_string_equal
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
#define IN(type, ...) &(struct type){ __VA_ARGS__ }, sizeof(struct type)

extern struct rec_fs *fs;
extern char *scratch;
extern GByteArray *transcript; /* every reply since the server started */
extern size_t reply_nbytes;    /* of `reply.body` */
extern struct reply {
    struct fuse_out_header header;
    union {
        char body[TR_FS_MAX_MESSAGE_NBYTES - sizeof(struct fuse_out_header)];
        struct fuse_attr_out attr;
        struct fuse_open_out open;
        struct {
            struct fuse_entry_out entry;
            struct fuse_open_out created;
        };
    };
} reply;

int set_up(void **state);
int tear_down(void **state);
void restart(const char *working_dir, int stdin_fd);

/* Returned strings last until the test ends. */
const char *keep(char *text);
const char *host(const char *path);
void host_write(const char *path, const char *text);
const char *host_read(const char *path); /* "(none)" if it cannot be read */
struct stat host_stat(const char *path); /* zeros if it is not there */
const char *joined(GPtrArray *strings);  /* frees the array */
const char *read_and_close(int fd);

/* Functions that return int give the reply's error: 0 or a negative errno. */
int send_raw(const void *message, size_t nbytes);
int ask(uint32_t opcode, uint64_t nodeid, const void *fixed, size_t fixed_nbytes, const char *name,
        const char *second_name);
int ask_about(uint32_t opcode, const char *path, const void *fixed, size_t fixed_nbytes);
int look_up(const char *path);
uint64_t id_of(const char *path);
struct fuse_attr attributes_of(const char *path);
uint64_t open_file(const char *path, unsigned flags);
uint64_t create_file(const char *path, unsigned flags, mode_t mode);
int write_at(uint64_t handle, uint64_t offset, const char *text);
const char *read_handle(uint64_t handle);
void release(uint64_t handle);
const char *get(const char *path);
void put(const char *path, const char *text);
int make_dir(const char *path);
int make_symlink(const char *path, const char *target);
int make_link(const char *from, const char *to);
int move(const char *from, const char *to, unsigned flags);
int remove_file(const char *path);
int remove_dir(const char *path);
const char *list_from(uint64_t handle, uint64_t offset, uint32_t nbytes);
const char *list(const char *path);

#endif
