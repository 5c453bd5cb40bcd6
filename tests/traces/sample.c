/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The program in format-1.gz and format-2.gz: gcc -O2 -static -nostdlib, then trrecord --mem.
 * format-2-physical.gz adds --physical --probe _start=rax.
 */
#include <trmark.h>

static char area[100];

void _start(void);
void _start(void)
{
    char *to = area;
    unsigned long count = sizeof area;
    TR_BEGIN("nops");
    __asm__ volatile(".rept 10; nop; .endr");
    TR_END("nops");
    TR_EVENT("hello");
    TR_VALUE("answer", 42);
    __asm__ volatile("rep stosb" : "+D"(to), "+c"(count) : "a"(0) : "memory");
    __asm__ volatile("syscall" : : "a"(60), "D"(3));
}
