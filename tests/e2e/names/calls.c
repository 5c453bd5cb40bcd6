/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Calls the C library a known number of times, and prints how often qsort called back. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int ncomparisons;
static int values[50];
static char text[10001], copy[sizeof text];
static volatile size_t sink;

static int compare(const void *a, const void *b)
{
    ncomparisons++;
    return *(const int *)a - *(const int *)b;
}

/* With optimisation this is a jump. */
static __attribute__((noinline)) void sort(void)
{
    qsort(values, sizeof values / sizeof *values, sizeof *values, compare);
}

int main(int argc, char **argv __attribute__((unused)))
{
    memset(text, 'a', sizeof text - 1);
    for (int i = 0; i < 7; i++)
        sort();
    for (volatile int i = 0; i < 100; i++)
        sink += strlen(text);
    for (volatile int i = 0; i < 30; i++)
        memcpy(copy, text, 100);
    if (argc > 1)
        memmove(copy, copy + 1, 100);
    printf("%d\n", ncomparisons);
}
