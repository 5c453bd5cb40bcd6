/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A manifest is not trusted. No path in it is ever opened: each is only a key into the journal. */
#include <limits.h>
#include <unistd.h>

#include "manifest.h"
#include "trrecord/fs/words.h"

#define MAX_PATH_NBYTES (2 * PATH_MAX)
#define ANY_NUMBER UINT_MAX

void rec_manifest_init(struct rec_manifest *manifest)
{
    *manifest = (struct rec_manifest){
        .hashes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .members = g_ptr_array_new_with_free_func(g_free),
        .strings = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev),
    };
}

void rec_manifest_clear(struct rec_manifest *manifest)
{
    g_free(manifest->release);
    g_free(manifest->emulator);
    g_free(manifest->hardware);
    g_hash_table_unref(manifest->hashes);
    g_ptr_array_unref(manifest->members);
    g_ptr_array_unref(manifest->strings);
}

struct line {
    struct rec_manifest *manifest;
    struct rec_run *run;
    char **words; /* after the key */
    void *field;  /* as the key's row names it */
};

static char **keep_words(const struct line *line)
{
    char **words = g_strdupv(line->words);
    g_ptr_array_add(line->manifest->strings, words);
    return words;
}

static bool read_text(const struct line *line)
{
    *(char **)line->field = g_strdup(line->words[0]);
    return true;
}

static bool is_path(const char *word)
{
    return *word == '/' && strlen(word) <= MAX_PATH_NBYTES;
}

static bool read_path(const struct line *line)
{
    return is_path(line->words[0]) && read_text(line);
}

static bool add_path(const struct line *line)
{
    g_ptr_array_add(line->field, g_strdup(line->words[0]));
    return is_path(line->words[0]);
}

static bool read_hash(const struct line *line)
{
    struct rec_fingerprint *print = &line->manifest->fingerprint;
    return g_strlcpy(print->sha256, line->words[0], sizeof print->sha256) < sizeof print->sha256;
}

static bool read_unsigned(const char *word, unsigned base, uint64_t *number)
{
    return g_ascii_string_to_unsigned(word, base, 0, UINT64_MAX, number, NULL);
}

static bool read_execution(const struct line *line)
{
    struct rec_execution *execution = &line->manifest->fingerprint.all;
    return read_unsigned(line->words[0], 16, &execution->digest) &&
           read_unsigned(line->words[1], 10, &execution->ninstructions) &&
           read_unsigned(line->words[2], 10, &execution->rep_iterations);
}

static bool read_status(const struct line *line)
{
    return rec_words_number(line->words[0], 10, 0, 255, &line->manifest->status);
}

static bool read_option(const struct line *line)
{
    char **words = keep_words(line);
    return rec_options_restore(line->run->options, words[0], words[1]);
}

static bool read_window(const struct line *line)
{
    struct rec_window window;
    if (!g_ascii_string_to_unsigned(line->words[0], 10, 0, UINT64_MAX, &window.first, NULL) ||
        !g_ascii_string_to_unsigned(line->words[1], 10, 1, UINT64_MAX, &window.count, NULL))
        return false;
    g_array_append_val(line->run->options->windows, window);
    return true;
}

static bool read_command(const struct line *line)
{
    line->run->options->command = keep_words(line);
    return true;
}

static bool read_environment(const struct line *line)
{
    line->run->job.variables = g_strdupv(line->words);
    return true;
}

static bool read_input(const struct line *line)
{
    return rec_words_number(line->words[0], 10, 0, INT_MAX, &line->manifest->input_file) &&
           rec_words_number(line->words[1], 10, TR_INPUT_IS_PIPE, INT64_MAX,
                            &line->run->job.input_offset);
}

static bool read_broken_pipe(const struct line *line)
{
    int64_t fd;
    return rec_words_number(line->words[0], 10, STDOUT_FILENO, STDERR_FILENO, &fd) &&
           rec_words_number(line->words[1], 10, 1, INT64_MAX, &line->run->streams.broken_at[fd]);
}

static bool read_member(const struct line *line)
{
    return g_hash_table_insert(line->manifest->hashes, g_strdup(line->words[1]),
                               g_strdup(line->words[0]));
}

static bool read_file(const struct line *line)
{
    int64_t next = line->manifest->members->len, number, nbytes;
    const char *member = line->words[3];
    if (!rec_words_number(line->words[0], 10, next, next, &number) ||
        !rec_words_number(line->words[1], 10, 0, INT64_MAX, &nbytes) ||
        (member && !g_hash_table_contains(line->manifest->hashes, member)))
        return false;
    rec_journal_add(line->run->journal, line->words[2], 0, nbytes);
    g_ptr_array_add(line->manifest->members, g_strdup(member));
    return true;
}

static bool read_answer(const struct line *line)
{
    return rec_answers_read(&line->run->journal->answers, line->words);
}

static bool read_end(G_GNUC_UNUSED const struct line *line)
{
    return true;
}

struct key {
    const char *name;
    enum { ONCE, AT_MOST_ONCE, ANY, NO_MORE } times;
    unsigned min_words, max_words;
    bool (*read)(const struct line *line);
    void *field;
};

static bool read_line(struct key *keys, struct line line, const char *text)
{
    g_auto(GStrv) words = rec_words_split(text);
    if (!words)
        return false;
    struct key *key = keys;
    while (key->name && strcmp(key->name, words[0]) != 0)
        key++;
    unsigned nwords = g_strv_length(words) - 1;
    if (!key->name || key->times == NO_MORE || nwords < key->min_words || nwords > key->max_words)
        return false;
    if (key->times != ANY)
        key->times = NO_MORE;
    line.words = words + 1;
    line.field = key->field;
    return key->read(&line);
}

static char *take_line(char **rest)
{
    char *line = strsep(rest, "\n");
    if (line)
        line[strcspn(line, "\r")] = '\0';
    return line;
}

static char *read_version(const char *line, int64_t *version)
{
    if (!g_str_has_prefix(line, REC_MANIFEST_MAGIC " ") ||
        !rec_words_number(line + sizeof REC_MANIFEST_MAGIC, 10, 1, INT_MAX, version))
        return g_strdup("not a bundle: its manifest is of another kind");
    if (*version > REC_MANIFEST_VERSION)
        return g_strdup_printf("a bundle of format %d needs a later trrecord than " TR_VERSION,
                               (int)*version);
    return NULL;
}

static char *read_lines(struct key *keys, struct line line, char *text)
{
    char *problem = NULL;
    unsigned number = 2;
    for (const char *next; !problem && (next = take_line(&text)); number++)
        if (*next && !read_line(keys, line, next))
            problem = g_strdup_printf("line %u of its manifest is wrong: %.60s", number, next);
    for (const struct key *key = keys; !problem && key->name; key++)
        if (key->times == ONCE)
            problem = g_strdup_printf("its manifest has no line \"%s\"", key->name);
    return problem;
}

char *rec_manifest_read(char *text, struct rec_manifest *manifest, struct rec_run *run)
{
    char *problem = read_version(take_line(&text), &manifest->version);
    if (problem)
        return problem;
    run->is_format_1 = manifest->version == 1;
    struct key keys[] = {
        { "host", ANY, 4, ANY_NUMBER, read_answer, NULL },
        { "trace", ONCE, 1, 1, read_hash, NULL },
        { "execution", manifest->version > 1 ? ONCE : NO_MORE, 3, 3, read_execution, NULL },
        { "status", ONCE, 1, 1, read_status, NULL },
        { "release", ONCE, 1, 1, read_text, &manifest->release },
        { "emulator", ONCE, 1, 1, read_text, &manifest->emulator },
        { "hardware", ONCE, 1, 1, read_text, &manifest->hardware },
        { "kernel-options", ONCE, 1, 1, read_text, &run->parts.kernel_options },
        { "root", AT_MOST_ONCE, 1, 1, read_text, &run->root_digest },
        { "option", ANY, 1, 2, read_option, NULL },
        { "window", ANY, 2, 2, read_window, NULL },
        { "command", ONCE, 1, ANY_NUMBER, read_command, NULL },
        { "program", ONCE, 1, 1, read_text, &run->job.path },
        { "argv0", ONCE, 1, 1, read_text, &run->job.first_arg },
        { "environment", ONCE, 0, ANY_NUMBER, read_environment, NULL },
        { "input", ONCE, 2, 2, read_input, NULL },
        { "broken-pipe", ANY, 2, 2, read_broken_pipe, NULL },
        { "directory", ONCE, 1, 1, read_path, &run->paths.working_dir },
        { "writable", ANY, 1, 1, add_path, run->paths.writable },
        { "pinned", ANY, 1, 1, add_path, run->paths.pinned },
        { "hidden", ANY, 1, 1, add_path, run->paths.hidden },
        { "member", ANY, 2, 2, read_member, NULL },
        { "file", ANY, 3, 4, read_file, NULL },
        { "end", ONCE, 0, 0, read_end, NULL },
        { 0 },
    };
    return read_lines(keys, (struct line){ .manifest = manifest, .run = run }, text);
}
