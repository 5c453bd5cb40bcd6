/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lines with many different counts, for a comparison with gcov. */
static inline unsigned halve(unsigned n)
{
    return n / 2;
}

static unsigned steps(unsigned n)
{
    unsigned count = 0;
    while (n != 1) {
        if (n % 2)
            n = halve(3 * n + 1);
        else
            n = halve(n);
        count++;
    }
    return count;
}

static int never(void)
{
    return 1;
}

int main(void)
{
    unsigned longest = 0;
    for (unsigned n = 1; n <= 100; n++) {
        unsigned length = steps(n);
        if (length > longest)
            longest = length;
    }
    if (longest == 0)
        return never();
    return 0;
}
