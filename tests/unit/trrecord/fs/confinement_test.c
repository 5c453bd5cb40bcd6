/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* No request changes the host outside the writable places. */
#include "client.h"

#include <ftw.h>
#include <signal.h>
#include <sys/resource.h>

#define NRANDOM_REQUESTS 40000
#define PICK(random, choices) (choices)[g_rand_int_range(random, 0, G_N_ELEMENTS(choices))]

static void names_are_checked(void **state G_GNUC_UNUSED)
{
    static const char *const names[] = { "", ".", "..", "../data/new", "in/" };
    uint64_t dir = id_of(".");
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        assert_int_equal(ask(FUSE_LOOKUP, dir, NULL, 0, names[i], NULL), -EINVAL);
        assert_int_equal(ask(FUSE_MKDIR, dir, IN(fuse_mkdir_in, .mode = 0755), names[i], NULL),
                         -EINVAL);
        assert_int_equal(ask(FUSE_RENAME, dir, IN(fuse_rename_in, .newdir = dir), "in", names[i]),
                         -EINVAL);
    }
    assert_int_equal(ask(FUSE_LOOKUP, dir, "in", 2, NULL, NULL), -EINVAL);
    assert_int_equal(look_up(keep(g_strnfill(256, 'x'))), -ENAMETOOLONG);
}

static void numbers_are_checked(void **state G_GNUC_UNUSED)
{
    const uint64_t ids[] = { 0, 1000, UINT64_MAX, id_of("in") | 1ull << 32, 1 | 1ull << 32 };
    for (size_t i = 0; i < G_N_ELEMENTS(ids); i++)
        assert_int_equal(ask(FUSE_GETATTR, ids[i], NULL, 0, NULL, NULL), -ESTALE);
    uint64_t reader = open_file("in", O_RDONLY), writer = open_file("in", O_WRONLY);
    assert_int_equal(write_at(reader, 0, "x"), -EBADF);
    assert_int_equal(write_at(writer + 1, 0, "x"), -EBADF);
    assert_int_equal(write_at(writer, INT64_MAX, "x"), -EFBIG);
    assert_int_equal(ask(FUSE_WRITE, 0, IN(fuse_write_in, .fh = writer, .size = 9), "x", NULL),
                     -EINVAL);
    assert_int_equal(ask(FUSE_READ, 0, IN(fuse_read_in, .fh = reader, .size = 1 << 20), NULL, NULL),
                     -EINVAL);
    assert_int_equal(ask(FUSE_READDIR, 0, IN(fuse_read_in, .fh = reader), NULL, NULL), -EBADF);
    assert_int_equal(ask(FUSE_OPEN, id_of("in"), "x", 1, NULL, NULL), -EINVAL);
    assert_int_equal(send_raw(IN(fuse_in_header, .len = 99, .opcode = FUSE_STATFS)), -EINVAL);
    SAME(host_read("proj/in"), "input");
}

static void symbolic_links_are_never_followed(void **state G_GNUC_UNUSED)
{
    OK(make_symlink("to-dir", host("data")));
    OK(make_symlink("to-file", host("data/a")));
    assert_int_equal(make_dir("to-dir/new"), -ENOTDIR);
    assert_int_equal(ask_about(FUSE_OPEN, "to-file", IN(fuse_open_in, .flags = O_RDWR | O_TRUNC)),
                     -EINVAL);
    assert_int_equal(ask_about(FUSE_SETATTR, "to-file", IN(fuse_setattr_in, .valid = FATTR_SIZE)),
                     -EINVAL);
    assert_int_equal(ask_about(FUSE_SETATTR, "to-file", IN(fuse_setattr_in, .valid = FATTR_MODE)),
                     -EPERM);
    OK(ask_about(FUSE_SETATTR, "to-file", IN(fuse_setattr_in, .valid = FATTR_MTIME, .mtime = 7)));
    assert_int_equal(host_stat("proj/to-file").st_mtime, 7);
    assert_int_not_equal(host_stat("data/a").st_mtime, 7);
}

static void a_directory_swapped_for_a_link_is_not_followed(void **state G_GNUC_UNUSED)
{
    OK(make_dir("d"));
    put("d/a", "mine");
    OK(rename(host("proj/d"), host("proj/old")));
    OK(symlink("../data", host("proj/d")));
    assert_int_equal(ask_about(FUSE_OPEN, "d/a", IN(fuse_open_in, .flags = O_RDWR | O_TRUNC)),
                     -ENOTDIR);
    assert_int_equal(remove_file("d/a"), -ENOTDIR);
    SAME(host_read("data/a"), "alpha");
}

static void hard_links_do_not_cross_the_border(void **state G_GNUC_UNUSED)
{
    assert_int_equal(make_link("../data/a", "a"), -EXDEV);
    assert_int_equal(make_link("in", "../data/in"), -EXDEV);
    OK(link(host("data/sub/b"), host("proj/b")));
    get("b");
    put("../data/sub/b", "changed");
    SAME(host_read("data/sub/b"), "beta");
}

static void no_privileges_reach_the_host(void **state G_GNUC_UNUSED)
{
    assert_int_equal(ask_about(FUSE_MKNOD, "device", IN(fuse_mknod_in, .mode = S_IFCHR | 0666)),
                     -EPERM);
    release(create_file("made", O_WRONLY, 06755));
    OK(ask_about(FUSE_SETATTR, "in", IN(fuse_setattr_in, .valid = FATTR_MODE, .mode = 06755)));
    release(create_file("../data/moved", O_WRONLY, 06755));
    OK(move("../data/moved", "moved", 0));
    host_write("proj/old", "");
    OK(chmod(host("proj/old"), 06755));
    put("old", "new code");
    static const char *const paths[] = { "proj/made", "proj/in", "proj/moved", "proj/old" };
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        assert_int_equal(host_stat(paths[i]).st_mode, S_IFREG | 0755);
}

static void writable_folders_stay_in_position(void **state G_GNUC_UNUSED)
{
    assert_int_equal(move("../proj", "../other", 0), -EBUSY);
    assert_int_equal(move("../data", "../extra", RENAME_EXCHANGE), -EBUSY);
    assert_int_equal(remove_dir("../extra"), -EBUSY);
    assert_int_equal(remove_dir(scratch), -EBUSY);
    assert_int_equal(remove_dir(TR_GUEST_CWD), -EBUSY);
    assert_int_equal(move("../data", host("data/sub/inside"), 0), -EINVAL);
}

static void hidden_files_are_out_of_reach(void **state G_GNUC_UNUSED)
{
    SAME(list("."), "in");
    assert_int_equal(look_up("trace.gz"), -ENOENT);
    assert_int_equal(remove_file("trace.gz"), -ENOENT);
    assert_int_equal(move("trace.gz", "x", 0), -ENOENT);
    assert_int_equal(move("in", "trace.gz", 0), -EACCES);
    assert_int_equal(move("../data/a", "../proj/trace.gz", 0), -EACCES);
    assert_int_equal(ask_about(FUSE_CREATE, "trace.gz", IN(fuse_create_in, .flags = O_RDWR)),
                     -EACCES);
    assert_int_equal(move("../extra/out", "../extra/other", 0), -EBUSY);
    SAME(host_read("proj/trace.gz"), "trace");
}

static void host_fifos_are_refused(void **state G_GNUC_UNUSED)
{
    OK(mkfifo(host("proj/pipe"), 0644));
    for (int i = 0; i < 2; i++)
        assert_int_equal(ask_about(FUSE_OPEN, "pipe", IN(fuse_open_in, .flags = O_RDONLY)), -ENXIO);
    assert_int_equal(rec_fs_open_path(fs, TR_GUEST_CWD "/pipe"), -1);
    SAME(joined(rec_fs_refused_files(fs)), "pipe");
}

static GString *description;

static int describe_one(const char *path, const struct stat *status, int type G_GNUC_UNUSED,
                        struct FTW *position G_GNUC_UNUSED)
{
    if (strcmp(path, host("proj")) == 0 || strcmp(path, host("extra")) == 0)
        return FTW_SKIP_SUBTREE;
    /* Any change to a file or to a directory's entries moves its ctime. */
    g_string_append_printf(description, "%s %o %ld %ld.%ld\n", path, status->st_mode,
                           status->st_size, status->st_ctime, status->st_ctim.tv_nsec);
    return FTW_CONTINUE;
}

static const char *describe_protected_files(void)
{
    description = g_string_new(host_read("proj/trace.gz"));
    g_string_append(description, host_read("extra/out/trace.tmp"));
    OK(nftw(scratch, describe_one, 16, FTW_PHYS | FTW_ACTIONRETVAL));
    return keep(g_string_free(description, false));
}

/* Only the scratch directory's nodes and those that replies name, which are all below it. */
static uint64_t ids[48], handles[8];

static const struct kind {
    uint32_t opcode, fixed_nbytes;
} kinds[] = {
    { FUSE_LOOKUP, 0 },   { FUSE_SETATTR, 88 },   { FUSE_READLINK, 0 }, { FUSE_SYMLINK, 0 },
    { FUSE_MKNOD, 16 },   { FUSE_MKDIR, 8 },      { FUSE_UNLINK, 0 },   { FUSE_RMDIR, 0 },
    { FUSE_RENAME, 8 },   { FUSE_RENAME2, 16 },   { FUSE_LINK, 8 },     { FUSE_OPEN, 8 },
    { FUSE_READ, 40 },    { FUSE_WRITE, 40 },     { FUSE_RELEASE, 24 }, { FUSE_OPENDIR, 8 },
    { FUSE_READDIR, 40 }, { FUSE_FALLOCATE, 32 }, { FUSE_CREATE, 16 },  { FUSE_GETATTR, 16 },
    { FUSE_INIT, 16 },    { FUSE_FORGET, 8 },     { 4096, 8 },
};

static void fill_fixed_part(GRand *random, uint32_t opcode, uint64_t words[11])
{
    static const uint64_t values[] = {
        0, 0, 0, 2, 2, 0x3f, O_RDWR | O_TRUNC, 0100644, 010644, 020666, INT64_MAX, UINT64_MAX
    };
    for (int i = 0; i < 11; i++)
        words[i] = PICK(random, values);
    if (opcode == FUSE_RENAME || opcode == FUSE_RENAME2 || opcode == FUSE_LINK)
        words[0] = PICK(random, ids);
    if (opcode == FUSE_READ || opcode == FUSE_WRITE || opcode == FUSE_RELEASE ||
        opcode == FUSE_READDIR || opcode == FUSE_FALLOCATE)
        words[0] = PICK(random, handles);
    /* Without root, a test that takes its own permissions away could not clean up. */
    if (opcode == FUSE_SETATTR)
        words[8] |= 0700ull << 32;
    if (opcode == FUSE_MKDIR)
        words[0] |= 0700;
}

static int send_random(GRand *random, struct kind kind)
{
    static const char *const names[] = { "a",    "b",     "in",       "sub",       "data",
                                         "proj", "extra", "trace.gz", "trace.tmp", "out",
                                         "x",    "..",    "../data",  "../data/a" };
    struct {
        struct fuse_in_header header;
        uint64_t words[16];
    } message = { .header = { .opcode = kind.opcode, .nodeid = PICK(random, ids) } };
    fill_fixed_part(random, kind.opcode, message.words);
    char *end = (char *)message.words + kind.fixed_nbytes;
    for (int i = kind.opcode == FUSE_WRITE; i < 2; i++)
        end = stpcpy(end, PICK(random, names)) + 1;
    size_t nbytes = end - (char *)&message;
    if (g_rand_int_range(random, 0, 8) == 0)
        nbytes = g_rand_int_range(random, 0, nbytes);
    message.header.len = nbytes;
    return send_raw(&message, nbytes);
}

static void remember_reply(GRand *random, uint32_t opcode, size_t nfixed_ids)
{
    if (opcode == FUSE_OPEN || opcode == FUSE_OPENDIR || opcode == FUSE_CREATE)
        PICK(random, handles) = opcode == FUSE_CREATE ? reply.created.fh : reply.open.fh;
    if (reply_nbytes >= sizeof reply.entry && opcode != FUSE_READ && opcode != FUSE_READDIR)
        ids[g_rand_int_range(random, nfixed_ids, G_N_ELEMENTS(ids))] = reply.entry.nodeid;
}

static void random_requests_change_nothing_outside(void **state G_GNUC_UNUSED)
{
    static const char *const starts[] = { ".",        "..",          "../data",      "../proj",
                                          "../extra", "../data/sub", "../extra/out", "../data/a" };
    for (size_t i = 0; i < G_N_ELEMENTS(ids); i++)
        ids[i] = id_of(starts[i % G_N_ELEMENTS(starts)]);
    const char *before = describe_protected_files();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    unsigned successes[FUSE_RENAME2 + 1] = { 0 };
    for (int i = 0; i < NRANDOM_REQUESTS; i++) {
        struct kind kind = PICK(random, kinds);
        reply.header.len = 0;
        if (send_random(random, kind) == 0 && reply.header.len) {
            successes[kind.opcode]++;
            remember_reply(random, kind.opcode, G_N_ELEMENTS(starts));
        }
    }
    SAME(describe_protected_files(), before);
    assert_true(*joined(rec_fs_lost_changes(fs)));
    for (const struct kind *kind = kinds; kind->opcode != FUSE_INIT; kind++)
        if (!successes[kind->opcode])
            fail_msg("opcode %u never got past the checks", kind->opcode);
}

int main(void)
{
    /* Random sizes must not fill the disk. */
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 1 << 26, 1 << 26 });
    const struct CMUnitTest tests[] = {
        TEST(names_are_checked),
        TEST(numbers_are_checked),
        TEST(symbolic_links_are_never_followed),
        TEST(a_directory_swapped_for_a_link_is_not_followed),
        TEST(hard_links_do_not_cross_the_border),
        TEST(no_privileges_reach_the_host),
        TEST(writable_folders_stay_in_position),
        TEST(hidden_files_are_out_of_reach),
        TEST(host_fifos_are_refused),
        TEST(random_requests_change_nothing_outside),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
