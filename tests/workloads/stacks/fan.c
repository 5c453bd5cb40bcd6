/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes 2^(LEVELS+1) - 1 calls, each with a call stack of its own, as a game search does. */
static void right(int levels);

static void left(int levels)
{
    if (levels) {
        left(levels - 1);
        right(levels - 1);
    }
}

static void right(int levels)
{
    if (levels) {
        left(levels - 1);
        right(levels - 1);
    }
}

int main(void)
{
    left(LEVELS);
    return 0;
}
