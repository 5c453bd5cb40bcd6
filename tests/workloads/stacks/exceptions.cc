/* SPDX-License-Identifier: LGPL-2.1-or-later */
// Five throws through a frame with a destructor. At -O2 the landing pads are in cold parts.
#include "burn.h"

static volatile int sink;

struct guard {
    KEEP ~guard()
    {
        burn();
        sink = 1;
    }
};

KEEP void thrower(int value)
{
    burn();
    if (value >= 0)
        throw value;
}

KEEP void middle(int value)
{
    guard held;
    thrower(value);
}

KEEP void caught()
{
    burn();
    sink = 2;
}

int main()
{
    for (int i = 0; i < 5; i++) {
        try {
            middle(i);
        } catch (int) {
            caught();
        }
    }
}
