/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "manual.h"

bool manual_knows(const struct probe *probe)
{
    return !probe;
}

void manual_run(struct trial *trial)
{
    (void)trial;
}
