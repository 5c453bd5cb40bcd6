/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "templates.h"

#include "common/heap.h"

#define TWO_BYTE_OPCODE 0x0f

static bool is_prefix(const struct tr_insn *insn, unsigned at)
{
    static const uint8_t legacy[] = { 0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65, 0x66, 0x67, 0xf2, 0xf3 };
    bool is_rex = insn->bits == 64 && insn->bytes[at] >> 4 == 4;
    return is_rex || memchr(legacy, insn->bytes[at], sizeof legacy);
}

/* All that follows the opcode is a signed distance. */
static uint64_t target_of(const struct tr_insn *insn)
{
    if (insn->kind != TR_INSN_BRANCH && insn->kind != TR_INSN_JUMP && insn->kind != TR_INSN_CALL)
        return 0;
    unsigned at = 0;
    while (at + 1 < insn->nbytes && is_prefix(insn, at))
        at++;
    at += insn->bytes[at] == TWO_BYTE_OPCODE ? 2 : 1;
    if (at >= insn->nbytes)
        return 0;
    uint64_t distance = -(uint64_t)(insn->bytes[insn->nbytes - 1] >> 7);
    for (unsigned i = insn->nbytes; i-- > at;)
        distance = distance << 8 | insn->bytes[i];
    uint64_t target = insn->vaddr + insn->nbytes + distance;
    return insn->bits == 64 ? target : (uint32_t)target;
}

static void make_template(struct tr_template *template, const struct tr_insn *insn)
{
    struct tr_batch_insn row;
    memset(&row, 0, sizeof row);
    row.address = insn->vaddr;
    row.target = target_of(insn);
    memcpy(row.bytes, insn->bytes, row.length = insn->nbytes);
    row.kind = insn->kind;
    row.mode = insn->is_kernel ? TR_MODE_KERNEL : TR_MODE_USER;
    row.bits = insn->bits;
    row.taken = insn->kind > TR_INSN_BRANCH && insn->kind < TR_INSN_SYSTEM;
    memcpy(template->head, &row, sizeof template->head);
    memcpy(template->tail, (char *)&row + offsetof(struct tr_batch_insn, length),
           sizeof template->tail);
}

struct tr_template *tr_templates_new(const struct tr_tables *tables)
{
    struct tr_template *templates = TR_NEW(struct tr_template, tables->insns->len);
    for (uint32_t number = 0; number < tables->insns->len; number++)
        make_template(&templates[number], tr_insn_at(tables, number));
    return templates;
}
