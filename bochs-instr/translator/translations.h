/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The record of what is translated, and of how translations lead to each other. */
#ifndef BOCHS_INSTR_TRANSLATOR_TRANSLATIONS_H
#define BOCHS_INSTR_TRANSLATOR_TRANSLATIONS_H

#include "gate.h"
#include "tlb.h"

#define TB_MAX_TRANSLATIONS (1U << TB_TRANSLATION_NBITS)
#define TB_JUMPS_NENTRIES (1U << 16)
#define TB_JUMPS_HASH_SHIFT 16

/*
 * A translation of a superblock's start has three entrances, this far before its code. From
 * another page, the first checks that its page is verified. The second checks the budget.
 */
enum { TB_FAR_ENTRANCE = -19, TB_NEAR_ENTRANCE = -9 };

/* A direct branch jumps through one of these, so that code is never patched. */
struct tb_link {
    const uint8_t *code;
    uint64_t vaddr;
    const struct tb_code_page *from;
};

/* Indirect branches look their targets up here. A tag is minus the address. */
struct tb_jumps {
    uint64_t tags[TB_JUMPS_NENTRIES];
    const uint8_t *code[TB_JUMPS_NENTRIES];
};

/* The kernel's, and then user mode's. */
extern struct tb_tlb tb_tlbs[2];
extern struct tb_jumps tb_jumps[2];
extern struct tb_translation tb_translations[TB_MAX_TRANSLATIONS];

static inline bool tb_is_user(const struct tb_place *place)
{
    return place->mode & TB_MODE_USER;
}

/* Forgets them all. It must also come first. */
void tb_translations_clear(void);
/* For all that one more superblock may need. */
bool tb_translations_have_room(void);
/* `previous` is the superblock's last translation so far, or NULL. */
struct tb_translation *tb_translation_new(const struct tb_source *source,
                                          struct tb_translation *previous);
/* The first of a superblock's translations, or NULL. */
struct tb_translation *tb_translation_at(const struct tb_place *place);
void tb_translations_drop(uint64_t paddr, uint32_t lines);

struct tb_link *tb_link_new(const struct tb_code_page *from, uint64_t vaddr, const uint8_t *code);
/* NULL if no link is there. */
struct tb_link *tb_link_at(uintptr_t address);
/* These take a translation of a superblock's start. */
void tb_link_to(struct tb_link *link, const struct tb_translation *target);
void tb_jumps_add(const struct tb_translation *target);

void tb_page_verify(struct tb_code_page *page, const struct tb_mapping *mapping);
void tb_pages_doubt_all(bool global_too);
void tb_pages_doubt_at(uint64_t vaddr);

#endif
