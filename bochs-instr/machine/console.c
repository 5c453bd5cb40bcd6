/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "console.h"

#include <stdio.h>
#include <string.h>

const char *tb_console_put(char byte)
{
    static char line[512];
    static size_t length;
    if (byte != '\n') {
        if (byte >= ' ' && length + 1 < sizeof line)
            line[length++] = byte;
        return NULL;
    }
    line[length] = 0;
    length = 0;
    fprintf(stderr, "%s\n", line);
    return strstr(line, "Kernel panic - not syncing");
}
