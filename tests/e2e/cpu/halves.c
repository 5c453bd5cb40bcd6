/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Plain C, which gcc turns into FP16 conversions and short stores with scaled displacements. */
#include <stdio.h>

#ifdef __AVX512FP16__
typedef _Float16 half;
#else
typedef float half;
#endif

struct triple {
    half first, second, third;
};

half reals[32];
int integers[32];

__attribute__((noinline)) void truncate_all(void)
{
    for (int i = 0; i < 32; i++)
        integers[i] = reals[i];
}

__attribute__((noinline)) void set_second(struct triple *triple, half value)
{
    triple->second = value;
}

int main(int argc, char **argv)
{
    (void)argv;
    for (int i = 0; i < 32; i++)
        reals[i] = i + 0.75;
    truncate_all();
    struct triple triple = { 0 };
    set_second(&triple, argc + 1);
    printf("%d %d %g %g\n", integers[0], integers[31], (double)triple.second, (double)triple.third);
    return 0;
}
