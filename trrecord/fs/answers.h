/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What the host answered, by question. A question is a call's name and a path; an answer is a
 * number, a negative errno on failure, and any further words.
 */
#ifndef TRRECORD_FS_ANSWERS_H
#define TRRECORD_FS_ANSWERS_H

#include <glib.h>
#include <stdbool.h>

struct rec_answers {
    GPtrArray *questions; /* in the order first asked */
    GHashTable *by_text;
    unsigned nasked;
    char *first_unanswered; /* as "CALL PATH", or NULL */
};

void rec_answers_init(struct rec_answers *answers);
void rec_answers_clear(struct rec_answers *answers);

/* `more` is "" or comes from rec_words_add(). Returns `result`. */
int rec_answers_note(struct rec_answers *answers, const char *call, const char *path, int result,
                     const char *more);
bool rec_answers_has(const struct rec_answers *answers, const char *call, const char *path);
/*
 * Gives a question's answers in turn, and the last one again and again. One that has none gets
 * -ENOENT. On success `*more`, unless it is NULL, gets the further words for the caller to free.
 */
int rec_answers_recall(struct rec_answers *answers, const char *call, const char *path,
                       char ***more);

/* After a replay: " CALL PATH" of the first that was asked too early or never, or NULL. */
char *rec_answers_first_misplaced(const struct rec_answers *answers);

/* Appends a line "`key` CALL PATH TIMES RESULT WORD..." for each run of equal answers. */
void rec_answers_write(const struct rec_answers *answers, const char *key, GString *text);
/* Takes the words of such a line, from CALL on. False if they are wrong. */
bool rec_answers_read(struct rec_answers *answers, char **words);

#endif
