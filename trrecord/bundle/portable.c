/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "portable.h"

#include <errno.h>
#include <unistd.h>

#include "trrecord/host/remove.h"
#include "trrecord/machine/parts.h"

/* Only a portable build has the first, and only the others have the second. */
#define CONTENTS "share/trfilter/contents"
#define WRITER "libexec/trfilter/write-portable"

static char *add_listed(const char *top, struct rec_spool *spool, GArray *members)
{
    g_autofree char *path = g_build_filename(top, CONTENTS, NULL), *text = NULL;
    g_autoptr(GError) error = NULL;
    if (!g_file_get_contents(path, &text, NULL, &error))
        return g_strdup(error->message);
    g_auto(GStrv) names = g_strsplit(g_strchomp(text), "\n", -1);
    char *problem = *names ? NULL : g_strdup_printf("%s is empty", path);
    for (char **name = names; *name && !problem; name++) {
        g_autofree char *file = g_build_filename(top, *name, NULL);
        g_autofree char *member = g_strconcat(REC_PORTABLE_FOLDER, *name, NULL);
        problem = rec_members_add_file(members, spool, file, member, true);
    }
    return problem;
}

/* The user's PATH may be meant for the recorded program alone. */
static char *write_portable(const char *top, const char *folder)
{
    g_autofree char *writer = g_build_filename(top, WRITER, NULL), *said = NULL;
    g_auto(GStrv) variables = g_environ_setenv(g_get_environ(), "PATH", "/usr/bin:/bin", true);
    g_autoptr(GError) error = NULL;
    int status;
    if (!g_spawn_sync(NULL, (char *[]){ writer, (char *)folder, NULL }, variables,
                      G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL, &said, &status, &error))
        return g_strdup_printf("cannot run %s; the build or installation is incomplete", writer);
    if (g_spawn_check_wait_status(status, &error))
        return NULL;
    said[strcspn(said, "\n")] = '\0';
    return g_strdup_printf("%s failed: %s", writer, *said ? said : error->message);
}

static char *add_made(const char *top, struct rec_spool *spool, GArray *members)
{
    g_autofree char *scratch = g_build_filename(g_get_tmp_dir(), "trrecord-XXXXXX", NULL);
    if (!g_mkdtemp(scratch))
        return g_strdup_printf("cannot keep copies in %s: %s", g_get_tmp_dir(), g_strerror(errno));
    g_autofree char *folder = g_build_filename(scratch, "portable", NULL);
    char *problem = write_portable(top, folder);
    if (!problem)
        problem = add_listed(folder, spool, members);
    rec_remove_tree(scratch);
    return problem;
}

char *rec_portable_add(struct rec_spool *spool, GArray *members)
{
    g_autofree char *top = rec_parts_folder(".");
    if (!top)
        return g_strdup("the emulator was not found");
    g_autofree char *contents = g_build_filename(top, CONTENTS, NULL);
    return access(contents, F_OK) == 0 ? add_listed(top, spool, members)
                                       : add_made(top, spool, members);
}
