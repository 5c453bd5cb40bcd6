/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <trmark.h>

int main(void)
{
    for (int i = 0; i < 1000000; i++)
        TR_VALUE("i", i);
    return 0;
}
