/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "draft.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *volatile partial_paths[2];

static void forget_partial_path(struct tr_draft *draft)
{
    for (size_t i = 0; i < G_N_ELEMENTS(partial_paths); i++)
        if (partial_paths[i] == draft->partial_path)
            partial_paths[i] = NULL;
    g_clear_pointer(&draft->partial_path, g_free);
}

void tr_drafts_remove(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(partial_paths); i++)
        if (partial_paths[i])
            unlink(partial_paths[i]);
}

char *tr_draft_resolve(const char *name)
{
    char *path = realpath(name, NULL);
    if (path || errno != ENOENT)
        return path;
    g_autofree char *dir = g_path_get_dirname(name), *base = g_path_get_basename(name);
    g_autofree char *real_dir = realpath(dir, NULL);
    if (!real_dir)
        return NULL;
    g_autofree char *target = g_file_read_link(name, NULL);
    if (!target)
        return g_build_filename(real_dir, base, NULL);
    g_autofree char *next = g_build_filename(*target == '/' ? "/" : real_dir, target, NULL);
    return tr_draft_resolve(next);
}

int tr_draft_open(struct tr_draft *draft, const char *name)
{
    struct stat old;
    bool replaces = stat(name, &old) == 0;
    if (replaces && !S_ISREG(old.st_mode))
        return open(name, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    draft->path = tr_draft_resolve(name);
    if (!draft->path || (replaces && access(name, W_OK) != 0))
        return -1;
    g_autofree char *dir = g_path_get_dirname(draft->path),
                    *base = g_path_get_basename(draft->path);
    g_autofree char *pattern = g_strdup_printf("%s/%.200s.partial-XXXXXX", dir, base);
    int fd = g_mkstemp_full(pattern, O_RDWR | O_CLOEXEC, replaces ? 0600 : 0666);
    if (fd < 0)
        return -1;
    partial_paths[partial_paths[0] != NULL] = draft->partial_path = g_steal_pointer(&pattern);
    if (replaces)
        fchmod(fd, old.st_mode & 0666);
    return fd;
}

bool tr_draft_name(struct tr_draft *draft)
{
    if (draft->partial_path && rename(draft->partial_path, draft->path) != 0)
        return false;
    forget_partial_path(draft);
    return true;
}

void tr_draft_clear(struct tr_draft *draft)
{
    if (draft->partial_path)
        unlink(draft->partial_path);
    forget_partial_path(draft);
    g_clear_pointer(&draft->path, g_free);
}
