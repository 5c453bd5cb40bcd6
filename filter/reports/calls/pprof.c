/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* pprof's profile.proto. Its fields may come in any order, so each is written when first needed. */
#include <errno.h>
#include <unistd.h>
#include <zlib.h>

#include "common/demangle.h"
#include "common/text.h"
#include "filter/source/sources.h"
#include "insn_costs.h"
#include "protobuf.h"
#include "prune.h"
#include "reports.h"
#include "tree.h"

enum { SAMPLE_TYPE = 1, SAMPLE, MAPPING, LOCATION, FUNCTION, STRING, COMMENT = 13 };
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUE };
enum { MAPPING_ID = 1, MAPPING_FILE = 5, MAPPING_HAS_FUNCTIONS = 7, MAPPING_HAS_INLINES = 10 };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_FILE = 4 };

#define ONLY_MAPPING 1

struct location {
    struct tr_pair key; /* function and instruction */
    uint32_t id;
};

struct pprof {
    const tf_profile *profile;
    tf_sources *sources;
    const tf_tree *tree;
    gzFile out;
    GHashTable *strings;       /* to their index plus 1 */
    GHashTable *line_lists;    /* GString, to the id of the location that has them */
    struct tr_pairs functions; /* by the strings of name and file */
    struct tr_pairs locations; /* struct location */
};

static void put(struct pprof *export, unsigned field, const GString *message)
{
    g_autoptr(GString) framed = g_string_new(NULL);
    tf_proto_bytes(framed, field, message);
    gzwrite(export->out, framed->str, framed->len);
}

static uint32_t string_index(struct pprof *export, const char *text)
{
    text = text ? text : "";
    uint32_t ordinal = GPOINTER_TO_UINT(g_hash_table_lookup(export->strings, text));
    if (!ordinal) {
        ordinal = g_hash_table_size(export->strings) + 1;
        g_hash_table_insert(export->strings, g_strdup(text), GUINT_TO_POINTER(ordinal));
        g_autofree char *printable = tr_printable(text);
        g_autoptr(GString) bytes = g_string_new(printable);
        put(export, STRING, bytes);
    }
    return ordinal - 1;
}

static uint32_t function_id(struct pprof *export, const char *name, const char *file)
{
    uint32_t name_index = string_index(export, name), file_index = string_index(export, file);
    uint32_t nknown = export->functions.rows->len;
    uint32_t id = tr_pairs_number(&export->functions, name_index, file_index) + 1;
    if (id > nknown) {
        g_autoptr(GString) function = g_string_new(NULL);
        tf_proto_number(function, FUNCTION_ID, id);
        tf_proto_number(function, FUNCTION_NAME, name_index);
        tf_proto_number(function, FUNCTION_FILE, file_index);
        put(export, FUNCTION, function);
    }
    return id;
}

static void add_line(struct pprof *export, GString *lines, const char *name, struct tf_line source)
{
    g_autoptr(GString) line = g_string_new(NULL);
    tf_proto_number(line, LINE_FUNCTION, function_id(export, name, source.file));
    tf_proto_number(line, LINE_NUMBER, source.number);
    tf_proto_bytes(lines, LOCATION_LINE, line);
}

/* Inlined functions first. `insn` may be TR_NONE. */
static GString *list_lines(struct pprof *export, uint32_t function, uint32_t insn)
{
    GString *lines = g_string_new(NULL);
    struct tf_line line = { 0 };
    const struct tf_inlined *inlined = NULL;
    if (insn != TR_NONE && (line = tf_sources_line(export->sources, insn)).file)
        inlined = tf_sources_inlined(export->sources, insn);
    for (; inlined; line = inlined->call, inlined = inlined->outer) {
        g_autofree char *name = tr_demangle(inlined->function->name);
        add_line(export, lines, name, line);
    }
    add_line(export, lines,
             function == TF_PRUNED ? TF_PRUNED_NAME
                                   : tf_function_name(export->profile->functions, function),
             line);
    return lines;
}

/* Takes `lines`. Instructions of one line share a location, which keeps samples few. */
static uint32_t id_of_lines(struct pprof *export, GString *lines)
{
    uint32_t id = GPOINTER_TO_UINT(g_hash_table_lookup(export->line_lists, lines));
    if (!id) {
        id = g_hash_table_size(export->line_lists) + 1;
        g_autoptr(GString) location = g_string_new_len(lines->str, (gssize)lines->len);
        tf_proto_number(location, LOCATION_ID, id);
        tf_proto_number(location, LOCATION_MAPPING, ONLY_MAPPING);
        put(export, LOCATION, location);
    }
    g_hash_table_insert(export->line_lists, lines, GUINT_TO_POINTER(id));
    return id;
}

static uint32_t location_id(struct pprof *export, uint32_t function, uint32_t insn)
{
    uint32_t number = tr_pairs_number(&export->locations, function, insn);
    struct location *location = tr_pairs_row(&export->locations, struct location, number);
    if (!location->id)
        location->id = id_of_lines(export, list_lines(export, function, insn));
    return location->id;
}

/* The key holds a node and a location. */
static void put_sample(struct pprof *export, struct tf_insn_cost row)
{
    const tf_tree *tree = export->tree;
    g_autoptr(GString) stack = g_string_new(NULL);
    tf_proto_varint(stack, row.key.b);
    for (const struct tf_node *node = tf_node_at(tree, row.key.a); node->parent != TR_NONE;) {
        uint32_t site = node->site;
        node = tf_node_at(tree, node->parent);
        tf_proto_varint(stack, location_id(export, node->function, site));
    }
    g_autoptr(GString) sample = g_string_new(NULL);
    tf_proto_bytes(sample, SAMPLE_LOCATIONS, stack);
    tf_proto_number(sample, SAMPLE_VALUE, row.count);
    put(export, SAMPLE, sample);
}

static uint32_t leaf_location(uint32_t node, uint32_t insn, void *data)
{
    struct pprof *export = data;
    return location_id(export, tf_node_at(export->tree, node)->function, insn);
}

static void put_samples(struct pprof *export)
{
    const tf_tree *tree = export->tree;
    g_autoptr(GArray) samples = tf_insn_costs_list(tree->insn_costs, leaf_location, export);
    guint next = 0;
    for (uint32_t node = 0; node < tree->nodes.rows->len; node++) {
        uint64_t without_line = tf_node_at(tree, node)->self;
        for (; next < samples->len; next++) {
            struct tf_insn_cost row = g_array_index(samples, struct tf_insn_cost, next);
            if (row.key.a != node)
                break;
            put_sample(export, row);
            without_line -= row.count;
        }
        if (without_line) {
            struct tr_pair key = { node, leaf_location(node, TR_NONE, export) };
            put_sample(export, (struct tf_insn_cost){ key, without_line });
        }
    }
}

/* The mapping says that all is named, so pprof does not look in a file that may be newer. */
static void put_heading(struct pprof *export)
{
    const tf_profile *profile = export->profile;
    uint32_t process = profile->selection.process;
    const char *program =
        process == TR_NONE ? NULL : tf_process_program(&profile->processes[process]);
    string_index(export, "");
    g_autoptr(GString) type = g_string_new(NULL);
    tf_proto_number(type, TYPE_NAME, string_index(export, "instructions"));
    tf_proto_number(type, TYPE_UNIT, string_index(export, "count"));
    put(export, SAMPLE_TYPE, type);

    g_autoptr(GString) mapping = g_string_new(NULL);
    tf_proto_number(mapping, MAPPING_ID, ONLY_MAPPING);
    tf_proto_number(mapping, MAPPING_FILE, string_index(export, program));
    for (unsigned field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINES; field++)
        tf_proto_number(mapping, field, true);
    put(export, MAPPING, mapping);
}

static void put_comment(struct pprof *export, const char *text)
{
    g_autoptr(GString) field = g_string_new(NULL);
    tf_proto_number(field, COMMENT, string_index(export, text));
    gzwrite(export->out, field->str, field->len);
}

static void free_string(void *string)
{
    g_string_free(string, TRUE);
}

static void put_profile(struct pprof *export)
{
    g_autoptr(GHashTable) strings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) line_lists = g_hash_table_new_full(
        (GHashFunc)g_string_hash, (GEqualFunc)g_string_equal, free_string, NULL);
    export->strings = strings;
    export->line_lists = line_lists;
    tr_pairs_init(&export->functions, sizeof(struct tr_pair));
    tr_pairs_init(&export->locations, sizeof(struct location));
    put_heading(export);
    g_autofree char *pruned = tf_tree_describe_pruning(export->tree);
    if (pruned)
        put_comment(export, pruned);
    put_samples(export);
    tr_pairs_clear(&export->locations);
    tr_pairs_clear(&export->functions);
}

bool tf_export_pprof(const tf_profile *profile, const struct tf_output *output, GError **error)
{
    g_autoptr(tf_sources) sources = tf_sources_new(profile, error);
    g_autoptr(tf_tree) tree = sources ? tf_tree_new(profile, sources, error) : NULL;
    if (!tree)
        return false;
    struct pprof export = { profile, sources, tree,
                            .out = gzdopen(dup(fileno(output->file)), "wb") };
    int status = Z_ERRNO;
    if (export.out) {
        put_profile(&export);
        gzerror(export.out, &status);
    }
    if (gzclose(export.out) != Z_OK || status != Z_OK)
        return tf_fail(error, "cannot write the profile: %s", g_strerror(errno));
    return true;
}
