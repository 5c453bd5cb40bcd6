/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "job.h"

#include <errno.h>
#include <stdalign.h>
#include <string.h>

#include "hypercall.h"
#include "system.h"

#define ROOM_NBYTES (64U << 20) /* ten times what execve takes */

static char *room, *room_end;

void init_job_prepare(void)
{
    room = init_shared_memory(ROOM_NBYTES);
    room_end = room + ROOM_NBYTES;
    *room = 0; /* most jobs fit in this page */
}

static void *allocate(size_t nbytes, size_t alignment)
{
    room += -(uintptr_t)room % alignment;
    if (nbytes > (size_t)(room_end - room)) {
        errno = E2BIG;
        init_abort("hold the command line");
    }
    room += nbytes;
    return room - nbytes;
}

static char *fetch_bytes(const char **end)
{
    char *bytes = room;
    struct init_answer part;
    do {
        part = init_hypercall(TR_OP_JOB, room - bytes, init_request, 0);
        memcpy(allocate(part.nbytes, 1), init_reply, part.nbytes);
    } while (part.nbytes == TR_JOB_PART_NBYTES);
    *end = room;
    return bytes;
}

static char *take_string(char **cursor)
{
    char *string = *cursor;
    *cursor += strlen(string) + 1;
    return string;
}

static char **take_strings(char **cursor, size_t count)
{
    char **strings = allocate((count + 1) * sizeof *strings, alignof(char *));
    for (size_t i = 0; i < count; i++)
        strings[i] = take_string(cursor);
    strings[count] = NULL;
    return strings;
}

const struct init_guest_job *init_job_fetch(void)
{
    struct init_guest_job *job = allocate(sizeof *job, alignof(struct init_guest_job));
    const char *end;
    char *cursor = fetch_bytes(&end);
    memcpy(&job->header, cursor, sizeof job->header);
    cursor += sizeof job->header;
    job->path = take_string(&cursor);
    job->args = take_strings(&cursor, job->header.nargs);
    job->variables = take_strings(&cursor, job->header.nvariables);
    job->flags = cursor < end ? *cursor : 0;
    return job;
}
