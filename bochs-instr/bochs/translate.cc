/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a second engine is told of. */
#include "bochs.h"

#include "cpu/cpu.h"

void tb_hook_chain_head(bxInstruction_c *) {}
void tb_hook_tlb_flush(bool) {}
void tb_hook_tlb_flush_page(uint64_t) {}
void tb_hook_page_holds_code(uint64_t) {}
void tb_hook_store_to_code(uint64_t, uint32_t) {}
void tb_hook_code_flush() {}
