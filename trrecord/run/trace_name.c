/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "trace_name.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

#include "common/program_name.h"

#define MAX_NBYTES 160
#define HASH_NCHARS 8

/* What lies at the top of a project or of its build. */
#define BUILD_SIGNS "go.mod", "Cargo.lock", "CMakeCache.txt"

struct name {
    GString *text;
    GChecksum *hash; /* of the words as they were */
    bool is_altered;
};

/* The part of an absolute path below the nearest folder that has one of `signs`, or NULL. */
static const char *below_top(const char *path, const char *const *signs)
{
    for (const char *end = path + strlen(path); end > path; end--) {
        g_autofree char *dir = !*end || *end == '/' ? g_strndup(path, end - path) : NULL;
        for (const char *const *sign = signs; dir && *sign; sign++) {
            g_autofree char *file = g_build_filename(dir, *sign, NULL);
            if (g_file_test(file, G_FILE_TEST_EXISTS))
                return end + (*end == '/');
        }
    }
    return NULL;
}

/* Absolute paths differ from one checkout to the next. */
static char *stable_argument(const char *word)
{
    const char *equals = strchr(word, '=');
    const char *path = *word != '/' && equals ? equals + 1 : word;
    if (*path != '/')
        return g_strdup(word);
    g_autofree char *clean = g_canonicalize_filename(path, NULL);
    const char *rest = below_top(clean, (const char *[]){ BUILD_SIGNS, ".git", NULL });
    return g_strdup_printf("%.*s%s", (int)(path - word), word,
                           rest ? (*rest ? rest : ".") : strrchr(clean, '/') + 1);
}

/* go test gives these to every test. */
static bool is_go_default(const char *word)
{
    return g_str_equal(word, "-test.paniconexit0") || g_str_has_prefix(word, "-test.timeout=");
}

/* Cargo gives the tests of lib.rs and main.rs one name. Their lists of sources tell them apart. */
static bool is_of_main_rs(const char *program)
{
    g_autofree char *list = g_strconcat(program, ".d", NULL), *text = NULL;
    return g_file_test(list, G_FILE_TEST_IS_REGULAR) &&
           g_file_get_contents(list, &text, NULL, NULL) &&
           g_regex_match_simple("^.*-[0-9a-f]{16}(\\.d)?: (\\S*/)?src/main\\.rs\\s", text,
                                G_REGEX_RAW, 0);
}

/* The separators are not among the characters kept, so only an altered name needs its hash. */
static void add_word(struct name *name, const char *separator, const char *word)
{
    g_string_append(name->text, separator);
    g_checksum_update(name->hash, (const guchar *)separator, -1);
    g_checksum_update(name->hash, (const guchar *)word, (gssize)strlen(word) + 1);
    for (; *word; word++) {
        bool is_kept = g_ascii_isalnum(*word) || strchr(name->text->len ? "_=-.," : "_", *word);
        g_string_append_c(name->text, is_kept ? *word : '_');
        name->is_altered |= !is_kept;
    }
}

char *rec_trace_name(char *const *command, const char *working_dir)
{
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
    struct name name = { g_string_new(NULL), hash, false };
    g_autofree char *program = tr_program_name(*command);
    add_word(&name, "", program);
    if (is_of_main_rs(*command))
        add_word(&name, "", ".main");
    for (char *const *word = command + 1; *word; word++) {
        g_autofree char *stable = stable_argument(*word);
        if (!is_go_default(stable))
            add_word(&name, "+", stable);
    }
    const char *folder = below_top(working_dir, (const char *[]){ BUILD_SIGNS, NULL });
    g_auto(GStrv) steps = g_strsplit(folder ? folder : "", "/", -1);
    for (char **step = steps; *step; step++)
        add_word(&name, step == steps ? "@" : "+", *step);
    if (name.is_altered || name.text->len > MAX_NBYTES)
        g_string_append_printf(g_string_truncate(name.text, MAX_NBYTES), "%%%.*s", HASH_NCHARS,
                               g_checksum_get_string(hash));
    return g_string_free(name.text, FALSE);
}
