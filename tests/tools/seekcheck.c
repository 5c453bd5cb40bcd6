/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * seekcheck TRACE: for a window at the start of each chunk of one process, compares the call stacks
 * of a walk that seeks with those of one from the start. Prints how many of the seeks passed over
 * something, and of how many.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "filter/walk/walk.h"
#include "libtrace/read/records.h"

#define NCOMPARED 100 /* instructions */

struct description {
    GString *text;
    uint64_t chunk_at; /* of the chunk that holds the window */
    uint64_t first_at; /* of the first event that was shown */
};

static bool describe(const struct tf_walk_event *event, void *data)
{
    struct description *description = data;
    description->first_at = MIN(description->first_at, event->at);
    if (event->at < description->chunk_at || !event->ninsns)
        return true;
    g_string_append_printf(description->text, "\n%" PRIu64 " in %u, called %d:", event->at,
                           event->function, event->call != NULL);
    for (uint32_t i = 0; i < event->stack->depth; i++) {
        const struct tf_frame *a = &event->stack->frames[i];
        g_string_append_printf(description->text, " [%u %d %d %d %d%d%d%d]", a->function,
                               (int)a->call.caller, (int)a->call.site, (int)a->last,
                               a->is_recursive, a->is_trampoline, a->is_binding, a->is_repeat);
    }
    return event->at < description->chunk_at + NCOMPARED;
}

static struct description walk(struct tr_trace *trace, struct tf_functions *functions,
                               struct tf_window window)
{
    struct description description = { g_string_new(NULL), window.start - 1, UINT64_MAX };
    struct tf_selection selection = { 0, TR_NONE, functions, .windows = &window };
    struct tf_observer observer = { describe, .needs_stacks = true, .data = &description };
    if (!tf_observe(trace, &selection, &observer, NULL))
        g_error("the replay failed");
    return description;
}

/* Returns whether the seek passed over anything. */
static bool check(struct tr_trace *whole, struct tr_trace *skimmed, struct tf_functions *functions,
                  uint64_t start)
{
    struct tf_window window = { start, UINT64_MAX };
    struct description wanted = walk(whole, functions, window);
    struct description got = walk(skimmed, functions, window);
    if (wanted.first_at || !g_string_equal(wanted.text, got.text))
        g_error("from the start:%s\nafter a seek:%s", wanted.text->str, got.text->str);
    g_string_free(wanted.text, TRUE);
    g_string_free(got.text, TRUE);
    return got.first_at > 0;
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    struct tr_error error;
    int fds[] = { open(argv[1], O_RDONLY), open(argv[1], O_RDONLY) };
    struct tr_trace *whole = tr_trace_open(fds[0], TR_REFUSE_DAMAGE, &error);
    struct tr_trace *skimmed = tr_trace_skim(fds[1], TR_REFUSE_DAMAGE, &error);
    if (!whole || !skimmed)
        g_error("%s", error.text);
    struct tf_names *names = tf_names_new(tr_trace_tables(whole));
    struct tf_functions *functions = tf_functions_new(tr_trace_tables(whole), names);
    const GArray *thread_counts = tr_trace_chunks(whole)->thread_counts;
    uint64_t at = 0;
    unsigned nseeks = 0;
    for (guint i = 0; i < thread_counts->len; i++) {
        at += g_array_index(thread_counts, struct tr_thread_count, i).ninstructions;
        nseeks += check(whole, skimmed, functions, at + 1);
    }
    printf("%u %u\n", nseeks, thread_counts->len);
    tf_functions_free(functions);
    tf_names_free(names);
    tr_trace_free(skimmed);
    tr_trace_free(whole);
    return close(fds[0]) || close(fds[1]);
}
