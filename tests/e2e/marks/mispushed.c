/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A thread pops what another pushed, and a name is null. */
#include <pthread.h>
#include <trmark.h>

static void *pop(void *unused)
{
    TR_POP();
    return unused;
}

int main(void)
{
    char name[] = "outer";
    pthread_t thread;
    TR_PUSH(name);
    name[0] = 'X';
    pthread_create(&thread, NULL, pop, NULL);
    pthread_join(thread, NULL);
    TR_PUSH(NULL);
    __asm__ __volatile__("nop; nop");
    TR_POP();
    TR_POP();
    return 0;
}
