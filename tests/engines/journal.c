/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "journal.h"

#include <glib.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>

struct note {
    const char *name;
    uint16_t pass, event, nwords, unit_nwords;
    uint64_t words[];
};

static struct {
    uint64_t *end;
    unsigned pass, event;
    uint64_t words[1 << 19];
} * journal;

void journal_prepare(void)
{
    journal =
        mmap(NULL, sizeof *journal, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    g_assert(journal != MAP_FAILED);
}

void journal_clear(void)
{
    journal->end = journal->words;
}

void journal_event(unsigned pass, unsigned number)
{
    journal->pass = pass;
    journal->event = number;
}

void journal_note(const char *name, const void *bytes, size_t nbytes, size_t unit_nbytes)
{
    struct note *note = (struct note *)journal->end;
    journal->end = note->words + nbytes / 8;
    g_assert(journal->end <= journal->words + G_N_ELEMENTS(journal->words));
    *note = (struct note){ name, journal->pass, journal->event, nbytes / 8, unit_nbytes / 8 };
    memcpy(note->words, bytes, nbytes);
}

static const struct note *note_at(const uint64_t *word)
{
    return word == journal->end ? NULL : (const struct note *)word;
}

uint64_t journal_hash(void)
{
    uint64_t hash = 0;
    for (const struct note *note = note_at(journal->words); note;
         note = note_at(note->words + note->nwords)) {
        const uint64_t *end = note->words + (note->event ? note->nwords : 0);
#pragma GCC unroll 8
        for (const uint64_t *word = note->words; word < end; word++)
            hash = ((hash << 29 | hash >> 35) ^ *word) * 0x9e3779b97f4a7c15;
    }
    return hash;
}

void journal_print(void)
{
    for (const struct note *note = note_at(journal->words); note;
         note = note_at(note->words + note->nwords)) {
        for (unsigned at = 0; at < note->nwords; at += note->unit_nwords) {
            printf("%u.%u %s", note->pass, note->event, note->name);
            if (note->nwords > note->unit_nwords)
                printf(note->unit_nwords == 4 ? "+%#x" : "%u",
                       note->unit_nwords == 4 ? 8 * at : at / note->unit_nwords);
            for (unsigned i = 0; i < note->unit_nwords; i++)
                printf(" %016" PRIx64, note->words[at + i]);
            putchar('\n');
        }
    }
}
