/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A thread's work is done as it starts. With real threads, no run of the fuzzer would repeat.
 * libFuzzer needs its own, so only common/heap.c is compiled to call these.
 */
#include <glib.h>
#include <pthread.h>

__typeof__(pthread_create) run_at_once;
__typeof__(pthread_join) join_nothing;

int run_at_once(pthread_t *thread G_GNUC_UNUSED, const pthread_attr_t *attributes G_GNUC_UNUSED,
                void *(*work)(void *), void *data)
{
    work(data);
    return 0;
}

int join_nothing(pthread_t thread G_GNUC_UNUSED, void **result G_GNUC_UNUSED)
{
    return 0;
}
