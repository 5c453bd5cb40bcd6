/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The page's tables are the top rows of reports, as --format json gives them. */
#include "filter/reports/code/reports.h"
#include "parts.h"

#define DEFAULT_TOP 1000

struct capture {
    struct tf_output output;
    char *text;
    size_t nbytes;
};

static const struct tf_output *begin(struct capture *capture, const tf_profile *profile)
{
    capture->output = (struct tf_output){
        .file = open_memstream(&capture->text, &capture->nbytes),
        .format = TF_FORMAT_JSON,
        .top = profile->options->top ? profile->options->top : DEFAULT_TOP,
        .all_processes = profile->selection.process == TR_NONE,
    };
    return &capture->output;
}

static void end(struct capture *capture, json_t *tables, const char *name)
{
    fclose(capture->output.file);
    json_object_set_new(tables, name, json_loadb(capture->text, capture->nbytes, 0, NULL));
    free(capture->text);
}

static bool add_report(json_t *tables, const tf_profile *profile, const char *name, GError **error)
{
    struct capture capture;
    const struct tf_report *report = tf_report_find(TF_KIND_REPORT, name, error);
    if (!report)
        return false;
    bool done = report->write(profile, begin(&capture, profile), error);
    end(&capture, tables, name);
    return done;
}

static void place_rows(struct tf_html_side *side, const json_t *tables)
{
    static const char *const of_code[] = { "lines", "branches", "blocks", "insns" };
    g_autoptr(json_t) rows = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(of_code); i++)
        json_array_extend(rows, json_object_get(tables, of_code[i]));
    tf_html_place_rows(side, rows);
}

bool tf_html_add_tables(struct tf_html_side *side, GError **error)
{
    /* Some need a key of the summary to say that there is something to report. */
    static const struct {
        const char *name, *needs;
    } reports[] = {
        { "branches", NULL }, { "blocks", NULL },       { "insns", NULL },
        { "threads", NULL },  { "regions", "regions" }, { "events", "events" },
    };
    const tf_profile *profile = side->profile;
    const json_t *summary = json_object_get(side->data, "summary");
    json_t *tables = json_object();
    json_object_set_new(side->data, "tables", tables);
    struct capture capture;
    tf_lines_write(profile, begin(&capture, profile), side->map->sources, NULL);
    end(&capture, tables, "lines");
    json_object_set_new(side->data, "top", json_real((double)capture.output.top));
    for (enum tf_mix_by by = 0; by < TF_MIX_WAYS; by++) {
        tf_mix_write(profile, begin(&capture, profile), by);
        end(&capture, tables, tf_mix_words[by]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(reports); i++)
        if ((!reports[i].needs || tf_number_at(summary, reports[i].needs)) &&
            !add_report(tables, profile, reports[i].name, error))
            return false;
    if (profile->tables->causes->len && !add_report(tables, profile, "syscalls", error))
        return false;
    place_rows(side, tables);
    return true;
}
