/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A root's identity is its digest and, if it is unpacked, the hash of its times. The cache has a
 * folder for each of those, and a note of each PATH's identity.
 */
#include "open.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "common/text.h"
#include "digest.h"
#include "image.h"
#include "layer.h"
#include "trrecord/host/interrupt.h"
#include "trrecord/host/remove.h"
#include "trrecord/machine/cache.h"

#define DIGEST_LENGTH 64

static char *entry_path(const char *hash, const char *suffix)
{
    g_autofree char *dir = rec_cache_dir();
    return g_strdup_printf("%s/root-%.32s%s", dir, hash, suffix);
}

static char *folder_of(const char *identity)
{
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
    return entry_path(hash, "");
}

static char *read_note(const char *path)
{
    g_autofree char *identity = NULL;
    if (!g_file_get_contents(path, &identity, NULL, NULL) ||
        !g_regex_match_simple("^([0-9a-f]{64}){1,2}\\z", identity, G_REGEX_RAW, 0))
        return NULL;
    utimensat(AT_FDCWD, path, NULL, 0);
    return g_steal_pointer(&identity);
}

/* A tar file is unpacked whole, and only then is it known to hold an image. */
static char *unpack_in(const char *draft, const char *path, char **tree)
{
    *tree = g_strdup(path);
    char *problem = NULL;
    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
        g_free(*tree);
        *tree = g_build_filename(draft, "archive", NULL);
        problem = rec_layer_unpack(path, *tree, false);
    }
    if (problem || !rec_image_is_one(*tree))
        return problem;
    g_autoptr(GPtrArray) layers = g_ptr_array_new_with_free_func(g_free);
    problem = rec_image_find_layers(*tree, layers);
    g_free(*tree);
    *tree = g_build_filename(draft, "image", NULL);
    for (unsigned i = 0; !problem && i < layers->len; i++)
        problem = rec_layer_unpack(layers->pdata[i], *tree, true);
    return problem;
}

/* Another run may have got there first, with the same files. */
static char *publish(const char *tree, const char *identity)
{
    g_autofree char *entry = folder_of(identity);
    if (rename(tree, entry) == 0 || errno == ENOTEMPTY || errno == EEXIST)
        return NULL;
    return g_strdup_printf("cannot make %s: %s", entry, g_strerror(errno));
}

static char *unpack(const char *path, const char *stamp, char **identity)
{
    g_autofree char *draft = entry_path(stamp, ".new-XXXXXX"), *tree = NULL;
    if (!g_mkdtemp(draft))
        return g_strdup_printf("no place to unpack it (%s); set TRFILTER_CACHE to a writable "
                               "directory",
                               g_strerror(errno));
    char *problem = unpack_in(draft, path, &tree);
    g_autofree char *contents = NULL, *times = NULL;
    if (!problem && !(problem = rec_root_digest(tree, &contents)) &&
        !(problem = rec_root_hash_times(tree, &times))) {
        *identity = g_strconcat(contents, times, NULL);
        problem = publish(tree, *identity);
    }
    rec_remove_tree(draft);
    return problem;
}

static bool is_unpacked(const char *identity)
{
    g_autofree char *entry = folder_of(identity);
    utimensat(AT_FDCWD, entry, NULL, 0);
    return g_file_test(entry, G_FILE_TEST_IS_DIR);
}

static char *identify(const char *path, bool is_packed, char **identity)
{
    g_autofree char *stamp = NULL;
    bool is_settled;
    char *problem = rec_root_stamp(path, &stamp, &is_settled);
    if (problem)
        return problem;
    g_autofree char *note = entry_path(stamp, "-digest"), *noted = read_note(note);
    if (noted && (!is_packed || is_unpacked(noted))) {
        *identity = g_steal_pointer(&noted);
        return NULL;
    }
    rec_cache_prepare();
    problem = is_packed ? unpack(path, stamp, identity) : rec_root_digest(path, identity);
    if (!problem && is_settled)
        g_file_set_contents(note, *identity, -1, NULL);
    return problem;
}

static char *open_root(const char *given, char **folder, char **digest)
{
    g_autofree char *path = realpath(given, NULL);
    if (!path)
        return g_strdup(g_strerror(errno));
    if (g_str_equal(path, "/"))
        return g_strdup("that is the host's own root; leave the option out");
    bool is_dir = g_file_test(path, G_FILE_TEST_IS_DIR);
    if (!is_dir && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return g_strdup("neither a folder nor a file");
    bool is_packed = !is_dir || rec_image_is_one(path);
    g_autofree char *identity = NULL;
    char *problem = identify(path, is_packed, &identity);
    if (problem)
        return problem;
    *digest = g_strndup(identity, DIGEST_LENGTH);
    *folder = is_packed ? folder_of(identity) : g_steal_pointer(&path);
    return NULL;
}

bool rec_root_open(const char *path, char **folder, char **digest)
{
    g_autofree char *problem = open_root(path, folder, digest);
    if (problem && !rec_interrupted())
        tr_say("--root %s: %s", path, problem);
    return !problem;
}
