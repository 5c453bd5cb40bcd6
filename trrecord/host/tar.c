/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tar.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <zlib.h>

#include "guest/protocol/files.h"
#include "interrupt.h"
#include "trrecord/fs/host.h"

#define MAX_NBYTES (INT64_C(16) << 30)
#define BLOCK_NBYTES 512
#define MAX_MEMBERS 200000
#define TOO_LARGE "a bundle holds at most 16 GiB, in " G_STRINGIFY(MAX_MEMBERS) " members"

static const struct compression {
    const char *pattern;
    int (*for_writing)(struct archive *), (*for_reading)(struct archive *);
} compressions[] = {
    { "\\.t?gz$", archive_write_add_filter_gzip, archive_read_support_filter_gzip },
    { "\\.t?xz$", archive_write_add_filter_xz, archive_read_support_filter_xz },
    { "\\.t?zstd?$", archive_write_add_filter_zstd, archive_read_support_filter_zstd },
    { "\\.t?bz2$", archive_write_add_filter_bzip2, archive_read_support_filter_bzip2 },
};

static void clear_member(void *member)
{
    g_free(((struct rec_member *)member)->name);
}

GArray *rec_members_new(void)
{
    GArray *members = g_array_new(false, false, sizeof(struct rec_member));
    g_array_set_clear_func(members, clear_member);
    return members;
}

void rec_members_add(GArray *members, const char *name, mode_t mode, struct rec_extent contents)
{
    struct rec_member member = { g_strdup(name), mode, contents };
    g_array_append_val(members, member);
}

char *rec_members_add_file(GArray *members, struct rec_spool *spool, const char *path,
                           const char *name, bool may_execute)
{
    REC_AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status = { 0 };
    struct rec_extent contents = { 0 };
    int error =
        fd < 0 || fstat(fd, &status) != 0 ? -errno : rec_spool_add_file(spool, fd, &contents);
    if (error)
        return g_strdup_printf("cannot copy %s: %s", path, g_strerror(-error));
    rec_members_add(members, name, may_execute && status.st_mode & S_IXUSR ? 0755 : 0644, contents);
    return NULL;
}

static bool matches(const char *pattern, const char *name)
{
    return g_regex_match_simple(pattern, name, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

const char *rec_tar_check_name(const char *name)
{
    return matches("^-?$|\\.(zip|7z|lz|lz4|lzma)$", name)
               ? "expected a name that ends in .tar, .tar.gz, .tar.xz, .tar.zst or .tar.bz2"
               : NULL;
}

bool rec_tar_climbs(const char *name)
{
    return strstr(name, "..") && matches("(^|/)\\.\\.(/|\\z)", name);
}

char *rec_tar_failure(struct archive *archive)
{
    const char *text = archive_error_string(archive);
    int error = archive_errno(archive);
    if (rec_interrupted())
        return g_strdup("interrupted");
    if (error > 0 && error != EILSEQ && error != EINVAL)
        return g_strdup(g_strerror(error));
    return g_strdup_printf("not a whole tar file (%s)", text ? text : "cut short");
}

static bool write_header(struct archive *archive, const struct rec_member *member)
{
    struct archive_entry *entry = archive_entry_new();
    archive_entry_copy_pathname(entry, member->name);
    archive_entry_set_mode(entry, AE_IFREG | member->mode);
    archive_entry_set_size(entry, member->contents.nbytes);
    archive_entry_set_mtime(entry, TR_GUEST_FILE_TIME, 0);
    int result = archive_write_header(archive, entry);
    archive_entry_free(entry);
    return result == ARCHIVE_OK;
}

static bool write_member(struct archive *archive, const struct rec_spool *spool,
                         const struct rec_member *member)
{
    char chunk[REC_SPOOL_CHUNK_NBYTES];
    bool written = write_header(archive, member);
    for (int64_t offset = 0; written && offset < member->contents.nbytes; offset += sizeof chunk) {
        int64_t nbytes = rec_spool_read(spool, &member->contents, chunk, sizeof chunk, offset);
        if (nbytes <= 0)
            archive_set_error(archive, EIO, "spool");
        written = nbytes > 0 && !rec_interrupted() &&
                  archive_write_data(archive, chunk, nbytes) == nbytes;
    }
    return written;
}

/* GNU's format takes names of any length and encoding, as bytes. */
static bool start_writing(struct archive *archive, int fd, const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(compressions); i++)
        if (matches(compressions[i].pattern, name) &&
            compressions[i].for_writing(archive) != ARCHIVE_OK)
            return false;
    archive_write_set_filter_option(archive, "gzip", "timestamp", NULL);
    archive_clear_error(archive);
    return archive_write_set_format_gnutar(archive) == ARCHIVE_OK &&
           archive_write_set_bytes_in_last_block(archive, 1) == ARCHIVE_OK &&
           archive_write_open_fd(archive, fd) == ARCHIVE_OK;
}

static bool is_too_large(const GArray *members)
{
    int64_t nbytes = 0;
    for (unsigned i = 0; i < members->len; i++)
        nbytes += g_array_index(members, struct rec_member, i).contents.nbytes;
    return nbytes > MAX_NBYTES || members->len > MAX_MEMBERS;
}

char *rec_tar_write(int fd, const char *name, const struct rec_spool *spool, const GArray *members)
{
    if (is_too_large(members))
        return g_strdup(TOO_LARGE);
    struct archive *archive = archive_write_new();
    bool written = start_writing(archive, fd, name);
    for (unsigned i = 0; written && i < members->len; i++)
        written = write_member(archive, spool, &g_array_index(members, struct rec_member, i));
    char *problem =
        written && archive_write_close(archive) == ARCHIVE_OK ? NULL : rec_tar_failure(archive);
    archive_write_fail(archive); /* or freeing would pad a member that was given up */
    archive_write_free(archive);
    return problem;
}

struct member_source {
    struct archive *archive;
    int64_t nbytes;
    bool has_failed;
};

static int64_t read_data(void *context, void *data, size_t room, int64_t offset)
{
    struct member_source *source = context;
    if (offset == source->nbytes)
        return 0;
    int64_t nbytes =
        rec_interrupted()
            ? -1
            : archive_read_data(source->archive, data, MIN((int64_t)room, source->nbytes - offset));
    source->has_failed = nbytes <= 0;
    return source->has_failed ? -EIO : nbytes;
}

/* These could do no harm here, but would to whoever unpacks the same file with another tool. */
static char *entry_problem(struct archive_entry *entry, const char *name)
{
    if (!name || strlen(name) > 2 * PATH_MAX)
        return g_strdup("a member's name is missing or too long");
    if (*name == '/' || rec_tar_climbs(name))
        return g_strdup_printf("its member %s leads outside the bundle", name);
    mode_t type = archive_entry_filetype(entry);
    if (archive_entry_hardlink(entry) || (type != AE_IFREG && type != AE_IFDIR))
        return g_strdup_printf("its member %s is a link or a device, which no bundle holds", name);
    return NULL;
}

struct unpacked {
    struct rec_spool *spool;
    GArray *members;
};

static char *read_member(void *context, struct archive *archive, struct archive_entry *entry)
{
    struct rec_spool *spool = ((struct unpacked *)context)->spool;
    GArray *members = ((struct unpacked *)context)->members;
    const char *name = archive_entry_pathname(entry);
    char *problem = entry_problem(entry, name);
    if (problem)
        return problem;
    struct member_source source = { .archive = archive, .nbytes = archive_entry_size(entry) };
    if (source.nbytes < 0 || source.nbytes > MAX_NBYTES - spool->nbytes ||
        members->len == MAX_MEMBERS)
        return g_strdup(TOO_LARGE);
    struct rec_member member = { .mode = archive_entry_perm(entry) };
    int error = rec_spool_add(spool, read_data, &source, &member.contents);
    if (error)
        return source.has_failed ? rec_tar_failure(archive)
                                 : g_strdup_printf("cannot unpack it in %s: %s", g_get_tmp_dir(),
                                                   g_strerror(-error));
    member.name = g_strdup(g_str_has_prefix(name, "./") ? name + 2 : name);
    g_array_append_val(members, member);
    return NULL;
}

/* A warning is about a name's encoding, whose bytes are kept. */
static char *read_members(struct archive *archive, rec_member_fn *take, void *context)
{
    struct archive_entry *entry;
    for (int result; (result = archive_read_next_header(archive, &entry)) != ARCHIVE_EOF;) {
        if (rec_interrupted() || (result != ARCHIVE_OK && result != ARCHIVE_WARN))
            return rec_tar_failure(archive);
        char *problem = take(context, archive, entry);
        if (problem)
            return problem;
    }
    return NULL;
}

/* libarchive does not check gzip's CRC, and zlib passes any other bytes through. */
struct inflater {
    gzFile file;
    char chunk[REC_SPOOL_CHUNK_NBYTES];
};

static la_ssize_t inflate_more(struct archive *archive, void *context, const void **data)
{
    struct inflater *inflater = context;
    int nbytes = gzread(inflater->file, inflater->chunk, sizeof inflater->chunk), error;
    gzerror(inflater->file, &error);
    if (error)
        archive_set_error(archive, error == Z_ERRNO ? errno : EILSEQ, "%s",
                          error == Z_BUF_ERROR ? "cut short" : "its gzip data is damaged");
    *data = inflater->chunk;
    return error ? -1 : nbytes;
}

static char *check_end(struct archive *archive, struct inflater *inflater, bool needs_end)
{
    if (needs_end &&
        archive_filter_bytes(archive, 0) - archive_read_header_position(archive) < BLOCK_NBYTES)
        return g_strdup("not a whole tar file (cut short)");
    const void *rest;
    la_ssize_t nbytes = gzdirect(inflater->file) ? 0 : 1;
    while (nbytes > 0 && !rec_interrupted())
        nbytes = inflate_more(archive, inflater, &rest);
    return nbytes ? rec_tar_failure(archive) : NULL;
}

char *rec_tar_each(int fd, bool needs_end, rec_member_fn *take, void *context)
{
    struct inflater inflater = { .file = gzdopen(rec_host_duplicate(fd), "rb") };
    if (!inflater.file)
        return g_strdup(g_strerror(EMFILE));
    struct archive *archive = archive_read_new();
    /* zlib takes off one layer of gzip. A file that was gzipped twice needs libarchive's too. */
    for (size_t i = 0; i < G_N_ELEMENTS(compressions); i++)
        compressions[i].for_reading(archive);
    archive_read_support_format_tar(archive);
    char *problem = archive_read_open(archive, &inflater, NULL, inflate_more, NULL) == ARCHIVE_OK
                        ? read_members(archive, take, context)
                        : rec_tar_failure(archive);
    if (!problem)
        problem = check_end(archive, &inflater, needs_end);
    archive_read_free(archive);
    gzclose(inflater.file);
    return problem;
}

char *rec_tar_read(int fd, struct rec_spool *spool, GArray *members)
{
    return rec_tar_each(fd, false, read_member, &(struct unpacked){ spool, members });
}
