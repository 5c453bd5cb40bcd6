/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Inlined code from a header, a loop, and a function that nothing calls. */
#include "shapes.h"

int unused(int side)
{
    return side > 3 ? square(side) : -side;
}

int main(int argc, char **argv)
{
    int sum = 0;
    for (int i = 0; i < argc; i++)
        sum += square(argv[i][0]);
    return sum;
}
