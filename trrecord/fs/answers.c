/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "answers.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "words.h"

#define MAX_ERRNO 511 /* the most that FUSE allows */

struct answer {
    int64_t times;
    int result;
    char more[];
};

struct question {
    char *text; /* " CALL PATH" */
    GPtrArray *answers;
    unsigned next;
    unsigned turn; /* in a replay, from 1, when it was first asked; or 0 */
};

static void free_question(void *pointer)
{
    struct question *question = pointer;
    g_free(question->text);
    g_ptr_array_unref(question->answers);
    g_free(question);
}

void rec_answers_init(struct rec_answers *answers)
{
    *answers = (struct rec_answers){ .questions = g_ptr_array_new_with_free_func(free_question),
                                     .by_text = g_hash_table_new(g_str_hash, g_str_equal) };
}

void rec_answers_clear(struct rec_answers *answers)
{
    g_hash_table_unref(answers->by_text);
    g_ptr_array_unref(answers->questions);
    g_free(answers->first_unanswered);
}

static char *question_text(const char *call, const char *path)
{
    GString *text = g_string_new(NULL);
    rec_words_add(text, call);
    rec_words_add(text, path);
    return g_string_free(text, false);
}

static GPtrArray *answers_to(struct rec_answers *answers, const char *call, const char *path)
{
    g_autofree char *text = question_text(call, path);
    struct question *question = g_hash_table_lookup(answers->by_text, text);
    if (!question) {
        question = g_new0(struct question, 1);
        question->text = g_steal_pointer(&text);
        question->answers = g_ptr_array_new_with_free_func(g_free);
        g_ptr_array_add(answers->questions, question);
        g_hash_table_insert(answers->by_text, question->text, question);
    }
    return question->answers;
}

static void append(GPtrArray *list, int64_t times, int result, const char *more)
{
    size_t nbytes = strlen(more) + 1;
    struct answer *answer = g_malloc(sizeof *answer + nbytes);
    answer->times = times;
    answer->result = result;
    memcpy(answer->more, more, nbytes);
    g_ptr_array_add(list, answer);
}

int rec_answers_note(struct rec_answers *answers, const char *call, const char *path, int result,
                     const char *more)
{
    GPtrArray *list = answers_to(answers, call, path);
    struct answer *last = list->len ? list->pdata[list->len - 1] : NULL;
    if (last && last->result == result && strcmp(last->more, more) == 0)
        last->times++;
    else
        append(list, 1, result, more);
    return result;
}

bool rec_answers_has(const struct rec_answers *answers, const char *call, const char *path)
{
    g_autofree char *text = question_text(call, path);
    return g_hash_table_contains(answers->by_text, text);
}

int rec_answers_recall(struct rec_answers *answers, const char *call, const char *path,
                       char ***more)
{
    g_autofree char *text = question_text(call, path);
    struct question *question = g_hash_table_lookup(answers->by_text, text);
    if (!question) {
        if (!answers->first_unanswered)
            answers->first_unanswered = g_strjoin(" ", call, path, NULL);
        return -ENOENT;
    }
    if (!question->turn)
        question->turn = ++answers->nasked;
    struct answer *answer = question->answers->pdata[question->next];
    if (question->next + 1 < question->answers->len && --answer->times == 0)
        question->next++;
    if (more && answer->result >= 0) {
        char **words = *answer->more ? rec_words_split(answer->more + 1) : NULL;
        *more = words ? words : g_new0(char *, 1);
    }
    return answer->result;
}

char *rec_answers_first_misplaced(const struct rec_answers *answers)
{
    unsigned last_turn = 0;
    for (unsigned i = 0; i < answers->questions->len; i++) {
        const struct question *question = answers->questions->pdata[i];
        /* These depend on what the recorder reads, and on the release. */
        if (g_str_has_prefix(question->text, " reread ") ||
            g_str_has_prefix(question->text, " rewrite "))
            continue;
        if (question->turn <= last_turn)
            return g_strdup(question->text);
        last_turn = question->turn;
    }
    return NULL;
}

void rec_answers_write(const struct rec_answers *answers, const char *key, GString *text)
{
    for (unsigned i = 0; i < answers->questions->len; i++) {
        const struct question *question = answers->questions->pdata[i];
        for (unsigned j = 0; j < question->answers->len; j++) {
            const struct answer *answer = question->answers->pdata[j];
            g_string_append_printf(text, "%s%s %" PRId64 " %d%s\n", key, question->text,
                                   answer->times, answer->result, answer->more);
        }
    }
}

bool rec_answers_read(struct rec_answers *answers, char **words)
{
    int64_t times, result;
    if (g_strv_length(words) < 4 || !rec_words_number(words[2], 10, 1, INT64_MAX, &times) ||
        !rec_words_number(words[3], 10, -MAX_ERRNO, INT_MAX, &result))
        return false;
    g_autoptr(GString) more = g_string_new(NULL);
    for (char **word = words + 4; *word; word++)
        rec_words_add(more, *word);
    append(answers_to(answers, words[0], words[1]), times, result, more->str);
    return true;
}
