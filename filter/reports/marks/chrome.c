/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Chrome's trace-event JSON, for Perfetto. One instruction is written as one microsecond. */
#include <inttypes.h>

#include "filter/base/warning.h"
#include "filter/walk/walk.h"
#include "reports.h"
#include "selector.h"
#include "slices.h"
#include "tracker.h"

/* Beyond these a browser struggles. */
#define DEFAULT_MAX_SLICES 200000
#define DEFAULT_MAX_EVENTS 1000000

struct timeline {
    const tf_profile *profile;
    FILE *file;
    const tf_regions *regions;
    struct tf_tracker *tracker;
    struct tf_slices calls, entries;
    GArray *starts;    /* uint64_t, by a frame's tag; an unused one holds the next unused */
    uint32_t free_tag; /* or TR_NONE */
    uint32_t ntracks;  /* the first are the threads' own, with their calls and events */
    uint64_t nevents, max_events, nrecords;
};

/* What lies outside the window is not walked, so a slice is cut to it. */
static void add_slice(const struct timeline *timeline, struct tf_slices *slices,
                      struct tf_slice slice)
{
    const tf_profile *profile = timeline->profile;
    if (profile->selection.windows) {
        struct tf_window window =
            profile->selection.windows[tr_thread_at(profile->tables, slice.thread)->process];
        slice.start = CLAMP(slice.start, window.start, window.end);
        slice.end = CLAMP(slice.end, window.start, window.end);
    }
    tf_slices_add(slices, slice);
}

static void note_entry(const struct tf_region_entry *entry, void *data)
{
    struct timeline *timeline = data;
    if (entry->is_selected && entry->balance != TF_NEVER_BEGUN)
        add_slice(timeline, &timeline->entries,
                  (struct tf_slice){ tf_region_at(timeline->regions, entry->region)->name,
                                     entry->start, entry->end, entry->ninsns,
                                     .thread = entry->thread });
}

static bool follow(const struct tf_walk_event *event, void *data)
{
    tf_tracker_follow(((struct timeline *)data)->tracker, event);
    return true;
}

static void enter(struct tf_frame *frame, const struct tf_call_stack *stack G_GNUC_UNUSED,
                  uint64_t at, void *data)
{
    struct timeline *timeline = data;
    if (timeline->free_tag == TR_NONE) {
        frame->tag = timeline->starts->len;
        g_array_append_val(timeline->starts, at);
        return;
    }
    frame->tag = timeline->free_tag;
    uint64_t *start = &g_array_index(timeline->starts, uint64_t, frame->tag);
    timeline->free_tag = (uint32_t)*start;
    *start = at;
}

static void leave(struct tf_frame *frame, const struct tf_call_stack *stack, uint64_t at,
                  void *data)
{
    struct timeline *timeline = data;
    uint64_t *start = &g_array_index(timeline->starts, uint64_t, frame->tag);
    const char *name = tf_function_name(timeline->profile->functions, frame->function);
    if (stack->clock > frame->since)
        add_slice(timeline, &timeline->calls,
                  (struct tf_slice){ name, *start, at, stack->clock - frame->since,
                                     .thread = stack->thread });
    *start = timeline->free_tag;
    timeline->free_tag = frame->tag;
}

static void put_text(FILE *file, const char *text)
{
    g_autoptr(json_t) cell = tf_cell_text(text);
    json_dumpf(cell, file, TF_JSON_FLAGS);
}

/* The caller adds further keys, and the closing brace. */
static void open_record(struct timeline *timeline, char phase, const char *name, uint32_t thread,
                        uint32_t track)
{
    fprintf(timeline->file, "%s{\"ph\":\"%c\",\"pid\":%" PRIu32 ",\"tid\":%" PRIu32 ",\"name\":",
            timeline->nrecords++ ? ",\n" : "", phase,
            tr_thread_at(timeline->profile->tables, thread)->process + 1, track + 1);
    put_text(timeline->file, name);
}

static void put_title(struct timeline *timeline, const char *kind, const char *title,
                      uint32_t thread, uint32_t track)
{
    open_record(timeline, 'M', kind, thread, track);
    fputs(",\"args\":{\"name\":", timeline->file);
    put_text(timeline->file, title);
    fputs("}}", timeline->file);
}

static void put_titles(struct timeline *timeline)
{
    const tf_profile *profile = timeline->profile;
    g_autofree const char **names = tf_thread_names_new(profile->tables);
    for (uint32_t thread = 0; thread < profile->tables->threads->len; thread++) {
        if (!tf_selection_has_thread(&profile->selection, profile->tables, thread))
            continue;
        uint32_t process = tr_thread_at(profile->tables, thread)->process;
        const struct tf_process_info *info = &profile->processes[process];
        const char *program =
            info->command ? info->command : tf_base_name(tf_process_program(info));
        g_autofree char *title =
            names[thread] ? g_strdup_printf("thread %" PRIu32 " (%s)", thread + 1, names[thread])
                          : g_strdup_printf("thread %" PRIu32, thread + 1);
        put_title(timeline, "process_name", program ? program : "program", thread, thread);
        put_title(timeline, "thread_name", title, thread, thread);
    }
}

static uint32_t add_track(struct timeline *timeline, const char *category, uint32_t thread)
{
    g_autofree char *title = g_strdup_printf("%ss of thread %" PRIu32, category, thread + 1);
    put_title(timeline, "thread_name", title, thread, timeline->ntracks);
    return timeline->ntracks++;
}

static void put_slices(struct timeline *timeline, struct tf_slices *slices, const char *category)
{
    tf_slices_arrange(slices);
    g_autoptr(GArray) tracks = g_array_new(FALSE, FALSE, sizeof(uint32_t)); /* by lane */
    for (guint i = 0; i < slices->kept->len; i++) {
        const struct tf_slice *slice = &g_array_index(slices->kept, struct tf_slice, i);
        if (i && slice->thread != slice[-1].thread)
            g_array_set_size(tracks, 0);
        if (slice->lane == tracks->len) {
            uint32_t track = slices == &timeline->calls && !slice->lane
                                 ? slice->thread
                                 : add_track(timeline, category, slice->thread);
            g_array_append_val(tracks, track);
        }
        open_record(timeline, 'X', slice->name, slice->thread,
                    g_array_index(tracks, uint32_t, slice->lane));
        fprintf(timeline->file,
                ",\"cat\":\"%s\",\"ts\":%" PRIu64 ",\"dur\":%" PRIu64
                ",\"args\":{\"instructions\":%" PRIu64 "}}",
                category, slice->start, slice->end - slice->start, slice->ninsns);
    }
    if (slices->nadded > slices->kept->len)
        tf_warn("kept the longest %u of %" PRIu64 " %ss; --top all keeps every one",
                slices->kept->len, slices->nadded, category);
}

static void put_event(const struct tf_mark_hit *hit, void *data)
{
    struct timeline *timeline = data;
    if (!tf_mark_is_event(hit->mark) || timeline->nevents++ >= timeline->max_events)
        return;
    bool is_text = hit->mark->type == TR_MARK_EVENT;
    open_record(timeline, is_text ? 'i' : 'C', is_text ? hit->operand.text : hit->mark->name,
                hit->thread, hit->thread);
    fprintf(timeline->file, ",\"cat\":\"event\",\"ts\":%" PRIu64, hit->at);
    if (is_text)
        fputs(",\"s\":\"t\"}", timeline->file);
    else if (hit->mark->type != TR_MARK_UNSIGNED_VALUE)
        fprintf(timeline->file, ",\"args\":{\"value\":%" PRId64 "}}", (int64_t)hit->operand.number);
    else
        fprintf(timeline->file, ",\"args\":{\"value\":%" PRIu64 "}}", hit->operand.number);
}

static bool gather(struct timeline *timeline, GError **error)
{
    const tf_profile *profile = timeline->profile;
    struct tf_observer observer = {
        follow, enter, leave, .needs_marks = true, .ends_at_switches = true, .data = timeline
    };
    timeline->tracker = tf_tracker_new(timeline->regions, NULL, note_entry, timeline);
    bool done = tf_observe(profile->trace, &profile->selection, &observer, error);
    tf_tracker_finish(timeline->tracker);
    return done;
}

static bool put_all(struct timeline *timeline, GError **error)
{
    fputs("{\"traceEvents\":[\n", timeline->file);
    put_titles(timeline);
    put_slices(timeline, &timeline->entries, "region");
    put_slices(timeline, &timeline->calls, "call");
    if (!tf_walk_marks(timeline->profile, put_event, timeline, error))
        return false;
    fputs("\n]}\n", timeline->file);
    if (timeline->nevents > timeline->max_events)
        tf_warn("kept the first %" PRIu64 " of %" PRIu64 " events; --top all keeps every one",
                timeline->max_events, timeline->nevents);
    return true;
}

bool tf_export_chrome(const tf_profile *profile, const struct tf_output *output, GError **error)
{
    g_autoptr(tf_regions) regions = tf_regions_new(profile, error);
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    struct timeline timeline = { .profile = profile,
                                 .file = output->file,
                                 .regions = regions,
                                 .starts = starts,
                                 .free_tag = TR_NONE,
                                 .ntracks = profile->tables->threads->len,
                                 .max_events = output->top ? output->top : DEFAULT_MAX_EVENTS };
    tf_slices_init(&timeline.calls, output->top ? output->top : DEFAULT_MAX_SLICES);
    tf_slices_init(&timeline.entries, timeline.calls.limit);
    bool done = regions && gather(&timeline, error) && put_all(&timeline, error);
    tf_slices_clear(&timeline.calls);
    tf_slices_clear(&timeline.entries);
    return done;
}
