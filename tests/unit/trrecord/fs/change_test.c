/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Changes reach the host in the writable places, and stay in the guest elsewhere. */
#include "client.h"

#define LOST(expected) SAME(joined(rec_fs_lost_changes(fs)), expected)

static int set_mtime(const char *path, uint64_t seconds)
{
    return ask_about(FUSE_SETATTR, path,
                     IN(fuse_setattr_in, .valid = FATTR_MTIME, .mtime = seconds));
}

static int set_mode(const char *path, mode_t mode)
{
    return ask_about(FUSE_SETATTR, path, IN(fuse_setattr_in, .valid = FATTR_MODE, .mode = mode));
}

static void writes_reach_the_host_at_once(void **state G_GNUC_UNUSED)
{
    uint64_t handle = create_file("new", O_WRONLY, 0666);
    OK(write_at(handle, 0, "hello"));
    SAME(host_read("proj/new"), "hello");
    assert_int_equal(host_stat("proj/new").st_mode, S_IFREG | 0644);
    assert_int_equal(attributes_of("new").mode, S_IFREG | 0666);
    OK(ask(FUSE_FALLOCATE, 0, IN(fuse_fallocate_in, .fh = handle, .length = 9), NULL, NULL));
    OK(ask(FUSE_FSYNC, 0, IN(fuse_fsync_in, .fh = handle), NULL, NULL));
    assert_int_equal(host_stat("proj/new").st_size, 9);
    OK(ask_about(FUSE_SETATTR, "in", IN(fuse_setattr_in, .valid = FATTR_SIZE, .size = 2)));
    SAME(host_read("proj/in"), "in");
    put("../extra/x", "relative");
    put(host("proj/y"), "absolute");
    SAME(host_read("extra/x"), "relative");
    SAME(host_read("proj/y"), "absolute");
    LOST("");
}

static void names_change_on_the_host(void **state G_GNUC_UNUSED)
{
    OK(make_dir("d"));
    OK(make_link("in", "d/hard"));
    OK(make_symlink("d/soft", "hard"));
    OK(move("d", "e", 0));
    assert_int_equal(attributes_of("in").nlink, 2);
    OK(remove_file("in"));
    OK(set_mode("e/hard", 0700));
    put("e/hard", "changed");
    SAME(host_read("proj/e/soft"), "changed");
    assert_int_equal(host_stat("proj/e/hard").st_mode, S_IFREG | 0700);
    assert_int_equal(remove_dir("e"), -ENOTEMPTY);
    OK(remove_file("e/hard"));
    OK(remove_file("e/soft"));
    OK(remove_dir("e"));
    assert_int_equal(host_stat("proj/e").st_mode | host_stat("proj/in").st_mode, 0);
}

static void rename_flags_work_on_both_sides(void **state G_GNUC_UNUSED)
{
    static const char *const pairs[][2] = { { "p", "q" }, { "../data/p", "../data/q" } };
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        const char *p = pairs[i][0], *q = pairs[i][1];
        put(p, "first");
        assert_int_equal(move(p, q, RENAME_EXCHANGE), -ENOENT);
        put(q, "second");
        assert_int_equal(move(p, q, RENAME_NOREPLACE), -EEXIST);
        assert_int_equal(move(p, q, RENAME_WHITEOUT), -EINVAL);
        OK(move(p, q, RENAME_EXCHANGE));
        SAME(get(p), "second");
        SAME(get(q), "first");
    }
    SAME(host_read("proj/p"), "second");
}

static void other_changes_stay_in_the_guest(void **state G_GNUC_UNUSED)
{
    uint64_t reader = open_file("../data/a", O_RDONLY);
    OK(write_at(open_file("../data/a", O_WRONLY), 1, "LP"));
    SAME(read_handle(reader), "aLPha");
    OK(move("../data/sub", "../data/moved", 0));
    SAME(get("../data/moved/b"), "beta");
    assert_int_equal(remove_dir("../data/moved"), -ENOTEMPTY);
    OK(make_dir("../data/sub"));
    SAME(list("../data/sub"), "");
    OK(ask_about(FUSE_MKNOD, "../data/pipe", IN(fuse_mknod_in, .mode = S_IFIFO | 0600)));
    assert_int_equal(attributes_of("../data/pipe").mode, S_IFIFO | 0600);
    SAME(list("../data"), "a,moved,pipe,sub");
    SAME(host_read("data/a"), "alpha");
    SAME(host_read("data/sub/b"), "beta");
    assert_int_equal(host_stat("data/moved").st_mode | host_stat("data/pipe").st_mode, 0);
    LOST("../data/a,../data/moved,../data/sub");
}

static void files_are_renamed_across_the_border(void **state G_GNUC_UNUSED)
{
    uint64_t handle = create_file("/tmp/fs-test-draft", O_RDWR | O_EXCL, 0600);
    uint64_t id = reply.entry.nodeid;
    OK(write_at(handle, 0, "one"));
    OK(move("/tmp/fs-test-draft", "in", 0));
    OK(write_at(handle, 3, " two"));
    SAME(host_read("proj/in"), "one two");
    assert_int_equal(id_of("in"), id);
    OK(make_symlink("../data/soft", "in"));
    OK(move("../data/soft", "soft", 0));
    SAME(host_read("proj/soft"), "one two");
    LOST("");
    OK(move("in", "../data/in", 0));
    OK(write_at(handle, 0, "ONE"));
    SAME(get("../data/in"), "ONE two");
    assert_int_equal(host_stat("proj/in").st_mode | host_stat("data/in").st_mode, 0);
    LOST("../data/in");
    assert_int_equal(move("../data/sub", "sub", 0), -EXDEV);
    assert_int_equal(move("../data/a", "soft", RENAME_EXCHANGE), -EXDEV);
}

static void unlinked_files_work_while_open(void **state G_GNUC_UNUSED)
{
    static const char *const paths[] = { "in", "../data/a" };
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        uint64_t id = id_of(paths[i]), reader = open_file(paths[i], O_RDONLY);
        OK(remove_file(paths[i]));
        assert_int_equal(look_up(paths[i]), -ENOENT);
        OK(ask(FUSE_OPEN, id, IN(fuse_open_in, .flags = O_WRONLY), NULL, NULL));
        OK(write_at(reply.open.fh, 0, "still here"));
        OK(ask(FUSE_SETATTR, id, IN(fuse_setattr_in, .valid = FATTR_MODE, .mode = 0600), NULL,
               NULL));
        assert_int_equal(reply.attr.attr.nlink, 0);
        SAME(read_handle(reader), "still here");
    }
    SAME(host_read("data/a"), "alpha");
}

static void only_lasting_changes_are_reported(void **state G_GNUC_UNUSED)
{
    put("/tmp/fs-test-gone", "x");
    OK(remove_file("/tmp/fs-test-gone"));
    put("/tmp/perf-987654321.map", "x");
    release(create_file("/tmp/fs-test-Ab3xQ9", O_RDWR | O_EXCL, 0600));
    release(open_file("../data/a", O_RDWR));
    OK(move("../data/a", "../data/z", 0));
    OK(move("../data/z", "../data/a", 0));
    LOST("");
    put("/tmp/fs-test-out.txt", "x");
    OK(move("/tmp/fs-test-Ab3xQ9", "/tmp/fs-test-result", 0));
    OK(set_mode("../data/a", 0600));
    OK(remove_file("../data/sub/b"));
    LOST("../data/a,/tmp/fs-test-out.txt,/tmp/fs-test-result,../data/sub/b");
    OK(remove_dir("../data/sub"));
    LOST("../data/a,/tmp/fs-test-out.txt,/tmp/fs-test-result,../data/sub");
}

static void perf_maps_are_the_guests_own(void **state G_GNUC_UNUSED)
{
    const char *name = keep(g_strdup_printf("perf-%d.map", 900000000 + getpid()));
    const char *path = keep(g_strconcat("/tmp/", name, NULL));
    assert_true(g_file_set_contents(path, "stale", -1, NULL));
    const char *working_dirs[] = { host("proj"), "/tmp" };
    for (size_t i = 0; i < G_N_ELEMENTS(working_dirs); i++) {
        restart(working_dirs[i], -1);
        assert_int_equal(look_up(path), -ENOENT);
        assert_null(strstr(list("/tmp"), name));
        put(path, "fresh");
        SAME(read_and_close(rec_fs_open_path(fs, path)), "fresh");
        g_autoptr(GArray) pids = rec_fs_perf_maps(fs);
        assert_int_equal(pids->len, 1);
        assert_int_equal(g_array_index(pids, uint32_t, 0), 900000000 + getpid());
        LOST("");
        OK(remove_file(path));
        assert_int_equal(look_up(path), -ENOENT);
        SAME(read_and_close(open(path, O_RDONLY)), "stale");
    }
    OK(unlink(path));
}

static void made_up_times_stay_off_the_host(void **state G_GNUC_UNUSED)
{
    time_t start = host_stat("proj/in").st_mtime;
    put("in", "x");
    assert_int_equal(attributes_of("in").mtime, NOW);
    OK(set_mtime("in", TR_GUEST_FILE_TIME));
    assert_int_equal(reply.attr.attr.mtime, TR_GUEST_FILE_TIME);
    assert_true(host_stat("proj/in").st_mtime >= start);
    OK(set_mtime("in", 1000));
    assert_int_equal(host_stat("proj/in").st_mtime, 1000);
    OK(set_mtime("in", NOW - 1));
    assert_true(host_stat("proj/in").st_mtime >= start);
}

static unsigned count_descriptors(void)
{
    g_autoptr(GDir) dir = g_dir_open("/proc/self/fd", 0, NULL);
    unsigned count = 0;
    while (g_dir_read_name(dir))
        count++;
    return count;
}

static void closed_files_hold_no_descriptor(void **state G_GNUC_UNUSED)
{
    unsigned before = count_descriptors();
    put("new", get("../data/a"));
    put("../data/new", get("in"));
    OK(move("../data/new", "new", 0));
    put("../data/a", list("../data"));
    OK(remove_file("../data/a"));
    assert_int_equal(count_descriptors(), before);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(writes_reach_the_host_at_once),       TEST(names_change_on_the_host),
        TEST(rename_flags_work_on_both_sides),     TEST(other_changes_stay_in_the_guest),
        TEST(files_are_renamed_across_the_border), TEST(unlinked_files_work_while_open),
        TEST(only_lasting_changes_are_reported),   TEST(made_up_times_stay_off_the_host),
        TEST(closed_files_hold_no_descriptor),     TEST(perf_maps_are_the_guests_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
