/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The page's tables are the top rows of reports, as --format json gives them. */
#include "filter/reports/code/reports.h"
#include "parts.h"

#define DEFAULT_TOP 1000

struct capture {
    struct tr_output output;
    char *text;
    size_t nbytes;
};

static const struct tr_output *begin(struct capture *capture, const tr_profile *profile)
{
    capture->output = (struct tr_output){
        .file = open_memstream(&capture->text, &capture->nbytes),
        .format = TR_FORMAT_JSON,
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

static bool add_report(json_t *tables, const tr_profile *profile, const char *name, GError **error)
{
    struct capture capture;
    const struct tr_report *report = tr_report_find(TR_KIND_REPORT, name, error);
    if (!report)
        return false;
    bool done = report->write(profile, begin(&capture, profile), error);
    end(&capture, tables, name);
    return done;
}

bool tr_html_add_tables(json_t *side, tr_sites *sites, GError **error)
{
    const tr_profile *profile = sites->profile;
    json_t *tables = json_object();
    json_object_set_new(side, "tables", tables);
    struct capture capture;
    tr_lines_write(profile, begin(&capture, profile), sites->sources);
    end(&capture, tables, "lines");
    tr_branches_write(profile, begin(&capture, profile), NULL);
    end(&capture, tables, "branches");
    for (enum tr_mix_by by = 0; by < TR_MIX_WAYS; by++) {
        tr_mix_write(profile, begin(&capture, profile), by);
        end(&capture, tables, tr_mix_words[by]);
    }
    json_object_set_new(side, "top", json_real((double)capture.output.top));
    return add_report(tables, profile, "blocks", error) &&
           add_report(tables, profile, "insns", error) &&
           add_report(tables, profile, "threads", error);
}
