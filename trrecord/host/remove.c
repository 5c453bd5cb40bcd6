/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "remove.h"

#include <ftw.h>
#include <glib.h>
#include <stdio.h>

#define MAX_DESCRIPTORS 16

static int remove_one(const char *path, G_GNUC_UNUSED const struct stat *status,
                      G_GNUC_UNUSED int kind, G_GNUC_UNUSED struct FTW *place)
{
    remove(path);
    return 0;
}

void rec_remove_tree(const char *path)
{
    nftw(path, remove_one, MAX_DESCRIPTORS, FTW_DEPTH | FTW_PHYS);
}
