/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/io.h"
#include "common/text.h"
#include "interrupt.h"

/* The files that have no name yet: a trace's and a bundle's. */
static const char *partial_paths[2];

static void replace_partial_path(const char *old, const char *new)
{
    for (size_t i = 0; i < G_N_ELEMENTS(partial_paths); i++) {
        if (partial_paths[i] == old) {
            partial_paths[i] = new;
            return;
        }
    }
}

static void forget_partial_path(struct rec_output *output)
{
    replace_partial_path(output->partial_path, NULL);
    g_clear_pointer(&output->partial_path, g_free);
}

void rec_output_remove_unnamed(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(partial_paths); i++)
        if (partial_paths[i])
            unlink(partial_paths[i]);
}

static bool refuse(const struct rec_output *output, const char *reason)
{
    if (!rec_interrupted())
        tr_say("cannot write %s: %s", output->name, reason);
    return false;
}

/* The file itself need not exist. */
static char *resolve(const char *name)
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
    return resolve(next);
}

static bool open_partial(struct rec_output *output)
{
    output->path = resolve(output->name);
    if (!output->path)
        return refuse(output, g_strerror(errno));
    g_autofree char *dir = g_path_get_dirname(output->path);
    g_autofree char *base = g_path_get_basename(output->path);
    g_autofree char *pattern = g_strdup_printf("%s/%.200s.partial-XXXXXX", dir, base);
    output->fd = g_mkstemp_full(pattern, O_RDWR | O_CLOEXEC, 0666);
    if (output->fd < 0)
        return refuse(output, g_strerror(errno));
    output->partial_path = g_steal_pointer(&pattern);
    replace_partial_path(NULL, output->partial_path);
    return true;
}

static bool is_same_file(const struct stat *one, const struct stat *other)
{
    return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

static bool open_replacement(struct rec_output *output, const struct stat *old, const char *spared)
{
    struct stat other;
    if (stat(spared, &other) == 0 && is_same_file(old, &other))
        return refuse(output, "it is the program or bundle to run");
    if (fstat(STDIN_FILENO, &other) == 0 && is_same_file(old, &other))
        return refuse(output, "it is the standard input");
    if (access(output->name, W_OK) != 0)
        return refuse(output, g_strerror(errno));
    if (!open_partial(output))
        return false;
    fchmod(output->fd, old->st_mode & 0666);
    return true;
}

/* A recorded trace starts as gzip with an extra field and a header checksum, as few others do. */
static bool looks_like_trace(const char *name)
{
    char start[4];
    int fd = open(name, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool found = tr_read_all(fd, start, sizeof start) && memcmp(start, "\x1f\x8b\x08\x06", 4) == 0;
    close(fd);
    return found;
}

bool rec_output_spares_arguments(const char *name, char *const *arguments)
{
    struct stat old, other;
    if (stat(name, &old) != 0 || !S_ISREG(old.st_mode) || looks_like_trace(name))
        return true;
    for (; *arguments; arguments++)
        if (stat(*arguments, &other) == 0 && is_same_file(&old, &other))
            return refuse(&(struct rec_output){ .name = name }, "it is an argument of the program");
    return true;
}

bool rec_output_open(struct rec_output *output, const char *name, const char *spared)
{
    *output = (struct rec_output){ .name = name, .fd = -1 };
    struct stat old;
    if (stat(name, &old) != 0)
        return open_partial(output);
    if (S_ISREG(old.st_mode))
        return open_replacement(output, &old, spared);
    output->fd = open(name, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    return output->fd >= 0 || refuse(output, g_strerror(errno));
}

void rec_output_skip(struct rec_output *output, const char *name)
{
    *output = (struct rec_output){ .name = name, .path = resolve(name), .fd = -1 };
}

static bool say_lost(const struct rec_output *output)
{
    tr_say("cannot write %s: %s", output->name, g_strerror(errno));
    return false;
}

bool rec_output_name(struct rec_output *output)
{
    if (output->partial_path && rename(output->partial_path, output->path) != 0)
        return say_lost(output);
    forget_partial_path(output);
    return true;
}

bool rec_output_keep(struct rec_output *output)
{
    int fd = output->fd;
    output->fd = -1;
    return fd < 0 || close(fd) == 0 ? rec_output_name(output) : say_lost(output);
}

void rec_output_clear(struct rec_output *output)
{
    if (output->fd >= 0)
        close(output->fd);
    if (output->partial_path)
        unlink(output->partial_path);
    forget_partial_path(output);
    g_free(output->path);
}
