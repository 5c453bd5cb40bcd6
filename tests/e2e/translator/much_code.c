/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Generates more code than the translator's cache holds, runs it twice, and prints what it adds. */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#define NPIECES 250000

int main(void)
{
    /* Each access needs a check of its own, and each shift a repair. */
    static const unsigned char piece[] = {
        0x48, 0xff, 0x07, /* incq (%rdi) */
        0x48, 0xd1, 0x26, /* shlq (%rsi) */
        0x48, 0x87, 0x16, /* xchg %rdx, (%rsi) */
        0x48, 0x87, 0xf7, /* xchg %rsi, %rdi */
        0x48, 0x87, 0xf7,
    };
    unsigned char *code = mmap(NULL, NPIECES * sizeof piece + 1, PROT_WRITE | PROT_EXEC,
                               MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (size_t n = 0; n < NPIECES; n++)
        memcpy(code + n * sizeof piece, piece, sizeof piece);
    code[NPIECES * sizeof piece] = 0xc3;
    long sums[2] = { 0 };
    for (int pass = 0; pass < 2; pass++)
        ((void (*)(long *, long *))code)(&sums[0], &sums[1]);
    printf("%ld\n", sums[0]);
}
