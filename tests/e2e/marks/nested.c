/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Regions that hold only assembly, so that every compiler gives the same counts. C and C++. */
#include <trmark.h>

#define NOPS(count) __asm__ __volatile__(".rept " #count "; nop; .endr")

static void pass(void)
{
    TR_BEGIN("outer");
    NOPS(1000);
    TR_BEGIN("inner");
    NOPS(10);
    TR_END("inner");
    TR_BEGIN("inner");
    NOPS(31);
    TR_END("inner");
    TR_END("outer");
}

int main(void)
{
    TR_BEGIN("empty");
    TR_END("empty");
    pass();
    pass();
    return 0;
}
