/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "suggest.h"

#include <string.h>

#include "ranking.h"
#include "short_name.h"

#define MAX_SUGGESTIONS 4
#define MAX_COMPARED_NBYTES 96
#define MIN_PART_NBYTES 3

/* Edits from one to the other, where swapping neighbours is one. */
static size_t distance(const char *a, const char *b)
{
    size_t na = strnlen(a, MAX_COMPARED_NBYTES), nb = strnlen(b, MAX_COMPARED_NBYTES);
    uint8_t d[MAX_COMPARED_NBYTES + 1][MAX_COMPARED_NBYTES + 1];
    for (size_t i = 0; i <= na; i++) {
        for (size_t j = 0; j <= nb; j++) {
            size_t best = i + j;
            if (i && j)
                best = MIN(MIN(d[i - 1][j], d[i][j - 1]) + 1,
                           d[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, d[i - 2][j - 2] + 1U);
            d[i][j] = best;
        }
    }
    return d[na][nb];
}

/* Higher is nearer; 0 is not near. Parameters and a file's version do not count. */
static uint64_t nearness(const char *wanted, const char *name)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    g_autofree char *stem = g_strndup(lower, *lower ? 1 + strcspn(lower + 1, "(.@") : 0);
    size_t length = strlen(wanted);
    size_t edits = MIN(distance(wanted, lower), distance(wanted, stem));
    if (edits <= (length + 2) / 3)
        return UINT64_MAX - edits;
    return length >= MIN_PART_NBYTES && strstr(lower, wanted) ? UINT32_MAX - strlen(lower) : 0;
}

char *tf_suggest(const char *wanted, const GPtrArray *names)
{
    g_autofree char *lower = g_ascii_strdown(wanted, -1);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GArray) ranking = tf_ranking_new();
    for (guint i = 0; i < names->len; i++) {
        uint64_t score =
            g_hash_table_add(seen, names->pdata[i]) ? nearness(lower, names->pdata[i]) : 0;
        if (score)
            tf_ranking_add(ranking, (struct tf_rank){ .cost = score, .item = i });
    }
    tf_ranking_sort(ranking);

    GString *text = g_string_new(NULL);
    guint nshown = MIN(ranking->len, MAX_SUGGESTIONS);
    for (guint i = 0; i < nshown; i++) {
        const char *joint = i + 1 < nshown ? ", " : " or ";
        g_string_append(text, i ? joint : "; did you mean ");
        g_autofree char *name =
            tf_short_name(names->pdata[tf_rank_at(ranking, i)->item], TF_NAME_WIDTH);
        g_string_append(text, name);
    }
    return g_string_free(g_string_append(text, nshown ? "?" : ""), FALSE);
}
