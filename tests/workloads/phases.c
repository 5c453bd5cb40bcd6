/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Three phases that treat a cache differently. Build with -O1 -nostdlib -static. It brings its own
 * stack, so that every address is the same under any tool.
 */
#define NCELLS (1 << 15)

static unsigned cells[NCELLS];
static char copy[sizeof cells];
_Alignas(16) char own_stack[4096];
volatile unsigned result = 1; /* Valgrind reads no symbols of a program without .data */

__asm__(".globl _start\n_start: lea own_stack+4096(%rip), %rsp\n call run\n"
        "mov $60, %eax\n xor %edi, %edi\n syscall");

__attribute__((noinline)) static void fill(void)
{
    for (unsigned i = 0; i < NCELLS; i++)
        cells[i] = (i * 20077 + 12345) % NCELLS;
}

__attribute__((noinline)) static void chase(void)
{
    unsigned place = 0;
    for (unsigned i = 0; i < 2 * NCELLS; i++)
        place = cells[place];
    result = place;
}

/* A REP, then modifications of which some lie across two lines. */
__attribute__((noinline)) static void smear(void)
{
    void *to = copy, *from = cells;
    unsigned long nwords = sizeof cells / 8;
    __asm__ volatile("rep movsq" : "+D"(to), "+S"(from), "+c"(nwords) : : "memory");
    for (unsigned i = 0; i + 8 < sizeof copy; i += 5)
        __asm__ volatile("incq (%0)" : : "r"(copy + i) : "memory");
}

void run(void);

void run(void)
{
    fill();
    chase();
    smear();
}
