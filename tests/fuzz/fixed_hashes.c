/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Hash tables take their seeds from this. With the kernel's, no run of the fuzzer would repeat. */
#include <string.h>
#include <sys/random.h>

ssize_t getrandom(void *bytes, size_t nbytes, unsigned flags)
{
    (void)flags;
    memset(bytes, 0x9e, nbytes);
    return (ssize_t)nbytes;
}
