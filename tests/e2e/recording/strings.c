/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Strings that are awkward to read, and a generated mark whose name changes. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <trmark.h>

#define PAGE 4096
#define LONG_NBYTES (2 << 20)

static char *map(size_t nbytes, int protection)
{
    return mmap(NULL, nbytes, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void log_strings(const char *path)
{
    char *untouched = mmap(NULL, 2 * PAGE, PROT_READ, MAP_PRIVATE, open(path, O_RDONLY), 0);
    TR_EVENT(untouched + PAGE - 4);
    TR_EVENT(NULL);
    TR_EVENT((char *)-1);

    char *text = map(LONG_NBYTES + PAGE, PROT_READ | PROT_WRITE);
    munmap(text + LONG_NBYTES, PAGE);
    memset(text, 'x', LONG_NBYTES - 1);
    TR_EVENT(text + LONG_NBYTES - 3);
    TR_EVENT(text + LONG_NBYTES / 2 - 1);
    TR_EVENT(text + LONG_NBYTES / 2 - 2);
}

static void rename_mark(void)
{
    static const char mark_and_return[] = "\x0f\x1f\x84\xe5\xf6\x1f\0\0\xc3";
    static const char *const names[] = { "long name", "long name", "long game", "lo", "l" };
    char *code = map(3 * PAGE, PROT_READ | PROT_WRITE | PROT_EXEC);
    memcpy(code, mark_and_return, sizeof mark_and_return);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        memcpy(code + 2 * PAGE - 2, names[i], strlen(names[i]) + 1);
        if (strlen(names[i]) < 2)
            munmap(code + 2 * PAGE, PAGE);
        ((void (*)(void))code)();
    }
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        log_strings(argv[1]);
        rename_mark();
        return 0;
    }
    for (int i = 0; i < 300000; i++) {
        char text[32];
        snprintf(text, sizeof text, "event number %d", i);
        TR_EVENT(text);
    }
    return 0;
}
