/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Two regions around the same loop. The compiler removes the first, and trfilter says so.
 *
 *     cc -O2 regions.c -o regions
 *     trrecord ./regions
 *     trfilter trace.gz --report regions
 */
#include <trmark.h>

static unsigned hash(unsigned rounds)
{
    unsigned state = 1;
    for (unsigned i = 0; i < rounds; i++)
        state = state * 33 ^ i;
    return state;
}

int main(void)
{
    TR_BEGIN("unused");
    hash(10000);
    TR_END("unused");

    for (unsigned i = 1; i <= 100; i++) {
        unsigned n = i;
        TR_BEGIN("kept");
        TR_OPAQUE(n);
        TR_KEEP(hash(n));
        TR_END("kept");
    }
    return 0;
}
