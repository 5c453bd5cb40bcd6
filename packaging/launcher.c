/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Each program in the portable build's bin/ is a copy of this, linked statically. It starts the
 * real one with the loader and the libraries that the build carries. All goes by arguments, so the
 * environment, which other programs inherit, stays as it was.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define STATUS_FAILED 125 /* as trrecord's own */

static _Noreturn void fail(const char *action, const char *path)
{
    fprintf(stderr, "%s: cannot %s %s: %s\n", program_invocation_short_name, action, path,
            strerror(errno));
    exit(STATUS_FAILED);
}

static char *path_in(const char *bin, const char *folder, const char *name)
{
    char *path;
    if (asprintf(&path, "%s/../%s/%s", bin, folder, name) < 0)
        fail("find", name);
    return path;
}

int main(int argc, char **argv)
{
    char *bin = realpath("/proc/self/exe", NULL);
    if (!bin)
        fail("read", "/proc/self/exe");
    char *name = strrchr(bin, '/');
    *name++ = '\0';

    /* The loader becomes /proc/self/exe, and names the process. So each program has a copy of its
     * own, in a folder beside bin/. $ORIGIN serves where the path has a colon. */
    char *loader = path_in(bin, "loader", name);
    char *program = path_in(bin, "lib/trfilter/host", name);
    char *first[] = { loader,    "--library-path", "$ORIGIN", "--inhibit-cache",
                      "--audit", "fence.so",       "--argv0", argv[0],
                      program };
    char **args = calloc(sizeof first / sizeof *first + argc, sizeof *args);
    if (args && argc > 0) {
        memcpy(mempcpy(args, first, sizeof first), argv + 1, argc * sizeof *args);
        execv(loader, args);
    }
    fail("run", loader);
}
