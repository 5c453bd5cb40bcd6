/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* reload LIBRARY...: calls `spin` in each, closing one before it opens the next. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        void *library = dlopen(argv[i], RTLD_NOW);
        void (*spin)(int) = library ? (void (*)(int))dlsym(library, "spin") : NULL;
        if (!spin)
            return 1;
        spin(100 * i);
        printf("%p\n", (void *)spin);
        dlclose(library);
    }
    return 0;
}
