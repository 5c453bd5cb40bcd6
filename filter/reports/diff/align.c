/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "align.h"

#include <string.h>

/* These bound the time. What lies beyond them stays unpaired. */
#define MAX_DEPTH 32
#define MAX_TABLE_NCELLS (1 << 20)
#define MAX_EDIT_LENGTH 32

#define MIN_LIKENESS 0.5

struct aligner {
    tf_alignment *alignment;
    GPtrArray *const *texts;
};

/* Items of both sides. */
struct stretch {
    uint32_t start[TF_SIDES], end[TF_SIDES];
};

struct anchor {
    uint32_t at[TF_SIDES];
    uint32_t before; /* the anchor that precedes it in the longest chain, or TF_UNPAIRED */
};

tf_alignment *tf_alignment_new(uint32_t old_length, uint32_t new_length)
{
    tf_alignment *alignment = g_new(tf_alignment, 1);
    *alignment = (tf_alignment){ .lengths = { old_length, new_length } };
    for (int side = 0; side < TF_SIDES; side++) {
        alignment->partners[side] = g_new(uint32_t, alignment->lengths[side]);
        for (uint32_t i = 0; i < alignment->lengths[side]; i++)
            alignment->partners[side][i] = TF_UNPAIRED;
    }
    return alignment;
}

void tf_alignment_free(tf_alignment *alignment)
{
    if (!alignment)
        return;
    g_free(alignment->partners[TF_OLD]);
    g_free(alignment->partners[TF_NEW]);
    g_free(alignment);
}

static bool are_equal(const struct aligner *aligner, uint32_t old, uint32_t new)
{
    return g_str_equal(aligner->texts[TF_OLD]->pdata[old], aligner->texts[TF_NEW]->pdata[new]);
}

/* Also false beyond either end. */
static bool try_pair(const struct aligner *aligner, uint32_t old, uint32_t new)
{
    tf_alignment *alignment = aligner->alignment;
    bool fits = old < alignment->lengths[TF_OLD] && new < alignment->lengths[TF_NEW] &&
                alignment->partners[TF_OLD][old] == TF_UNPAIRED &&
                alignment->partners[TF_NEW][new] == TF_UNPAIRED &&are_equal(aligner, old, new);
    if (fits)
        tf_align_pair(alignment, old, new);
    return fits;
}

/* The texts that occur once on each side, in the old side's order. */
static GArray *find_anchors(const struct aligner *aligner, struct stretch stretch)
{
    g_autoptr(GHashTable) old = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) new = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTable *ordinals[TF_SIDES] = { old, new }; /* 0 for a text that repeats */
    for (int side = 0; side < TF_SIDES; side++) {
        for (uint32_t i = stretch.start[side]; i < stretch.end[side]; i++) {
            char *text = aligner->texts[side]->pdata[i];
            guint ordinal = g_hash_table_contains(ordinals[side], text) ? 0 : i + 1;
            g_hash_table_insert(ordinals[side], text, GUINT_TO_POINTER(ordinal));
        }
    }
    GArray *anchors = g_array_new(FALSE, FALSE, sizeof(struct anchor));
    for (uint32_t i = stretch.start[TF_OLD]; i < stretch.end[TF_OLD]; i++) {
        const char *text = aligner->texts[TF_OLD]->pdata[i];
        guint ordinal = GPOINTER_TO_UINT(g_hash_table_lookup(new, text));
        if (ordinal && g_hash_table_lookup(old, text))
            g_array_append_vals(anchors, &(struct anchor){ .at = { i, ordinal - 1 } }, 1);
    }
    return anchors;
}

/* Links the most anchors that are in order on the new side too, and returns the last. */
static uint32_t chain(struct anchor *anchors, uint32_t nanchors)
{
    g_autofree uint32_t *ends = g_new(uint32_t, nanchors); /* of the best chain of each length */
    uint32_t length = 0;
    for (uint32_t i = 0; i < nanchors; i++) {
        uint32_t low = 0;
        for (uint32_t high = length, middle; low < high;) {
            middle = low + (high - low) / 2;
            if (anchors[ends[middle]].at[TF_NEW] < anchors[i].at[TF_NEW])
                low = middle + 1;
            else
                high = middle;
        }
        anchors[i].before = low ? ends[low - 1] : TF_UNPAIRED;
        ends[low] = i;
        length = MAX(length, low + 1);
    }
    return length ? ends[length - 1] : TF_UNPAIRED;
}

/* A longest common subsequence, for where every text repeats. */
static void align_by_table(const struct aligner *aligner, struct stretch stretch)
{
    uint32_t old = stretch.start[TF_OLD], new = stretch.start[TF_NEW];
    size_t height = stretch.end[TF_OLD] - old + 1, width = stretch.end[TF_NEW] - new + 1;
    if (height * width > MAX_TABLE_NCELLS)
        return;
    g_autofree uint16_t *common = g_new0(uint16_t, height * width);
    for (size_t i = height - 1; i-- > 0;)
        for (size_t j = width - 1, at; j-- > 0;) {
            at = i * width + j;
            common[at] = are_equal(aligner, old + i, new + j)
                             ? common[at + width + 1] + 1
                             : MAX(common[at + width], common[at + 1]);
        }
    for (size_t i = 0, j = 0; i + 1 < height && j + 1 < width;) {
        bool is_paired = try_pair(aligner, old + i, new + j);
        bool skips_old = common[(i + 1) * width + j] >= common[i * width + j + 1];
        i += is_paired || skips_old;
        j += is_paired || !skips_old;
    }
}

static bool has_both(struct stretch stretch)
{
    return stretch.start[TF_OLD] < stretch.end[TF_OLD] &&
           stretch.start[TF_NEW] < stretch.end[TF_NEW];
}

static void trim(const struct aligner *aligner, struct stretch *stretch)
{
    uint32_t *start = stretch->start, *end = stretch->end;
    for (; has_both(*stretch) && try_pair(aligner, start[TF_OLD], start[TF_NEW]); start[TF_NEW]++)
        start[TF_OLD]++;
    for (; has_both(*stretch) && try_pair(aligner, end[TF_OLD] - 1, end[TF_NEW] - 1); end[TF_NEW]--)
        end[TF_OLD]--;
}

/*
 * Anchors come before trimming, or a function that was added would take the first lines of the one
 * that follows it.
 */
static void align_stretch(const struct aligner *aligner, struct stretch stretch, int depth)
{
    if (!has_both(stretch) || depth > MAX_DEPTH)
        return;
    g_autoptr(GArray) found = find_anchors(aligner, stretch);
    struct anchor *anchors = (struct anchor *)found->data;
    if (!found->len) {
        trim(aligner, &stretch);
        align_by_table(aligner, stretch);
        return;
    }
    for (uint32_t i = chain(anchors, found->len); i != TF_UNPAIRED; i = anchors[i].before) {
        const uint32_t *at = anchors[i].at;
        struct stretch after = { { at[TF_OLD] + 1, at[TF_NEW] + 1 },
                                 { stretch.end[TF_OLD], stretch.end[TF_NEW] } };
        tf_align_pair(aligner->alignment, at[TF_OLD], at[TF_NEW]);
        align_stretch(aligner, after, depth + 1);
        memcpy(stretch.end, at, sizeof stretch.end);
    }
    align_stretch(aligner, stretch, depth + 1);
}

void tf_align(tf_alignment *alignment, GPtrArray *const *texts)
{
    struct stretch gap = { 0 };
    uint32_t length = alignment->lengths[TF_OLD];
    for (uint32_t old = 0; old <= length; old++) {
        uint32_t new = old < length ? alignment->partners[TF_OLD][old] : alignment->lengths[TF_NEW];
        if (new == TF_UNPAIRED)
            continue;
        gap.end[TF_OLD] = old;
        gap.end[TF_NEW] = new;
        align_stretch(&(struct aligner){ alignment, texts }, gap, 0);
        gap = (struct stretch){ .start = { old + 1, new + 1 } };
    }
}

void tf_align_moved(tf_alignment *alignment, GPtrArray *const *texts)
{
    struct aligner aligner = { alignment, texts };
    g_autoptr(GArray) anchors = find_anchors(
        &aligner,
        (struct stretch){ .end = { alignment->lengths[TF_OLD], alignment->lengths[TF_NEW] } });
    for (guint i = 0; i < anchors->len; i++) {
        const uint32_t *at = g_array_index(anchors, struct anchor, i).at;
        uint32_t nafter = 0;
        while (try_pair(&aligner, at[TF_OLD] + nafter, at[TF_NEW] + nafter))
            nafter++;
        for (uint32_t back = 1; nafter && try_pair(&aligner, at[TF_OLD] - back, at[TF_NEW] - back);)
            back++;
    }
}

/* The share of the longer text that lies in their common start and end. */
static double likeness(const char *old, const char *new)
{
    size_t nold = strlen(old), nnew = strlen(new), nshort = MIN(nold, nnew), nhead = 0, ntail = 0;
    while (nhead < nshort && old[nhead] == new[nhead])
        nhead++;
    while (nhead + ntail < nshort && old[nold - 1 - ntail] == new[nnew - 1 - ntail])
        ntail++;
    return (double)(nhead + ntail) / (double)MAX(MAX(nold, nnew), 1);
}

/* The two that are most alike, and then those before and after them. */
static void align_alike(const struct aligner *aligner, struct stretch stretch)
{
    uint32_t old = TF_UNPAIRED, new = TF_UNPAIRED;
    double best = MIN_LIKENESS;
    for (uint32_t i = stretch.start[TF_OLD]; i < stretch.end[TF_OLD]; i++) {
        for (uint32_t j = stretch.start[TF_NEW]; j < stretch.end[TF_NEW]; j++) {
            double found =
                likeness(aligner->texts[TF_OLD]->pdata[i], aligner->texts[TF_NEW]->pdata[j]);
            if (found > best)
                best = found, old = i, new = j;
        }
    }
    if (old == TF_UNPAIRED)
        return;
    tf_align_pair(aligner->alignment, old, new);
    align_alike(aligner,
                (struct stretch){ { stretch.start[TF_OLD], stretch.start[TF_NEW] }, { old, new } });
    align_alike(aligner, (struct stretch){ { old + 1, new + 1 },
                                           { stretch.end[TF_OLD], stretch.end[TF_NEW] } });
}

static uint32_t end_of_unpaired(const tf_alignment *alignment, enum tf_side side, uint32_t start)
{
    uint32_t end = start;
    while (end < MIN(alignment->lengths[side], start + MAX_EDIT_LENGTH) &&
           alignment->partners[side][end] == TF_UNPAIRED)
        end++;
    return end;
}

void tf_align_edited(tf_alignment *alignment, GPtrArray *const *texts)
{
    for (uint32_t old = 0; old < alignment->lengths[TF_OLD];) {
        uint32_t end = end_of_unpaired(alignment, TF_OLD, old);
        if (end > old && (!old || alignment->partners[TF_OLD][old - 1] != TF_UNPAIRED)) {
            uint32_t new = old ? alignment->partners[TF_OLD][old - 1] + 1 : 0;
            struct stretch gap = { { old, new }, { end, end_of_unpaired(alignment, TF_NEW, new) } };
            align_alike(&(struct aligner){ alignment, texts }, gap);
        }
        old = MAX(end, old + 1);
    }
}
