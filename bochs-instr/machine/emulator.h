/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* All that the module asks of the emulator. bochs/adapter.cc answers for Bochs. */
#ifndef BOCHS_INSTR_MACHINE_EMULATOR_H
#define BOCHS_INSTR_MACHINE_EMULATOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TB_PAGE_NBYTES 4096U

struct tb_cpu_state {
    uint64_t ip; /* linear */
    uint64_t ax, bx, cx, dx, si, di, r10, sp;
    uint64_t cr3;       /* without the PCID and flag bits */
    uint64_t tls_base;  /* FS's in 64-bit code, GS's in 32-bit code */
    unsigned bits;      /* of the running code */
    unsigned top_shift; /* of the address bits that index the top page table; 0 outside long mode */
    bool user, interrupts_enabled;
};

struct tb_cpu_state tb_emulator_cpu(void);
/* The ticks so far that retired no instruction: a REP's iterations but one, and faults. */
uint64_t tb_emulator_extra_ticks(void);
/* Through the current page tables, with no effect on the guest. False if the page is absent. */
bool tb_emulator_translate(uint64_t vaddr, uint64_t *paddr);
/*
 * Inside an instruction's handler: the host's copy of the guest's byte, good to the end of its
 * page. A read or fetch of an absent page raises the guest's page fault and does not return.
 * A peek returns NULL instead, as do all three for what is not RAM.
 */
enum tb_touch { TB_TOUCH_READ, TB_TOUCH_FETCH, TB_TOUCH_PEEK };
const uint8_t *tb_emulator_touch(uint64_t vaddr, enum tb_touch how);
/* The guest's RAM, which is contiguous. */
uint8_t *tb_emulator_ram(uint64_t *nbytes);
/* Call before changing a page of that RAM, so that code decoded from it is forgotten. */
void tb_emulator_page_changes(uint64_t paddr);
/*
 * Between superblocks of user code. From now on, recorded code at this address, in any process,
 * stores a probe's events. `sources` has a bit for each enum tr_register_source that is wanted.
 */
void tb_emulator_probe(uint64_t vaddr, uint32_t sources);

/* The state of the CPU and devices, without RAM. */
bool tb_emulator_save(const char *dir);
bool tb_emulator_restore(const char *dir);
/* Moves the guest's clock on, and fires the timers that fall due. */
void tb_emulator_skip_seconds(unsigned seconds);
/* Ends the simulation soon. Safe in a signal handler. */
void tb_emulator_request_stop(void);
bool tb_emulator_stop_was_requested(void);
const char *tb_emulator_version(void);

#endif
