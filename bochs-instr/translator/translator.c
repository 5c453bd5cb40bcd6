/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "translator.h"

#include <errno.h>
#include <glib.h>
#include <inttypes.h>
#include <stdio.h>

#include "bochs-instr/ring/events.h"
#include "code_cache.h"
#include "compile.h"
#include "flags.h"
#include "translations.h"

#define SHORT_VISIT_NTICKS 8
#define MAX_SHORT_VISITS 32
#define NBYPASSES 1024

#define MXCSR_MASKS 0x1f80

enum departure { FOR_HANDLER, FOR_TLB, FOR_JUMP, FOR_OTHER, FOR_LINK, FOR_BUDGET, NDEPARTURES };
G_STATIC_ASSERT((int)FOR_OTHER == (int)TB_STOP_OTHER);

static struct tb_guest guest;
static struct tb_host host;
static bool is_eager;
static struct tb_code gate_code;

/* What translated code was left for, until the next chain starts. */
static struct arrival {
    struct tb_link *link;
    bool is_by_jump;
} awaited;

static struct {
    bool is_pending;
    uint64_t vaddr;
} misses[2];

static struct {
    uint64_t ticks, translations, code_nbytes, entries, departures[NDEPARTURES];
} counts;

bool tb_translator_start(const struct tb_guest *the_guest,
                         const struct tb_engine_settings *settings)
{
    guest = *the_guest;
    is_eager = settings->engine == TB_ENGINE_EAGER;
    tb_host_examine(&host, settings->host_lacks);
    errno = 0;
    if (settings->engine == TB_ENGINE_INTERPRETER || !host.can_translate)
        return false;
    errno = EACCES;
    if ((settings->host_lacks & TB_LACKS_EXEC) || !tb_code_cache_open())
        return false;
    g_assert((uintptr_t)&counts <= INT32_MAX);
    tb_decode_start(&guest, &host);
    tb_tlb_init(&tb_tlbs[0]);
    tb_tlb_init(&tb_tlbs[1]);
    tb_translations_clear();
    tb_code_begin(&gate_code);
    tb_gate_emit(&gate_code, &guest, host.has_avx512 && guest.has_avx512);
    return tb_code_commit(&gate_code);
}

struct tb_translation *tb_translator_find(const struct tb_place *place)
{
    return tb_translation_at(place);
}

bool tb_translator_has_room(void)
{
    struct tb_code code;
    return tb_code_begin(&code) && tb_translations_have_room();
}

struct tb_translation *tb_translator_translate(const struct tb_source *source)
{
    struct tb_code code;
    tb_code_begin(&code);
    struct tb_translation *first = tb_compile(&code, source, &guest, is_eager);
    counts.translations++;
    counts.code_nbytes += code.next - code.start;
    return tb_code_commit(&code) ? first : NULL;
}

bool tb_translator_awaits_arrival(void)
{
    return awaited.link || awaited.is_by_jump;
}

void tb_translator_arrive(const struct tb_translation *translation)
{
    if (translation && awaited.link)
        tb_link_to(awaited.link, translation);
    if (translation && awaited.is_by_jump)
        tb_jumps_add(translation);
    awaited = (struct arrival){ 0 };
}

void tb_translator_verify(struct tb_code_page *page, const struct tb_mapping *code)
{
    if (!page->is_dead && code->paddr == page->place.paddr)
        tb_page_verify(page, code);
}

bool tb_translator_take_miss(bool is_user, uint64_t *vaddr)
{
    bool is_pending = misses[is_user].is_pending;
    misses[is_user].is_pending = false;
    *vaddr = misses[is_user].vaddr;
    return is_pending;
}

void tb_translator_map(bool is_user, const struct tb_mapping *data)
{
    tb_tlb_map(&tb_tlbs[is_user], data);
}

static void prepare_gate(const struct tb_visit *visit)
{
    /* Processes share translations, so those that are not recorded store events too. */
    static uint32_t unread_events[TB_TRANSLATED_MAX_NWORDS];
    tb_gate.cursor = unread_events;
    if (visit->is_recorded) {
        if (tb_ring.next > tb_ring.full)
            tb_ring_flush();
        if (tb_ring.sp != guest.registers[TB_RSP])
            tb_ring_put_sp(guest.registers[TB_RSP]);
        tb_gate.cursor = tb_ring.next;
    }
    tb_gate.flags = tb_image_of_flags(visit->flags);
    /* The host would trap on an unmasked exception, and may not know the bits above. */
    tb_gate.may_load_vectors = (*guest.mxcsr & (MXCSR_MASKS | ~0xffffU)) == MXCSR_MASKS;
    tb_gate.has_vectors[TB_VECTORS_XMM] = tb_gate.has_vectors[TB_VECTORS_ALL] = false;
    for (size_t i = 0; i < G_N_ELEMENTS(visit->segments); i++) {
        tb_gate.segment_bases[i] = visit->segments[i].base;
        tb_gate.has_segment[i] = visit->segments[i].is_usable;
    }
    tb_gate.is_inside = false;
}

static enum departure leave_inside(struct tb_visit *visit)
{
    union tb_site site = { .word = tb_gate.entry };
    visit->inside = &tb_translations[site.translation];
    visit->nth = site.nth;
    visit->wants_chain_head = site.stop == TB_STOP_JUMP;
    if (visit->is_recorded) {
        tb_ring.next = tb_gate.cursor + site.naccesses * TB_EVENT_NWORDS;
        tb_ring_put_sp(guest.registers[TB_RSP]);
    }
    if (site.stop == TB_STOP_JUMP)
        awaited = (struct arrival){ NULL, true };
    if (site.stop == TB_STOP_TLB) {
        bool is_user = tb_is_user(&visit->inside->page->place);
        misses[is_user].is_pending = true;
        misses[is_user].vaddr = tb_gate.address;
    }
    return (enum departure)site.stop;
}

static enum departure leave_between(struct tb_visit *visit)
{
    visit->inside = NULL;
    visit->vaddr = tb_gate.address;
    if (visit->is_recorded) {
        tb_ring.next = tb_gate.cursor;
        tb_ring.sp = guest.registers[TB_RSP];
    }
    if (visit->ticks >= visit->max_ticks)
        return FOR_BUDGET;
    /* Without a link, an indirect branch found code that its target may no longer hold. */
    struct tb_link *link = tb_link_at(tb_gate.entry);
    awaited = (struct arrival){ link, !link };
    return FOR_LINK;
}

/* Some code stops at once each time, as a store to a page of code does. Interpreting it is quicker.
 */
static void judge(struct tb_translation *entered, const struct tb_visit *visit)
{
    bool is_short = visit->inside && !visit->wants_chain_head &&
                    visit->ticks + visit->nth - entered->start < SHORT_VISIT_NTICKS;
    entered->nshort_visits = is_short && !is_eager ? entered->nshort_visits + 1 : 0;
    if (entered->nshort_visits < MAX_SHORT_VISITS)
        return;
    entered->nshort_visits = 0;
    entered->nbypasses = NBYPASSES;
}

void tb_translator_run(struct tb_translation *translation, struct tb_visit *visit)
{
    uint64_t budget =
        (UINT64_C(1) << 32) + (visit->max_ticks - 1) * TB_BUDGET_PER_TICK + TB_PAGE_SHIFT;
    prepare_gate(visit);
    tb_gate.code = translation->code;
    tb_gate.budget = budget;
    tb_gate.enter();
    visit->flags = tb_flags_of_image(tb_gate.flags);
    visit->ticks = (budget - tb_gate.budget) / TB_BUDGET_PER_TICK;
    counts.ticks += visit->ticks;
    counts.entries++;
    counts.departures[(tb_gate.is_inside ? leave_inside : leave_between)(visit)]++;
    judge(translation, visit);
}

void tb_translator_flush_tlb(bool global_too)
{
    tb_tlb_flush(&tb_tlbs[0], global_too);
    tb_tlb_flush(&tb_tlbs[1], global_too);
    tb_pages_doubt_all(global_too);
}

void tb_translator_flush_page(uint64_t vaddr)
{
    tb_tlb_flush_page(&tb_tlbs[0], vaddr);
    tb_tlb_flush_page(&tb_tlbs[1], vaddr);
    tb_pages_doubt_at(vaddr);
}

void tb_translator_page_holds_code(uint64_t paddr)
{
    tb_tlb_forbid_writes(&tb_tlbs[0], paddr);
    tb_tlb_forbid_writes(&tb_tlbs[1], paddr);
}

void tb_translator_store_to_code(uint64_t paddr, uint32_t lines)
{
    tb_translations_drop(paddr, lines);
}

void tb_translator_forget_code(void)
{
    tb_translations_clear();
    tb_code_cache_rewind(&gate_code);
    awaited.link = NULL;
}

bool tb_translator_report(const char *path, uint64_t ticks, uint64_t kernel_ticks)
{
    static const char *const reasons[] = { "handler", "tlb", "jump", "other", "link", "budget" };
    FILE *file = fopen(path, "ae");
    if (!file)
        return false;
    fprintf(file,
            "ticks=%" PRIu64 "\ntranslated_ticks=%" PRIu64 "\nkernel_ticks=%" PRIu64
            "\ntranslations=%" PRIu64 "\ncode_bytes=%" PRIu64 "\nentries=%" PRIu64 "\n",
            ticks, counts.ticks, kernel_ticks, counts.translations, counts.code_nbytes,
            counts.entries);
    for (unsigned i = 0; i < NDEPARTURES; i++)
        fprintf(file, "left_for_%s=%" PRIu64 "\n", reasons[i], counts.departures[i]);
    return fclose(file) == 0;
}
