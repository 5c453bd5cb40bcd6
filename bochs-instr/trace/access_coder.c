/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A run mostly makes the same forms of access as the last time, so only the changes are stored.
 * The forms name the sites, from which address_coder.c predicts the addresses.
 */
#include "access_coder.h"

#include <string.h>

#include "address_coder.h"
#include "format.h"

#define SITE_SPREAD 0x2f31 /* between the sites of one instruction */
#define BATCH_STEPS 128
#define BATCH_ACCESSES 2048
#define COPY_LENGTH 8 /* forms are copied this many at a time, which spares most runs a loop */

enum column { FORMS, COUNTS, COLUMNS };
enum { FORM_KIND = 3, FORM_REPEATS = 4, FORM_DESCENDS = 8, FORM_SIZE_SHIFT = 4 };

/* All of an access but its address and count. */
struct form {
    uint16_t nbytes;
    uint8_t kind, insn;
    uint16_t flags; /* FORM_REPEATS and FORM_DESCENDS */
    uint16_t site;
};

struct run_forms {
    uint32_t first;
    uint16_t length, capacity;
};

struct tr_access_coder {
    const struct tr_tables *tables;
    struct tr_address_coder *addresses;
    GArray *runs;  /* struct run_forms */
    GArray *forms; /* struct form, and COPY_LENGTH to spare */
    /* Run steps since the last change of forms when encoding, until the next when decoding. */
    uint64_t nunchanged;
    struct tr_columns_out out;
    struct tr_columns_in in;
    uint16_t sites[TR_RUN_MAX_ACCESSES];
    struct form expected[BATCH_ACCESSES + COPY_LENGTH];
};

G_STATIC_ASSERT(COLUMNS == TR_FIRST_ADDRESS_COLUMN);
G_STATIC_ASSERT(BATCH_ACCESSES <= TR_RUN_MAX_ACCESSES);

static inline struct form form_of(const struct tr_access *access)
{
    return (struct form){ access->nbytes, access->kind, access->insn,
                          .flags = access->descends * FORM_DESCENDS |
                                   (access->count != 1) * FORM_REPEATS };
}

/* Not 0 when the size, kind or instruction differs. They lie alike in both, and make one word. */
static inline uint32_t shape_change(const struct form *form, const struct tr_access *access)
{
    G_STATIC_ASSERT(offsetof(struct tr_access, kind) == offsetof(struct tr_access, nbytes) + 2);
    G_STATIC_ASSERT(offsetof(struct tr_access, insn) == offsetof(struct tr_access, nbytes) + 3);
    uint32_t before, now;
    memcpy(&before, form, sizeof before);
    memcpy(&now, (const char *)access + offsetof(struct tr_access, nbytes), sizeof now);
    return before ^ now;
}

static inline struct form *forms_of(const struct tr_access_coder *c, const struct run_forms *run)
{
    return &g_array_index(c->forms, struct form, run->first);
}

static void resize_forms(struct tr_access_coder *c, struct run_forms *run, unsigned length)
{
    if (length > run->capacity) {
        run->capacity = MAX(length, 2U * run->capacity);
        run->first = c->forms->len - COPY_LENGTH;
        g_array_set_size(c->forms, c->forms->len + run->capacity);
    }
    run->length = length;
}

/* Returns false for forms that no run can have. */
static bool assign_sites(struct tr_access_coder *c, uint32_t number, const struct run_forms *run)
{
    const struct tr_run *row = tr_run_at(c->tables, number);
    struct form *forms = forms_of(c, run);
    for (unsigned i = 0, nth = 0, insn = 0; i < run->length; insn = forms[i++].insn, nth++) {
        nth = forms[i].insn == insn ? nth : 0;
        if (forms[i].insn < insn || forms[i].insn >= row->length || nth >= TR_INSN_MAX_ACCESSES ||
            !forms[i].kind || forms[i].kind > TR_ACCESS_MODIFY || !forms[i].nbytes)
            return false;
        uint32_t site = tr_run_insns(c->tables, row)[forms[i].insn] + nth * SITE_SPREAD;
        forms[i].site = site % TR_SITE_COUNT;
    }
    return true;
}

static bool put_forms(struct tr_access_coder *c, uint32_t number, struct run_forms *run,
                      const struct tr_access *accesses, unsigned length)
{
    if (length > TR_RUN_MAX_ACCESSES)
        return false;
    resize_forms(c, run, length);
    tr_put_number(&c->out, FORMS, c->nunchanged);
    tr_put_number(&c->out, FORMS, length);
    c->nunchanged = 0;
    for (unsigned i = 0; i < length; i++) {
        struct form form = forms_of(c, run)[i] = form_of(&accesses[i]);
        tr_put_number(&c->out, FORMS, form.insn);
        tr_put_number(&c->out, FORMS, form.nbytes << FORM_SIZE_SHIFT | form.flags | form.kind);
    }
    return assign_sites(c, number, run);
}

static bool has_forms(const struct tr_access_coder *c, const struct run_forms *run,
                      const struct tr_access *accesses, unsigned length)
{
    const struct form *forms = forms_of(c, run);
    uint32_t changes = length ^ run->length;
    for (unsigned i = 0; i < length && !changes; i++)
        changes =
            shape_change(&forms[i], &accesses[i]) | (forms[i].flags ^ form_of(&accesses[i]).flags);
    return !changes;
}

static bool encode_step(struct tr_access_coder *c, tr_step step, const struct tr_access *accesses,
                        unsigned length)
{
    if (!tr_step_is_run(step))
        return !length;
    struct run_forms *run = &g_array_index(c->runs, struct run_forms, tr_step_operand(step));
    if (has_forms(c, run, accesses, length))
        c->nunchanged++;
    else if (!put_forms(c, tr_step_operand(step), run, accesses, length))
        return false;
    for (unsigned i = 0; i < length; i++) {
        c->sites[i] = forms_of(c, run)[i].site;
        if (!accesses[i].count)
            return false;
        if (accesses[i].count > 1)
            tr_put_number(&c->out, COUNTS, accesses[i].count);
    }
    tr_address_encode(c->addresses, c->sites, accesses, length);
    return true;
}

/* Lines up the forms that the steps last had. Stops at a step with another number of accesses. */
static size_t expect_forms(struct tr_access_coder *c, const tr_step *steps, size_t nsteps,
                           const uint32_t *first)
{
    static const struct run_forms none;
    const struct run_forms *runs = (const void *)c->runs->data;
    const struct form *forms = (const void *)c->forms->data;
    uint32_t start = first[0], at = 0;
    for (size_t i = 0; i < nsteps; i++) {
        struct run_forms run = tr_step_is_run(steps[i]) ? runs[tr_step_operand(steps[i])] : none;
        uint32_t end = first[i + 1] - start;
        if (G_UNLIKELY(end - at != run.length || end > BATCH_ACCESSES))
            return i;
        const struct form *from = forms + run.first;
        do {
            memcpy(c->expected + at, from, COPY_LENGTH * sizeof *from);
            from += COPY_LENGTH;
            at += COPY_LENGTH;
        } while (at < end);
        at = end;
    }
    return nsteps;
}

/* Notes the sites of the accesses that are as expected and no REP's, and returns how many. */
static uint32_t match_forms(struct tr_access_coder *c, const struct tr_access *accesses, uint32_t n)
{
    for (uint32_t i = 0; i < n; i++) {
        const struct form *form = &c->expected[i];
        if (G_UNLIKELY(shape_change(form, &accesses[i]) | form->flags | accesses[i].descends |
                       (accesses[i].count ^ 1)))
            return i;
        c->sites[i] = form->site;
    }
    return n;
}

/* Does what encode_step() does for as long as no forms change, without a loop for each step. */
static size_t encode_usual(struct tr_access_coder *c, const tr_step *steps, size_t nsteps,
                           const struct tr_access *accesses, const uint32_t *first)
{
    nsteps = expect_forms(c, steps, nsteps, first);
    uint32_t nmatched = match_forms(c, accesses + first[0], first[nsteps] - first[0]);
    while (first[nsteps] - first[0] > nmatched)
        nsteps--;
    tr_address_encode(c->addresses, c->sites, accesses + first[0], first[nsteps] - first[0]);
    uint64_t nruns = 0;
    for (size_t i = 0; i < nsteps; i++)
        nruns += tr_step_is_run(steps[i]);
    c->nunchanged += nruns;
    return nsteps;
}

bool tr_access_encode(struct tr_access_coder *c, const tr_step *steps, size_t nsteps,
                      const struct tr_access *accesses, const uint32_t *first)
{
    g_array_set_size(c->runs, c->tables->runs->len);
    /* Batches shrink where unusual steps are close together, as each wastes the rest of one. */
    for (size_t i = 0, limit = BATCH_STEPS; i < nsteps;) {
        size_t nwanted = MIN(nsteps - i, limit);
        size_t ntaken = encode_usual(c, steps + i, nwanted, accesses, first + i);
        limit = MIN(2 * ntaken + 1, BATCH_STEPS);
        i += ntaken;
        if (ntaken == nwanted)
            continue;
        if (!encode_step(c, steps[i], accesses + first[i], first[i + 1] - first[i]))
            return false;
        i++;
    }
    return true;
}

static void get_next_change(struct tr_access_coder *c)
{
    c->nunchanged = tr_get_number(&c->in, FORMS, TR_MAX_CHUNK_STEPS);
}

static bool get_forms(struct tr_access_coder *c, uint32_t number, struct run_forms *run)
{
    resize_forms(c, run, tr_get_number(&c->in, FORMS, TR_RUN_MAX_ACCESSES));
    for (unsigned i = 0; i < run->length; i++) {
        uint8_t insn = tr_get_number(&c->in, FORMS, UINT8_MAX);
        uint32_t bits = tr_get_number(&c->in, FORMS, ((UINT16_MAX + 1U) << FORM_SIZE_SHIFT) - 1);
        forms_of(c, run)[i] = (struct form){ bits >> FORM_SIZE_SHIFT, bits & FORM_KIND, insn,
                                             .flags = bits & (FORM_REPEATS | FORM_DESCENDS) };
    }
    get_next_change(c);
    return !c->in.malformed && assign_sites(c, number, run);
}

/* Returns how many accesses. */
static unsigned decode_run(struct tr_access_coder *c, uint32_t number, struct tr_access *accesses)
{
    struct run_forms *run = &g_array_index(c->runs, struct run_forms, number);
    if (c->nunchanged) {
        c->nunchanged--;
    } else if (!get_forms(c, number, run)) {
        c->in.malformed = true;
        return run->length = 0;
    }
    const struct form *forms = forms_of(c, run);
    for (unsigned i = 0; i < run->length; i++) {
        c->sites[i] = forms[i].site;
        accesses[i] = (struct tr_access){ .count = 1,
                                          .nbytes = forms[i].nbytes,
                                          .kind = forms[i].kind,
                                          .insn = forms[i].insn,
                                          .descends = forms[i].flags & FORM_DESCENDS };
        if (G_UNLIKELY(forms[i].flags & FORM_REPEATS)) {
            accesses[i].count = tr_get_number(&c->in, COUNTS, UINT64_MAX);
            c->in.malformed |= accesses[i].count < 2;
        }
    }
    tr_address_decode(c->addresses, &c->in, c->sites, accesses, run->length);
    return run->length;
}

struct tr_access_coder *tr_access_coder_new(const struct tr_tables *tables)
{
    struct tr_access_coder *c = g_new0(struct tr_access_coder, 1);
    c->tables = tables;
    c->addresses = tr_address_coder_new();
    c->runs = g_array_new(FALSE, TRUE, sizeof(struct run_forms));
    c->forms = g_array_new(FALSE, TRUE, sizeof(struct form));
    return c;
}

void tr_access_coder_free(struct tr_access_coder *c)
{
    if (!c)
        return;
    g_string_free(tr_columns_join(&c->out, COLUMNS), TRUE);
    g_array_unref(c->forms);
    g_array_unref(c->runs);
    tr_address_coder_free(c->addresses);
    g_free(c);
}

void tr_access_start_encoding(struct tr_access_coder *c)
{
    tr_address_start(c->addresses);
    g_array_set_size(c->runs, 0);
    g_array_set_size(c->forms, COPY_LENGTH);
    c->nunchanged = 0;
}

GString *tr_access_finish_encoding(struct tr_access_coder *c)
{
    tr_put_number(&c->out, FORMS, c->nunchanged);
    GString *payload = tr_columns_join(&c->out, COLUMNS);
    tr_address_finish_encoding(c->addresses, payload);
    return payload;
}

void tr_access_start_decoding(struct tr_access_coder *c, const GString *payload)
{
    tr_access_start_encoding(c);
    g_array_set_size(c->runs, c->tables->runs->len);
    tr_columns_split(&c->in, payload, TR_ACCESS_COLUMNS);
    get_next_change(c);
}

size_t tr_access_decode(struct tr_access_coder *c, const tr_step *steps, size_t nsteps,
                        struct tr_access *accesses, size_t room, uint32_t *first)
{
    size_t i = 0;
    uint32_t naccesses = first[0] = 0;
    while (i < nsteps && naccesses + TR_RUN_MAX_ACCESSES <= room && !c->in.malformed) {
        if (tr_step_is_run(steps[i]))
            naccesses += decode_run(c, tr_step_operand(steps[i]), accesses + naccesses);
        first[++i] = naccesses;
    }
    return c->in.malformed ? 0 : i;
}

bool tr_access_finish_decoding(const struct tr_access_coder *c)
{
    return tr_columns_done(&c->in) && !c->nunchanged && tr_address_finish_decoding(c->addresses);
}
