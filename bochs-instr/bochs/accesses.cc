/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns data accesses and REP iterations into tokens. */
#define NEED_CPU_REG_SHORTCUTS 1
#include "bochs.h"

#include "cpu/cpu.h"
#include "cpu/decoder/ia_opcodes.h"

#include "decoded.h"

extern "C" {
#include "bochs-instr/machine/emulator.h"
#include "bochs-instr/ring/events.h"
}

static_assert(BX_READ + 1 == TR_ACCESS_READ && BX_WRITE + 1 == TR_ACCESS_WRITE &&
                  BX_RW + 0 == TR_ACCESS_MODIFY,
              "kinds");

/* What is known of an instruction before it runs. */
struct place {
    uint8_t detail;         /* the fields up to the style */
    uint8_t element_nbytes; /* 0 for the styles that have no elements */
};

/* Entering the kernel reads its tables and writes its stack, wherever those may lie. */
static const uint8_t SILENT = TR_DETAIL_STYLE_MASK;

uint8_t tr_places[TR_SLOT_COUNT * TR_PLACES_PER_SLOT];
static uint8_t element_sizes[sizeof tr_places]; /* beside the places that have a style */

static place styled(tr_access_style style, unsigned element_nbytes)
{
    return { uint8_t(style << TR_DETAIL_STYLE_SHIFT), uint8_t(element_nbytes) };
}

/* Such as REP_MOVSB_YbXb, VGATHERDPD_VpdHpd and EVEX_VSCATTERQD_VSibVdq. */
static place place_by_name(const char *name)
{
    static const char sizes[] = "BWDQ";
    const char *end = strrchr(name, '_');
    if (strncmp(name, "REP_", 4) == 0)
        return styled(TR_STYLE_APART, 1U << (strchr(sizes, end[-1]) - sizes));
    if (strstr(name, "GATHER") || strstr(name, "SCATTER"))
        return styled(TR_STYLE_ELEMENTS, end[-1] == 'Q' || strncmp(end - 2, "PD", 2) == 0 ? 8 : 4);
    if (strstr(name, "MASKMOVDQU") || strncmp(name, "MASKMOVQ", 8) == 0)
        return styled(TR_STYLE_BYTE_MASKED, 0);
    return styled(TR_STYLE_MERGED, 0);
}

void tr_place_accesses(const bxInstruction_c *i, const tr_superblock &superblock, unsigned offset)
{
    static struct {
        bool is_known;
        place value;
    } by_opcode[BX_IA_LAST];
    auto &known = by_opcode[i->getIaOpcode()];
    if (!known.is_known)
        known = { true, place_by_name(i->getIaOpcodeNameShort()) };

    place result = known.value;
    unsigned nth = superblock.length - 1;
    if (superblock.insns[nth].kind == TR_INSN_REP)
        result = styled(TR_STYLE_REP, result.element_nbytes);
    result.detail |= superblock.insns[nth].kind == TR_INSN_SYSTEM ? SILENT : nth;
    tr_places[TR_PLACE(i - nth, offset)] = result.detail;
    if (result.detail & TR_DETAIL_STYLE_MASK)
        element_sizes[TR_PLACE(i - nth, offset)] = result.element_nbytes;
}

static place running_place()
{
    return { tr_places[TR_RUNNING_PLACE], element_sizes[TR_RUNNING_PLACE] };
}

/* The last token, if it counts this instruction's iterations and can still be changed. */
static tr_event *last_reps;

static bool is_iterating(uint32_t head)
{
    return last_reps && last_reps + 1 == tr_ring.next && last_reps->head == head;
}

static uint32_t reps_head(place at)
{
    return TR_EVENT_HEAD(TR_EVENT_REPS, at.detail & TR_DETAIL_INSN_MASK);
}

void tr_hook_repeat(uint64_t iterations)
{
    uint32_t head = tr_hooks.accesses ? reps_head(running_place()) : uint32_t(TR_EVENT_REPS);
    if (is_iterating(head)) {
        last_reps->value += iterations;
        return;
    }
    last_reps = tr_ring.next;
    tr_ring_put(head, iterations);
}

/* An ordinary iteration always comes first, and has given the addresses. */
void tr_hook_repeat_bulk(bool, uint64_t, uint64_t, unsigned, uint64_t iterations)
{
    tr_hook_repeat(iterations);
}

/* An element that crosses a page comes in two parts, once both pages are known to be there. */
static __attribute__((noinline)) void put_styled_access(place at, uint64_t vaddr, unsigned nbytes,
                                                        unsigned rw)
{
    bool is_rep = at.detail >> TR_DETAIL_STYLE_SHIFT == TR_STYLE_REP;
    bool is_second_part = nbytes < at.element_nbytes && vaddr % TR_PAGE_NBYTES == 0;
    if (at.detail == SILENT || is_second_part || (is_rep && is_iterating(reps_head(at))))
        return;
    tr_put_access(at.detail | (is_rep && BX_CPU_C::get_DF() ? TR_DETAIL_DESCENDS : 0), vaddr,
                  BX_MAX(nbytes, at.element_nbytes), rw);
}

void tr_hook_access(uint64_t vaddr, unsigned nbytes, unsigned rw)
{
    /* In the kernel's half lie only the descriptor tables, which loading a segment reads. */
    if (unlikely(int64_t(vaddr) < 0 || rw > BX_RW))
        return;
    uint8_t detail = tr_places[TR_RUNNING_PLACE];
    if (unlikely(detail & TR_DETAIL_STYLE_MASK))
        put_styled_access(running_place(), vaddr, nbytes, rw);
    else
        tr_put_access(detail, vaddr, nbytes, rw);
    if (tr_ring.next >= tr_ring.full)
        tr_ring_flush();
}
