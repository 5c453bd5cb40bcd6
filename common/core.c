/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "core.h"

void tr_core_bind(struct tr_binding *binding, int core)
{
    if (binding->is_bound ? binding->core == core
                          : sched_getaffinity(0, sizeof binding->allowed, &binding->allowed) != 0)
        return;
    if (core < 0 || core >= CPU_SETSIZE || !CPU_ISSET(core, &binding->allowed))
        return;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(core, &one);
    binding->is_bound |= sched_setaffinity(0, sizeof one, &one) == 0;
    binding->core = core;
}

void tr_core_release(struct tr_binding *binding)
{
    if (binding->is_bound)
        sched_setaffinity(0, sizeof binding->allowed, &binding->allowed);
    binding->is_bound = false;
}
