/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writes small traces, gzip and plain, into a folder: some of its own, and those that are named. */
#include <fcntl.h>

#include "tests/unit/libtrace/script.h"

static void save(const char *folder, uint32_t seed, const char *suffix, const GString *bytes)
{
    g_autofree char *path = g_strdup_printf("%s/seed-%u%s", folder, seed, suffix);
    g_autoptr(GError) error = NULL;
    if (!g_file_set_contents(path, bytes->str, (gssize)bytes->len, &error))
        g_error("%s", error->message);
}

static void copy_stored(const char *folder, uint32_t number, const char *path)
{
    g_autoptr(GString) gzip = file_contents(open(path, O_RDONLY));
    g_autoptr(GString) plain = gunzipped(gzip);
    save(folder, number, "-stored.gz", gzip);
    save(folder, number, "-stored", plain);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        g_printerr("usage: make_seeds FOLDER [TRACE...]\n");
        return 2;
    }
    for (int i = 2; i < argc; i++)
        copy_stored(argv[1], i, argv[i]);
    for (uint32_t seed = 0; seed < 12; seed++) {
        struct sample sample;
        sample_init(&sample, seed, 2 + seed, 4 * seed * seed, 1 + seed % 2);
        g_autoptr(GString) gzip = sample_write(&sample, 100);
        g_autoptr(GString) plain = gunzipped(gzip);
        save(argv[1], seed, ".gz", gzip);
        save(argv[1], seed, "", plain);
        sample_clear(&sample);

        struct script script;
        script_init(&script, seed, 2 + seed, 8 * seed, 1 + seed % 3);
        g_autoptr(GString) with_sides = script_write(&script, 100);
        g_autoptr(GString) plain_with_sides = gunzipped(with_sides);
        save(argv[1], seed, "-sides.gz", with_sides);
        save(argv[1], seed, "-sides", plain_with_sides);
        script_clear(&script);
    }
    return 0;
}
