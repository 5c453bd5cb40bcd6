/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Usage: quicksort [COUNT]. docs/comparing.md compares it with mergesort.c. */
#include "sorting.h"

/* Hoare's scheme. Returns how many values went to the lower part. */
__attribute__((noinline)) static size_t partition(uint32_t *values, size_t count)
{
    uint32_t pivot = values[(count - 1) / 2];
    for (size_t low = 0, high = count - 1;; low++, high--) {
        while (values[low] < pivot)
            low++;
        while (values[high] > pivot)
            high--;
        if (low >= high)
            return high + 1;
        uint32_t held = values[low];
        values[low] = values[high];
        values[high] = held;
    }
}

__attribute__((noinline)) void sort(uint32_t *values, size_t count)
{
    if (count < 2)
        return;
    size_t nlower = partition(values, count);
    sort(values, nlower);
    sort(values + nlower, count - nlower);
}

int main(int argc, char **argv)
{
    return sort_and_print(argc > 1 ? strtoul(argv[1], NULL, 10) : DEFAULT_COUNT);
}
