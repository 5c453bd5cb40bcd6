/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Two threads spin in one region, for long enough to be switched. */
#include <pthread.h>
#include <stddef.h>
#include <trmark.h>

static void *spin(void *unused)
{
    TR_BEGIN("spin");
    __asm__ __volatile__("mov $2000000, %%ecx; 1: dec %%ecx; jnz 1b" : : : "ecx", "cc");
    TR_END("spin");
    return unused;
}

int main(void)
{
    pthread_t other;
    pthread_create(&other, NULL, spin, NULL);
    spin(NULL);
    return pthread_join(other, NULL);
}
