/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Usage: generate SEED COUNT FEATURES
 * Writes random programs for a guest on which `run features` printed FEATURES. */
#include <stdio.h>
#include <stdlib.h>

#include "catalog.h"
#include "compose.h"
#include "tests/cpu/random.h"

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: generate SEED COUNT FEATURES\n", stderr);
        return 2;
    }
    uint64_t seed = scramble(strtoull(argv[1], NULL, 0));
    values_prepare();
    catalog_prepare(strtoull(argv[3], NULL, 0));
    for (unsigned long count = strtoul(argv[2], NULL, 0); count; count--) {
        struct program program;
        compose(random_bits(&seed), &program);
        fwrite(&program, sizeof program, 1, stdout);
    }
    return ferror(stdout) || fclose(stdout) != 0;
}
