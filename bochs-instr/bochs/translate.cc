/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Joins the translator to Bochs: it enters by a handler, and leaves by calling one. */
#define NEED_CPU_REG_SHORTCUTS 1
#include "bochs.h"

#include <cerrno>
#include <glib.h>
#include <vector>

#include "cpu/cpu.h"
#include "cpu/decoder/ia_opcodes.h"
#include "pc_system.h"

#include "decoded.h"

extern "C" {
#include "bochs-instr/machine/emulator.h"
#include "bochs-instr/module/module.h"
#include "bochs-instr/ring/events.h"
#include "bochs-instr/translator/translator.h"
}

/* By then, interpreting a superblock has cost about what translating it does. */
#define HOT_NRUNS 100
/* Not every handler ends in a tail call, so the host's stack grows until the chain ends. */
#define CHAIN_MAX_VISITS (TB_CHAIN_MAX_TICKS / TB_SUPERBLOCK_MAX_LENGTH)

#if BX_SUPPORT_PKEYS || BX_SUPPORT_CET || BX_SUPPORT_SVM || BX_SUPPORT_VMX || BX_X86_DEBUGGER
#error "translated code makes none of their checks"
#endif

static BX_CPU_C *const cpu = BX_CPU(0);

/* The instructions whose handler is enter(), and by slot what that runs. */
static std::vector<bxInstruction_c *> entrances;
static tb_translation *translation_by_slot[TB_SLOT_COUNT];
static bool has_given_up;
static unsigned chain_nvisits;
static uint64_t first_tick, kernel_ticks, last_head_tick;

static void enter(bxInstruction_c *i);

static BxExecutePtr_tR own_handler(const bxInstruction_c *i)
{
    return i->execute1 == enter ? BxExecutePtr_tR(translation_by_slot[TB_SLOT(i)]->handler)
                                : i->execute1;
}

void tb_count_runs(bxInstruction_c *first)
{
    static const bool is_eager = tb_module_engine()->engine == TB_ENGINE_EAGER;
    unsigned nruns = tb_hooks.stressed ? 1 + tb_hooks.chain_max_ticks % HOT_NRUNS : HOT_NRUNS;
    first->runsLeft = !tb_hooks.translates || has_given_up ? 0 : is_eager ? 1 : nruns;
}

static void detach(bxInstruction_c *i)
{
    i->execute1 = own_handler(i);
    tb_count_runs(i - (i->position - 1));
}

static void give_up(int error)
{
    g_autofree char *text = g_strdup_printf(
        "the host refuses memory for translated code (%s), so the guest is interpreted, which "
        "is slower",
        strerror(error));
    tb_module_notice(text);
    has_given_up = true;
    tb_hook_code_flush();
}

static void write_report()
{
    const char *path = tb_module_engine()->report_path;
    if (!tb_translator_report(path, cpu->icount - first_tick, kernel_ticks))
        fprintf(stderr, "trbochs: %s: %s\n", path, strerror(errno));
}

void tb_translate_start()
{
    static_assert(sizeof *cpu->gen_reg == 8 && sizeof *cpu->opmask == 8 && sizeof *cpu->vmm == 64);
    tb_guest guest = { &cpu->gen_reg[0].rrx,
                       reinterpret_cast<uint8_t(*)[64]>(cpu->vmm),
                       &cpu->opmask[0].rrx,
                       &cpu->mxcsr.mxcsr,
                       BX_CPUID_SUPPORT_ISA_EXTENSION(BX_ISA_AVX512) != 0,
                       BX_CPUID_SUPPORT_ISA_EXTENSION(BX_ISA_LZCNT) != 0,
                       BX_CPUID_SUPPORT_ISA_EXTENSION(BX_ISA_BMI1) != 0,
                       tb_hooks.accesses,
                       tb_hooks.kernel };
    first_tick = last_head_tick = cpu->icount;
    if (tb_module_engine()->report_path)
        atexit(write_report);
    tb_hooks.translates = tb_translator_start(&guest, tb_module_engine());
    if (!tb_hooks.translates && errno)
        give_up(errno);
}

static tb_mapping mapping_of(const bx_TLB_entry &entry)
{
    return { entry.lpf,
             entry.ppf,
             entry.lpf_mask,
             reinterpret_cast<uint8_t *>(entry.hostPageAddr),
             (entry.accessBits & TLB_GlobalPage) != 0,
             false };
}

/* Null unless the ITLB knows the page to be executable now. */
static const bx_TLB_entry *code_entry(uint64_t vaddr)
{
    const bx_TLB_entry *entry = BX_ITLB_ENTRY_OF(vaddr);
    bool is_allowed = entry->accessBits & TLB_SysExecuteOK << USER_PL;
    return entry->lpf == LPFOf(vaddr) && is_allowed ? entry : nullptr;
}

static bool verify(tb_code_page *page)
{
    if (page->is_verified)
        return true;
    if (const bx_TLB_entry *entry = code_entry(page->place.vaddr)) {
        tb_mapping mapping = mapping_of(*entry);
        tb_translator_verify(page, &mapping);
    }
    return page->is_verified;
}

/* By now the interpreter has made the access that missed, unless it faulted. */
static void follow_miss()
{
    uint64_t vaddr;
    if (!tb_translator_take_miss(USER_PL, &vaddr))
        return;
    const bx_TLB_entry *entry = BX_DTLB_ENTRY_OF(vaddr, 0);
    if (entry->lpf != LPFOf(vaddr) || !isReadOK(entry, USER_PL))
        return;
    tb_mapping mapping = mapping_of(*entry);
    mapping.is_writable =
        isWriteOK(entry, USER_PL) && !pageWriteStampTable.getFineGranularityMapping(entry->ppf);
    tb_translator_map(USER_PL, &mapping);
    if (tb_logs_pages)
        tb_tell_page(vaddr);
}

/* Whether every offset can be read and written. */
static bool is_unlimited(unsigned segment)
{
    const bx_descriptor_t &d = cpu->sregs[segment].cache;
    return d.valid && d.p && d.u.segment.limit_scaled == UINT32_MAX && IS_DATA_SEGMENT(d.type) &&
           IS_DATA_SEGMENT_WRITEABLE(d.type) && !IS_DATA_SEGMENT_EXPAND_DOWN(d.type);
}

static bool is_flat(unsigned segment)
{
    return is_unlimited(segment) && !uint32_t(cpu->sregs[segment].cache.u.segment.base);
}

static bool has_translatable_code()
{
    const auto &cs = cpu->sregs[BX_SEG_REG_CS].cache.u.segment;
    return BX_CPU_C::long64_mode() ||
           (BX_CPU_C::protected_mode() && cs.d_b && !cs.base && cs.limit_scaled == UINT32_MAX);
}

static bool may_enter()
{
    if (cpu->async_event || chain_nvisits == CHAIN_MAX_VISITS ||
        (USER_PL && cpu->alignment_check_mask))
        return false;
    return BX_CPU_C::long64_mode() ||
           (has_translatable_code() && is_flat(BX_SEG_REG_DS) && is_flat(BX_SEG_REG_ES) &&
            is_flat(BX_SEG_REG_SS) && cpu->sregs[BX_SEG_REG_SS].cache.u.segment.d_b && RSP == ESP);
}

static uint32_t arithmetic_flags()
{
    const bx_lazyflags_entry &flags = cpu->oszapc;
    return flags.getB_CF() * EFlagsCFMask | flags.getB_PF() * EFlagsPFMask |
           flags.getB_AF() * EFlagsAFMask | flags.getB_ZF() * EFlagsZFMask |
           flags.getB_SF() * EFlagsSFMask | flags.getB_OF() * EFlagsOFMask;
}

static uint32_t ticks_to_deadline()
{
    int64_t left = cpu->icount_last_sync + bx_pc_system.getNumCpuTicksLeftNextEvent() - cpu->icount;
    return CLAMP(left, 1, tb_hooks.stressed ? tb_hooks.chain_max_ticks : TB_TRANSLATED_MAX_TICKS);
}

/* Returns the instruction at which the interpreter goes on, or null if the chain ends. */
static __attribute__((noinline)) bxInstruction_c *visit(tb_translation *translation)
{
    tb_visit state;
    state.flags = arithmetic_flags();
    state.max_ticks = ticks_to_deadline();
    state.is_recorded = tb_hooks.wanted;
    for (unsigned n = 0; n < 2; n++)
        state.segments[n] = { cpu->sregs[BX_SEG_REG_FS + n].cache.u.segment.base,
                              BX_CPU_C::long64_mode() || is_unlimited(BX_SEG_REG_FS + n) };
    follow_miss();
    tb_translator_run(translation, &state);
    BX_CPU_C::setEFlagsOSZAPC(state.flags);
    cpu->icount += state.ticks;
    if (!state.inside) {
        tb_hooks.running = 0;
        RIP = PREV_RIP = state.vaddr;
        return nullptr;
    }
    auto *first = static_cast<bxInstruction_c *>(state.inside->first), *i = first + state.nth;
    BX_INSTR_TRACE_ENTER(first);
    BX_CPU_C::runningTrace = first;
    cpu->trace_rip = state.inside->vaddr;
    RIP = cpu->trace_rip + i->endOffset;
    PREV_RIP = RIP - i->ilen();
    if (++chain_nvisits == CHAIN_MAX_VISITS || state.wants_chain_head)
        cpu->iCache.chainEnd = 0;
    return i;
}

static void enter(bxInstruction_c *i)
{
    tb_translation *translation = translation_by_slot[TB_SLOT(i)];
    if (translation->nbypasses)
        translation->nbypasses--;
    else if (may_enter() && verify(translation->page))
        i = visit(translation);
    else if (translation->page->is_dead)
        detach(i);
    if (i)
        own_handler(i)(i);
}

static void attach(tb_translation *translation, bxInstruction_c *first)
{
    for (; translation; translation = translation->next) {
        bxInstruction_c *i = first + translation->start;
        if (!translation->is_worth_entering)
            continue;
        translation->handler = reinterpret_cast<void *>(own_handler(i));
        if (!translation_by_slot[TB_SLOT(i)])
            entrances.push_back(i);
        translation_by_slot[TB_SLOT(i)] = translation;
        i->execute1 = enter;
    }
}

static tb_source_insn describe(const bxInstruction_c *i)
{
    static const BxExecutePtr_tR faults[] = { BX_CPU_C::BxError, BX_CPU_C::BxNoSSE,
                                              BX_CPU_C::BxNoAVX, BX_CPU_C::BxNoEVEX,
                                              BX_CPU_C::BxNoOpMask };
    bxInstruction_c original = *i;
    BX_CPU_C::assignHandler(&original, cpu->fetchModeMask);
    BxExecutePtr_tR handler = own_handler(i);
    bool is_ordinary = handler == original.execute1;
    for (BxExecutePtr_tR fault : faults)
        is_ordinary &= handler != fault;
    return { TB_SLOT(i), uint8_t(i->ilen()), is_ordinary,
             handler == BX_CPU_C::NOP || handler == BX_CPU_C::PREFETCH,
             handler == tb_run_prefetch && !tb_logs_pages };
}

static bool straddles(const bxInstruction_c *first)
{
    return PAGE_OFFSET(RIP) + first->ilen() > TB_PAGE_NBYTES;
}

/* For the superblock at RIP: its two pages, or the same one twice. */
struct code_pages {
    const bx_TLB_entry *first, *last;
};

static tb_translation *translate(const tb_place &place, code_pages pages, bxInstruction_c *first)
{
    if (!tb_translator_has_room())
        tb_hook_code_flush();
    tb_source source;
    source.place = place;
    source.first = first;
    source.bytes = mapping_of(*pages.first).host + PAGE_OFFSET(RIP);
    uint8_t joined[2 * TR_INSN_MAX_NBYTES];
    if (place.straddles) {
        unsigned nbytes = TB_PAGE_NBYTES - PAGE_OFFSET(RIP);
        memcpy(joined, source.bytes, nbytes);
        memcpy(joined + nbytes, mapping_of(*pages.last).host, TR_INSN_MAX_NBYTES);
        source.bytes = joined;
    }
    for (source.length = 0; first[source.length].ilen(); source.length++)
        source.insns[source.length] = describe(first + source.length);
    tb_translation *translation = tb_translator_translate(&source);
    if (!translation)
        give_up(errno);
    attach(translation, first);
    first->runsLeft = 0;
    return translation;
}

static const tb_translation *translation_of(bxInstruction_c *first, bool is_hot)
{
    code_pages pages = { code_entry(RIP), code_entry(RIP + first->ilen() - 1) };
    tb_translation *translation = nullptr;
    if (!has_given_up && has_translatable_code() && pages.first && pages.last) {
        tb_place place = { RIP, pages.first->ppf + PAGE_OFFSET(RIP),
                           cpu->fetchModeMask << TB_MODE_NBITS |
                               BX_CPU_C::long64_mode() * TB_MODE_64 | USER_PL * TB_MODE_USER,
                           straddles(first), pages.last->ppf };
        translation = tb_translator_find(&place);
        if (!translation && is_hot)
            translation = translate(place, pages, first);
    }
    if (!translation && !first->runsLeft)
        tb_count_runs(first);
    if (translation)
        verify(translation->page);
    if (translation && translation->second_page)
        verify(translation->second_page);
    return translation;
}

void tb_hook_chain_head(bxInstruction_c *first)
{
    static bool was_user;
    kernel_ticks += was_user ? 0 : cpu->icount - last_head_tick;
    last_head_tick = cpu->icount;
    was_user = USER_PL;
    chain_nvisits = 0;

    bool is_hot = first->runsLeft && --first->runsLeft == 0;
    /* Bochs decodes a straddling instruction again after each flush of the TLB. */
    bool is_wanted =
        is_hot || (tb_translator_awaits_arrival() && (!first->runsLeft || straddles(first)));
    tb_translator_arrive(is_wanted ? translation_of(first, is_hot) : nullptr);
}

void tb_hook_tlb_flush(bool global_too)
{
    tb_forget_told_pages();
    if (tb_hooks.translates)
        tb_translator_flush_tlb(global_too);
}

void tb_hook_tlb_flush_page(uint64_t vaddr)
{
    tb_forget_told_pages();
    if (tb_hooks.translates)
        tb_translator_flush_page(vaddr);
}

void tb_hook_page_holds_code(uint64_t paddr)
{
    if (tb_hooks.translates)
        tb_translator_page_holds_code(paddr);
}

void tb_hook_store_to_code(uint64_t paddr, uint32_t lines)
{
    if (tb_hooks.translates)
        tb_translator_store_to_code(paddr, lines);
}

void tb_hook_code_flush()
{
    if (!tb_hooks.translates)
        return;
    for (bxInstruction_c *i : entrances) {
        detach(i);
        translation_by_slot[TB_SLOT(i)] = nullptr;
    }
    entrances.clear();
    tb_translator_forget_code();
}
