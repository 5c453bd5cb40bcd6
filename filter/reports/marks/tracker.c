/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tracker.h"

struct clock {
    uint64_t own;    /* selected instructions, without marks */
    uint64_t kernel; /* the kernel's work for those */
};

struct thread_regions {
    struct clock clock;
    uint64_t at; /* just after its latest instruction */
    GHashTable
        *open; /* by region: a GArray of struct tf_region_entry, the innermost last; or NULL */
    uint64_t nopen;
    bool on_mark, is_in[TR_REGION_KINDS];
};

struct process_regions {
    struct clock clock;
    uint64_t at;
    const struct tf_request *next, *end;
    struct tf_period period;
    bool is_started;
    uint32_t starter; /* the thread that holds the entry of TR_REGION_STARTED, or TR_NONE */
};

/* A time in which some thread has an entry of a region open. */
struct span {
    uint64_t nopen;
    struct clock since;
};

struct tf_tracker {
    const tf_regions *regions;
    const bool *wanted;
    tf_entry_visitor *visit;
    tf_region_watcher *watch;
    void *data;
    struct thread_regions *threads;
    struct process_regions *processes;
    struct span *spans; /* by region */
    struct clock clock; /* of all threads */
    bool selected;      /* the present event */
    bool at_dump;
};

static struct process_regions *process_of(const struct tf_tracker *tracker, uint32_t thread)
{
    return &tracker->processes[tr_thread_at(tracker->regions->tables, thread)->process];
}

static bool follows(const struct tf_tracker *tracker, uint32_t region)
{
    return region != TR_NONE && (!tracker->wanted || tracker->wanted[region]);
}

static bool is_of_process(const struct tf_tracker *tracker, uint32_t region)
{
    return tf_region_at(tracker->regions, region)->kind == TR_REGION_STARTED;
}

static struct clock clock_of(const struct tf_tracker *tracker, uint32_t thread, uint32_t region)
{
    return is_of_process(tracker, region) ? process_of(tracker, thread)->clock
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

/* While an entry is open, its `ninsns`, `nall` and `nkernel` hold the clocks at its start. */
static void begin(struct tf_tracker *tracker, uint32_t thread, uint32_t region, uint64_t at)
{
    if (!follows(tracker, region))
        return;
    GArray *entries = open_entries(tracker, thread, region);
    struct tf_region_entry entry = { .region = region,
                                     .thread = thread,
                                     .start = at + 1,
                                     .ninsns = clock_of(tracker, thread, region).own,
                                     .nall = tracker->clock.own,
                                     .nkernel = clock_of(tracker, thread, region).kernel,
                                     .is_leftover = tracker->at_dump,
                                     .is_recursive = entries->len > 0,
                                     .is_selected = tracker->selected };
    g_array_append_val(entries, entry);
    tracker->threads[thread].nopen++;
    if (tracker->watch && !entry.is_recursive)
        tracker->watch(region, thread, true, tracker->data);
    if (!tracker->spans[region].nopen++)
        tracker->spans[region].since = tracker->clock;
}

static void close_clocks(struct tf_tracker *tracker, struct tf_region_entry *entry)
{
    struct clock now = clock_of(tracker, entry->thread, entry->region);
    struct span *span = &tracker->spans[entry->region];
    entry->ninsns = now.own - entry->ninsns;
    entry->nkernel = now.kernel - entry->nkernel;
    entry->nall = tracker->clock.own - entry->nall;
    if (!--span->nopen) {
        entry->nspanned = tracker->clock.own - span->since.own;
        entry->nkernel_spanned = tracker->clock.kernel - span->since.kernel;
    }
    if (is_of_process(tracker, entry->region)) {
        entry->nall = entry->nspanned = entry->ninsns;
        entry->nkernel_spanned = entry->nkernel;
    }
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
        if (tracker->watch && !entry.is_recursive)
            tracker->watch(region, thread, false, tracker->data);
        entry.balance = balance;
        entry.end = MAX(at, entry.start);
        close_clocks(tracker, &entry);
        entry.is_leftover &= !tracker->at_dump;
        entry.is_selected |= entry.ninsns > 0;
    }
    if (tracker->visit)
        tracker->visit(&entry, tracker->data);
}

/* The region that marks of this kind now open in the process, or TR_NONE. */
static uint32_t region_of_kind(const struct tf_tracker *tracker,
                               const struct process_regions *process, enum tr_region_kind kind)
{
    const tf_regions *regions = tracker->regions;
    if (kind == regions->counted_kind)
        return process->period.dump;
    return process->period.is_kept || kind == TR_REGION_SSC ? regions->of_kind[kind] : TR_NONE;
}

static void end_started(struct tf_tracker *tracker, struct process_regions *process, uint64_t at,
                        enum tf_balance balance)
{
    if (process->starter != TR_NONE)
        end(tracker, process->starter, region_of_kind(tracker, process, TR_REGION_STARTED), at,
            balance);
    process->starter = TR_NONE;
}

static void stop(struct tf_tracker *tracker, struct process_regions *process, uint64_t at,
                 enum tf_balance balance)
{
    end_started(tracker, process, at, tracker->regions->starts_unasked ? TF_BALANCED : balance);
    process->is_started = false;
}

static void start(struct tf_tracker *tracker, struct process_regions *process,
                  const struct tf_request *request)
{
    uint32_t region = region_of_kind(tracker, process, TR_REGION_STARTED);
    process->is_started = true;
    if (process->starter != TR_NONE || !follows(tracker, region))
        return;
    process->starter = request->thread;
    begin(tracker, request->thread, region, request->at);
}

/* What is being counted goes on in the next period's region. */
static void change_period(struct tf_tracker *tracker, struct process_regions *process,
                          const struct tf_request *request)
{
    uint32_t before = region_of_kind(tracker, process, TR_REGION_TOGGLED);
    tracker->at_dump = request->action == TR_DUMPS;
    end_started(tracker, process, request->at, TF_BALANCED);
    process->period = request->next;
    if (process->is_started)
        start(tracker, process, request);
    for (uint32_t i = 0; i < tracker->regions->tables->threads->len; i++) {
        if (!tracker->threads[i].is_in[TR_REGION_TOGGLED] || process_of(tracker, i) != process)
            continue;
        end(tracker, i, before, request->at, TF_BALANCED);
        begin(tracker, i, region_of_kind(tracker, process, TR_REGION_TOGGLED), request->at);
    }
    tracker->at_dump = false;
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
    if (tf_request_ends_period(tracker->regions, request))
        change_period(tracker, process, request);
}

static void abandon(struct tf_tracker *tracker, uint32_t number)
{
    struct thread_regions *thread = &tracker->threads[number];
    for (uint32_t region = 0; thread->nopen && region < tracker->regions->list->len; region++) {
        const GArray *entries =
            g_hash_table_lookup(thread->open, tf_region_at(tracker->regions, region));
        /* The started region belongs to the process, so only a request ends it. */
        while (entries && entries->len && !is_of_process(tracker, region))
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
    thread->on_mark = type != TR_MARK_PROBE;
    /* A process's region opens and closes as its requests are served. */
    if (!effect.action || effect.kind == TR_REGION_STARTED)
        return;
    bool is_named = effect.kind == TR_REGION_NAMED,
         was_in = !is_named && thread->is_in[effect.kind];
    bool is_in = thread->is_in[effect.kind] = tr_region_depth(effect, was_in);
    uint32_t region =
        is_named ? regions->of_mark[mark]
                 : region_of_kind(tracker, &tracker->processes[event->process], effect.kind);
    if (!is_in)
        end(tracker, event->thread, region, event->at, TF_BALANCED);
    else if (!was_in)
        begin(tracker, event->thread, region, event->at);
}

struct tf_region_status tf_tracker_follow(struct tf_tracker *tracker,
                                          const struct tf_walk_event *event)
{
    return tf_tracker_weigh(tracker, event, event->ninsns);
}

struct tf_region_status tf_tracker_weigh(struct tf_tracker *tracker,
                                         const struct tf_walk_event *event, uint64_t weight)
{
    struct thread_regions *thread = &tracker->threads[event->thread];
    struct process_regions *process = &tracker->processes[event->process];
    /* A request is selected if its mark is. Another thread's may be served later than that. */
    enum tr_step_kind kind = tr_step_kind(event->step);
    bool may_serve = event->ninsns || (kind >= TR_STEP_EXEC && kind != TR_STEP_KERNEL);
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
    if (event->selected && !on_mark) {
        struct clock *clocks[] = { &thread->clock, &process->clock, &tracker->clock };
        for (size_t i = 0; i < G_N_ELEMENTS(clocks); i++) {
            clocks[i]->own += weight;
            clocks[i]->kernel += tf_event_kernel_work(event);
        }
    }
    if (event->ninsns) {
        thread->at = process->at = event->at + event->ninsns;
        thread->on_mark = false;
    }
    return (struct tf_region_status){ thread->nopen || process->starter != TR_NONE, on_mark };
}

bool tf_tracker_holds(const struct tf_tracker *tracker, uint32_t thread, bool when_all)
{
    return process_of(tracker, thread)->starter == TR_NONE ? tracker->threads[thread].nopen > 0
                                                           : when_all;
}

static struct process_regions process_before(const struct tf_requests *requests)
{
    struct process_regions process = { .period = requests->first, .starter = TR_NONE };
    if (!requests->list->len)
        return process;
    process.next = &g_array_index(requests->list, struct tf_request, 0);
    process.end = process.next + requests->list->len;
    return process;
}

struct tf_tracker *tf_tracker_new(const tf_regions *regions, const bool *wanted,
                                  tf_entry_visitor *visit, void *data)
{
    struct tf_tracker *tracker = g_new(struct tf_tracker, 1);
    *tracker = (struct tf_tracker){
        .regions = regions,
        .wanted = wanted,
        .visit = visit,
        .data = data,
        .spans = g_new0(struct span, regions->list->len),
        .threads = g_new0(struct thread_regions, regions->tables->threads->len),
        .processes = g_new(struct process_regions, regions->tables->processes->len)
    };
    for (uint32_t process = 0; process < regions->tables->processes->len; process++)
        tracker->processes[process] = process_before(&regions->requests[process]);
    return tracker;
}

void tf_tracker_watch(struct tf_tracker *tracker, tf_region_watcher *watch)
{
    tracker->watch = watch;
}

void tf_tracker_finish(struct tf_tracker *tracker)
{
    for (uint32_t process = 0; process < tracker->regions->tables->processes->len; process++)
        stop(tracker, &tracker->processes[process], tracker->processes[process].at, TF_NEVER_ENDED);
    for (uint32_t thread = 0; thread < tracker->regions->tables->threads->len; thread++) {
        abandon(tracker, thread);
        g_clear_pointer(&tracker->threads[thread].open, g_hash_table_unref);
    }
    g_free(tracker->spans);
    g_free(tracker->threads);
    g_free(tracker->processes);
    g_free(tracker);
}
