/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "job.h"

#include <stdlib.h>
#include <string.h>

#include "hypercall.h"

static void *resize(void *memory, size_t nbytes)
{
    void *resized = realloc(memory, nbytes);
    if (!resized)
        init_abort("hold the command line");
    return resized;
}

static char *fetch_bytes(const char **end)
{
    char *bytes = NULL;
    size_t nbytes = 0;
    struct init_answer part;
    do {
        part = init_hypercall(TR_OP_JOB, nbytes, init_request, 0);
        bytes = resize(bytes, nbytes + part.nbytes);
        memcpy(bytes + nbytes, init_reply, part.nbytes);
        nbytes += part.nbytes;
    } while (part.nbytes == TR_JOB_PART_NBYTES);
    *end = bytes + nbytes;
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
    char **strings = resize(NULL, (count + 1) * sizeof *strings);
    for (size_t i = 0; i < count; i++)
        strings[i] = take_string(cursor);
    strings[count] = NULL;
    return strings;
}

void init_job_fetch(struct init_guest_job *job)
{
    const char *end;
    char *cursor = fetch_bytes(&end);
    memcpy(&job->header, cursor, sizeof job->header);
    cursor += sizeof job->header;
    job->path = take_string(&cursor);
    job->args = take_strings(&cursor, job->header.nargs);
    job->variables = take_strings(&cursor, job->header.nvariables);
    job->flags = cursor < end ? *cursor : 0;
}
