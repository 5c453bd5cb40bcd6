/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * stepper PROGRAM: single-steps it on this processor and prints "0xADDRESS COUNT" lines, as a
 * check that shares nothing with the recorder. For one thread that takes no signals.
 */
#include <glib.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

static unsigned long long program_counter(pid_t pid)
{
    struct user_regs_struct registers = { 0 };
    ptrace(PTRACE_GETREGS, pid, NULL, &registers);
    return registers.rip;
}

/* The processor stops after each iteration of a REP, still at its address. */
static bool is_repeated(pid_t pid, unsigned long long address)
{
    long word = ptrace(PTRACE_PEEKTEXT, pid, address, NULL);
    return memchr(&word, 0xf3, 2) || memchr(&word, 0xf2, 2);
}

static void print_count(void *address, void *count, void *unused G_GNUC_UNUSED)
{
    printf("0x%zx %zu\n", GPOINTER_TO_SIZE(address), GPOINTER_TO_SIZE(count));
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    pid_t pid = fork();
    if (pid == 0) {
        ptrace(PTRACE_TRACEME, 0, NULL, NULL);
        execv(argv[1], argv + 1);
        _exit(127);
    }

    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    unsigned long long previous = 0;
    int status;
    while (waitpid(pid, &status, 0) == pid && WIFSTOPPED(status) && WSTOPSIG(status) == SIGTRAP) {
        unsigned long long address = program_counter(pid);
        void *key = GSIZE_TO_POINTER(address);
        if (address != previous || !is_repeated(pid, address))
            g_hash_table_insert(
                counts, key,
                GSIZE_TO_POINTER(GPOINTER_TO_SIZE(g_hash_table_lookup(counts, key)) + 1));
        previous = address;
        ptrace(PTRACE_SINGLESTEP, pid, NULL, NULL);
    }
    g_hash_table_foreach(counts, print_count, NULL);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 125;
}
