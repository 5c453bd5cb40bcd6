/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "cpus.h"

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

static const struct rec_cpu cpus[] = {
    { "tigerlake", "tigerlake", "Intel, 2020: AVX-512, SHA (the default)" },
    { "penryn", "core2_penryn_t9600", "Intel, 2008: SSE4.1" },
    { "sandybridge", "corei7_sandy_bridge_2600k", "Intel, 2011: AVX" },
    { "haswell", "corei7_haswell_4770", "Intel, 2013: AVX2, FMA, BMI2" },
    { "skylake-x", "corei7_skylake_x", "Intel, 2017: AVX-512" },
    { "icelake", "corei7_icelake_u", "Intel, 2019: AVX-512, SHA" },
    { "sapphire-rapids", "sapphire_rapids", "Intel, 2023: AVX-512 with FP16 and BF16; no AMX" },
    { "ryzen", "ryzen", "AMD, 2017: AVX2, SHA" },
};

const struct rec_cpu *rec_cpu_default(void)
{
    return &cpus[0];
}

static bool spells(const char *typed, const char *name)
{
    for (;; typed++, name++) {
        typed += strspn(typed, "-_ \t\r\n");
        name += strspn(name, "-_");
        if (g_ascii_tolower(*typed) != *name)
            return false;
        if (!*name)
            return true;
    }
}

const struct rec_cpu *rec_cpu_find(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(cpus); i++)
        if (spells(name, cpus[i].name) || spells(name, cpus[i].bochs_name))
            return &cpus[i];
    return NULL;
}

void rec_cpu_print_list(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(cpus); i++)
        printf("%-16s %s\n", cpus[i].name, cpus[i].summary);
}
