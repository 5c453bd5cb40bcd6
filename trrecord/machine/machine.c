/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "machine.h"

#include "common/fast_clock.h"
#include "guest/protocol/files.h"

#define TICKS_PER_SECOND 1000000000

const char rec_kernel_options[] =
    /* The module reads the console, for the cause of a panic. */
    "earlyprintk=serial,0x3f8,keep console=null loglevel=1 oops=panic "
    /* The same addresses in every run. */
    "nokaslr norandmaps randomize_kstack_offset=off "
    /* The clock ticks once an instruction, so its rate is the bochsrc's `ips`. */
    "tsc_early_khz=1000000 tsc=reliable no_timer_check "
    /* What Bochs lacks or is slow at: under SMAP it walks the page tables for each byte copied.
     * And a delay by MWAITX or TPAUSE would look to the module like a halt. */
    "no5lvl clearcpuid=smap,aperfmperf,amx_tile,mwaitx,waitpkg idle=halt "
    /* Work that would only cost time. */
    "mitigations=off init_on_alloc=0 hardened_usercopy=off nowatchdog audit=0 lsm=landlock "
    "cryptomgr.notests noautogroup psi=0 cgroup_disable=memory "
    "8250.nr_uarts=0 i8042.nokbd i8042.noaux";

/* IA32_MISC_ENABLE allows fast strings, or Linux would copy and clear memory in slow loops. */
const char rec_machine_msrs[] = "0x1a0 0 00000000 00000001 00000000 00000000 00000000 00000000\n";

static int ticks_per_second(const struct rec_machine *machine)
{
    return TICKS_PER_SECOND / (machine->has_fast_clock ? TR_FAST_CLOCK_FACTOR : 1);
}

/* Linux takes the last value of an option. */
char *rec_machine_kernel_options(const struct rec_machine *machine)
{
    const char *options = machine->parts->kernel_options;
    return machine->has_fast_clock
               ? g_strdup_printf("%s tsc_early_khz=%d", options, ticks_per_second(machine) / 1000)
               : g_strdup(options);
}

char *rec_machine_bochsrc(const struct rec_machine *machine)
{
    unsigned megabytes = machine->memory_nbytes >> 20;
    /* The fourth gigabyte of Bochs's memory lies unused behind the devices. */
    if (megabytes > 3072)
        megabytes += 1024;
    return g_strdup_printf("display_library: nogui\n"
                           "plugin_ctrl: serial=0, parallel=0, speaker=0\n"
                           "cpu: model=%s, ips=%d, reset_on_triple_fault=0\n"
                           "cpu: ignore_bad_msrs=1, msrs=" REC_FD_PATH "\n"
                           "memory: guest=%u, host=%u, block_size=%u\n"
                           "clock: sync=none, time0=%d\n"
                           "vga: extension=none, realtime=0, update_freq=1\n"
                           "romimage: file=" REC_FD_PATH ", options=fastboot\n"
                           "vgaromimage: file=" REC_FD_PATH "\n"
                           "floppya: 1_44=" REC_FD_PATH ", status=inserted, write_protected=1\n"
                           "boot: floppy\n"
                           "ata0: enabled=0\n"
                           "ata1: enabled=0\n"
                           "panic: action=fatal\n"
                           "trfilter: channel=%d\n",
                           machine->cpu->bochs_name, ticks_per_second(machine), REC_FD_MSRS,
                           megabytes, megabytes, REC_MEMORY_BLOCK_NBYTES >> 10, TR_GUEST_START_TIME,
                           REC_FD_BIOS, REC_FD_VGABIOS, REC_FD_BOOT_SECTOR, REC_FD_SOCKET);
}

char *rec_machine_hardware_hash(const struct rec_cpu *cpu, uint64_t memory_nbytes)
{
    g_autofree char *bochsrc =
        rec_machine_bochsrc(&(struct rec_machine){ .cpu = cpu, .memory_nbytes = memory_nbytes });
    g_autofree char *all = g_strconcat(rec_machine_msrs, bochsrc, NULL);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, all, -1);
}

char *rec_machine_hash(const struct rec_machine *machine)
{
    g_autofree char *bochsrc = rec_machine_bochsrc(machine);
    g_autofree char *all =
        g_strjoin("\n", machine->parts->bochs_id, machine->parts->guest_id,
                  machine->parts->kernel_options, rec_machine_msrs, bochsrc, NULL);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, all, -1);
}
