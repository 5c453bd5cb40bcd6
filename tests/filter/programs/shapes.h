/* SPDX-License-Identifier: LGPL-2.1-or-later */
int unused(int side);

static inline int square(int side)
{
    return side * side + 1;
}
