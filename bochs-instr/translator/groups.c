/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "groups.h"

#include <glib.h>

#include "tlb.h"

/* The wider a group, the more often it straddles two pages. */
#define MAX_NBYTES 256

/* A group that can still grow. Its leader's address is base + index * scale + offset. */
struct candidate {
    struct tb_access *leader;
    uint8_t base, index, scale;
    int64_t offset;
};

struct search {
    struct candidate open[2 * TB_SUPERBLOCK_MAX_LENGTH];
    unsigned nopen, ngroups;
};

static bool join(struct search *s, const struct candidate *open, const struct candidate *next,
                 unsigned nth)
{
    if (open->base != next->base || open->index != next->index || open->scale != next->scale)
        return false;
    struct tb_group *group = &open->leader->group;
    int64_t distance = (int64_t)((uint64_t)next->offset - open->offset);
    if (distance < -(int64_t)TB_PAGE_MASK || distance > (int64_t)TB_PAGE_MASK)
        return false;
    int64_t low = MIN(group->low, distance),
            high = MAX(group->high, distance + next->leader->nbytes);
    bool is_constant = open->base == TB_NO_REGISTER && open->index == TB_NO_REGISTER;
    if (is_constant ? !tb_is_same_page(open->offset + low, open->offset + high - 1)
                    : high - low > MAX_NBYTES)
        return false;
    if (group->role == TB_GROUP_NONE) {
        if (s->ngroups == TB_FRAME_NGROUPS)
            return false;
        group->number = s->ngroups++;
    }
    *group = (struct tb_group){ TB_GROUP_LEADS,
                                group->number,
                                nth,
                                group->writes || next->leader->kind != TR_ACCESS_READ,
                                low,
                                high };
    next->leader->group = (struct tb_group){ .role = TB_GROUP_FOLLOWS, .number = group->number };
    return true;
}

static void add(struct search *s, struct candidate next, unsigned nth)
{
    struct tb_access *access = next.leader;
    access->group =
        (struct tb_group){ .writes = access->kind != TR_ACCESS_READ, .high = access->nbytes };
    for (unsigned n = 0; n < s->nopen; n++)
        if (join(s, &s->open[n], &next, nth))
            return;
    s->open[s->nopen++] = next;
}

static uint8_t number_or_none(ZydisRegister reg)
{
    return tb_is_general(reg) ? tb_number_of(reg) : TB_NO_REGISTER;
}

static void add_operand(struct search *s, struct tb_insn *insn, unsigned nth)
{
    const ZydisDecodedOperandMem *mem = &insn->memory->mem;
    if (insn->form == TB_FORM_LEA || insn->form == TB_FORM_PREFETCH || insn->access.is_aligned ||
        tb_has_segment(insn) || insn->z.address_width != insn->z.stack_width)
        return;
    add(s,
        (struct candidate){ &insn->access, number_or_none(mem->base), number_or_none(mem->index),
                            mem->index ? mem->scale : 0, (int64_t)tb_displacement_of(insn) },
        nth);
}

/* A group ends when one of its registers changes, unless that is the stack pointer by a constant.
 */
static void follow_writes(struct search *s, const struct tb_insn *insn)
{
    unsigned written = insn->written_registers | (insn->sp_move != 0) << TB_RSP;
    for (struct candidate *open = s->open; open < s->open + s->nopen;) {
        if (open->base == TB_RSP && !(insn->written_registers & 1U << TB_RSP))
            open->offset -= insn->sp_move;
        else if (open->base != TB_NO_REGISTER && (written >> open->base & 1))
            open->leader = NULL;
        if (!open->leader || (open->index != TB_NO_REGISTER && (written >> open->index & 1)))
            *open = s->open[--s->nopen];
        else
            open++;
    }
}

void tb_group_accesses(struct tb_insn *insns, unsigned start, unsigned end)
{
    struct search s;
    s.nopen = s.ngroups = 0;
    for (unsigned n = start; n < end; n++) {
        struct tb_insn *insn = &insns[n];
        if (insn->memory)
            add_operand(&s, insn, n);
        if (insn->stack.nbytes)
            add(&s,
                (struct candidate){ &insn->stack, tb_stack_register_of(insn), TB_NO_REGISTER, 0,
                                    tb_stack_offset_of(insn) },
                n);
        follow_writes(&s, insn);
    }
}
