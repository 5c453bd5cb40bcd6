/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Regions whose names are built at run time. With arguments: COUNT names of NBYTES or more. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <trmark.h>

#define NOPS(count) __asm__ __volatile__(".fill " #count ", 1, 0x90")

static void push_many(int count, size_t nbytes)
{
    static char name[2 << 20];
    memset(name, 'x', nbytes);
    for (int i = 0; i < count; i++) {
        snprintf(name + nbytes, sizeof name - nbytes, "%d", i);
        TR_PUSH(name);
        NOPS(1);
        TR_POP();
    }
}

int main(int argc, char **argv)
{
    char name[16];
    if (argc == 3) {
        push_many((int)strtol(argv[1], NULL, 10), strtoul(argv[2], NULL, 10));
        return 0;
    }
    for (int i = 0; i < 500; i++) {
        snprintf(name, sizeof name, "size/%d", i % 5 ? 1 : 10);
        TR_PUSH(name);
        NOPS(100);
        TR_BEGIN("literal");
        NOPS(3);
        TR_POP();
        NOPS(4);
        TR_END("literal");
    }
    TR_PUSH("empty");
    TR_POP();
    return 0;
}
