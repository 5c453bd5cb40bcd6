/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Graphviz is run, not linked, so that trfilter builds and starts without it. It is given numbers
 * only: the page draws all text.
 */
#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cfg.h"
#include "common/io.h"

#define PIXELS_PER_INCH 72.0
/* A node's size in pixels. page/graph.js fills it with as many lines as fit. */
#define NODE_WIDTH 260
#define NODE_HEADING_HEIGHT 26
#define LINE_HEIGHT 14
#define MAX_LINES 8

static void describe_graph(const json_t *graph, GString *text)
{
    const json_t *nodes = json_object_get(graph, "nodes"), *edges = json_object_get(graph, "edges");
    g_string_append_printf(text,
                           "digraph { nodesep=0.3 ranksep=0.3 nslimit=8 mclimit=0.5\n"
                           "node [shape=box fixedsize=true label=\"\" width=%f]\n"
                           "edge [fontname=Courier fontsize=12 arrowsize=0.8]\n",
                           NODE_WIDTH / PIXELS_PER_INCH);
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        int nlines = MIN(tf_number_at(json_array_get(nodes, i), "length"), MAX_LINES);
        g_string_append_printf(text, "%zu [height=%f]\n", i,
                               (NODE_HEADING_HEIGHT + nlines * LINE_HEIGHT) / PIXELS_PER_INCH);
    }
    for (size_t i = 0; i < json_array_size(edges); i++) {
        const json_t *edge = json_array_get(edges, i);
        json_int_t count = tf_number_at(edge, "count");
        g_autofree char *label = tf_grouped(count);
        g_string_append_printf(text, "%d -> %d [label=\" %s \" weight=%d]\n",
                               (int)tf_number_at(edge, "from"), (int)tf_number_at(edge, "to"),
                               label, (int)g_bit_storage(count));
    }
    g_string_append(text, "}\n");
}

static void use_as_input(void *fd)
{
    dup2(GPOINTER_TO_INT(fd), STDIN_FILENO);
}

/* What it printed, even if it then failed. NULL when it could not be run. */
static char *run_dot(const GString *input, GError **error)
{
    char *output = NULL;
    int fd = memfd_create("graphs", MFD_CLOEXEC);
    int status = 0;
    if (fd < 0 || !tr_write_all(fd, input->str, input->len) || lseek(fd, 0, SEEK_SET) != 0)
        (void)tf_fail(error, "%s", g_strerror(errno));
    else if (g_spawn_sync(NULL, (char *[]){ "dot", "-Tplain", NULL }, NULL,
                          G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, use_as_input,
                          GINT_TO_POINTER(fd), &output, NULL, &status, error))
        g_spawn_check_wait_status(status, error);
    if (fd >= 0)
        close(fd);
    return output;
}

static json_t *to_pixels(char **words, size_t nwords)
{
    json_t *array = json_array();
    for (size_t i = 0; i < nwords; i++)
        json_array_append_new(
            array, json_integer(lround(g_ascii_strtod(words[i], NULL) * PIXELS_PER_INCH)));
    return array;
}

static int to_number(const char *word)
{
    return (int)g_ascii_strtoll(word, NULL, 10);
}

/* edge TAIL HEAD N X1 Y1 ... XN YN LABEL X Y STYLE COLOUR */
static void read_edge(const json_t *edges, char **words, size_t nwords)
{
    size_t ncoordinates = 2 * (size_t)MAX(to_number(words[3]), 0);
    for (size_t i = 0; i < json_array_size(edges) && 4 + ncoordinates + 5 <= nwords; i++) {
        json_t *edge = json_array_get(edges, i);
        if (tf_number_at(edge, "from") == to_number(words[1]) &&
            tf_number_at(edge, "to") == to_number(words[2]) && !json_object_get(edge, "path")) {
            json_object_set_new(edge, "path", to_pixels(words + 4, ncoordinates));
            json_object_set_new(edge, "label", to_pixels(words + nwords - 4, 2));
            return;
        }
    }
}

/* Graphviz's "plain" format has a line for each graph, node and edge, and "stop" after a graph. */
static void read_layouts(json_t *graphs, char *output)
{
    size_t ndone = 0;
    for (char *line; (line = strsep(&output, "\n"));) {
        g_auto(GStrv) words = g_strsplit(line, " ", 0);
        size_t nwords = g_strv_length(words);
        json_t *graph = json_array_get(graphs, ndone);
        if (nwords == 4 && g_str_equal(words[0], "graph"))
            json_object_set_new(graph, "size", to_pixels(words + 2, 2));
        else if (nwords > 5 && g_str_equal(words[0], "node"))
            json_object_set_new(
                json_array_get(json_object_get(graph, "nodes"), to_number(words[1])), "box",
                to_pixels(words + 2, 4));
        else if (nwords > 3 && g_str_equal(words[0], "edge"))
            read_edge(json_object_get(graph, "edges"), words, nwords);
        ndone += g_str_equal(line, "stop");
    }
    json_object_del(json_array_get(graphs, ndone), "size");
}

bool tf_cfg_lay_out(json_t *graphs, GError **error)
{
    g_autoptr(GString) input = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(graphs); i++)
        describe_graph(json_array_get(graphs, i), input);
    g_autofree char *output = input->len ? run_dot(input, error) : NULL;
    read_layouts(graphs, output);
    return !*error;
}
