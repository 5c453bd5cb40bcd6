/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "causes.h"

#include <glib.h>

/* The build makes both lists from Linux's headers. */
static const char *const calls_64[] = {
#include <build/system_calls_64.inc>
};
static const char *const calls_32[] = {
#include <build/system_calls_32.inc>
};
static const char *const faults[] = {
    [0] = "divide error",         [1] = "debug trap",
    [3] = "breakpoint",           [4] = "overflow",
    [5] = "bound range",          [6] = "invalid opcode",
    [7] = "device not available", [11] = "segment not present",
    [12] = "stack fault",         [13] = "general protection",
    [14] = "page fault",          [16] = "x87 error",
    [17] = "alignment check",     [19] = "SIMD error",
};

char *tb_cause_name(enum tr_cause_kind kind, uint32_t number)
{
    static const struct {
        const char *const *names;
        size_t nnames;
        const char *stem;
    } lists[TR_CAUSE_KINDS] = {
        [TR_CAUSE_CALL_64] = { calls_64, G_N_ELEMENTS(calls_64), "syscall" },
        [TR_CAUSE_CALL_32] = { calls_32, G_N_ELEMENTS(calls_32), "syscall" },
        [TR_CAUSE_FAULT] = { faults, G_N_ELEMENTS(faults), "exception" },
    };
    const char *name = number < lists[kind].nnames ? lists[kind].names[number] : NULL;
    return name ? g_strdup(name) : g_strdup_printf("%s %u", lists[kind].stem, number);
}
