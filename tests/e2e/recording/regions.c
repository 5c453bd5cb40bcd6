/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Marks amid work that the compiler would like to move. It is built as C and as C++. */
#include <trmark.h>

#ifdef __cplusplus
template <class T> inline T pass(T value)
#else
static inline int pass(int value)
#endif
{
    TR_BEGIN("100% {a|b}");
    __asm__ __volatile__(".rept 1000; nop; .endr");
    TR_END("100% "
           "{a|b}");
    return value * 3;
}

int main(int argc, char **argv)
{
    double half = argc / 2.0;
    int sum = argc * 7 + (argv[0][0] & 1);
    TR_BEGIN("empty");
    TR_END("empty");
    sum += pass(sum) / 5;
    TR_OPAQUE(half);
    TR_KEEP(half * sum);
    TR_EVENT("text");
    TR_VALUE("signed", -argc);
    TR_VALUE("wide", 0xfffffffffffffffeULL);
    return 0;
}
