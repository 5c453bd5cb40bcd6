/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The smallest JIT: it generates loops for x86-64, and names them in a perf map.
 *
 *     cc -O2 jit.c -o jit
 *     trrecord --range all ./jit short=1000 'long loop=50000'
 *     trfilter trace.gz --report functions
 *
 * A loop of N passes executes 2 N + 2 instructions.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const uint8_t loop[] = {
    0xb9, 0,    0, 0, 0, /*    mov $PASSES, %ecx */
    0xff, 0xc9,          /* 1: dec %ecx */
    0x75, 0xfc,          /*    jnz 1b */
    0xc3,                /*    ret */
};

static void generate(uint8_t *code, const char *name, uint32_t passes, FILE *map)
{
    memcpy(code, loop, sizeof loop);
    memcpy(code + 1, &passes, sizeof passes);
    fprintf(map, "%jx %zx %s\n", (uintmax_t)(uintptr_t)code, sizeof loop, name);
}

static void call(const uint8_t *code)
{
    void (*function)(void);
    memcpy(&function, &code, sizeof function);
    function();
}

static int run_loops(char **loops, uint8_t *code, FILE *map)
{
    for (; *loops; loops++, code += sizeof loop) {
        char *equals = strrchr(*loops, '=');
        uint32_t passes = equals ? strtoul(equals + 1, NULL, 10) : 0;
        if (!passes) {
            fputs("usage: jit NAME=PASSES...\n", stderr);
            return 2;
        }
        *equals = '\0';
        generate(code, *loops, passes, map);
        call(code);
    }
    return 0;
}

int main(int argc, char **argv)
{
    char path[32];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    uint8_t *code = mmap(NULL, argc * sizeof loop, PROT_READ | PROT_WRITE | PROT_EXEC,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    FILE *map = code == MAP_FAILED ? NULL : fopen(path, "a");
    if (!map) {
        perror("jit");
        return 1;
    }
    int status = run_loops(argv + 1, code, map);
    return fclose(map) == 0 ? status : 1;
}
