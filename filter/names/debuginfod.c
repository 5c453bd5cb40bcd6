/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "debuginfod.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <errno.h>
#include <unistd.h>

#include "filter/base/warning.h"

static struct {
    debuginfod_client *client;
    typeof(debuginfod_find_debuginfo) *find;
    bool has_failed; /* a server that is down would cost its timeout for every module */
} library;

bool tf_debuginfod_is_set_up(void)
{
    const char *urls = g_getenv(DEBUGINFOD_URLS_ENV_VAR);
    return urls && *urls;
}

static void give_up(const char *cause)
{
    tf_warn("no debug files from " DEBUGINFOD_URLS_ENV_VAR ": %s", cause);
    library.has_failed = true;
}

/* Loaded on demand, since it brings in some thirty libraries that would slow every start. */
static void load_library(void)
{
    void *handle = dlopen(DEBUGINFOD_SONAME, RTLD_NOW);
    typeof(debuginfod_begin) *begin = handle ? dlsym(handle, "debuginfod_begin") : NULL;
    library.find = begin ? dlsym(handle, "debuginfod_find_debuginfo") : NULL;
    if (!library.find)
        give_up(dlerror());
    else if (!(library.client = begin()))
        give_up("its client did not start");
}

char *tf_debuginfod_fetch(const struct tr_module *module)
{
    if (!*module->build_id || !tf_debuginfod_is_set_up())
        return NULL;
    if (!library.client && !library.has_failed)
        load_library();
    if (library.has_failed)
        return NULL;
    char *path = NULL;
    int result = library.find(library.client, (const unsigned char *)module->build_id, 0, &path);
    if (result >= 0)
        close(result);
    else if (result != -ENOENT)
        give_up(g_strerror(-result));
    return result >= 0 ? path : NULL;
}
