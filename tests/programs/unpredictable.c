/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Prints all that differs between native runs, and lets it steer racing threads. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>
#include <x86intrin.h>

static volatile unsigned long shared;

static void *race(void *steps)
{
    for (unsigned long i = 0; i < (unsigned long)steps; i++)
        shared = shared * 3 + i;
    return NULL;
}

int main(void)
{
    unsigned kernel_random = 0, cpu_random = 0;
    if (getrandom(&kernel_random, sizeof kernel_random, 0) < 0 || !_rdrand32_step(&cpu_random))
        return 1;
    printf("getrandom %u\nrdrand %u\nauxv %u\n", kernel_random, cpu_random,
           *(const unsigned *)getauxval(AT_RANDOM));

    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, race,
                       (void *)(1500000UL + (kernel_random + __rdtsc()) % 999));
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);

    unsigned long ninput = 0;
    char block[1000];
    for (ssize_t got; (got = read(0, block, sizeof block)) > 0;)
        ninput = ninput * 7 + got;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    void *heap = malloc(1);
    printf("race %lu reads %lu time %ld.%09ld tsc %llu pid %d stack %p heap %p\n", shared, ninput,
           now.tv_sec, now.tv_nsec, __rdtsc(), getpid(), (void *)&now, heap);
    free(heap);
    return 0;
}
