/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What is known of the calls that one program has made, in any process, by their return address. */
#ifndef BOCHS_INSTR_RECORDER_CALL_SITES_H
#define BOCHS_INSTR_RECORDER_CALL_SITES_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum tb_site_trait {
    TB_SITE_HAS_RUN = 1,
    TB_SITE_SWITCHES = 2,  /* it called on another stack, and went on before its callee ended */
    TB_SITE_UNSTACKED = 4, /* its return address was taken off the stack, to be put back later */
};

struct tb_call_sites;

/* Holds those of every program, and is freed with g_hash_table_unref(). */
GHashTable *tb_call_sites_by_program_new(void);
/* Borrows the path. */
struct tb_call_sites *tb_call_sites_of(GHashTable *by_program, const char *path);

bool tb_call_site_has(struct tb_call_sites *sites, uint64_t return_vaddr, enum tb_site_trait trait);
void tb_call_site_note(struct tb_call_sites *sites, uint64_t return_vaddr,
                       enum tb_site_trait trait);

#endif
