/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Keeps the portable build's loader to the libraries that it carries; see rtld-audit(7). Otherwise
 * dlopen() would fall back on the host's NSS, gconv or PKCS #11 modules, which were built for
 * another C library. This is linked with none.
 */
#include <link.h>
#include <stdbool.h>
#include <stddef.h>

static bool is_path(const char *name)
{
    while (*name && *name != '/')
        name++;
    return *name;
}

unsigned la_version(unsigned version)
{
    return version < LAV_CURRENT ? version : LAV_CURRENT;
}

/* Called with the name as it was asked for, and then with each place where it might be. */
char *la_objsearch(const char *name, uintptr_t *cookie, unsigned place)
{
    (void)cookie;
    bool is_allowed = place == LA_SER_LIBPATH || (place == LA_SER_ORIG && !is_path(name));
    return is_allowed ? (char *)name : NULL;
}
