/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "account.h"

#include "filter/names/traits.h"
#include "filter/source/source_text.h"
#include "filter/walk/walk.h"

const char *const tf_side_names[TF_NSIDES] = { "new", "old" };

/* What a thread was in at some instruction, and where it went from there. */
struct outlook {
    const tf_profile *profile;
    json_t *stack;
    uint64_t nunlogged;
    uint32_t next; /* the first logged instruction, or TR_NONE */
};

static json_t *frame_cell(const tf_profile *profile, uint32_t function)
{
    uint32_t module = tf_function_at(profile->functions, function)->module;
    return json_pack("{s:o, s:o}", "function",
                     tf_cell_text(tf_function_name(profile->functions, function)), "module",
                     tf_cell_text(tf_module_name(profile->tables, module)));
}

static bool look(const struct tf_walk_event *event, void *data)
{
    struct outlook *outlook = data;
    if (!event->selected || !event->ninsns)
        return true;
    if (!json_array_size(outlook->stack)) {
        if (!event->insns)
            json_array_append_new(outlook->stack, frame_cell(outlook->profile, TF_UNLOGGED));
        for (uint32_t depth = event->stack->depth; depth-- > 0;)
            json_array_append_new(
                outlook->stack, frame_cell(outlook->profile, event->stack->frames[depth].function));
    }
    if (event->insns)
        outlook->next = event->insns[0];
    else
        outlook->nunlogged += event->ninsns;
    return !event->insns;
}

/* Shows all that a thread ran in a window, whatever is selected. */
static bool observe_thread(const tf_profile *profile, uint32_t thread, struct tf_window window,
                           const struct tf_observer *observer, GError **error)
{
    g_autofree struct tf_window *windows =
        g_new0(struct tf_window, profile->tables->processes->len);
    struct tf_selection selection = tf_selection_whole(&profile->selection);
    selection.thread = thread;
    selection.process = tr_thread_at(profile->tables, thread)->process;
    selection.functions = profile->functions;
    selection.walks_from_start = profile->selection.walks_from_start;
    selection.windows = windows;
    windows[selection.process] = window;
    return tf_observe(profile->trace, &selection, observer, error);
}

static json_t *source_cell(const tf_profile *profile, tf_sources *sources, uint32_t module,
                           struct tf_line line)
{
    if (!line.file)
        return json_null();
    tf_code_map no_code = { .profile = profile, .sources = sources };
    g_autofree char *path = tf_source_find(&no_code, line.file);
    g_autoptr(GPtrArray) text = tf_source_read(&no_code, module, path);
    return tf_cell_text(tf_source_line(text, line.number));
}

static json_t *insn_cell(const tf_profile *profile, tf_sources *sources, uint32_t number)
{
    if (number == TR_NONE)
        return json_null();
    const struct tr_insn *insn = tr_insn_at(profile->tables, number);
    uint64_t address = tf_insn_address(profile->tables, insn);
    struct tf_line line = tf_sources_line(sources, number);
    return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "address", tf_cell_address(address),
                     "module", tf_cell_text(tf_module_name(profile->tables, insn->module)),
                     "symbol", tf_cell_take(tf_insn_location(profile->names, number)),
                     "disassembly",
                     tf_cell_take(tf_disassemble(profile->disassembler, insn, address)), "file",
                     tf_cell_text(line.file), "line", tf_cell_id(line.number), "source",
                     source_cell(profile, sources, insn->module, line));
}

static const struct tr_insn *insn_or_null(const struct tf_side *side, uint32_t number)
{
    return number == TR_NONE ? NULL : tr_insn_at(side->profile->tables, number);
}

static bool is_rewritten(const tf_sides *sides, const struct tf_course *courses)
{
    uint64_t addresses[TF_NSIDES];
    const char *modules[TF_NSIDES];
    for (int side = 0; side < TF_NSIDES; side++) {
        const struct tr_tables *tables = sides->of[side].profile->tables;
        const struct tr_insn *next = insn_or_null(&sides->of[side], courses[side].next);
        if (!next)
            return false;
        addresses[side] = tf_insn_address(tables, next);
        modules[side] = tf_module_name(tables, next->module);
    }
    return addresses[0] == addresses[1] && g_strcmp0(modules[0], modules[1]) == 0;
}

static bool find_insn(const struct tf_walk_event *event, void *data)
{
    bool *is_found = data;
    *is_found |= event->selected && event->ninsns;
    return !*is_found;
}

/* Whether the thread ran what is not selected, since its last instruction. */
static bool has_detour(const struct tf_side *side, const struct tf_course *course)
{
    struct tf_window window = { course->last_at + 1, course->at };
    bool is_found = false;
    struct tf_observer observer = { .visit = find_insn, .data = &is_found };
    /* The search has passed this part, so it is not damaged. */
    if (window.start < window.end)
        observe_thread(side->profile, course->thread, window, &observer, NULL);
    return is_found;
}

/* Whether a side went on at a place that its last instruction can have led to. */
static bool follows_branch(const struct tf_side *side, const struct tf_course *course)
{
    const struct tr_insn *last = insn_or_null(side, course->last);
    const struct tr_insn *next = insn_or_null(side, course->next);
    if (!last || last->kind < TR_INSN_BRANCH || last->kind == TR_INSN_SYSTEM)
        return false;
    if ((next && next->is_kernel && !last->is_kernel) || has_detour(side, course))
        return false;
    uint64_t target;
    return !next || !tf_insn_target(last, last->vaddr, &target) || next->vaddr == target ||
           (last->kind == TR_INSN_BRANCH && next->vaddr == last->vaddr + last->nbytes);
}

static const char *kind_of(const tf_sides *sides, const struct tf_divergence *divergence)
{
    const struct tf_course *courses = divergence->of;
    bool is_branch = true;
    for (int side = 0; side < TF_NSIDES; side++) {
        const tf_profile *profile = sides->of[side].profile;
        /* Two runs that both end in unlogged code differ in that code. */
        if (courses[side].has_ended &&
            (!divergence->follows_gap || courses[!side].next != TR_NONE || profile->stopped))
            return "end";
        is_branch &= follows_branch(&sides->of[side], &courses[side]);
    }
    if (is_rewritten(sides, courses))
        return "code";
    if (divergence->follows_gap)
        return "unlogged";
    return courses[TF_NEW_SIDE].last == TR_NONE ? "start" : is_branch ? "branch" : "other";
}

static json_t *taken_cell(const struct tf_side *side, const struct tf_course *course,
                          const char *kind)
{
    const struct tr_insn *last = insn_or_null(side, course->last);
    const struct tr_insn *next = insn_or_null(side, course->next);
    if (!g_str_equal(kind, "branch") || last->kind != TR_INSN_BRANCH)
        return json_null();
    return json_boolean(!next || next->vaddr != last->vaddr + last->nbytes);
}

static json_t *describe_side(const struct tf_side *side, tf_sources *sources,
                             const struct tf_course *course, const char *kind, GError **error)
{
    const tf_profile *profile = side->profile;
    bool is_unlogged = g_str_equal(kind, "unlogged"), has_run = course->thread != TR_NONE;
    bool has_ended = course->has_ended && !is_unlogged;
    uint64_t at = is_unlogged ? course->gap_at : course->at;
    g_autoptr(json_t) stack = json_array();
    struct outlook outlook = { profile, stack, .next = TR_NONE };
    struct tf_window window = { at - has_ended, has_ended ? at : UINT64_MAX };
    /* It asks for no call sites, so that the walk can seek. */
    struct tf_observer observer = { .visit = look, .needs_stacks = true, .data = &outlook };
    if (has_run && !observe_thread(profile, course->thread, window, &observer, error))
        return NULL;
    uint32_t process = has_run ? tr_thread_at(profile->tables, course->thread)->process : TR_NONE;
    const char *program =
        has_run ? tf_base_name(tf_process_program(&profile->processes[process])) : NULL;
    return json_pack(
        "{s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:O}", "at", has_run ? tf_cell_count(at) : json_null(),
        "space", tf_cell_ordinal(process), "program", tf_cell_text(program), "thread",
        tf_cell_ordinal(course->thread), "taken", taken_cell(side, course, kind), "unlogged",
        tf_cell_count(has_ended ? 0 : outlook.nunlogged), "next",
        insn_cell(profile, sources, has_ended ? TR_NONE : outlook.next), "stack", stack);
}

static void keep_warnings(const tf_sources *sources, GPtrArray *warnings)
{
    const GPtrArray *found = tf_sources_warnings(sources);
    for (guint i = 0; i < found->len; i++)
        if (!g_ptr_array_find_with_equal_func(warnings, found->pdata[i], g_str_equal, NULL))
            g_ptr_array_add(warnings, g_strdup(found->pdata[i]));
}

json_t *tf_divergence_describe(const tf_sides *sides, const struct tf_divergence *divergence,
                               GPtrArray *warnings, GError **error)
{
    const char *kind = divergence->is_found ? kind_of(sides, divergence) : NULL;
    g_autoptr(json_t) account = json_pack("{s:b, s:n, s:s?, s:n, s:n, s:n}", "diverged",
                                          kind != NULL, "at", "kind", kind, "branch", "new", "old");
    /* The new side comes last, and so gives `at` if it can. */
    for (int side = TF_NSIDES; kind && side-- > 0;) {
        const tf_profile *profile = sides->of[side].profile;
        const struct tf_course *course = &divergence->of[side];
        g_autoptr(tf_sources) sources = tf_sources_new_quiet(profile);
        json_t *own = describe_side(&sides->of[side], sources, course, kind, error);
        if (!own) {
            g_prefix_error(error, "%s: ", tf_input_name(profile->path));
            return NULL;
        }
        json_object_set_new(account, tf_side_names[side], own);
        if (course->thread != TR_NONE)
            json_object_set(account, "at", json_object_get(own, "at"));
        if (side == TF_NEW_SIDE)
            json_object_set_new(account, "branch", insn_cell(profile, sources, course->last));
        keep_warnings(sources, warnings);
    }
    return g_steal_pointer(&account);
}
