/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* C++ and Rust names as their authors wrote them. */
#ifndef COMMON_DEMANGLE_H
#define COMMON_DEMANGLE_H

/* For the caller to free. A name that is not mangled comes back as it is; so does "@plt". */
char *tr_demangle(const char *name);

#endif
