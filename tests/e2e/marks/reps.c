/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* REP iterations just before, inside and just after a region. */
#include <trmark.h>

#define FILL(count)                                                                                \
    __asm__ __volatile__("lea -120(%%rsp), %%rdi; mov $" #count ", %%ecx; rep stosb"               \
                         :                                                                         \
                         :                                                                         \
                         : "rdi", "rcx", "memory")

int main(void)
{
    FILL(7);
    TR_BEGIN("fill");
    FILL(20);
    TR_END("fill");
    FILL(50);
    return 0;
}
