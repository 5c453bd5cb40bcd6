/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "summary.h"

#include "filter/cost/shown.h"
#include "filter/profile/blind_spots.h"
#include "filter/profile/report_group.h"
#include "libtrace/include/digest.h"
#include "reports.h"

static json_t *input_cell(const char *item)
{
    const char *blank = strchr(item, ' ');
    return json_pack("{s:o, s:o}", "path", tf_cell_text(blank ? blank + 1 : item), "sha256",
                     tf_cell_take(blank ? g_strndup(item, blank - item) : NULL));
}

static json_t *all_metadata(const struct tr_tables *tables, const char *key,
                            json_t *(*cell)(const char *value))
{
    json_t *list = json_array();
    for (uint32_t i = 0; i < tables->metadata->len; i++)
        if (g_str_equal(tr_metadata_at(tables, i)->key, key))
            json_array_append_new(list, cell(tr_metadata_at(tables, i)->value));
    return list;
}

static void add_totals(json_t *summary, const struct tr_totals *totals)
{
    json_object_set_new(summary, "instructions", tf_cell_count(totals->logged));
    json_object_set_new(summary, "unlogged", tf_cell_count(totals->unlogged));
    json_object_set_new(summary, "total", tf_cell_count(tf_total(totals)));
    json_object_set_new(summary, "rep_iterations", tf_cell_count(totals->rep_iterations));
}

static void add_ending(json_t *summary, const tf_profile *profile)
{
    const struct tr_ending *ending = tr_trace_ending(profile->trace);
    json_object_set_new(summary, "complete", json_boolean(ending->complete));
    json_object_set_new(summary, "exit_status",
                        ending->exit_status < 0 ? json_null() : json_integer(ending->exit_status));
    json_object_set_new(summary, "signal", tf_cell_id(ending->signal));
    json_object_set_new(summary, "stopped", tf_cell_text(profile->stopped));
}

static void add_texts(json_t *summary, const struct tr_tables *tables, const char *const *keys,
                      size_t nkeys)
{
    for (size_t i = 0; i < nkeys; i++)
        json_object_set_new(summary, keys[i], tf_cell_text(tr_tables_metadata(tables, keys[i])));
}

static void add_setup(json_t *summary, const struct tr_tables *tables)
{
    static const char *const single[] = { TF_GUEST_KEYS };
    json_object_set_new(summary, "command", all_metadata(tables, "command", tf_cell_text));
    json_object_set_new(summary, "ranges", all_metadata(tables, "range", tf_cell_text));
    json_object_set_new(summary, "env", all_metadata(tables, "env", tf_cell_text));
    add_texts(summary, tables, single, G_N_ELEMENTS(single));
    json_object_set_new(summary, "inputs", all_metadata(tables, "input", input_cell));
}

static void add_warnings(json_t *summary, const tf_profile *profile)
{
    uint64_t children = tf_profile_number(profile, "uncounted_children");
    json_object_set_new(summary, "uncounted_children", tf_cell_count(MIN(children, INT64_MAX)));
    uint64_t clock_reads = tf_profile_number(profile, "clock_reads");
    json_object_set_new(summary, "clock_reads", tf_cell_count(MIN(clock_reads, INT64_MAX)));
    json_object_set_new(summary, "only_regions",
                        json_boolean(tf_profile_number(profile, "only_regions")));
    json_object_set_new(summary, "warnings", tf_cell_list(profile->warnings));
}

/* Of the selected threads, each as a whole. */
static json_t *execution_cell(const tf_profile *profile)
{
    uint64_t digest = 0, own;
    for (uint32_t thread = 0; thread < profile->tables->threads->len; thread++) {
        if (!tf_selection_has_thread(&profile->selection, profile->tables, thread))
            continue;
        if (!tr_trace_digest(profile->trace, thread, &own))
            return json_null();
        digest = tr_digest_add_thread(digest, own);
    }
    return json_sprintf("%016" PRIx64, digest);
}

static void add_blind_spots(json_t *summary, const tf_profile *profile)
{
    const struct tf_blind_spots *found = &profile->blind_spots;
    bool has_spins = tr_tables_metadata(profile->tables, "pauses");
    json_object_set_new(summary, "other_threads", tf_cell_count(found->other_threads));
    json_object_set_new(summary, "other_processes", tf_cell_count(found->other_processes));
    json_object_set_new(summary, "spinning",
                        has_spins ? tf_cell_count(found->spinning) : json_null());
    json_object_set_new(summary, "fast_clock",
                        found->has_clock_check ? tf_cell_count(found->fast_clock_total)
                                               : json_null());
    json_object_set_new(summary, "clock_steered",
                        found->has_clock_check ? json_boolean(found->clock_steered) : json_null());
}

static json_t *inlined_copies_cell(const struct tf_selection *selection)
{
    bool is_known = selection->inlined || selection->knows_inlining;
    return is_known ? json_boolean(selection->inlined) : json_null();
}

/* In a user's own guest there are no counts by cause, but the kernel may be what is shown. */
static void add_kernel(json_t *summary, const tf_profile *profile)
{
    bool has_causes = profile->tables->causes->len;
    struct tf_kernel_work work = tf_kernel_work_total(profile);
    json_object_set_new(summary, "kernel_instructions",
                        profile->selection.with_kernel ? tf_cell_count(profile->counts->nkernel)
                        : has_causes                   ? tf_cell_count(work.ninsns)
                                                       : json_null());
    json_object_set_new(summary, "system_calls",
                        has_causes ? tf_cell_count(work.ncalls) : json_null());
}

/* A trace has it only for whole processes. */
static json_t *kernel_extra_ticks_cell(const tf_profile *profile)
{
    enum { PROCESS, NTICKS, NFIELDS };
    const struct tr_tables *tables = profile->tables;
    if (tf_selection_needs_walk(&profile->selection) ||
        !tr_tables_metadata(tables, "kernel_extra_ticks"))
        return json_null();
    uint64_t sum = 0, fields[NFIELDS];
    for (uint32_t i = 0; i < tables->metadata->len; i++) {
        const struct tr_metadata *item = tr_metadata_at(tables, i);
        if (g_str_equal(item->key, "kernel_extra_ticks") &&
            tf_parse_numbers(item->value, fields, NFIELDS) &&
            tf_selection_has_process(&profile->selection, fields[PROCESS]))
            sum += fields[NTICKS];
    }
    return tf_cell_count(MIN(sum, INT64_MAX));
}

/* The keys are also CSV's columns, so a new one goes last. */
json_t *tf_summary_new(const tf_profile *profile, GError **error)
{
    g_autoptr(json_t) summary = json_object();
    add_totals(summary, &profile->counts->totals);
    add_ending(summary, profile);
    json_object_set_new(summary, "space", tf_cell_ordinal(profile->selection.process));
    json_object_set_new(summary, "thread", tf_cell_ordinal(profile->selection.thread));
    json_object_set_new(summary, "selection", tf_cell_list(profile->selection.words));
    add_setup(summary, profile->tables);
    add_warnings(summary, profile);
    for (const struct tf_report_group *const *group = tf_report_groups; *group; group++)
        if ((*group)->summarize && !(*group)->summarize(profile, summary, error))
            return NULL;
    add_blind_spots(summary, profile);
    json_object_set_new(summary, "execution", execution_cell(profile));
    json_object_set_new(summary, "inlined_copies", inlined_copies_cell(&profile->selection));
    static const char *const origins[] = { TF_ORIGIN_KEYS };
    add_texts(summary, profile->tables, origins, G_N_ELEMENTS(origins));
    add_kernel(summary, profile);
    if (!tf_summary_add_cycles(summary, profile, error))
        return NULL;
    json_object_set_new(summary, "kernel_extra_ticks", kernel_extra_ticks_cell(profile));
    return g_steal_pointer(&summary);
}

bool tf_report_summary(const tf_profile *profile, const struct tf_output *output, GError **error)
{
    g_autoptr(json_t) summary = tf_summary_new(profile, error);
    if (!summary)
        return false;
    if (tf_format_is_for_people(output->format)) {
        tf_summary_print(summary, output);
    } else if (output->format == TF_FORMAT_CSV) {
        g_autoptr(json_t) rows = json_pack("[O]", summary);
        tf_summary_rows_write(rows, output);
    } else {
        json_dumpf(summary, output->file, TF_JSON_FLAGS | JSON_INDENT(2));
        fputc('\n', output->file);
    }
    return true;
}
