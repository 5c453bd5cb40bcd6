/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Many kinds of compiled control flow, with no library, so that it runs alike everywhere. */
#include <stddef.h>

#define COUNT 96

struct record {
    unsigned key, rest[79];
};

static struct record records[COUNT];
static unsigned keys[COUNT];

void *memcpy(void *to, const void *from, size_t nbytes);
void *memcpy(void *to, const void *from, size_t nbytes)
{
    void *at = to;
    __asm__ volatile("rep movsb" : "+D"(at), "+S"(from), "+c"(nbytes) : : "memory");
    return to;
}

static int ascending(unsigned a, unsigned b)
{
    return a < b;
}

static int descending(unsigned a, unsigned b)
{
    return a > b;
}

static void sort(unsigned *values, int count, int (*before)(unsigned, unsigned))
{
    if (count < 2)
        return;
    int split = 0;
    for (int i = 0; i < count; i++) {
        if (i < count - 1 && !before(values[i], values[count - 1]))
            continue;
        unsigned moved = values[i];
        values[i] = values[split];
        values[split++] = moved;
    }
    sort(values, split - 1, before);
    sort(values + split, count - split, before);
}

static unsigned interpret(unsigned state, unsigned operation)
{
    switch (operation % 7) {
    case 0:
        return state + operation;
    case 1:
        return state * 31;
    case 2:
        return state / (operation | 1);
    case 3:
        return state >> 3;
    case 4:
        return (unsigned)((double)(state & 0xffff) * 1.5);
    case 5:
        return ~state;
    default:
        return state ^ operation;
    }
}

static unsigned fibonacci(unsigned n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

void _start(void);
__attribute__((force_align_arg_pointer)) void _start(void)
{
    int (*volatile orders[])(unsigned, unsigned) = { ascending, descending };
    unsigned state = 1;
    for (int i = 0; i < COUNT; i++)
        keys[i] = state = state * 1664525 + 1013904223;
    sort(keys, COUNT / 2, orders[0]);
    sort(keys + COUNT / 4, COUNT / 2, orders[1]);
    for (int i = 1; i < COUNT; i++) {
        records[i] = records[keys[i] % i];
        records[i].key = state = interpret(state + records[i].key, keys[i]);
    }
    unsigned status = fibonacci(11 + state % 2) % 100;
#ifdef __x86_64__
    __asm__ volatile("syscall" : : "a"(60), "D"(status));
#else
    __asm__ volatile("int $0x80" : : "a"(1), "b"(status));
#endif
}
