/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <valgrind/callgrind.h>

int main(void)
{
    CALLGRIND_START_INSTRUMENTATION;
    CALLGRIND_ZERO_STATS;
    CALLGRIND_TOGGLE_COLLECT;
    CALLGRIND_DUMP_STATS;
    CALLGRIND_STOP_INSTRUMENTATION;
    return (int)RUNNING_ON_VALGRIND;
}
