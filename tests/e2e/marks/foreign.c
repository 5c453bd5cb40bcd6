/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Other tools' marks around NOPS no-ops. */
#include <valgrind/callgrind.h>

#ifndef NOPS
#define NOPS "0"
#endif
#define SSC_MARK(tag)                                                                              \
    __asm__ __volatile__("mov $" #tag ", %%ebx; .byte 0x64, 0x67, 0x90" : : : "ebx")

int main(void)
{
    CALLGRIND_START_INSTRUMENTATION;
    CALLGRIND_TOGGLE_COLLECT;
    __asm__ __volatile__(".rept 500; nop; .endr");
    CALLGRIND_TOGGLE_COLLECT;
    CALLGRIND_ZERO_STATS;
    CALLGRIND_TOGGLE_COLLECT;
    __asm__ __volatile__(".rept " NOPS "; nop; .endr");
    CALLGRIND_TOGGLE_COLLECT;
    CALLGRIND_STOP_INSTRUMENTATION;

    SSC_MARK(0x111);
    __asm__ __volatile__(".rept " NOPS "; nop; .endr");
    SSC_MARK(0x222);
    return 0;
}
