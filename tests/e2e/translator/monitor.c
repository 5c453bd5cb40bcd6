/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Prints how often UMWAIT slept although the line that it watches had been written. */
#include <stdio.h>
#include <x86intrin.h>

#define NAP_NTICKS 20000

__attribute__((target("waitpkg"))) int main(void)
{
    static volatile int line;
    int nnaps = 0;
    for (int pass = 0; pass < 500; pass++) {
        line = 1;
        _umonitor((void *)&line);
        for (int n = 0; n < 10; n++)
            line = n;
        unsigned long long deadline = __rdtsc() + NAP_NTICKS;
        _umwait(0, deadline);
        nnaps += __rdtsc() >= deadline;
    }
    printf("%d\n", nnaps);
}
