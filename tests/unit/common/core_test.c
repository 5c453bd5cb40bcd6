/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "common/core.h"

static cpu_set_t affinity(void)
{
    cpu_set_t set;
    assert_int_equal(sched_getaffinity(0, sizeof set, &set), 0);
    return set;
}

static void visits_each_core_and_is_then_as_free_as_before(void **state)
{
    (void)state;
    cpu_set_t before = affinity();
    struct tr_binding binding = { 0 };
    for (int core = 0; core < CPU_SETSIZE; core++) {
        if (!CPU_ISSET(core, &before))
            continue;
        tr_core_bind(&binding, core);
        cpu_set_t bound = affinity();
        assert_true(CPU_COUNT(&bound) == 1 && CPU_ISSET(core, &bound));
    }
    tr_core_release(&binding);
    cpu_set_t after = affinity();
    assert_true(CPU_EQUAL(&before, &after));
}

static void stays_on_the_cores_that_it_was_given(void **state)
{
    (void)state;
    struct tr_binding given = { 0 }, binding = { 0 };
    int own = sched_getcpu();
    tr_core_bind(&given, own);
    for (int core = -1; core <= CPU_SETSIZE; core++) {
        tr_core_bind(&binding, core);
        assert_int_equal(sched_getcpu(), own);
    }
    tr_core_release(&given);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(visits_each_core_and_is_then_as_free_as_before),
        cmocka_unit_test(stays_on_the_cores_that_it_was_given),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
