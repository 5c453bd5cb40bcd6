/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* --export html. The C side gathers data as JSON, and the scripts in page/ draw it. */
#include "filter/cost/model.h"
#include "filter/reports/counts/summary.h"
#include "filter/reports/diff/diff.h"
#include "filter/reports/diff/pairing.h"
#include "filter/reports/diff/settings.h"
#include "filter/source/settings.h"
#include "parts.h"

/* mk/code.mk makes this file's object depend on what it includes. */
#define FILE_BYTES(name) ".incbin \"filter/reports/html/page/" name "\"\n"
#define TEXT(symbol, files) ".pushsection .rodata\n" #symbol ":\n" files ".byte 0\n.popsection"

extern const char tf_page_style[], tf_page_script[];
__asm__(TEXT(tf_page_style, FILE_BYTES("style.css")));
/* clang-format off */
__asm__(TEXT(tf_page_script,
    FILE_BYTES("dom.js") FILE_BYTES("history.js") FILE_BYTES("rows.js") FILE_BYTES("table.js")
    FILE_BYTES("align.js") FILE_BYTES("measures.js") FILE_BYTES("model.js")
    FILE_BYTES("instructions.js") FILE_BYTES("columns.js") FILE_BYTES("stacks.js")
    FILE_BYTES("flame.js") FILE_BYTES("phases.js") FILE_BYTES("codebox.js") FILE_BYTES("arrows.js")
    FILE_BYTES("listing.js") FILE_BYTES("picker.js") FILE_BYTES("source.js") FILE_BYTES("graph.js")
    FILE_BYTES("code.js") FILE_BYTES("hotspots.js") FILE_BYTES("tables.js") FILE_BYTES("suite.js")
    FILE_BYTES("search.js") FILE_BYTES("overview.js") FILE_BYTES("run.js") FILE_BYTES("frame.js")));
/* clang-format on */

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
    "script-src 'unsafe-inline'; style-src 'unsafe-inline'\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<title>trfilter</title>\n";

static json_t *phases_of(const tf_working_set *set)
{
    const GArray *phases = tf_working_set_phases(set);
    json_t *rows = json_array();
    for (guint i = 0; i < phases->len; i++) {
        const struct tf_phase *phase = &g_array_index(phases, struct tf_phase, i);
        json_t *data =
            tf_working_set_has_data(set) ? tf_cell_count(phase->data_nbytes) : json_null();
        json_array_append_new(rows,
                              json_pack("{s:o, s:o, s:o, s:o}", "at", tf_cell_count(phase->at),
                                        "length", tf_cell_count(phase->ninsns), "code",
                                        tf_cell_count(phase->code_nbytes), "data", data));
    }
    return rows;
}

static void add_measures(const struct tf_html_side *side)
{
    const tf_ledger *ledger = side->analysis->ledger;
    json_object_update_new(
        side->data, json_pack("{s:o, s:b, s:b}", "total", tf_cell_measures(&ledger->total),
                              "hasKernel", ledger->has_kernel, "hasCycles", ledger->has_cycles));
    /* With --cycles, the summary has said it. */
    if (ledger->caveat && !tf_cycles_asked(side->profile->options))
        tf_sources_warn(side->map->sources, "%s", ledger->caveat);
}

static bool add_side(json_t *sides, const tf_profile *profile, const char *role, GError **error)
{
    g_autoptr(tf_code_map) map = tf_code_map_new(profile, error);
    g_autoptr(tf_analysis) analysis = map ? tf_analysis_new(map, error) : NULL;
    json_t *summary = analysis ? tf_summary_new(profile, error) : NULL;
    if (!summary)
        return false;
    json_t *data = json_pack("{s:s?, s:o, s:o}", "role", role, "summary", summary, "phases",
                             phases_of(analysis->working_set));
    json_array_append_new(sides, data);
    g_autoptr(tf_lister) lister = tf_lister_new(map);
    g_autofree bool *is_linked = g_new0(bool, profile->functions->limit);
    g_autoptr(GHashTable) file_numbers = g_hash_table_new(NULL, NULL);
    struct tf_html_side side = { data, profile, map, analysis, lister, is_linked, file_numbers };
    add_measures(&side);
    tf_html_add_calls(&side);
    if (!tf_html_add_tables(&side, error))
        return false;
    tf_html_add_files(&side);
    tf_html_add_listings(&side);
    tf_warn_of_zeros(map);
    json_object_set_new(data, "notes", tf_cell_list(tf_sources_warnings(map->sources)));
    return true;
}

/* With no "<" in it, no name can end the element that holds the data. */
static int write_escaped(const char *bytes, size_t nbytes, void *file)
{
    for (size_t i = 0; i < nbytes; i++) {
        if (bytes[i] == '<')
            fputs("\\u003c", file);
        else
            putc_unlocked(bytes[i], file);
    }
    return 0;
}

static void write_page(const json_t *data, FILE *out)
{
    fprintf(out,
            "%s<style>\n%s</style>\n<body>\n<noscript>This page needs JavaScript.</noscript>\n",
            head, tf_page_style);
    fputs("<script id=\"data\" type=\"application/json\">", out);
    json_dump_callback(data, write_escaped, out, TF_JSON_FLAGS | JSON_COMPACT);
    fprintf(out, "</script>\n<script>\n'use strict';\n{\n%s}\n</script>\n</html>\n",
            tf_page_script);
}

static bool add_old_side(json_t *sides, const tf_profile *old, GError **error)
{
    struct tf_code_settings *settings = tf_code_settings(old->options);
    char *new_source_dir = settings->source_dir;
    settings->source_dir = tf_diff_settings(old->options)->old_source_dir;
    bool done = add_side(sides, old, "old", error);
    settings->source_dir = new_source_dir;
    return done;
}

/* Gives each function the name of its row in --diff, as `pair`. */
static void pair_functions(const json_t *sides, const struct tf_options *options)
{
    g_autoptr(tf_pairing) pairing = tf_pairing_new(tf_diff_settings(options)->renames, true);
    for (int is_known = 0; is_known <= 1; is_known++) {
        for (int side = 0; side < TF_SIDES; side++) {
            const json_t *functions = json_object_get(json_array_get(sides, side), "functions");
            for (size_t i = 0; i < json_array_size(functions); i++) {
                json_t *function = json_array_get(functions, i);
                const char *name = tf_text_at(function, "name");
                if (name && is_known)
                    json_object_set_new(function, "pair",
                                        tf_cell_text(tf_pairing_row(pairing, side, name)));
                else if (name)
                    tf_pairing_add(pairing, side, name);
            }
        }
    }
}

static bool export_html(const tf_profile *profile, const struct tf_output *output, GError **error)
{
    const struct tf_diff *diff = profile->diff;
    json_t *sides = json_array();
    g_autoptr(json_t) data =
        json_pack("{s:o, s:O?}", "sides", sides, "diff", diff ? diff->result : NULL);
    if (diff && diff->old && !add_old_side(sides, diff->old, error))
        return false;
    if (profile->trace && !add_side(sides, profile, diff ? "new" : NULL, error))
        return false;
    if (diff && diff->old)
        pair_functions(sides, profile->options);
    json_object_set_new(data, "short_names", tf_html_short_names(data));
    write_page(data, output->file);
    return true;
}

static const struct tf_report reports[] = {
    { TF_KIND_EXPORT, TF_REPORT_COMPARES | TF_REPORT_OF_SUITES, "html",
      "one page to explore in a browser", export_html },
    { 0 },
};

const struct tf_report_group tf_html_group = { .reports = reports };
