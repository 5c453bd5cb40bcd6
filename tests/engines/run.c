/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Usage: run features | PROGRAMS [NUMBER]
 * Prints a line for each program: its number, a hash of all its state, its signals and its ticks.
 * For the program NUMBER it prints the state too. */
#include <glib.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <x86intrin.h>

#include "arena.h"
#include "frame.h"
#include "journal.h"
#include "passes.h"
#include "tests/cpu/extensions.h"

int main(int argc, char **argv)
{
    static char buffer[1 << 17];
    static struct program program;
    if (argc == 2 && g_str_equal(argv[1], "features"))
        return printf("%#" PRIx64 "\n", features_present()) < 0;
    FILE *programs = argc == 2 || argc == 3 ? fopen(argv[1], "r") : NULL;
    if (!programs) {
        fputs("usage: run features | PROGRAMS [NUMBER]\n", stderr);
        return 2;
    }
    setvbuf(programs, buffer, _IOFBF, sizeof buffer);
    long shown = argc == 3 ? strtol(argv[2], NULL, 10) : -1;
    journal_prepare();
    arena_prepare();
    frame_prepare();
    passes_prepare();
    for (long number = 0; fread(&program, sizeof program, 1, programs) == 1; number++) {
        journal_clear();
        uint64_t before = __rdtsc();
        unsigned nsignals = passes_run(&program);
        uint64_t nticks = __rdtsc() - before;
        if (number == shown)
            journal_print();
        printf("%ld hash %016" PRIx64 " signals %u ticks %" PRIu64 "\n", number, journal_hash(),
               nsignals, nticks);
        /* So that a crash leaves a sign of where it was. */
        if (number % 64 == 0)
            fflush(stdout);
    }
    return ferror(programs) || fclose(stdout) != 0;
}
