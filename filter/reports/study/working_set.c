/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "working_set.h"

#include "filter/cost/addresses.h"
#include "filter/cost/lines.h"

#define NRECENT 4096
#define LINE_BITS 6
G_STATIC_ASSERT(1 << LINE_BITS == TF_WORKING_SET_LINE_NBYTES);

/* Keyed by tf_line_tag(). Most touches repeat a recent one, and so need no hashing. */
struct line_set {
    GHashTable *tags;
    struct {
        uint64_t tag, phase;
    } recent[NRECENT];
};

struct tf_working_set {
    const tf_profile *profile;
    uint64_t interval;
    bool is_physical;
    GArray *phases;
    struct tf_phase *phase; /* the last */
    uint64_t *seen_in;      /* by instruction: the latest process and phase that ran it */
    struct line_set code, data;
};

tf_working_set *tf_working_set_new(const tf_profile *profile, uint64_t interval)
{
    tf_working_set *set = g_new0(tf_working_set, 1);
    set->profile = profile;
    set->interval = interval;
    set->is_physical = tf_addresses_are_physical(profile);
    set->phases = g_array_new(FALSE, FALSE, sizeof(struct tf_phase));
    set->seen_in = g_new0(uint64_t, profile->tables->insns->len);
    set->code.tags = g_hash_table_new(NULL, NULL);
    set->data.tags = g_hash_table_new(NULL, NULL);
    return set;
}

void tf_working_set_free(tf_working_set *set)
{
    if (!set)
        return;
    g_hash_table_unref(set->code.tags);
    g_hash_table_unref(set->data.tags);
    g_free(set->seen_in);
    g_array_unref(set->phases);
    g_free(set);
}

/* Returns the size of the lines that are new to the phase. */
static uint64_t touch(struct line_set *lines, uint64_t phase, uint32_t process,
                      struct tf_bytes_at bytes)
{
    uint64_t nnew = 0, line = bytes.address >> LINE_BITS;
    for (uint64_t left = tf_lines_spanned(bytes.address, bytes.nbytes, LINE_BITS); left;
         left--, line++) {
        uint64_t tag = tf_line_tag(process, line);
        size_t index = line % NRECENT;
        if (lines->recent[index].tag == tag && lines->recent[index].phase == phase)
            continue;
        lines->recent[index].tag = tag;
        lines->recent[index].phase = phase;
        nnew += g_hash_table_add(lines->tags, GSIZE_TO_POINTER(tag));
    }
    return nnew << LINE_BITS;
}

/* The same for virtual addresses of the event. Processes share the lines of physical memory. */
static uint64_t touch_virtual(const tf_working_set *set, struct line_set *lines,
                              const struct tf_walk_event *event, struct tf_bytes_at rest)
{
    const struct tr_page_map *pages = set->is_physical ? event->batch->pages : NULL;
    uint64_t nbytes = 0;
    while (rest.nbytes)
        nbytes +=
            touch(lines, set->phases->len, pages ? 0 : event->process, tf_take_part(pages, &rest));
    return nbytes;
}

static void touch_code(tf_working_set *set, const struct tf_walk_event *event,
                       const uint32_t *insns, uint32_t ninsns)
{
    uint64_t stamp = (uint64_t)event->process << 32 | set->phases->len;
    for (uint32_t i = 0; i < ninsns; i++) {
        if (set->seen_in[insns[i]] == stamp && !set->is_physical)
            continue;
        set->seen_in[insns[i]] = stamp;
        const struct tr_insn *insn = tr_insn_at(set->profile->tables, insns[i]);
        set->phase->code_nbytes += touch_virtual(set, &set->code, event,
                                                 (struct tf_bytes_at){ insn->vaddr, insn->nbytes });
    }
}

/* `first` counts instructions from the start of the event's block. */
static void touch_data(tf_working_set *set, const struct tf_walk_event *event, uint32_t first,
                       uint32_t ninsns)
{
    size_t naccesses;
    const struct tr_access *accesses = tf_event_accesses(event, &naccesses);
    for (size_t i = 0; i < naccesses; i++) {
        const struct tr_access *access = &accesses[i];
        if (access->insn < first || access->insn >= first + ninsns ||
            access->kind == TR_ACCESS_PREFETCH)
            continue;
        struct tf_bytes_at bytes = { tr_access_lowest_vaddr(access),
                                     access->count * access->nbytes };
        set->phase->data_nbytes += touch_virtual(set, &set->data, event, bytes);
    }
}

static void start_phase(tf_working_set *set, uint64_t at)
{
    struct tf_phase phase = { .at = at };
    g_array_append_val(set->phases, phase);
    set->phase = &g_array_index(set->phases, struct tf_phase, set->phases->len - 1);
    g_hash_table_remove_all(set->code.tags);
    g_hash_table_remove_all(set->data.tags);
}

bool tf_working_set_visit(const struct tf_walk_event *event, void *data)
{
    tf_working_set *set = data;
    for (uint32_t done = 0; event->selected && done < event->ninsns;) {
        if (!set->phase || set->phase->ninsns == set->interval)
            start_phase(set, event->at + done);
        uint32_t ninsns = MIN(event->ninsns - done, set->interval - set->phase->ninsns);
        if (event->insns) {
            touch_code(set, event, event->insns + done, ninsns);
            touch_data(set, event, event->offset + done, ninsns);
        } else {
            set->phase->unlogged += ninsns;
        }
        set->phase->ninsns += ninsns;
        done += ninsns;
    }
    return true;
}

const GArray *tf_working_set_phases(const tf_working_set *set)
{
    return set->phases;
}

bool tf_working_set_has_data(const tf_working_set *set)
{
    return tf_profile_number(set->profile, "mem");
}
