/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Usage: mergesort [COUNT]. docs/comparing.md compares it with quicksort.c. */
#include <string.h>

#include "sorting.h"

/* Merges the first `nlower` values with the rest; both parts are sorted. */
__attribute__((noinline)) static void merge(uint32_t *values, size_t nlower, size_t count,
                                            uint32_t *lower)
{
    memcpy(lower, values, nlower * sizeof *values);
    size_t next_lower = 0, next_upper = nlower;
    for (size_t out = 0; next_lower < nlower; out++) {
        if (next_upper < count && values[next_upper] < lower[next_lower])
            values[out] = values[next_upper++];
        else
            values[out] = lower[next_lower++];
    }
}

__attribute__((noinline)) static void split(uint32_t *values, size_t count, uint32_t *scratch)
{
    if (count < 2)
        return;
    split(values, count / 2, scratch);
    split(values + count / 2, count - count / 2, scratch);
    merge(values, count / 2, count, scratch);
}

__attribute__((noinline)) void sort(uint32_t *values, size_t count)
{
    uint32_t *scratch = malloc((count / 2 + 1) * sizeof *scratch);
    if (!scratch)
        abort();
    split(values, count, scratch);
    free(scratch);
}

int main(int argc, char **argv)
{
    return sort_and_print(argc > 1 ? strtoul(argv[1], NULL, 10) : DEFAULT_COUNT);
}
