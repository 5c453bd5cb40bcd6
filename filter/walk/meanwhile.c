/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "meanwhile.h"

struct process_state {
    uint64_t total;   /* its instructions in the whole trace */
    uint32_t ninside; /* of its runners that are waiting for a turn */
    bool has_ended;
};

struct tf_meanwhile {
    const struct tf_window *windows;
    struct process_state *processes;
    GArray *is_inside; /* bool, by runner; false while it runs */
    uint32_t ninside;  /* in the processes that have not ended */
    struct tf_runner started;
    bool is_measuring;
    uint64_t left_out;
};

struct tf_meanwhile *tf_meanwhile_new(const struct tr_trace *trace,
                                      const struct tf_selection *selection)
{
    const struct tr_tables *tables = tr_trace_tables(trace);
    struct tf_meanwhile *meanwhile = g_new0(struct tf_meanwhile, 1);
    meanwhile->windows = selection->windows;
    meanwhile->processes = g_new0(struct process_state, tables->processes->len);
    meanwhile->is_inside = g_array_new(FALSE, TRUE, sizeof(bool));
    for (uint32_t thread = 0; thread < tables->threads->len; thread++) {
        struct tr_totals totals = tr_tally_in_mode(
            tr_trace_tally(trace), thread, selection->with_kernel ? TR_MODE_BOTH : TR_MODE_USER);
        meanwhile->processes[tr_thread_at(tables, thread)->process].total +=
            totals.logged + totals.unlogged;
    }
    return meanwhile;
}

void tf_meanwhile_free(struct tf_meanwhile *meanwhile)
{
    if (!meanwhile)
        return;
    g_array_unref(meanwhile->is_inside);
    g_free(meanwhile->processes);
    g_free(meanwhile);
}

static void set_inside(struct tf_meanwhile *meanwhile, struct tf_runner runner, bool is_inside)
{
    if (runner.id >= meanwhile->is_inside->len)
        g_array_set_size(meanwhile->is_inside, runner.id + 1);
    bool *was_inside = &g_array_index(meanwhile->is_inside, bool, runner.id);
    struct process_state *process = &meanwhile->processes[runner.process];
    int change = process->has_ended ? 0 : is_inside - *was_inside;
    process->ninside += change;
    meanwhile->ninside += change;
    *was_inside = is_inside;
}

static uint64_t within_window(const struct tf_meanwhile *meanwhile, struct tf_runner runner)
{
    if (!meanwhile->windows)
        return runner.at;
    struct tf_window window = meanwhile->windows[runner.process];
    return MAX(window.start, MIN(runner.at, window.end));
}

void tf_meanwhile_stop(struct tf_meanwhile *meanwhile, struct tf_runner runner, bool is_inside)
{
    if (meanwhile->is_measuring)
        meanwhile->left_out += within_window(meanwhile, runner) -
                               within_window(meanwhile, meanwhile->started) -
                               (runner.clock - meanwhile->started.clock);
    meanwhile->is_measuring = false;
    set_inside(meanwhile, runner, is_inside);

    /* A function that calls exit() never returns, but it does not outlast its process. */
    struct process_state *process = &meanwhile->processes[runner.process];
    if (runner.at >= process->total && !process->has_ended) {
        meanwhile->ninside -= process->ninside;
        process->has_ended = true;
    }
}

bool tf_meanwhile_start(struct tf_meanwhile *meanwhile, struct tf_runner runner)
{
    set_inside(meanwhile, runner, false);
    meanwhile->started = runner;
    meanwhile->is_measuring = meanwhile->ninside > 0;
    return meanwhile->is_measuring;
}

uint64_t tf_meanwhile_left_out(const struct tf_meanwhile *meanwhile)
{
    return meanwhile->left_out;
}
