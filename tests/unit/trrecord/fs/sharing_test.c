/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What happens when the host does not go along: other processes, limits and interrupts. */
#include "client.h"

#include <signal.h>
#include <sys/resource.h>

#include "trrecord/fs/host.h"

#define MAX_DESCRIPTORS 64
#define NFILES 200

static void host_append(const char *path, const char *text)
{
    FILE *file = fopen(host(path), "a");
    assert_non_null(file);
    assert_true(fputs(text, file) >= 0);
    OK(fclose(file));
}

static int append(uint64_t handle, const char *text)
{
    return ask(FUSE_WRITE, 0,
               IN(fuse_write_in, .fh = handle, .size = strlen(text), .flags = O_APPEND), text,
               NULL);
}

static int try_open(uint64_t id, unsigned flags)
{
    return ask(FUSE_OPEN, id, IN(fuse_open_in, .flags = flags), NULL, NULL);
}

static void the_halves_of_an_append_stay_together(void **state G_GNUC_UNUSED)
{
    host_write("proj/log", keep(g_strnfill(4094, '.')));
    uint64_t handle = open_file("log", O_WRONLY | O_APPEND);
    OK(append(handle, "mi"));
    host_append("proj/log", "theirs ");
    OK(append(handle, "ne"));
    SAME(host_read("proj/log") + 4094, "theirs mine");
}

static void a_descriptor_keeps_its_view_of_appends(void **state G_GNUC_UNUSED)
{
    uint64_t handle = open_file("in", O_RDWR | O_APPEND);
    host_append("proj/in", "1");
    OK(append(handle, "ab"));
    host_append("proj/in", "22");
    OK(append(handle, "cd"));
    OK(write_at(handle, 6, "BC"));
    SAME(read_handle(handle), "inputaBCd");
    SAME(host_read("proj/in"), "input1aB22Cd");
    OK(ask_about(FUSE_SETATTR, "in", IN(fuse_setattr_in, .valid = FATTR_SIZE, .size = 6)));
    SAME(host_read("proj/in"), "input1a");
    SAME(joined(rec_fs_unsteady_files(fs)), "in");
}

static void the_second_try_gets_the_file_that_the_first_found(void **state G_GNUC_UNUSED)
{
    uint64_t id = id_of("in");
    host_write("proj/new", "second");
    OK(rename(host("proj/new"), host("proj/in")));
    assert_int_equal(try_open(id, O_RDONLY), -ESTALE);
    host_write("proj/new", "the third");
    OK(rename(host("proj/new"), host("proj/in")));
    assert_int_equal(attributes_of("in").size, strlen("second"));
    uint64_t handle = open_file("in", O_RDONLY);
    assert_false(reply.open.open_flags & FOPEN_KEEP_CACHE);
    SAME(read_handle(handle), "second");
}

static void a_rename_across_the_border_takes_the_whole_file(void **state G_GNUC_UNUSED)
{
    OK(look_up("in"));
    OK(look_up("../data/a"));
    host_append("proj/in", " and more");
    host_append("data/a", " and more");
    OK(move("in", "../data/in", 0));
    OK(move("../data/a", "a", 0));
    SAME(get("../data/in"), "input and more");
    SAME(get("a"), "alpha and more");
}

static void only_unseen_failures_are_remembered(void **state G_GNUC_UNUSED)
{
    uint64_t written = create_file("written", O_RDWR, 0644);
    uint64_t mapped = create_file("mapped", O_RDWR, 0644);
    struct rlimit before;
    OK(getrlimit(RLIMIT_FSIZE, &before));
    OK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 2, before.rlim_max }));
    int write_error = write_at(written, 2, "text");
    int write_back_error = ask(
        FUSE_WRITE, 0, IN(fuse_write_in, .fh = mapped, .size = 4, .write_flags = FUSE_WRITE_CACHE),
        "text", NULL);
    OK(setrlimit(RLIMIT_FSIZE, &before));
    assert_int_equal(write_error, -EFBIG);
    assert_int_equal(write_back_error, -EFBIG);
    SAME(joined(rec_fs_failed_writes(fs)), "mapped (File too large)");
}

static bool always(void)
{
    return true;
}

static void an_interrupt_ends_hashes_and_copies(void **state G_GNUC_UNUSED)
{
    char sha256[65];
    host_write("data/large", keep(g_strnfill(2 << 20, 'x')));
    rec_host_stop_when(always);
    uint64_t handle = open_file("../data/large", O_RDWR);
    SAME(joined(rec_fs_inputs(fs)), "");
    OK(close(rec_fs_open_inode(fs, attributes_of("../data/large").ino, sha256)));
    SAME(sha256, "");
    assert_int_equal(write_at(handle, 0, "y"), -EINTR);
    assert_int_equal(move("../data/large", "large", 0), -EINTR);
    SAME(list("."), "in");
}

static const char *numbered(const char *prefix, int number)
{
    return keep(g_strdup_printf("%s%d", prefix, number));
}

static void open_files_outnumber_descriptors(void **state G_GNUC_UNUSED)
{
    uint64_t handles[NFILES];
    OK(make_dir("d"));
    for (int i = 0; i < NFILES; i++) {
        handles[i] = create_file(numbered(i % 2 ? "d/" : "../data/", i), O_RDWR, 0644);
        OK(write_at(handles[i], 0, numbered("file ", i)));
    }
    OK(move("d", "e", 0));
    for (int i = 3; i < NFILES; i += 2)
        OK(remove_file(numbered("e/", i)));
    for (int i = 0; i < NFILES; i++)
        OK(write_at(handles[i], 0, "F"));
    for (int i = 0; i < NFILES; i++)
        SAME(read_handle(handles[i]), numbered("File ", i));
    SAME(host_read("proj/e/1"), "File 1");
}

static void another_file_never_stands_in_for_an_open_one(void **state G_GNUC_UNUSED)
{
    uint64_t handle = open_file("in", O_RDWR);
    for (int i = 0; i < NFILES; i++)
        create_file(numbered("", i), O_RDWR, 0644);
    OK(rename(host("data/a"), host("proj/in")));
    assert_int_equal(write_at(handle, 0, "x"), -ESTALE);
    SAME(host_read("proj/in"), "alpha");
}

static uint32_t owner_after_chown(void)
{
    OK(ask_about(FUSE_SETATTR, "in", IN(fuse_setattr_in, .valid = FATTR_UID, .uid = 7)));
    return reply.attr.attr.uid;
}

static void a_bundles_older_init_sees_only_root(void **state G_GNUC_UNUSED)
{
    assert_int_equal(owner_after_chown(), 0);
    OK(ask(TR_FS_USE_OWNERS, 0, NULL, 0, NULL, NULL));
    assert_int_equal(owner_after_chown(), 7);
}

int main(void)
{
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){ MAX_DESCRIPTORS, MAX_DESCRIPTORS });
    const struct CMUnitTest tests[] = {
        TEST(the_halves_of_an_append_stay_together),
        TEST(a_descriptor_keeps_its_view_of_appends),
        TEST(the_second_try_gets_the_file_that_the_first_found),
        TEST(a_rename_across_the_border_takes_the_whole_file),
        TEST(only_unseen_failures_are_remembered),
        TEST(an_interrupt_ends_hashes_and_copies),
        TEST(open_files_outnumber_descriptors),
        TEST(another_file_never_stands_in_for_an_open_one),
        TEST(a_bundles_older_init_sees_only_root),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
