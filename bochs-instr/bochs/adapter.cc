/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Answers emulator.h for Bochs. */
#define NEED_CPU_REG_SHORTCUTS 1
#include "bochs.h"

#include "bxversion.h"
#include "cpu/cpu.h"
#include "gui/siminterface.h"
#include "memory/memory-bochs.h"
#include "param_names.h"
#include "pc_system.h"

extern "C" {
#include "bochs-instr/machine/emulator.h"
}

void bx_sr_after_restore_state();

uint64_t tb_emulator_extra_ticks()
{
    return BX_CPU_C::extraTicks;
}

tb_cpu_state tb_emulator_cpu()
{
    const BX_CPU_C *cpu = BX_CPU(0);
    bool is_64 = BX_CPU_C::long64_mode();
    tb_cpu_state state = {};
    state.ip = BX_CPU_C::get_laddr(BX_SEG_REG_CS, RIP);
    state.ax = RAX;
    state.bx = RBX;
    state.cx = RCX;
    state.dx = RDX;
    state.si = RSI;
    state.di = RDI;
    state.r10 = R10;
    state.sp = RSP;
    state.cr3 = cpu->cr3 & BX_CONST64(0x000ffffffffff000);
    state.tls_base = BX_CPU_C::get_segment_base(is_64 ? BX_SEG_REG_FS : BX_SEG_REG_GS);
    state.bits = is_64 ? 64 : 32;
    if (BX_CPU_C::long_mode())
        state.top_shift = cpu->cr4.get_LA57() ? 48 : 39;
    state.user = USER_PL;
    state.interrupts_enabled = BX_CPU_C::get_IF();
    return state;
}

bool tb_emulator_translate(uint64_t vaddr, uint64_t *paddr)
{
    bx_phy_address translated = 0;
    if (!BX_CPU_C::IsCanonical(vaddr) || !BX_CPU(0)->dbg_xlate_linear2phy(vaddr, &translated))
        return false;
    *paddr = translated;
    return true;
}

const uint8_t *tb_emulator_touch(uint64_t vaddr, tb_touch how)
{
    uint64_t paddr = 0;
    if (how == TB_TOUCH_READ) {
        if (const uint8_t *cached = BX_CPU_C::v2h_read_byte(vaddr, true))
            return cached;
        paddr = BX_CPU_C::translate_linear(BX_DTLB_ENTRY_OF(vaddr, 0), vaddr, true, BX_READ);
    } else if (how == TB_TOUCH_FETCH) {
        paddr = BX_CPU_C::translate_linear(BX_ITLB_ENTRY_OF(vaddr), vaddr, true, BX_EXECUTE);
    } else if (!tb_emulator_translate(vaddr, &paddr)) {
        return nullptr;
    }
    return BX_MEM(0)->getHostMemAddr(BX_CPU(0), paddr, BX_READ);
}

uint8_t *tb_emulator_ram(uint64_t *nbytes)
{
    *nbytes = BX_MEM(0)->get_memory_len();
    return BX_MEM(0)->get_vector(0);
}

void tb_emulator_page_changes(uint64_t paddr)
{
    pageWriteStampTable.decWriteStamp(paddr);
}

static void leave_ram_out_of_state()
{
    static_cast<bx_list_c *>(SIM->get_bochs_root()->get_by_name("memory"))->remove("ram");
}

bool tb_emulator_save(const char *dir)
{
    leave_ram_out_of_state();
    return SIM->save_state(dir);
}

/* The keyboard and display are polled thousands of times a guest second, and this guest has
 * neither. Timer 0 is Bochs's own heartbeat; those that Linux programs fire once at a time. */
static void stop_polling_devices()
{
    auto *timers =
        static_cast<bx_list_c *>(SIM->get_param("pc_system.timer", SIM->get_bochs_root()));
    for (int n = 1; n < timers->get_size(); n++)
        if (SIM->get_param_bool("continuous", timers->get(n))->get())
            bx_pc_system.deactivate_timer(n);
}

bool tb_emulator_restore(const char *dir)
{
    leave_ram_out_of_state();
    SIM->get_param_string(BXPN_RESTORE_PATH)->set(dir);
    if (!SIM->restore_hardware())
        return false;
    bx_sr_after_restore_state();
    /* The state was saved in the middle of a superblock, with the clock ahead of the count. */
    BX_CPU_C::sync_icount();
    stop_polling_devices();
    return true;
}

void tb_emulator_skip_seconds(unsigned seconds)
{
    Bit32u ticks_per_second = SIM->get_param_num(BXPN_IPS)->get();
    for (; seconds; seconds--)
        BX_TICKN(ticks_per_second);
}

void tb_emulator_request_stop()
{
    bx_pc_system.kill_bochs_request = true;
    BX_CPU(0)->async_event = 1;
}

bool tb_emulator_stop_was_requested()
{
    return bx_pc_system.kill_bochs_request;
}

const char *tb_emulator_version()
{
    return VERSION;
}
