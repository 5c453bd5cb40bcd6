/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tracker.h"

struct thread_regions {
    uint64_t clock; /* selected instructions, without marks */
    uint64_t at;    /* just after its latest instruction */
    GHashTable
        *open; /* by region: a GArray of struct tf_region_entry, the innermost last; or NULL */
    uint64_t nopen;
    bool on_mark, is_in[TR_REGION_KINDS];
};

struct process_regions {
    uint64_t clock, at;
    const struct tf_request *next, *end;
    const struct tf_request *last_zero; /* NULL once it has passed; Callgrind counts from there */
    bool is_started;
    uint32_t starter; /* the thread that holds the entry of TR_REGION_STARTED, or TR_NONE */
};

struct tf_tracker {
    const tf_regions *regions;
    const bool *wanted;
    tf_entry_visitor *visit;
    void *data;
    struct thread_regions *threads;
    struct process_regions *processes;
    bool selected; /* the present event */
};

static struct process_regions *process_of(const struct tf_tracker *tracker, uint32_t thread)
{
    return &tracker->processes[tr_thread_at(tracker->regions->tables, thread)->process];
}

static bool follows(const struct tf_tracker *tracker, uint32_t region)
{
    return region != TR_NONE && (!tracker->wanted || tracker->wanted[region]);
}

static uint64_t clock_of(const struct tf_tracker *tracker, uint32_t thread, uint32_t region)
{
    return region == tracker->regions->of_kind[TR_REGION_STARTED]
               ? process_of(tracker, thread)->clock
               : tracker->threads[thread].clock;
}

static void free_entries(void *entries)
{
    g_array_unref(entries);
}

static GArray *open_entries(struct tf_tracker *tracker, uint32_t thread, uint32_t region)
{
    GHashTable **open = &tracker->threads[thread].open;
    if (!*open)
        *open = g_hash_table_new_full(NULL, NULL, NULL, free_entries);
    void *key = (void *)tf_region_at(tracker->regions, region);
    GArray *entries = g_hash_table_lookup(*open, key);
    if (!entries) {
        entries = g_array_new(FALSE, FALSE, sizeof(struct tf_region_entry));
        g_hash_table_insert(*open, key, entries);
    }
    return entries;
}

/* While an entry is open, its `ninsns` holds the clock at its start. */
static void begin(struct tf_tracker *tracker, uint32_t thread, uint32_t region, uint64_t at)
{
    if (!follows(tracker, region))
        return;
    GArray *entries = open_entries(tracker, thread, region);
    struct tf_region_entry entry = { .region = region,
                                     .thread = thread,
                                     .start = at + 1,
                                     .ninsns = clock_of(tracker, thread, region),
                                     .is_recursive = entries->len > 0,
                                     .is_selected = tracker->selected };
    g_array_append_val(entries, entry);
    tracker->threads[thread].nopen++;
}

static void end(struct tf_tracker *tracker, uint32_t thread, uint32_t region, uint64_t at,
                enum tf_balance balance)
{
    if (!follows(tracker, region))
        return;
    GArray *entries = open_entries(tracker, thread, region);
    struct tf_region_entry entry = { .region = region,
                                     .thread = thread,
                                     .balance = TF_NEVER_BEGUN,
                                     .is_selected = tracker->selected };
    if (entries->len) {
        entry = g_array_index(entries, struct tf_region_entry, entries->len - 1);
        g_array_set_size(entries, entries->len - 1);
        tracker->threads[thread].nopen--;
        entry.balance = balance;
        entry.end = MAX(at, entry.start);
        entry.ninsns = clock_of(tracker, thread, region) - entry.ninsns;
        entry.is_selected |= entry.ninsns > 0;
    }
    if (tracker->visit)
        tracker->visit(&entry, tracker->data);
}

static void stop(struct tf_tracker *tracker, struct process_regions *process, uint64_t at,
                 enum tf_balance balance)
{
    if (process->starter != TR_NONE)
        end(tracker, process->starter, tracker->regions->of_kind[TR_REGION_STARTED], at, balance);
    process->starter = TR_NONE;
    process->is_started = false;
}

static void start(struct tf_tracker *tracker, struct process_regions *process,
                  const struct tf_request *request)
{
    uint32_t region = tracker->regions->of_kind[TR_REGION_STARTED];
    process->is_started = true;
    if (process->starter != TR_NONE || process->last_zero || !follows(tracker, region))
        return;
    process->starter = request->thread;
    begin(tracker, request->thread, region, request->at);
}

static void start_afresh(struct tf_tracker *tracker, struct process_regions *process,
                         const struct tf_request *zero)
{
    process->last_zero = NULL;
    if (process->is_started)
        start(tracker, process, zero);
    for (uint32_t i = 0; i < tracker->regions->tables->threads->len; i++)
        if (tracker->threads[i].is_in[TR_REGION_TOGGLED] && process_of(tracker, i) == process)
            begin(tracker, i, tracker->regions->of_kind[TR_REGION_TOGGLED], zero->at);
}

static void serve(struct tf_tracker *tracker, struct process_regions *process,
                  const struct tf_request *request)
{
    if (request->action == TR_OPENS)
        start(tracker, process, request);
    else if (request->action == TR_CLOSES)
        stop(tracker, process, request->at, TF_BALANCED);
    else if (request->action == TR_NO_ACTION)
        stop(tracker, process, request->at, TF_NEVER_ENDED);
    else if (request == process->last_zero)
        start_afresh(tracker, process, request);
}

static void abandon(struct tf_tracker *tracker, uint32_t number)
{
    struct thread_regions *thread = &tracker->threads[number];
    for (uint32_t region = 0; thread->nopen && region < tracker->regions->list->len; region++) {
        const GArray *entries =
            g_hash_table_lookup(thread->open, tf_region_at(tracker->regions, region));
        /* The started region belongs to the process, so only a request ends it. */
        while (entries && entries->len && region != tracker->regions->of_kind[TR_REGION_STARTED])
            end(tracker, number, region, thread->at, TF_NEVER_ENDED);
    }
    memset(thread->is_in, false, sizeof thread->is_in);
}

static void take_mark(struct tf_tracker *tracker, const struct tf_walk_event *event)
{
    const tf_regions *regions = tracker->regions;
    struct thread_regions *thread = &tracker->threads[event->thread];
    uint32_t mark = tr_step_operand(event->step);
    enum tr_mark_type type = tr_mark_at(regions->tables, mark)->type;
    struct tr_region_effect effect =
        tr_mark_effect(type, type == TR_MARK_SSC ? tf_event_operand(event)->number : 0);
    thread->on_mark = true;
    /* A process's region opens and closes as its requests are served. */
    if (!effect.action || effect.kind == TR_REGION_STARTED)
        return;
    bool is_named = effect.kind == TR_REGION_NAMED,
         was_in = !is_named && thread->is_in[effect.kind];
    bool is_in = thread->is_in[effect.kind] = tr_region_depth(effect, was_in);
    uint32_t region = is_named ? regions->of_mark[mark] : regions->of_kind[effect.kind];
    if (effect.kind == TR_REGION_TOGGLED && tracker->processes[event->process].last_zero)
        return;
    if (!is_in)
        end(tracker, event->thread, region, event->at, TF_BALANCED);
    else if (!was_in)
        begin(tracker, event->thread, region, event->at);
}

enum tf_region_status tf_tracker_follow(struct tf_tracker *tracker,
                                        const struct tf_walk_event *event)
{
    struct thread_regions *thread = &tracker->threads[event->thread];
    struct process_regions *process = &tracker->processes[event->process];
    /* A request is selected if its mark is. Another thread's may be served later than that. */
    bool may_serve = event->ninsns || tr_step_kind(event->step) >= TR_STEP_EXEC;
    while (may_serve && process->next != process->end && process->next->at <= event->at) {
        tracker->selected = event->selected && process->next->at == event->at;
        serve(tracker, process, process->next++);
    }
    tracker->selected = event->selected;
    if (tr_step_kind(event->step) == TR_STEP_MARK)
        take_mark(tracker, event);
    else if (tr_step_kind(event->step) == TR_STEP_EXEC)
        abandon(tracker, event->thread);

    bool on_mark = thread->on_mark && event->ninsns;
    if (event->ninsns) {
        uint32_t ninsns = event->selected && !on_mark ? event->ninsns : 0;
        thread->clock += ninsns;
        process->clock += ninsns;
        thread->at = process->at = event->at + event->ninsns;
        thread->on_mark = false;
    }
    if (!thread->nopen && process->starter == TR_NONE)
        return TF_OUTSIDE;
    return on_mark ? TF_INSIDE_ON_MARK : TF_INSIDE;
}

static struct process_regions process_before(const GArray *requests)
{
    struct process_regions process = { .starter = TR_NONE };
    if (!requests->len)
        return process;
    process.next = &g_array_index(requests, struct tf_request, 0);
    process.end = process.next + requests->len;
    for (const struct tf_request *request = process.next; request != process.end; request++)
        if (request->action == TR_ZEROES)
            process.last_zero = request;
    return process;
}

struct tf_tracker *tf_tracker_new(const tf_regions *regions, const bool *wanted,
                                  tf_entry_visitor *visit, void *data)
{
    struct tf_tracker *tracker = g_new(struct tf_tracker, 1);
    *tracker =
        (struct tf_tracker){ .regions = regions,
                             .wanted = wanted,
                             .visit = visit,
                             .data = data,
                             .threads =
                                 g_new0(struct thread_regions, regions->tables->threads->len),
                             .processes = g_new(struct process_regions, regions->requests->len) };
    for (uint32_t process = 0; process < regions->requests->len; process++)
        tracker->processes[process] = process_before(regions->requests->pdata[process]);
    return tracker;
}

void tf_tracker_finish(struct tf_tracker *tracker)
{
    for (uint32_t process = 0; process < tracker->regions->requests->len; process++)
        stop(tracker, &tracker->processes[process], tracker->processes[process].at, TF_NEVER_ENDED);
    for (uint32_t thread = 0; thread < tracker->regions->tables->threads->len; thread++) {
        abandon(tracker, thread);
        g_clear_pointer(&tracker->threads[thread].open, g_hash_table_unref);
    }
    g_free(tracker->threads);
    g_free(tracker->processes);
    g_free(tracker);
}
