/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writes a batch's rows. An instruction's is mostly a copy of what is the same each time it runs.
 */
#ifndef LIBTRACE_READ_TEMPLATES_H
#define LIBTRACE_READ_TEMPLATES_H

#include <endian.h>
#include <string.h>

#include "libtrace/include/accesses.h"

/* A struct tr_batch_insn up to `number`, and from `length` on. */
struct tr_template {
    char head[offsetof(struct tr_batch_insn, number)];
    char tail[sizeof(struct tr_batch_insn) - offsetof(struct tr_batch_insn, length)];
};

/* By instruction, for the caller to free. No branch is taken, and no indirect one has a target. */
struct tr_template *tr_templates_new(const struct tr_tables *tables);

/* The members `number`, `thread` and `insn`, which both kinds of row have, in one register. */
typedef uint64_t tr_origin __attribute__((vector_size(16)));
typedef uint32_t tr_origin_words __attribute__((vector_size(16)));

static inline tr_origin tr_origin_after(tr_origin origin, uint64_t ninsns)
{
    return origin + (tr_origin){ ninsns, 0 };
}

static inline tr_origin tr_origin_of(uint64_t number, uint32_t thread)
{
    return tr_origin_after((tr_origin)(tr_origin_words){ 0, 0, thread, 0 }, number);
}

static inline tr_origin tr_origin_with(tr_origin origin, uint32_t insn)
{
    return origin | (tr_origin)(tr_origin_words){ 0, 0, 0, insn };
}

static inline tr_origin tr_origin_of_row(const struct tr_batch_insn *row)
{
    tr_origin origin;
    memcpy(&origin, (const char *)row + offsetof(struct tr_batch_insn, number), sizeof origin);
    return origin;
}

/* Both write the padding too, where a later release may put members. */
static inline void tr_put_insn(struct tr_batch_insn *row, const struct tr_template *templates,
                               uint32_t insn, tr_origin origin)
{
    const struct tr_template *template = &templates[insn];
    origin = tr_origin_with(origin, insn);
    memcpy(row, template->head, sizeof template->head);
    memcpy((char *)row + offsetof(struct tr_batch_insn, number), &origin, sizeof origin);
    memcpy((char *)row + offsetof(struct tr_batch_insn, length), template->tail,
           sizeof template->tail);
}

static inline void tr_put_access(struct tr_batch_access *row, const struct tr_access *access,
                                 tr_origin origin)
{
    const uint64_t size_kind_descends =
        htole64(access->nbytes | access->kind << 16 | access->descends << 24);
    row->address = access->vaddr;
    row->count = access->count;
    row->physical = TR_NO_PADDR;
    memcpy((char *)row + offsetof(struct tr_batch_access, number), &origin, sizeof origin);
    memcpy((char *)row + offsetof(struct tr_batch_access, size), &size_kind_descends,
           sizeof size_kind_descends);
}

#endif
