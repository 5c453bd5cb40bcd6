/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Three dumps of different sizes. -DSTARTS or -DTOGGLES chooses what bounds the counting. */
#include <valgrind/callgrind.h>

#include "tests/workloads/stacks/burn.h"

#if defined STARTS
#define OPEN CALLGRIND_START_INSTRUMENTATION
#define CLOSE CALLGRIND_STOP_INSTRUMENTATION
#elif defined TOGGLES
#define OPEN CALLGRIND_TOGGLE_COLLECT
#define CLOSE CALLGRIND_TOGGLE_COLLECT
#else
#define OPEN
#define CLOSE
#endif

static void measure(int ncalls)
{
    OPEN;
    while (ncalls--)
        burn();
    CLOSE;
}

int main(void)
{
    measure(5);
    CALLGRIND_ZERO_STATS;
    measure(30);
    CALLGRIND_DUMP_STATS_AT("large");
    measure(20);
    CALLGRIND_DUMP_STATS;
    measure(10);
    CALLGRIND_DUMP_STATS_AT("small");
    return 0;
}
