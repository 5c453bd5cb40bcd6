/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <trmark.h>

int main(void)
{
    TR_BEGIN("all");
    for (int i = 0; i < 1000000; i++)
        TR_VALUE("i", i);
    TR_END("all");
    return 0;
}
