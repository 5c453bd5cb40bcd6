/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "simpoints.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define MAX_FILE_NBYTES (1 << 20)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* The file may be a pipe, or endless. */
static const char *read_text(const char *path, char *text)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return g_strerror(errno);
    size_t nbytes = fread(text, 1, MAX_FILE_NBYTES + 1, file);
    int error = ferror(file) ? errno : 0;
    fclose(file);
    if (error)
        return g_strerror(error);
    if (nbytes > MAX_FILE_NBYTES)
        return "larger than 1 MiB, so not a list of simulation points";
    text[nbytes] = '\0';
    return strlen(text) == nbytes ? NULL : "not plain text; save it as ASCII or UTF-8";
}

static const char *parse_line(const char *line, struct tr_simpoint *point)
{
    g_auto(GStrv) words = g_regex_split_simple("\\s*[,;]\\s+|\\s*;\\s*|\\s+", line, G_REGEX_RAW, 0);
    if (g_strv_length(words) != 2)
        return "expected INTERVAL CLUSTER, with a blank between them";
    if (g_regex_match_simple("^[\\d.]*(\\.|e-)\\d+$", words[0], G_REGEX_RAW, 0))
        return "that is a weight; give the file from -saveSimpoints";
    if (!g_ascii_string_to_unsigned(words[0], 10, 0, G_MAXUINT64, &point->interval, NULL) ||
        !g_ascii_string_to_unsigned(words[1], 10, 0, G_MAXUINT64, &point->cluster, NULL))
        return "expected INTERVAL CLUSTER, two whole numbers";
    return NULL;
}

static const char *add_point(GArray *points, const char *line, uint64_t length, uint64_t warmup)
{
    struct tr_simpoint point;
    const char *problem = parse_line(line, &point);
    if (problem)
        return problem;
    if (point.interval >= UINT64_MAX / length)
        return "that interval ends past instruction 2^64";
    if (points->len == TR_SIMPOINTS_MAX)
        return "more than " G_STRINGIFY(TR_SIMPOINTS_MAX) " simulation points";
    uint64_t start = point.interval * length;
    point.warmup = MIN(warmup, start);
    point.first = start - point.warmup;
    point.count = point.warmup + length;
    g_array_append_val(points, point);
    return NULL;
}

static int compare_points(const void *a, const void *b)
{
    const struct tr_simpoint *one = a, *other = b;
    return (one->interval > other->interval) - (one->interval < other->interval);
}

static char *sort_points(GArray *points, const char *path)
{
    g_array_sort(points, compare_points);
    for (unsigned i = 1; i < points->len; i++) {
        const struct tr_simpoint *point = &g_array_index(points, struct tr_simpoint, i);
        if (point->interval == point[-1].interval)
            return g_strdup_printf("%s: interval %ju is listed twice", path,
                                   (uintmax_t)point->interval);
    }
    return points->len ? NULL : g_strdup_printf("%s: lists no interval", path);
}

static char *parse_text(GArray *points, const char *path, const char *text, uint64_t length,
                        uint64_t warmup)
{
    if (g_str_has_prefix(text, BYTE_ORDER_MARK))
        text += strlen(BYTE_ORDER_MARK);
    g_auto(GStrv) lines = g_strsplit(text, strchr(text, '\n') ? "\n" : "\r", -1);
    for (unsigned i = 0; lines[i]; i++) {
        lines[i][strcspn(lines[i], "#")] = '\0';
        const char *line = g_strstrip(lines[i]);
        const char *problem = *line ? add_point(points, line, length, warmup) : NULL;
        if (problem)
            return g_strdup_printf("%s:%u: '%.40s': %s", path, i + 1, line, problem);
    }
    return sort_points(points, path);
}

GArray *tr_simpoints_read(const char *path, uint64_t length, uint64_t warmup, char **problem)
{
    g_autofree char *text = g_malloc(MAX_FILE_NBYTES + 1);
    g_autoptr(GArray) points = g_array_new(false, false, sizeof(struct tr_simpoint));
    const char *failure = length ? read_text(path, text) : "the interval's length is 0";
    *problem = failure ? g_strdup_printf("%s: %s", path, failure)
                       : parse_text(points, path, text, length, warmup);
    return *problem ? NULL : g_steal_pointer(&points);
}
