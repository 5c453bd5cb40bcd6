/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns data accesses and REP iterations into events. */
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

/* What decoding tells of the accesses that an instruction will make. */
struct traits {
    uint8_t detail;         /* an access event's detail, up to the style */
    uint8_t element_nbytes; /* 0 for the styles that have no elements */
};

/* For instructions that enter the kernel: its tables and stack are not the program's accesses. */
static const uint8_t SILENT = TB_DETAIL_STYLE_MASK;

uint8_t tb_details[TB_SLOT_COUNT * TB_DETAILS_PER_SLOT];
static uint8_t element_sizes[sizeof tb_details]; /* indexed alike; set only with a style */

static traits styled(tb_access_style style, unsigned element_nbytes)
{
    return { uint8_t(style << TB_DETAIL_STYLE_SHIFT), uint8_t(element_nbytes) };
}

/* Such as REP_MOVSB_YbXb, VGATHERDPD_VpdHpd and EVEX_VSCATTERQD_VSibVdq. */
static traits traits_by_name(const char *name)
{
    static const char sizes[] = "BWDQ";
    const char *end = strrchr(name, '_');
    if (strncmp(name, "REP_", 4) == 0)
        return styled(TB_STYLE_APART, 1U << (strchr(sizes, end[-1]) - sizes));
    if (strstr(name, "GATHER") || strstr(name, "SCATTER"))
        return styled(TB_STYLE_ELEMENTS, end[-1] == 'Q' || strncmp(end - 2, "PD", 2) == 0 ? 8 : 4);
    if (strstr(name, "MASKMOVDQU") || strncmp(name, "MASKMOVQ", 8) == 0)
        return styled(TB_STYLE_BYTE_MASKED, 0);
    return styled(tb_logs_pages ? TB_STYLE_PAGED : TB_STYLE_MERGED, 0);
}

void tb_note_traits(const bxInstruction_c *i, const tb_superblock &superblock, unsigned offset)
{
    static struct {
        bool is_known;
        traits value;
    } by_opcode[BX_IA_LAST];
    auto &known = by_opcode[i->getIaOpcode()];
    if (!known.is_known)
        known = { true, traits_by_name(i->getIaOpcodeNameShort()) };

    traits result = known.value;
    unsigned nth = superblock.length - 1;
    if (superblock.insns[nth].kind == TR_INSN_REP)
        result = styled(TB_STYLE_REP, result.element_nbytes);
    result.detail |= superblock.insns[nth].kind == TR_INSN_SYSTEM ? SILENT : nth;
    tb_details[TB_DETAIL_INDEX(i - nth, offset)] = result.detail;
    if (result.detail & TB_DETAIL_STYLE_MASK)
        element_sizes[TB_DETAIL_INDEX(i - nth, offset)] = result.element_nbytes;
}

static traits running_traits()
{
    return { tb_details[TB_RUNNING_INDEX], element_sizes[TB_RUNNING_INDEX] };
}

/* Whether the last event counts this instruction's iterations, and can still be changed. */
static bool is_iterating(uint32_t head)
{
    return tb_ring_open_event && uintptr_t(tb_ring_open_event + 1) == uintptr_t(tb_ring.next) &&
           tb_ring_open_event->head == head;
}

static uint32_t reps_head(traits at)
{
    return TB_EVENT_HEAD(TB_EVENT_REPS, at.detail & TB_DETAIL_INSN_MASK);
}

void tb_hook_repeat(uint64_t iterations)
{
    uint32_t head = tb_hooks.accesses ? reps_head(running_traits()) : uint32_t(TB_EVENT_REPS);
    if (is_iterating(head)) {
        tb_ring_open_event->value += iterations;
        return;
    }
    tb_ring_open_event = reinterpret_cast<tb_event *>(tb_ring.next);
    tb_ring_put(head, iterations);
}

/* An ordinary iteration always comes first, and has given the addresses. */
void tb_hook_repeat_bulk(bool, uint64_t source, uint64_t destination, unsigned, uint64_t iterations)
{
    if (tb_logs_pages) {
        tb_tell_page(source);
        tb_tell_page(destination);
    }
    tb_hook_repeat(iterations);
}

/* An element that crosses a page comes in two parts, once both pages are known to be there. */
static __attribute__((noinline)) void put_styled_access(traits at, uint64_t vaddr, unsigned nbytes,
                                                        unsigned rw)
{
    if (tb_logs_pages) {
        tb_tell_page(vaddr);
        tb_tell_page(vaddr + nbytes - 1);
    }
    if (at.detail >> TB_DETAIL_STYLE_SHIFT == TB_STYLE_PAGED)
        at.detail &= TB_DETAIL_INSN_MASK;
    bool is_rep = at.detail >> TB_DETAIL_STYLE_SHIFT == TB_STYLE_REP;
    bool is_second_part = nbytes < at.element_nbytes && vaddr % TB_PAGE_NBYTES == 0;
    if (at.detail == SILENT || is_second_part || (is_rep && is_iterating(reps_head(at))))
        return;
    tb_put_access(at.detail | (is_rep && BX_CPU_C::get_DF() ? TB_DETAIL_DESCENDS : 0), vaddr,
                  BX_MAX(nbytes, at.element_nbytes), rw);
}

void tb_run_prefetch(bxInstruction_c *i)
{
    if (tb_hooks.running && tb_logs_pages)
        tb_tell_page(tb_operand_vaddr(i));
    if (tb_hooks.running)
        tb_ring_put(tb_access_head(i->position - 1, TR_ACCESS_PREFETCH, 1), tb_operand_vaddr(i));
    BX_CPU_C::NOP(i);
}

void tb_watch_prefetch(bxInstruction_c *i)
{
    switch (i->getIaOpcode()) {
    case BX_IA_PREFETCHNTA_Mb:
    case BX_IA_PREFETCHT0_Mb:
    case BX_IA_PREFETCHT1_Mb:
    case BX_IA_PREFETCHT2_Mb:
    case BX_IA_PREFETCHW_Mb:
        if (!i->modC0() && i->execute1 != BX_CPU_C::BxError)
            i->execute1 = tb_run_prefetch;
    }
}

void tb_hook_access(uint64_t vaddr, unsigned nbytes, unsigned rw)
{
    /* Of the kernel's half, user code reads only the descriptor tables, by loading a segment. */
    if (unlikely((int64_t(vaddr) < 0 && USER_PL) || rw > BX_RW))
        return;
    uint8_t detail = tb_details[TB_RUNNING_INDEX];
    if (unlikely(detail & TB_DETAIL_STYLE_MASK))
        put_styled_access(running_traits(), vaddr, nbytes, rw);
    else
        tb_put_access(detail, vaddr, nbytes, rw);
    if (tb_ring.next >= tb_ring.full)
        tb_ring_flush();
}
