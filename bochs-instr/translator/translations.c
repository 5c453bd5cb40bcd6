/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "translations.h"

#include <glib.h>
#include <string.h>

#define MAX_PAGES (1U << 15)
#define MAX_LINKS (2 * TB_MAX_TRANSLATIONS)
#define NBUCKETS (1U << 16)
#define FRAME_NBUCKETS (1U << 12)
#define LINE_SHIFT 7

struct tb_tlb tb_tlbs[2];
struct tb_jumps tb_jumps[2];
struct tb_translation tb_translations[TB_MAX_TRANSLATIONS];

static struct tb_code_page pages[MAX_PAGES];
static struct tb_link links[MAX_LINKS];
static unsigned ntranslations, npages, nlinks;
static uint32_t by_place[NBUCKETS]; /* 1 + a translation's number, as `same_hash` is */
static struct tb_code_page *by_frame[FRAME_NBUCKETS];

/* The pages of a privilege level that are verified, or were when they died. */
static struct verified {
    uint32_t mode;
    unsigned length;
    struct tb_code_page *pages[MAX_PAGES];
} verified[2];

static unsigned jump_index(uint64_t vaddr)
{
    return (vaddr + (vaddr >> TB_JUMPS_HASH_SHIFT)) % TB_JUMPS_NENTRIES;
}

void tb_translations_clear(void)
{
    for (unsigned n = 0; n < ntranslations; n++) {
        const struct tb_translation *translation = &tb_translations[n];
        tb_jumps[tb_is_user(&translation->page->place)].tags[jump_index(translation->vaddr)] = 0;
    }
    if (ntranslations) {
        memset(by_place, 0, sizeof by_place);
        memset(by_frame, 0, sizeof by_frame);
    }
    ntranslations = npages = nlinks = 0;
    for (unsigned is_user = 0; is_user < 2; is_user++) {
        verified[is_user].length = 0;
        for (unsigned vaddr = 0; vaddr <= TB_PAGE_MASK; vaddr++)
            tb_jumps[is_user].tags[jump_index(vaddr)] = TB_JUMPS_NENTRIES / 2; /* 0 would match */
    }
}

bool tb_translations_have_room(void)
{
    return ntranslations + TB_SUPERBLOCK_MAX_LENGTH <= TB_MAX_TRANSLATIONS &&
           npages + 2 <= MAX_PAGES && nlinks + 2 * TB_SUPERBLOCK_MAX_LENGTH + 1 <= MAX_LINKS;
}

static bool holds(const struct tb_code_page *page, const struct tb_place *place)
{
    return page->place.vaddr == (place->vaddr & ~TB_PAGE_MASK) &&
           page->place.paddr == (place->paddr & ~TB_PAGE_MASK) && page->place.mode == place->mode;
}

static struct tb_code_page **pages_in_frame(uint64_t paddr)
{
    return &by_frame[tb_frame_of(paddr) % FRAME_NBUCKETS];
}

static struct tb_code_page *page_for(const struct tb_place *place)
{
    struct tb_code_page **first = pages_in_frame(place->paddr);
    for (struct tb_code_page *page = *first; page; page = page->same_frame)
        if (holds(page, place))
            return page;
    pages[npages] = (struct tb_code_page){
        .place = { .vaddr = place->vaddr & ~TB_PAGE_MASK,
                   .paddr = place->paddr & ~TB_PAGE_MASK,
                   .mode = place->mode },
        .same_frame = *first,
    };
    return *first = &pages[npages++];
}

static uint32_t *bucket_of(const struct tb_place *place)
{
    return &by_place[(uint32_t)place->paddr * 0x9e3779b1U / (UINT32_MAX / NBUCKETS + 1)];
}

static uint32_t lines_of(const struct tb_source *source)
{
    unsigned first = source->place.vaddr & TB_PAGE_MASK, last = first - 1;
    for (unsigned n = 0; n < source->length; n++)
        last += source->insns[n].nbytes;
    return (2U << (MIN(last, TB_PAGE_MASK) >> LINE_SHIFT)) - (1U << (first >> LINE_SHIFT));
}

static struct tb_place second_part_of(const struct tb_place *place)
{
    return (struct tb_place){ .vaddr = (place->vaddr | TB_PAGE_MASK) + 1,
                              .paddr = place->second_paddr,
                              .mode = place->mode };
}

struct tb_translation *tb_translation_new(const struct tb_source *source,
                                          struct tb_translation *previous)
{
    struct tb_translation *translation = &tb_translations[ntranslations++];
    *translation = (struct tb_translation){ .page = page_for(&source->place),
                                            .first = source->first,
                                            .vaddr = source->place.vaddr };
    if (previous)
        return previous->next = translation;
    translation->page->lines |= lines_of(source);
    if (source->place.straddles) {
        struct tb_place second = second_part_of(&source->place);
        translation->second_page = page_for(&second);
        translation->second_page->lines |= 1;
    }
    translation->same_hash = *bucket_of(&source->place);
    *bucket_of(&source->place) = ntranslations;
    return translation;
}

static bool is_at(const struct tb_translation *translation, const struct tb_place *place)
{
    const struct tb_code_page *second = translation->second_page;
    return translation->vaddr == place->vaddr && holds(translation->page, place) &&
           (second ? place->straddles && second->place.paddr == place->second_paddr
                   : !place->straddles);
}

struct tb_translation *tb_translation_at(const struct tb_place *place)
{
    for (uint32_t *number = bucket_of(place); *number;) {
        struct tb_translation *translation = &tb_translations[*number - 1];
        if (translation->page->is_dead ||
            (translation->second_page && translation->second_page->is_dead))
            *number = translation->same_hash;
        else if (is_at(translation, place))
            return translation;
        else
            number = &translation->same_hash;
    }
    return NULL;
}

void tb_translations_drop(uint64_t paddr, uint32_t lines)
{
    for (struct tb_code_page **next = pages_in_frame(paddr); *next;) {
        struct tb_code_page *page = *next;
        if (tb_frame_of(page->place.paddr) == tb_frame_of(paddr) && (page->lines & lines)) {
            page->is_dead = true;
            page->is_verified = false;
            *next = page->same_frame;
        } else {
            next = &page->same_frame;
        }
    }
}

struct tb_link *tb_link_new(const struct tb_code_page *from, uint64_t vaddr, const uint8_t *code)
{
    links[nlinks] = (struct tb_link){ code, vaddr, from };
    return &links[nlinks++];
}

struct tb_link *tb_link_at(uintptr_t address)
{
    uintptr_t offset = address - (uintptr_t)links;
    return offset < nlinks * sizeof *links && offset % sizeof *links == 0
               ? &links[offset / sizeof *links]
               : NULL;
}

void tb_link_to(struct tb_link *link, const struct tb_translation *target)
{
    if (link->vaddr == target->vaddr && link->from->place.mode == target->page->place.mode)
        link->code =
            target->code + (link->from == target->page ? TB_NEAR_ENTRANCE : TB_FAR_ENTRANCE);
}

void tb_jumps_add(const struct tb_translation *target)
{
    struct tb_jumps *jumps = &tb_jumps[tb_is_user(&target->page->place)];
    jumps->tags[jump_index(target->vaddr)] = -target->vaddr;
    jumps->code[jump_index(target->vaddr)] = target->code + TB_FAR_ENTRANCE;
}

/* The pages whose mapping covers `vaddr` or, with all bits ignored, any. */
static void doubt(struct verified *list, uint64_t vaddr, uint64_t ignored_bits, bool global_too)
{
    for (unsigned n = 0; n < list->length;) {
        struct tb_code_page *page = list->pages[n];
        if (((page->place.vaddr ^ vaddr) & ~(page->size_mask | ignored_bits)) ||
            (page->is_global && !global_too)) {
            n++;
            continue;
        }
        page->is_verified = false;
        list->pages[n] = list->pages[--list->length];
    }
}

void tb_page_verify(struct tb_code_page *page, const struct tb_mapping *mapping)
{
    struct verified *list = &verified[tb_is_user(&page->place)];
    if (list->mode != page->place.mode)
        doubt(list, 0, UINT64_MAX, true);
    list->mode = page->place.mode;
    list->pages[list->length++] = page;
    page->is_verified = true;
    page->size_mask = mapping->size_mask;
    page->is_global = mapping->is_global;
}

void tb_pages_doubt_all(bool global_too)
{
    for (size_t n = 0; n < G_N_ELEMENTS(verified); n++)
        doubt(&verified[n], 0, UINT64_MAX, global_too);
}

void tb_pages_doubt_at(uint64_t vaddr)
{
    for (size_t n = 0; n < G_N_ELEMENTS(verified); n++)
        doubt(&verified[n], vaddr, 0, true);
}
