/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "common/io.h"
#include "common/text.h"
#include "interrupt.h"

static bool refuse(const struct rec_output *output, const char *reason)
{
    if (!rec_interrupted())
        tr_say("cannot write %s: %s", output->name, reason);
    return false;
}

/* A recorded trace starts as gzip with an extra field and a header checksum, as few others do. */
static bool looks_like_trace(const char *name)
{
    char start[4];
    int fd = open(name, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool found = tr_read_all(fd, start, sizeof start) && memcmp(start, "\x1f\x8b\x08\x06", 4) == 0;
    close(fd);
    return found;
}

bool rec_output_spares_arguments(const char *name, char *const *arguments)
{
    if (!g_file_test(name, G_FILE_TEST_IS_REGULAR) || looks_like_trace(name))
        return true;
    for (; *arguments; arguments++)
        if (tr_is_same_file(name, *arguments))
            return refuse(&(struct rec_output){ .name = name }, "it is an argument of the program");
    return true;
}

bool rec_output_open(struct rec_output *output, const char *name, const char *spared)
{
    *output = (struct rec_output){ .name = name, .fd = -1 };
    bool replaces = g_file_test(name, G_FILE_TEST_IS_REGULAR);
    if (replaces && tr_is_same_file(name, spared))
        return refuse(output, "it is the program or bundle to run");
    if (replaces && tr_is_open_as(name, STDIN_FILENO))
        return refuse(output, "it is the standard input");
    output->fd = tr_draft_open(&output->draft, name);
    return output->fd >= 0 || refuse(output, g_strerror(errno));
}

void rec_output_skip(struct rec_output *output, const char *name)
{
    *output = (struct rec_output){ .name = name, .draft.path = tr_draft_resolve(name), .fd = -1 };
}

static bool say_lost(const struct rec_output *output)
{
    tr_say("cannot write %s: %s", output->name, g_strerror(errno));
    return false;
}

bool rec_output_name(struct rec_output *output)
{
    return tr_draft_name(&output->draft) || say_lost(output);
}

bool rec_output_keep(struct rec_output *output)
{
    int fd = output->fd;
    output->fd = -1;
    return fd < 0 || close(fd) == 0 ? rec_output_name(output) : say_lost(output);
}

void rec_output_clear(struct rec_output *output)
{
    if (output->fd >= 0)
        close(output->fd);
    tr_draft_clear(&output->draft);
}
