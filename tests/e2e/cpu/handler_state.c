/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Prints MXCSR in a signal handler, after it, and after execve. */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
#include <xmmintrin.h>

static volatile unsigned in_handler;

static void note_mxcsr(int number)
{
    (void)number;
    in_handler = _mm_getcsr(); /* NOLINT(bugprone-signal-handler): it is one instruction */
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return printf("%x\n", _mm_getcsr()) < 0;
    signal(SIGUSR1, note_mxcsr);
    _MM_SET_ROUNDING_MODE(_MM_ROUND_UP);
    raise(SIGUSR1);
    printf("%x %x ", in_handler, _mm_getcsr());
    fflush(stdout);
    return execl(argv[0], argv[0], "again", NULL);
}
