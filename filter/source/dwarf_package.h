/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A .dwp file, which holds a program's split units. libdw reads one only from elfutils 0.191. */
#ifndef FILTER_SOURCE_DWARF_PACKAGE_H
#define FILTER_SOURCE_DWARF_PACKAGE_H

#include <elfutils/libdw.h>

#include "sections.h"

struct tf_dwarf_package;

struct tf_packaged_unit {
    Dwarf_Die die;
    Dwarf_Addr base; /* what its range lists are relative to */
    /* The rest is private. */
    struct tf_bytes range_lists; /* from DWARF 5 */
    Dwarf_Word ranges_base;      /* before it */
    struct tf_sections *loose;   /* its .dwo file, if the package lacks it */
    void *image;
    Elf *elf;
    Dwarf *dwarf;
};

/* Borrows `program`, the file at `path` with the skeleton units. If there is none, it is empty. */
struct tf_dwarf_package *tf_dwarf_package_open(const char *path, const struct tf_sections *program);
void tf_dwarf_package_free(struct tf_dwarf_package *package);

const char *tf_dwarf_package_path(const struct tf_dwarf_package *package);
/* For the caller to free: where the compiler wrote the skeleton's .dwo file. */
char *tf_split_unit_path(Dwarf_Die *skeleton);

/* NULL if neither the package nor that file has the unit. It lasts as long as `package`. */
const struct tf_packaged_unit *tf_dwarf_package_unit(struct tf_dwarf_package *package,
                                                     Dwarf_Die *skeleton);
/* The offset with which dwarf_ranges() must start on a DIE of the unit, along with `base`. */
ptrdiff_t tf_packaged_first_range(const struct tf_packaged_unit *unit, Dwarf_Die *die);

#endif
