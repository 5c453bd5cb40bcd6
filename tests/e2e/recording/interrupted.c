/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A REP faults halfway, and the handler runs the very same instruction before it resumes. */
#include <signal.h>
#include <sys/mman.h>

#define PAGE 4096
#define DATA ((char *)0x10000000)

__attribute__((noinline)) static void fill(char *to, unsigned long nbytes)
{
    __asm__ __volatile__("rep stosb" : "+D"(to), "+c"(nbytes) : "a"(1) : "memory");
}

static void on_fault(int number)
{
    fill(DATA + 2 * PAGE + number, 2 * PAGE);
    mprotect(DATA + PAGE, PAGE, PROT_WRITE); // NOLINT(bugprone-signal-handler): a system call
}

int main(void)
{
    if (mmap(DATA, 5 * PAGE, PROT_WRITE, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != DATA)
        return 1;
    mprotect(DATA + PAGE, PAGE, PROT_NONE);
    signal(SIGSEGV, on_fault);
    fill(DATA + 1, 5000);
    return 0;
}
