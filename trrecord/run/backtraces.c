/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "backtraces.h"

#include <inttypes.h>

#include "common/demangle.h"
#include "common/text.h"
#include "guest/protocol/requests.h"

/* No further callers are added past this, as C++ names are long. */
#define ENOUGH_NBYTES 160

static void append_location(GString *text, const struct tr_code_location *location)
{
    g_autofree char *function = tr_demangle(location->function);
    const char *gap = *location->module ? " " : "";
    if (*function)
        g_string_append_printf(text, "%s (", function);
    g_string_append_printf(text, "%s%s0x%" PRIx64 "%s", location->module, gap, location->address,
                           *function ? ")" : "");
}

static void append_locations(GString *text, const struct tr_backtrace *where)
{
    size_t start = text->len;
    for (uint32_t i = 0; i < where->nlocations && (i < 2 || text->len - start < ENOUGH_NBYTES);
         i++) {
        g_string_append(text, i == 0 ? " at " : i == 1 ? ", under " : ", ");
        append_location(text, &where->locations[i]);
        if (g_str_equal(where->locations[i].function, "main"))
            break;
    }
}

char *rec_describe_signal(int number, const GArray *backtraces)
{
    GString *text = g_string_new(NULL);
    if (sigabbrev_np(number))
        g_string_printf(text, "SIG%s (%s)", sigabbrev_np(number), g_strsignal(number));
    else
        g_string_printf(text, "signal %d", number);
    if (backtraces->len) {
        const struct tr_backtrace *where = &g_array_index(backtraces, struct tr_backtrace, 0);
        if (where->nlocations && where->thread.tid != TR_GUEST_PID)
            g_string_append_printf(text, " in thread %" PRIu32, where->thread.tid);
        append_locations(text, where);
    }
    return g_string_free(text, FALSE);
}

static char *describe_wait(const struct tr_backtrace *where)
{
    const struct tr_blocked_thread *thread = &where->thread;
    GString *text = g_string_new(NULL);
    /* The guest may not have ended these. */
    g_string_printf(text, "(%.*s) in %.*s", (int)sizeof thread->name, thread->name,
                    (int)sizeof thread->wait, thread->wait);
    append_locations(text, where);
    return g_string_free(text, FALSE);
}

/* Threads that wait alike are named together. */
char *rec_describe_deadlock(const GArray *backtraces)
{
    g_autoptr(GPtrArray) waits = g_ptr_array_new();
    g_autoptr(GHashTable) tids_by_wait =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < backtraces->len; i++) {
        const struct tr_backtrace *where = &g_array_index(backtraces, struct tr_backtrace, i);
        g_autofree char *wait = describe_wait(where);
        GPtrArray *tids = g_hash_table_lookup(tids_by_wait, wait);
        if (!tids) {
            tids = g_ptr_array_new_with_free_func(g_free);
            g_ptr_array_add(waits, wait);
            g_hash_table_insert(tids_by_wait, g_steal_pointer(&wait), tids);
        }
        g_ptr_array_add(tids, g_strdup_printf("%" PRIu32, where->thread.tid));
    }
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < waits->len; i++) {
        const GPtrArray *tids = g_hash_table_lookup(tids_by_wait, waits->pdata[i]);
        g_autofree char *some = tr_first_few(tids);
        g_string_append_printf(text, "%sthread%s %s %s", i ? "; " : "", tids->len > 1 ? "s" : "",
                               some, (char *)waits->pdata[i]);
    }
    return g_string_free(text, FALSE);
}
