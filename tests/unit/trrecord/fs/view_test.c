/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the guest sees, and that it does not depend on the host's state. */
#include "client.h"

/* From FIPS 180-2. */
#define SHA256_OF_ABC "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
#define SYSTEM_FILE "/usr/include/stdio.h"

static void the_chain_shows_the_ancestors(void **state G_GNUC_UNUSED)
{
    SAME(get("../data/a"), "alpha");
    SAME(list(".."), "data,extra,proj");
    SAME(list("/@"), list("/"));
    assert_null(strchr(list("/"), '@'));
    assert_int_equal(id_of("in"), id_of("../proj/in"));
    assert_int_equal(id_of("in"), id_of(host("proj/in")));
    assert_int_not_equal(id_of("../data"), id_of(host("data")));
    assert_int_equal(attributes_of("../data").ino, attributes_of(host("data")).ino);
}

static void mount_points_are_empty(void **state G_GNUC_UNUSED)
{
    SAME(list("/proc"), "");
    SAME(list("/sys"), "");
    SAME(list("/dev"), "");
    assert_int_equal(look_up("/@/dev/null"), -ENOENT);
}

static void a_working_directory_under_dev_works(void **state G_GNUC_UNUSED)
{
    char dir[] = "/dev/shm/fs-test-XXXXXX";
    assert_non_null(g_mkdtemp(dir));
    restart(dir, -1);
    put("x", "text");
    OK(unlink(keep(g_build_filename(dir, "x", NULL))));
    OK(rmdir(dir));
    SAME(list("/dev"), "");
}

static void listings_can_be_resumed_and_rewound(void **state G_GNUC_UNUSED)
{
    OK(ask_about(FUSE_OPENDIR, "../data", IN(fuse_open_in, 0)));
    uint64_t handle = reply.open.fh;
    SAME(list_from(handle, 0, 100), ".,..,a");
    OK(remove_file("../data/a"));
    SAME(list_from(handle, 3, 100), "sub");
    SAME(list_from(handle, 4, 100), "");
    SAME(list_from(handle, 0, 4096), ".,..,sub");
}

static bool is_cached(const char *path)
{
    look_up(path);
    return reply.header.error == 0 && reply.entry.entry_valid > 0;
}

static void only_names_without_aliases_are_cached(void **state G_GNUC_UNUSED)
{
    assert_true(is_cached(SYSTEM_FILE));
    assert_true(is_cached("/usr/no such file"));
    assert_false(is_cached("in"));
    assert_false(is_cached("no such file"));
    OK(make_dir("d"));
    assert_true(is_cached("d"));
    assert_false(is_cached("../proj/d"));
    uint64_t id = id_of("d");
    OK(remove_dir("../proj/d"));
    assert_int_equal(ask(FUSE_LOOKUP, id, NULL, 0, "x", NULL), -ESTALE);
    assert_int_equal(ask(FUSE_GETATTR, id, NULL, 0, NULL, NULL), -ESTALE);
}

static void a_removed_directory_keeps_only_its_attributes(void **state G_GNUC_UNUSED)
{
    OK(make_dir("d"));
    uint64_t id = id_of("d");
    OK(remove_dir("d"));
    OK(ask(FUSE_GETATTR, id, NULL, 0, NULL, NULL));
    assert_int_equal(reply.attr.attr.nlink, 0);
    assert_int_equal(ask(FUSE_MKDIR, id, IN(fuse_mkdir_in, .mode = 0755), "x", NULL), -ESTALE);
}

static void a_rename_outdates_names_cached_on_other_branches(void **state G_GNUC_UNUSED)
{
    uint64_t id = id_of("../data/sub");
    OK(move("../data", "../renamed", 0));
    OK(ask(FUSE_LOOKUP, id, NULL, 0, "b", NULL));
    OK(move(host("renamed"), host("data"), 0));
    assert_int_equal(ask(FUSE_LOOKUP, id, NULL, 0, "b", NULL), -ESTALE);
    assert_int_equal(id_of("../data/sub"), id);
    OK(ask(FUSE_LOOKUP, id, NULL, 0, "b", NULL));
}

static void no_file_has_its_real_time(void **state G_GNUC_UNUSED)
{
    assert_int_equal(attributes_of(SYSTEM_FILE).mtime, TR_GUEST_FILE_TIME);
    assert_int_equal(attributes_of("/usr/include").mtime, TR_GUEST_FILE_TIME);
    assert_int_equal(attributes_of("in").mtime, TR_GUEST_FILE_TIME);
    restart("/usr/include", -1);
    assert_int_equal(attributes_of("stdio.h").mtime, TR_GUEST_FILE_TIME);
    assert_false(is_cached("stdio.h"));
}

static GBytes *replies_in(const char *working_dir)
{
    restart(host(working_dir), -1);
    attributes_of("..");
    SAME(list("."), "a,b,c");
    put("b/new", get("a"));
    put("/tmp/fs-test-file", get("../sibling"));
    attributes_of("c");
    OK(ask_about(FUSE_STATFS, ".", NULL, 0));
    const char *inputs = joined(rec_fs_inputs(fs));
    g_byte_array_append(transcript, (void *)inputs, strlen(inputs));
    return g_bytes_new(transcript->data, transcript->len);
}

static void replies_do_not_depend_on_the_host(void **state G_GNUC_UNUSED)
{
    static const char *const files[] = { "one/a",       "one/b/x",   "one/c",
                                         "sibling",     "x/y/two/c", "x/y/two/b/many/more",
                                         "x/y/two/b/y", "x/y/two/a", "x/y/sibling" };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        host_write(files[i], "same");
    OK(chmod(host("x/y/two"), 0700));
    OK(link(host("x/y/two/a"), host("x/elsewhere")));
    OK(utimensat(AT_FDCWD, host("x/y/two/c"), (struct timespec[]){ { 1, 2 }, { 3, 4 } }, 0));
    g_autoptr(GBytes) first = replies_in("one"), second = replies_in("x/y/two");
    assert_true(g_bytes_equal(first, second));
}

static void host_hard_links_share_a_node(void **state G_GNUC_UNUSED)
{
    OK(link(host("proj/in"), host("proj/twin")));
    assert_int_equal(id_of("in"), id_of("twin"));
    OK(remove_file("in"));
    SAME(get("twin"), "input");
}

static void executing_needs_an_execute_bit(void **state G_GNUC_UNUSED)
{
    OK(chmod(host("data/a"), 0744));
    OK(ask_about(FUSE_ACCESS, "../data/a", IN(fuse_access_in, .mask = X_OK)));
    assert_int_equal(ask_about(FUSE_ACCESS, "in", IN(fuse_access_in, .mask = X_OK)), -EACCES);
}

static void inputs_are_hashed_once_as_they_were(void **state G_GNUC_UNUSED)
{
    host_write("proj/p", "abc");
    host_write("data/q", "abc");
    get("p");
    get(host("proj/p"));
    put("../data/q", get("../data/q"));
    put("p", "changed");
    get("p");
    put("in", "overwritten before it is read");
    get("in");
    SAME(joined(rec_fs_inputs(fs)), SHA256_OF_ABC " p," SHA256_OF_ABC " ../data/q");
}

static void standard_input_is_a_read_only_file(void **state G_GNUC_UNUSED)
{
    assert_int_equal(look_up(TR_GUEST_STDIN), -ENOENT);
    int fd = open(host("data/a"), O_RDWR);
    restart(host("proj"), fd);
    close(fd);
    SAME(get(TR_GUEST_STDIN), "alpha");
    assert_int_equal(ask_about(FUSE_OPEN, TR_GUEST_STDIN, IN(fuse_open_in, .flags = O_RDWR)),
                     -EACCES);
    assert_int_equal(
        ask_about(FUSE_SETATTR, TR_GUEST_STDIN, IN(fuse_setattr_in, .valid = FATTR_SIZE)), -EACCES);
    SAME(get(TR_GUEST_STDIN), "alpha");
}

static void the_recorder_reads_what_the_guest_sees(void **state G_GNUC_UNUSED)
{
    char sha256[65];
    put("../data/a", "abc");
    OK(make_symlink("soft", "../data/sub/../a"));
    OK(make_symlink("loop", "loop"));
    SAME(read_and_close(rec_fs_open_path(fs, TR_GUEST_CWD "/soft")), "abc");
    SAME(read_and_close(rec_fs_open_inode(fs, attributes_of("../data/a").ino, sha256)), "abc");
    SAME(sha256, SHA256_OF_ABC);
    assert_int_equal(rec_fs_open_path(fs, TR_GUEST_CWD "/loop"), -1);
    assert_int_equal(rec_fs_open_path(fs, TR_GUEST_CWD "/trace.gz"), -1);
    assert_int_equal(rec_fs_open_inode(fs, 1000000, sha256), -1);
}

static void a_removed_program_can_still_be_read(void **state G_GNUC_UNUSED)
{
    g_autofree char *program = NULL;
    char sha256[65];
    size_t nbytes;
    assert_true(g_file_get_contents("/bin/true", &program, &nbytes, NULL));
    assert_true(g_file_set_contents(host("proj/prog"), program, nbytes, NULL));
    uint64_t inode = attributes_of("prog").ino;
    get("prog");
    OK(remove_file("prog"));
    assert_memory_equal(read_and_close(rec_fs_open_inode(fs, inode, sha256)), "\177ELF", 4);
    SAME(sha256, keep(g_compute_checksum_for_data(G_CHECKSUM_SHA256, (void *)program, nbytes)));
}

static void portable_paths_hide_the_chain(void **state G_GNUC_UNUSED)
{
    static const char *const cases[][2] = {
        { TR_GUEST_CWD "/prog", "prog" },
        { TR_GUEST_CWD, "." },
        { TR_GUEST_CWD "x/y", "../@cwdx/y" },
        { "/@/@/@/@/@/@/@/@/@/@/@/lib/x.so", "../../lib/x.so" },
        { TR_GUEST_STDIN, TR_GUEST_STDIN },
        { "/usr/bin/sort", "/usr/bin/sort" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        SAME(keep(rec_fs_portable_path(cases[i][0])), cases[i][1]);
}

static void a_bad_folder_is_named(void **state G_GNUC_UNUSED)
{
    char *error;
    struct rec_fs_options options = { .working_dir = host("data/a"), .stdin_fd = -1 };
    assert_null(rec_fs_new(&options, &error));
    SAME(keep(error), host("data/a: Not a directory"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_chain_shows_the_ancestors),
        TEST(mount_points_are_empty),
        TEST(a_working_directory_under_dev_works),
        TEST(listings_can_be_resumed_and_rewound),
        TEST(only_names_without_aliases_are_cached),
        TEST(a_removed_directory_keeps_only_its_attributes),
        TEST(a_rename_outdates_names_cached_on_other_branches),
        TEST(no_file_has_its_real_time),
        TEST(replies_do_not_depend_on_the_host),
        TEST(host_hard_links_share_a_node),
        TEST(executing_needs_an_execute_bit),
        TEST(inputs_are_hashed_once_as_they_were),
        TEST(standard_input_is_a_read_only_file),
        TEST(the_recorder_reads_what_the_guest_sees),
        TEST(a_removed_program_can_still_be_read),
        TEST(portable_paths_hide_the_chain),
        TEST(a_bad_folder_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
