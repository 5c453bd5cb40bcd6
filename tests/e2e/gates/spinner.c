/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A worker runs 2N + 1 instructions, then frees a lock for which bench() spins inside libc. */
#include <pthread.h>
#include <stdlib.h>

static pthread_spinlock_t lock;

static void *work(void *count)
{
    __asm__ volatile("mov %k0, %%ecx; 1: dec %%ecx; jnz 1b" : : "r"(count) : "ecx", "cc");
    pthread_spin_unlock(&lock);
    return NULL;
}

static __attribute__((noinline)) void bench(long count)
{
    pthread_t worker;
    pthread_create(&worker, NULL, work, (void *)count);
    pthread_spin_lock(&lock);
    pthread_join(worker, NULL);
}

int main(int argc, char **argv)
{
    pthread_spin_init(&lock, PTHREAD_PROCESS_PRIVATE);
    pthread_spin_lock(&lock);
    bench(strtol(argv[argc - 1], NULL, 10));
    return 0;
}
