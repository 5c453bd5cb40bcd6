/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "progress.h"

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#define PATIENCE_MICROSECONDS (2 * G_USEC_PER_SEC)

static bool is_drawn, program_is_mid_line;

static void draw(const char *text)
{
    /* tcgetpgrp() fails unless it is given a terminal. */
    if (program_is_mid_line || tcgetpgrp(STDERR_FILENO) != getpgrp() ||
        g_strcmp0(g_getenv("TERM"), "dumb") == 0)
        return;
    fprintf(stderr, "\rtrrecord: %s\033[K", text);
    is_drawn = true;
}

void rec_progress_erase(void)
{
    if (is_drawn)
        fputs("\r\033[K", stderr);
    is_drawn = false;
}

void rec_progress_booting(void)
{
    draw("booting the guest; later runs start from a snapshot");
}

void rec_progress_running(uint64_t instructions)
{
    static gint64 first_call;
    gint64 now = g_get_monotonic_time();
    if (!first_call)
        first_call = now;
    if (now - first_call < PATIENCE_MICROSECONDS)
        return;
    g_autofree char *text = g_strdup_printf("%.1f million instructions", instructions / 1e6);
    draw(text);
}

void rec_progress_make_way(int fd, const char *bytes, size_t nbytes)
{
    rec_progress_erase();
    if (nbytes && isatty(fd))
        program_is_mid_line = bytes[nbytes - 1] != '\n';
}
