/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What hooks.cc does with the instructions that Bochs decodes, beyond describing them. */
#ifndef BOCHS_INSTR_BOCHS_DECODED_H
#define BOCHS_INSTR_BOCHS_DECODED_H

/* Gives marks, PAUSE and clock reads their own handlers. True for a mark by its bytes. */
bool tb_choose_handler(bxInstruction_c *i, const uint8_t *bytes, uint64_t vaddr, unsigned bits);
/* Gives it a handler of its own if it may switch stacks. `nbefore` precede it in its superblock. */
void tb_watch_stack_load(bxInstruction_c *i, unsigned nbefore);
/* For such a handler: runs the one that it replaced. */
void tb_run_original(bxInstruction_c *i);
void tb_put_clock_read(uint64_t sp);

/* While accesses are recorded. `i` is the last of `superblock`, at `offset` from its start. */
void tb_note_traits(const bxInstruction_c *i, const tb_superblock &superblock, unsigned offset);
/* Then too: gives a software prefetch this handler, which stores its event. */
void tb_watch_prefetch(bxInstruction_c *i);
void tb_run_prefetch(bxInstruction_c *i);

/* Whether physical addresses are recorded. Only then are the next three needed. */
extern bool tb_logs_pages;
/* Before the event of any access to this byte's page. */
void tb_tell_page(uint64_t vaddr);
/* As the guest flushes a TLB. */
void tb_forget_told_pages();
/* Before a superblock that was just decoded is described. */
void tb_tell_code_pages(uint64_t vaddr, unsigned nbytes);

/* Last of all: gives it a handler that first notes registers, if a probe may be at this address. */
void tb_watch_probe(bxInstruction_c *i, uint64_t vaddr);

/* Once the module has started. */
void tb_transfers_start();
/* Once the module has started: starts the translator, unless the interpreter must run alone. */
void tb_translate_start();
/* Has the superblock translated once it has run often enough. */
void tb_count_runs(bxInstruction_c *first);

static inline uint64_t tb_linear(uint64_t ip)
{
    return BX_CPU_C::get_laddr(BX_SEG_REG_CS, ip);
}

/* The instructions of all code so far, with so many of the running superblock's. */
static inline uint64_t tb_nretired(unsigned nrunning)
{
    return BX_CPU(0)->icount - BX_CPU_C::extraTicks + nrunning;
}

static inline unsigned tb_code_bits()
{
    return BX_CPU_C::long64_mode() ? 64 : 16 << BX_CPU(0)->sregs[BX_SEG_REG_CS].cache.u.segment.d_b;
}

/* Of an instruction that has a memory operand. */
static inline uint64_t tb_operand_vaddr(bxInstruction_c *i)
{
    return BX_CPU_C::get_laddr(i->seg(),
                               i->as64L() ? BX_CPU_C::BxResolve64(i) : BX_CPU_C::BxResolve32(i));
}

#endif
