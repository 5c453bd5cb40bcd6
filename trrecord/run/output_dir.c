/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "output_dir.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/text.h"
#include "trace_name.h"

static bool create(const char *path)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return fd >= 0 && close(fd) == 0;
}

/* Nothing tells a rebuilt program from another of its name, so no trace is ever replaced. */
char *rec_output_dir_claim(const char *dir, char *const *command, const char *working_dir)
{
    if (g_mkdir_with_parents(dir, 0777) != 0) {
        tr_say("cannot make the folder %s: %s", dir, g_strerror(errno));
        return NULL;
    }
    g_autofree char *name = rec_trace_name(command, working_dir);
    g_autofree char *stem = g_build_filename(dir, name, NULL);
    g_autoptr(GString) path = g_string_new(NULL);
    g_string_printf(path, "%s.gz", stem);
    unsigned number = 1;
    while (!create(path->str)) {
        if (errno != EEXIST) {
            tr_say("cannot write %s: %s", path->str, g_strerror(errno));
            return NULL;
        }
        g_string_printf(path, "%s~%u.gz", stem, ++number);
    }
    if (number > 1)
        tr_say("warning: %s.gz exists, so this trace is %s~%u.gz; if the first is of an earlier "
               "build, empty the folder and record again",
               stem, name, number);
    return g_strdup(path->str);
}

void rec_output_dir_release(char *path)
{
    struct stat status;
    if (path && stat(path, &status) == 0 && status.st_size == 0)
        unlink(path);
    g_free(path);
}
