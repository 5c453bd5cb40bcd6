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

bool tf_html_add_tables(json_t *side, tf_code_map *map, GError **error)
{
    const tf_profile *profile = map->profile;
    json_t *tables = json_object();
    json_object_set_new(side, "tables", tables);
    struct capture capture;
    tf_lines_write(profile, begin(&capture, profile), map->sources, NULL);
    end(&capture, tables, "lines");
    bool done = tf_branches_write(profile, begin(&capture, profile), false, error);
    end(&capture, tables, "branches");
    for (enum tf_mix_by by = 0; by < TF_MIX_WAYS; by++) {
        tf_mix_write(profile, begin(&capture, profile), by);
        end(&capture, tables, tf_mix_words[by]);
    }
    json_object_set_new(side, "top", json_real((double)capture.output.top));
    return done && add_report(tables, profile, "blocks", error) &&
           add_report(tables, profile, "insns", error) &&
           add_report(tables, profile, "threads", error);
}
