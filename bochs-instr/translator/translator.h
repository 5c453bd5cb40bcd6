/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Runs hot superblocks as host code, to the same effect as the interpreter. docs/translator.md
 * explains how. This is all that bochs/translate.cc sees of it.
 */
#ifndef BOCHS_INSTR_TRANSLATOR_TRANSLATOR_H
#define BOCHS_INSTR_TRANSLATOR_TRANSLATOR_H

#include "bochs-instr/ring/ring.h"
#include "bochs-instr/settings/engine.h"

/* Where the emulator keeps the guest's registers, and what its processor has. */
struct tb_guest {
    uint64_t *registers;    /* 16 */
    uint8_t (*vectors)[64]; /* 32 */
    uint64_t *masks;        /* 8 */
    uint32_t *mxcsr;
    bool has_avx512, has_lzcnt, has_tzcnt;
    bool logs_accesses, logs_kernel;
};

/* Equal addresses in an equal mode hold the same superblock, until there is a store to it. */
struct tb_place {
    uint64_t vaddr, paddr;
    uint32_t mode;  /* TB_MODE_*, below whatever else decoding depends on */
    bool straddles; /* it is one instruction, which goes on at: */
    uint64_t second_paddr;
};

enum { TB_MODE_USER = 1, TB_MODE_64 = 2, TB_MODE_NBITS = 2 };

/* One page of code at one address, in one mode. Its translations live and die together. */
struct tb_code_page {
    uint32_t is_verified; /* the address is known to lead here, in the mode that now runs */
    uint32_t lines;       /* that hold translated code, of 128 bytes each */
    struct tb_place place;
    uint64_t size_mask; /* as in the mapping that verified it */
    struct tb_code_page *same_frame;
    bool is_global, is_dead;
};

struct tb_source_insn {
    uint32_t slot;
    uint8_t nbytes;
    bool is_ordinary; /* it is valid, and no hook has replaced its handler */
    bool does_nothing;
    bool is_logged_prefetch; /* which only stores its event. It is not ordinary */
};

/* A superblock as the emulator decoded it. */
struct tb_source {
    struct tb_place place;
    void *first; /* the emulator's first instruction */
    const uint8_t *bytes;
    unsigned length;
    struct tb_source_insn insns[TB_SUPERBLOCK_MAX_LENGTH];
};

/* The host code for a superblock's instructions from `start` on, as far as they can be translated.
 */
struct tb_translation {
    struct tb_code_page *page, *second_page; /* the latter is NULL unless it straddles */
    struct tb_translation *next;             /* of the same superblock */
    void *first;                             /* as in its source */
    void *handler;  /* the emulator's to set: that of instruction `start` */
    uint64_t vaddr; /* of the superblock */
    const uint8_t *code;
    uint32_t same_hash;
    uint8_t start;
    bool is_worth_entering; /* from the interpreter. If not, it only serves branches to it */
    uint8_t nshort_visits;  /* in a row */
    uint16_t nbypasses;     /* for which the interpreter is to run it instead */
};

/* A page of the emulator's TLB. */
struct tb_mapping {
    uint64_t vaddr, paddr;
    uint64_t size_mask; /* the offsets within the page that the guest's tables map */
    uint8_t *host;
    bool is_global, is_writable;
};

/* The rest of the guest's state, around one entry into translated code. */
struct tb_visit {
    uint32_t flags;     /* the six arithmetic ones */
    uint32_t max_ticks; /* it ends at the first exit at or after these */
    bool is_recorded;
    struct {
        uint64_t base;
        bool is_usable;
    } segments[2]; /* FS and GS */

    /* On return. */
    uint32_t ticks;                      /* of the superblocks that were left */
    const struct tb_translation *inside; /* NULL between superblocks */
    unsigned nth;                        /* the instruction inside it that has yet to run */
    uint64_t vaddr;                      /* between superblocks: of the next */
    bool wants_chain_head;               /* the next superblock is to start a chain */
};

/* False if the interpreter must run alone. errno is then 0, unless the host refused memory. */
bool tb_translator_start(const struct tb_guest *guest, const struct tb_engine_settings *settings);

/* NULL, or the first of a superblock's translations. */
struct tb_translation *tb_translator_find(const struct tb_place *place);
bool tb_translator_has_room(void);
/* NULL, with errno set, if the host refuses. Nothing translated may run after that. */
struct tb_translation *tb_translator_translate(const struct tb_source *source);
/* Whether translated code was left for the superblock that starts the next chain. */
bool tb_translator_awaits_arrival(void);
/* Links the branch by which it was, unless that superblock has no translation. */
void tb_translator_arrive(const struct tb_translation *translation);

/* For a page that is not verified: this is where its address leads now. */
void tb_translator_verify(struct tb_code_page *page, const struct tb_mapping *code);
/* Whether translated code missed an address in its TLB, which tb_translator_map() should follow. */
bool tb_translator_take_miss(bool is_user, uint64_t *vaddr);
void tb_translator_map(bool is_user, const struct tb_mapping *data);
void tb_translator_run(struct tb_translation *translation, struct tb_visit *visit);

void tb_translator_flush_tlb(bool global_too);
void tb_translator_flush_page(uint64_t vaddr);
void tb_translator_page_holds_code(uint64_t paddr);
/* `lines` has a bit for each 128 bytes of the page. */
void tb_translator_store_to_code(uint64_t paddr, uint32_t lines);
void tb_translator_forget_code(void);

/* Appends the counts of docs/engines.md to a file. */
bool tb_translator_report(const char *path, uint64_t ticks, uint64_t kernel_ticks);

#endif
