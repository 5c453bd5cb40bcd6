/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "pick.h"

#include <inttypes.h>

#include "filter/names/elf_match.h"
#include "partners.h"
#include "report.h"

#define CR3_FLAG_BITS 0xfffULL
#define CR3_ISOLATION_BIT 0x1000ULL /* set in user mode under page-table isolation */
#define MAX_LISTED 12
#define MAX_COMMAND_NBYTES 40

/* Processes under consideration. */
struct candidates {
    tf_profile *profile;
    uint32_t nprocesses;
    bool *has; /* by process */
};

static uint32_t count(const struct candidates *candidates)
{
    uint32_t found = 0;
    for (uint32_t process = 0; process < candidates->nprocesses; process++)
        found += candidates->has[process];
    return found;
}

static void describe(GString *text, const tf_profile *profile, uint32_t process)
{
    const struct tf_process_info *info = &profile->processes[process];
    const char *program = tf_base_name(tf_process_program(info));
    g_string_append_printf(text, "space %" PRIu32 " (", process + 1);
    if (info->command)
        g_string_append_printf(text, "%.*s%s, ", MAX_COMMAND_NBYTES, info->command,
                               strlen(info->command) > MAX_COMMAND_NBYTES ? "..." : "");
    else if (program)
        g_string_append_printf(text, "%s, ", program);
    if (info->exec)
        g_string_append_printf(text, "CR3 0x%" PRIx64 ", ", info->exec->cr3);
    g_string_append_printf(text, "%" PRIu64 " logged)", info->logged);
}

static bool fail_listing(const struct candidates *candidates, const char *problem,
                         const char *advice, GError **error)
{
    g_autoptr(GString) list = g_string_new(NULL);
    uint32_t found = 0;
    for (uint32_t process = 0; process < candidates->nprocesses; process++)
        if (candidates->has[process] && found++ < MAX_LISTED)
            describe(g_string_append(list, found > 1 ? ", " : ""), candidates->profile, process);
    if (found > MAX_LISTED)
        g_string_append_printf(list, " and %" PRIu32 " more in --report spaces",
                               found - MAX_LISTED);
    return tf_fail(error, "%s: %s; %s", problem, list->str, advice);
}

/* Selects the candidate if there is just one. */
static bool settle(const struct candidates *candidates, const char *reason)
{
    tf_profile *profile = candidates->profile;
    if (count(candidates) != 1)
        return false;
    uint32_t process = 0;
    while (!candidates->has[process])
        process++;
    profile->selection.process = process;
    if (candidates->nprocesses > 1) {
        GString *note = g_string_new("showing ");
        describe(note, profile, process);
        g_string_append_printf(note, " of %" PRIu32 ": %s", candidates->nprocesses, reason);
        profile->pick_note = g_string_free(note, FALSE);
    }
    return true;
}

static bool pick_by_elf(struct candidates *candidates, const char *path, GError **error)
{
    g_autofree bool *runs_it = tf_elf_match(candidates->profile->trace, path, error);
    if (!runs_it)
        return false;
    struct candidates matches = { candidates->profile, candidates->nprocesses, runs_it };
    g_autofree char *reason = g_strdup_printf("only its code agrees with %s", path);
    if (settle(&matches, reason))
        return true;
    bool several = count(&matches) > 0;
    g_autofree char *problem = g_strdup_printf("%s ran the code in %s",
                                               several ? "several processes" : "no process", path);
    return fail_listing(several ? &matches : candidates, problem, "choose with --space N", error);
}

static bool pick_automatically(struct candidates *candidates, GError **error)
{
    const tf_profile *profile = candidates->profile;
    for (uint32_t process = 0; process < candidates->nprocesses; process++)
        candidates->has[process] = tr_process_at(profile->tables, process)->target &&
                                   (profile->processes[process].has_run || !profile->options->mode);
    if (settle(candidates, "it is the program that was recorded"))
        return true;

    for (uint32_t process = 0; process < candidates->nprocesses; process++)
        candidates->has[process] = profile->processes[process].logged > 0;
    if (count(candidates) == 0)
        memset(candidates->has, true, candidates->nprocesses);
    if (settle(candidates, "no other has logged instructions"))
        return true;

    if (profile->options->elf_path)
        return pick_by_elf(candidates, profile->options->elf_path, error);
    return fail_listing(candidates, "cannot tell which process is the program",
                        "choose with --space N, --cr3 or --elf PROGRAM", error);
}

/* Adds the processes that ended with this CR3, or with `ever` those that had it at any time. */
static void add_by_cr3(struct candidates *candidates, uint64_t cr3, bool ever)
{
    const tf_profile *profile = candidates->profile;
    for (uint32_t i = 0; i < profile->tables->execs->len; i++) {
        const struct tr_exec *exec = tr_exec_at(profile->tables, i);
        if ((exec->cr3 & ~CR3_FLAG_BITS) == cr3 &&
            (ever || exec == profile->processes[exec->process].exec) &&
            tf_selection_has_process(&profile->selection, exec->process))
            candidates->has[exec->process] = true;
    }
}

static bool pick_by_cr3(struct candidates *candidates, GError **error)
{
    const tf_profile *profile = candidates->profile;
    uint64_t cr3 = profile->options->cr3 & ~CR3_FLAG_BITS;
    const struct {
        uint64_t cr3;
        bool ever;
        const char *reason;
    } tries[] = {
        { cr3, false, "it has that CR3" },
        { cr3, true, "it had that CR3 before an execve" },
        { cr3 | CR3_ISOLATION_BIT, false, "page-table isolation pairs its CR3 with that one" },
        { cr3 | CR3_ISOLATION_BIT, true, "page-table isolation paired its CR3 with that one" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(tries); i++) {
        add_by_cr3(candidates, tries[i].cr3, tries[i].ever);
        if (count(candidates) > 0)
            return settle(candidates, tries[i].reason) ||
                   fail_listing(candidates, "several processes had that CR3",
                                "choose with --space N", error);
    }
    if (profile->selection.process != TR_NONE)
        return tf_fail(error, "space %" PRIu32 " never had CR3 0x%" PRIx64 "; see --report spaces",
                       profile->selection.process + 1, cr3);
    return tf_fail(error, "no process had CR3 0x%" PRIx64 "; see --report spaces", cr3);
}

/* `number` is as users see it, or 0 for none. */
static bool find_row(const char *noun, uint64_t number, const struct tr_array *rows, uint32_t *row,
                     GError **error)
{
    if (number > rows->len)
        return tf_fail(error, "no %s %" PRIu64 ": the trace has %u; see --report %ss", noun, number,
                       rows->len, noun);
    *row = number ? (uint32_t)number - 1 : TR_NONE;
    return true;
}

/* The other run has checked the numbers. */
static bool pick_partner(tf_profile *profile, GError **error)
{
    const struct tf_options *options = profile->options;
    const struct tr_tables *tables = profile->tables;
    struct tf_selection *selection = &profile->selection;
    uint32_t row = (uint32_t)(options->thread ? options->thread : options->process) - 1;
    uint32_t partner = options->thread ? tf_partner_thread(options->numbering, row, tables)
                                       : tf_partner_process(options->numbering, row, tables);
    if (partner == TR_NONE)
        return tf_fail(error, "it has no partner for the other run's %s %" PRIu32,
                       options->thread ? "thread" : "space", row + 1);
    selection->thread = options->thread ? partner : TR_NONE;
    selection->process = options->thread ? tr_thread_at(tables, partner)->process : partner;
    return true;
}

static bool pick_by_number(tf_profile *profile, GError **error)
{
    const struct tf_options *options = profile->options;
    const struct tr_tables *tables = profile->tables;
    struct tf_selection *selection = &profile->selection;
    if (options->numbering && (options->process || options->thread))
        return pick_partner(profile, error);
    if (!find_row("space", options->process, tables->processes, &selection->process, error) ||
        !find_row("thread", options->thread, tables->threads, &selection->thread, error))
        return false;
    if (selection->thread == TR_NONE)
        return true;
    uint32_t process = tr_thread_at(tables, selection->thread)->process;
    if (!tf_selection_has_process(selection, process))
        return tf_fail(error, "thread %" PRIu64 " is in space %" PRIu32 ", not %" PRIu64,
                       options->thread, process + 1, options->process);
    selection->process = process;
    return true;
}

bool tf_pick(tf_profile *profile, GError **error)
{
    const struct tf_options *options = profile->options;
    if (!pick_by_number(profile, error))
        return false;
    uint32_t nprocesses = profile->tables->processes->len;
    g_autofree bool *has = g_new0(bool, nprocesses);
    struct candidates candidates = { profile, nprocesses, has };
    if (options->cr3_choice == TF_CR3_VALUE)
        return pick_by_cr3(&candidates, error);
    if (options->cr3_choice == TF_CR3_ALL || options->report->flags & TF_REPORT_ALL_PROCESSES ||
        profile->selection.process != TR_NONE || nprocesses == 0)
        return true;
    return pick_automatically(&candidates, error);
}
