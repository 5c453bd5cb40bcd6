/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Logs strings and numbers without a system call.
 *
 *     cc -O2 events.c -o events
 *     trrecord ./events
 *     trfilter trace.gz --report events
 *     trfilter trace.gz --export chrome -o timeline.json
 */
#include <stdio.h>
#include <trmark.h>

int main(void)
{
    for (int round = 1; round <= 3; round++) {
        char text[32];
        TR_BEGIN("round");
        snprintf(text, sizeof text, "round %d", round);
        TR_EVENT(text);
        TR_VALUE("square", round * round);
        TR_END("round");
    }
    return 0;
}
