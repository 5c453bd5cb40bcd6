/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "memory.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int status = EXIT_FAILURE;
static void (*tidy_up)(void);

void tr_memory_on_exhaustion(int exit_status, void (*tidy)(void))
{
    status = exit_status;
    tidy_up = tidy;
}

void tr_memory_exhausted(void)
{
    static atomic_flag is_said = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&is_said))
        pause();
    if (tidy_up)
        tidy_up();
    /* Standard error has no buffer to allocate. */
    fprintf(stderr, "%s: out of memory\n", program_invocation_short_name);
    _exit(status);
}

/* The sanitizers bring an allocator of their own, and report its failures. */
#ifndef __has_feature
#define __has_feature(name) 0
#endif
#if !defined __SANITIZE_ADDRESS__ && !__has_feature(address_sanitizer)

/* The definition that ours hides: libc's, or that of an allocator in LD_PRELOAD. */
#define HIDDEN(name)                                                                               \
    ({                                                                                             \
        static void *_Atomic found;                                                                \
        (__typeof__(name) *)look_up(&found, #name);                                                \
    })

static void *look_up(void *_Atomic *found, const char *name)
{
    if (!*found)
        *found = dlsym(RTLD_NEXT, name);
    return *found;
}

static void *checked(void *memory, size_t nbytes)
{
    if (!memory && nbytes)
        tr_memory_exhausted();
    return memory;
}

void *malloc(size_t nbytes)
{
    return checked(HIDDEN(malloc)(nbytes), nbytes);
}

void *calloc(size_t count, size_t nbytes)
{
    return checked(HIDDEN(calloc)(count, nbytes), count ? nbytes : 0);
}

void *realloc(void *memory, size_t nbytes)
{
    return checked(HIDDEN(realloc)(memory, nbytes), nbytes);
}

void *aligned_alloc(size_t alignment, size_t nbytes)
{
    return checked(HIDDEN(aligned_alloc)(alignment, nbytes), nbytes);
}

int posix_memalign(void **memory, size_t alignment, size_t nbytes)
{
    int error = HIDDEN(posix_memalign)(memory, alignment, nbytes);
    if (error == ENOMEM)
        tr_memory_exhausted();
    return error;
}

#endif
