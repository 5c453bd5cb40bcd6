/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What DWARF calls a function. */
#ifndef FILTER_SOURCE_DWARF_NAME_H
#define FILTER_SOURCE_DWARF_NAME_H

#include <elfutils/libdw.h>
#include <stdbool.h>

/* The DIE that declares the function of which `die` is a copy or a definition. */
Dwarf_Die tf_dwarf_declaration(Dwarf_Die die);
/*
 * For the caller to free: the mangled name, or else the plain one, with its C++ scopes. Sets
 * `is_bare` if the DWARF leaves the scopes out, as with line tables only.
 */
char *tf_dwarf_function_name(Dwarf_Die *die, Dwarf_Die *unit, bool *is_bare);

#endif
