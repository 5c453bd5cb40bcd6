/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Goes back into calls that have ended, by copying their stack back. Build at -O0. */
#include <setjmp.h>
#include <string.h>

#include "burn.h"

static jmp_buf landing;
static char copy[4096], *low, *high;
static int nrounds;

KEEP static void capture(void)
{
    low = (char *)__builtin_frame_address(0) - 64;
    if (!setjmp(landing))
        memcpy(copy, low, high - low);
}

KEEP static void first(void)
{
    capture();
    for (int i = 0; i < 10; i++)
        burn();
}

KEEP static void restore(void)
{
    memcpy(low, copy, high - low);
    longjmp(landing, 1);
}

KEEP static void second(void)
{
    __attribute__((unused)) volatile char clear_of_the_copy[512];
    restore();
}

int main(void)
{
    high = __builtin_frame_address(0);
    first();
    if (!nrounds++)
        second();
}
