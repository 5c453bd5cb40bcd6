/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "hypercall.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/io.h>
#include <sys/mman.h>

char *init_request, *init_reply;
static struct tr_hypercall *call;
static bool is_cancelled;

/* A fork would make these pages copy-on-write, which the module cannot resolve. */
static void *resident_memory(size_t nbytes)
{
    void *memory = mmap(NULL, nbytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED || madvise(memory, nbytes, MADV_DONTFORK) || mlock(memory, nbytes))
        abort();
    return memset(memory, 0, nbytes);
}

/* Until this is done there is no way to complain but to die, which panics the kernel. */
void init_hypercall_open(void)
{
    call = resident_memory(sizeof *call);
    init_request = resident_memory(INIT_BUFFER_NBYTES);
    init_reply = resident_memory(INIT_BUFFER_NBYTES);
    if (ioperm(TR_HYPERCALL_PORT, 1, 1))
        abort();
}

static void exchange(unsigned op, int arg, const void *request, size_t nbytes)
{
    *call = (struct tr_hypercall){ .op = op,
                                   .arg = arg,
                                   .request_vaddr = (uintptr_t)request,
                                   .request_nbytes = nbytes,
                                   .reply_vaddr = (uintptr_t)init_reply,
                                   .reply_nbytes = INIT_BUFFER_NBYTES };
    __asm__ volatile("outb %%al, %%dx" : : "a"(0), "d"(TR_HYPERCALL_PORT), "D"(call) : "memory");
}

struct init_answer init_hypercall(unsigned op, int arg, const void *request, size_t nbytes)
{
    exchange(op, arg, request, nbytes);
    if (call->arg == -EFAULT || call->arg == -EINVAL) {
        errno = -call->arg;
        init_abort("call the emulator");
    }
    is_cancelled |= call->arg == -ECANCELED;
    return (struct init_answer){ call->arg, call->reply_nbytes };
}

bool init_is_cancelled(void)
{
    return is_cancelled;
}

void init_abort(const char *what)
{
    int length = snprintf(init_request, INIT_BUFFER_NBYTES, "cannot %s: %s", what, strerror(errno));
    exchange(TR_OP_ABORT, 0, init_request, length + 1);
    abort();
}

long init_must(long result, const char *what)
{
    if (result < 0)
        init_abort(what);
    return result;
}
