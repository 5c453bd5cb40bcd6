/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What quicksort.c and mergesort.c share: the same numbers in, the same checksum out. */
#ifndef SORTING_H
#define SORTING_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define DEFAULT_COUNT 100000

void sort(uint32_t *values, size_t count);

static void fill(uint32_t *values, size_t count)
{
    uint64_t state = 1;
    for (size_t i = 0; i < count; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        values[i] = state >> 32;
    }
}

/* Depends on the order, so two programs agree only if they sorted alike. */
static uint32_t checksum(const uint32_t *values, size_t count)
{
    uint32_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum = sum * 31 + values[i];
    return sum;
}

static int sort_and_print(size_t count)
{
    uint32_t *values = calloc(count + 1, sizeof *values);
    if (!values)
        return EXIT_FAILURE;
    fill(values, count);
    sort(values, count);
    printf("%zu values, checksum %08x\n", count, (unsigned)checksum(values, count));
    free(values);
    return EXIT_SUCCESS;
}

#endif
