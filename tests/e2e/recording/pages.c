/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Uses pages at 0x1000xxxx that are shared, copied, dropped and replaced. After each use it prints
 * what the text export must show, with the physical addresses that the guest's kernel reports.
 */
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-signal-handler): the one signal is the program's own fault */
#define PAGE 4096
#define AREA ((char *)0x10000000)
#define NPAGES 16
#define HOT_NRUNS 300

/* A comma or an @, then the byte's physical address. */
static void print_paddr(const char *before, const char *byte)
{
    uint64_t entry = 0;
    uintptr_t vaddr = (uintptr_t)byte;
    int fd = open("/proc/self/pagemap", O_RDONLY);
    if (pread(fd, &entry, sizeof entry, (off_t)(vaddr / PAGE * sizeof entry)) != sizeof entry)
        exit(1);
    close(fd);
    if (entry >> 63)
        printf("%s%#llx", before, (entry & ((1ULL << 55) - 1)) * PAGE + vaddr % PAGE);
    else
        printf("%s-", before);
}

static void print_paddrs(const char *before, const char *start, const char *end)
{
    for (const char *at = start; at < end; at += PAGE - (uintptr_t)at % PAGE, before = ",")
        print_paddr(before, at);
}

static void expect(char kind, const char *at, int nbytes)
{
    printf("%c %p %d", kind, at, nbytes);
    print_paddrs(" @", at, at + nbytes);
    puts("");
}

static void load(const char *at)
{
    for (int i = 0; i < HOT_NRUNS; i++)
        __asm__ volatile("movl (%0), %%eax" : : "r"(at) : "eax", "memory");
    expect('r', at, 4);
}

static void store(char *at)
{
    for (int i = 0; i < HOT_NRUNS; i++)
        __asm__ volatile("movl $1, (%0)" : : "r"(at) : "memory");
    expect('w', at, 4);
}

static void prefetch(const char *at)
{
    for (int i = 0; i < HOT_NRUNS; i++)
        __asm__ volatile("prefetcht0 (%0)" : : "r"(at));
    expect('p', at, 1);
}

static void fill(char *at, size_t nbytes)
{
    __asm__ volatile("rep stosb" : "+D"(at), "+c"(nbytes) : "a"(0) : "memory");
}

/* Of the file, or fresh ones for -1. */
static void map(char *at, int npages, int fd)
{
    int flags = MAP_FIXED | (fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED);
    if (mmap(at, (size_t)npages * PAGE, PROT_READ | PROT_WRITE | PROT_EXEC, flags, fd, 0) != at)
        exit(1);
}

/* Two pages, with a return that lies across both. */
static int make_code(void)
{
    int fd = memfd_create("code", 0);
    if (ftruncate(fd, 2 * PAGE) != 0 || pwrite(fd, "\xc2\0\0", 3, PAGE - 1) != 3)
        exit(1);
    return fd;
}

static void call(char *at)
{
    for (int i = 0; i < HOT_NRUNS; i++)
        ((void (*)(void))at)();
    expect('i', at, 3);
}

/* The REP is at its third page. Its first two go, and the program reads one in their place. */
static void on_fault(int number)
{
    (void)number;
    print_paddrs(" @", AREA + 1, AREA + 2 * PAGE);
    map(AREA, NPAGES, -1);
    __asm__ volatile("movl 0x10000000, %%eax" : : : "eax");
}

static void use_reps(void)
{
    map(AREA, NPAGES, -1);
    fill(AREA + 5, 9 * PAGE);
    printf("w %p 1 x%d", AREA + 5, 9 * PAGE);
    print_paddrs(" @", AREA + 5, AREA + 5 + 9 * PAGE);
    puts("");

    /* The handler's access retires first, and finds the page of zeros. */
    load(AREA + 15 * PAGE);
    printf("r %p 4", AREA);
    print_paddr(" @", AREA + 15 * PAGE);
    printf("\nw %p 1 x%d", AREA + 1, 4 * PAGE);
    mprotect(AREA + 2 * PAGE, PAGE, PROT_NONE);
    signal(SIGSEGV, on_fault);
    fill(AREA + 1, 4 * PAGE);
    print_paddrs(",", AREA + 2 * PAGE, AREA + 1 + 4 * PAGE);
    puts("");
    load(AREA);
}

int main(void)
{
    map(AREA, NPAGES, -1);
    prefetch(AREA + 8);
    load(AREA + 8);
    store(AREA + 8);
    prefetch(AREA + 8);
    store(AREA + 2 * PAGE - 1);

    fflush(stdout);
    if (fork() == 0) {
        load(AREA + 8);
        store(AREA + 8);
        exit(0);
    }
    wait(NULL);
    load(AREA + 8);

    for (int i = 0; i < 2; i++) {
        int fd = make_code();
        map(AREA + 4 * PAGE, 2, fd);
        map(AREA + 8 * PAGE, 2, fd);
        store(AREA + 4 * PAGE + 16);
        load(AREA + 8 * PAGE + 16);
        call(AREA + 5 * PAGE - 1);
        call(AREA + 9 * PAGE - 1);
    }
    use_reps();
}
/* NOLINTEND(bugprone-signal-handler) */
