/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The Callgrind profile format, with positions of address and line. */
#include <inttypes.h>

#include "common/text.h"
#include "filter/base/ranking.h"
#include "filter/cost/shown.h"
#include "filter/source/sources.h"
#include "graph.h"
#include "insn_costs.h"
#include "reports.h"

#define UNKNOWN "???"

enum name_kind { OBJECT, SOURCE, FUNCTION, NAME_KINDS };

struct callgrind {
    const tf_profile *profile;
    tf_sources *sources;
    const tf_costs *costs; /* NULL when instructions are the only event */
    FILE *file;
    GHashTable *numbers[NAME_KINDS]; /* of the names written so far */
    uint32_t function;               /* that the next costs belong to, or TR_NONE */
    const char *source;              /* the source file that they belong to */
};

/* What follows Ir, in Callgrind's order. Cycles come last. */
static const enum tf_counter events[] = { TF_DR,   TF_DW,   TF_I1MR, TF_D1MR, TF_D1MW, TF_ILMR,
                                          TF_DLMR, TF_DLMW, TF_BC,   TF_BCM,  TF_BI,   TF_BIM };

/* Ends a line. `counters` is NULL when the export has no costs. */
static void put_events(const struct callgrind *export, uint64_t ninsns,
                       const struct tf_counters *counters)
{
    fprintf(export->file, " %" PRIu64, ninsns);
    for (size_t i = 0; counters && i < G_N_ELEMENTS(events); i++)
        fprintf(export->file, " %" PRIu64, counters->of[events[i]]);
    if (counters)
        fprintf(export->file, " %" PRIu64, tf_cycles(export->costs, counters));
    fputc('\n', export->file);
}

/* Always numbered, so that a name which opens with a bracket is not taken for a number. */
static void put_name(struct callgrind *export, const char *key, enum name_kind kind,
                     const char *name)
{
    GHashTable *numbers = export->numbers[kind];
    name = name && *name ? name : UNKNOWN;
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, name));
    if (number) {
        fprintf(export->file, "%s=(%u)\n", key, number);
        return;
    }
    number = g_hash_table_size(numbers) + 1;
    g_hash_table_insert(numbers, (char *)name, GUINT_TO_POINTER(number));
    g_autofree char *printable = tr_printable(name);
    /*
     * callgrind_annotate strips its working directory from a function's file but not from a
     * callee's, and so lists the function twice. No directory is a prefix of "/./".
     */
    const char *guard = kind == SOURCE && g_path_is_absolute(name) ? "/." : "";
    fprintf(export->file, "%s=(%u) %s%s\n", key, number, guard, printable);
}

/* `keys` are those for each kind of name. Returns the function's first line. */
static struct tf_line put_function(struct callgrind *export, const char *const *keys,
                                   uint32_t number)
{
    const tf_profile *profile = export->profile;
    const struct tf_function *function = tf_function_at(profile->functions, number);
    struct tf_line line = { 0 };
    if (function->has_address)
        line = tf_sources_outer_line(export->sources, function->module, function->address);
    bool in_file = function->module != TR_NONE;
    put_name(export, keys[OBJECT], OBJECT,
             in_file ? tr_module_at(profile->tables, function->module)->path : NULL);
    put_name(export, keys[SOURCE], SOURCE, line.file);
    put_name(export, keys[FUNCTION], FUNCTION, tf_function_name(profile->functions, number));
    return line;
}

/* Moves to an instruction, or TR_NONE, of a function. Returns its position, to be freed. */
static char *move_to(struct callgrind *export, uint32_t function, uint32_t insn)
{
    const struct tr_tables *tables = export->profile->tables;
    if (function != export->function) {
        fputc('\n', export->file);
        export->source = put_function(export, (const char *[]){ "ob", "fl", "fn" }, function).file;
        export->function = function;
    }
    if (insn == TR_NONE)
        return g_strdup("0 0");
    struct tf_line line = tf_sources_line(export->sources, insn);
    if (line.file && g_strcmp0(line.file, export->source) != 0) {
        export->source = line.file;
        put_name(export, "fi", SOURCE, line.file);
    }
    return g_strdup_printf("0x%" PRIx64 " %" PRIu32,
                           tf_insn_address(tables, tr_insn_at(tables, insn)), line.number);
}

static void put_cost(struct callgrind *export, uint32_t function, uint32_t insn, uint64_t cost)
{
    g_autofree char *position = move_to(export, function, insn);
    fputs(position, export->file);
    const tf_costs *costs = export->costs;
    put_events(export, cost,
               !costs            ? NULL
               : insn == TR_NONE ? &costs->self[function]
                                 : tf_costs_find(&costs->insns, function, insn));
}

/*
 * Readers take the cost of an arc with 0 calls for the caller's own, so a call made before the
 * selection began is written as 1 call.
 */
static void put_arc(struct callgrind *export, const struct tf_arc *arc)
{
    g_autofree char *position = arc->call.caller == TR_NONE
                                    ? g_strdup("0 0")
                                    : move_to(export, arc->call.caller, arc->call.site);
    struct tf_line line =
        put_function(export, (const char *[]){ "cob", "cfi", "cfn" }, arc->callee);
    fprintf(export->file, "calls=%" PRIu64 " 0x%" PRIx64 " %" PRIu32 "\n%s", MAX(arc->calls, 1),
            tf_function_at(export->profile->functions, arc->callee)->address, line.number,
            position);
    put_events(export, arc->inclusive,
               export->costs ? tf_costs_of_call(export->costs, arc->call, arc->callee) : NULL);
}

/* Readers sum a function's inclusive cost from the calls to it, so each stack needs a caller. */
static void put_root(struct callgrind *export)
{
    fputc('\n', export->file);
    put_name(export, "ob", OBJECT, NULL);
    put_name(export, "fl", SOURCE, NULL);
    put_name(export, "fn", FUNCTION, "(root)");
}

/* Leaves no ties, since the order in which a walk finds arcs depends on how it took repeats. */
static int by_call(const void *left, const void *right)
{
    const struct tf_arc *a = left, *b = right;
    if (a->call.caller != b->call.caller)
        return tf_compare(a->call.caller, b->call.caller);
    return a->call.site != b->call.site ? tf_compare(a->call.site, b->call.site)
                                        : tf_compare(a->callee, b->callee);
}

static void put_body(struct callgrind *export, const tf_graph *graph)
{
    g_autoptr(GArray) costs = tf_insn_costs_list(graph->insn_costs, NULL, NULL);
    g_autoptr(GArray) arcs = g_array_copy(graph->arcs.rows);
    g_array_sort(arcs, by_call);
    if (graph->costs[TF_UNLOGGED].self)
        put_cost(export, TF_UNLOGGED, TR_NONE, graph->costs[TF_UNLOGGED].self);
    guint next = 0, arc = 0;
    for (uint32_t function = 0; function < export->profile->functions->list->len; function++) {
        for (; next < costs->len; next++) {
            const struct tf_insn_cost *row = &g_array_index(costs, struct tf_insn_cost, next);
            if (row->key.a != function)
                break;
            put_cost(export, function, row->key.b, row->count);
        }
        while (arc < arcs->len && g_array_index(arcs, struct tf_arc, arc).call.caller == function)
            put_arc(export, &g_array_index(arcs, struct tf_arc, arc++));
    }
    put_root(export);
    while (arc < arcs->len)
        put_arc(export, &g_array_index(arcs, struct tf_arc, arc++));
}

static void put_model(const struct tf_cost_model *model, FILE *file)
{
    for (int i = 0; i < TF_CACHE_LEVELS; i++)
        fprintf(file, "desc: %s cache: %" PRIu64 " B, %" PRIu64 " B, %" PRIu64 "-way associative\n",
                tf_cache_names[i], model->caches[i].nbytes, model->caches[i].line_nbytes,
                model->caches[i].nways);
    g_autofree char *weights = tf_weights_describe(&model->weights);
    fprintf(file, "desc: Weights of cycles: %s\n", weights);
}

static void put_total(const struct callgrind *export, const char *key, uint64_t ninsns)
{
    fprintf(export->file, "\n%s:", key);
    put_events(export, ninsns, export->costs ? &export->costs->total : NULL);
}

static void put_heading(const struct callgrind *export, uint64_t total)
{
    const struct tr_tables *tables = export->profile->tables;
    FILE *file = export->file;
    fputs("# callgrind format\nversion: 1\ncreator: trfilter " TR_VERSION "\ncmd:", file);
    for (uint32_t i = 0; i < tables->metadata->len; i++) {
        if (!g_str_equal(tr_metadata_at(tables, i)->key, "command"))
            continue;
        g_autofree char *word = tr_printable(tr_metadata_at(tables, i)->value);
        fprintf(file, " %s", word);
    }
    fputs(" \n", file);
    if (export->costs)
        put_model(export->costs->model, file);
    fputs("positions: instr line\nevents: Ir", file);
    for (size_t i = 0; export->costs && i < G_N_ELEMENTS(events); i++)
        fprintf(file, " %s", tf_counter_names[events[i]]);
    fputs(export->costs ? " cycles" : "", file);
    put_total(export, "summary", total);
}

bool tf_export_callgrind(const tf_profile *profile, const struct tf_output *output, GError **error)
{
    g_autoptr(tf_sources) sources = tf_sources_new(profile, error);
    g_autoptr(tf_graph) graph = sources ? tf_graph_new(profile, TF_GRAPH_INSNS, error) : NULL;
    g_autoptr(tf_costs) costs = NULL;
    if (!graph || !tf_costs_for_report(profile, TF_COSTS_CALLS, &costs, error))
        return false;
    struct callgrind export = { profile, sources, costs, output->file, .function = TR_NONE };
    for (size_t kind = 0; kind < NAME_KINDS; kind++)
        export.numbers[kind] = g_hash_table_new(g_str_hash, g_str_equal);
    put_heading(&export, graph->total);
    put_body(&export, graph);
    put_total(&export, "totals", graph->total);
    for (size_t kind = 0; kind < NAME_KINDS; kind++)
        g_hash_table_unref(export.numbers[kind]);
    return true;
}
