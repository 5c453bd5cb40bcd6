#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# kernel=1 in a bochsrc. By its comments, kernel/boot.S runs 3,005 + 5 + 6 instructions in real mode,
# 4,006 + 6 + 600 + 4 in ring 0, and 602 in ring 3.

load common

# boot SETTINGS [SED_SCRIPT STATUS]: the script edits the source
boot() {
    sed "${2:-}" "$BATS_TEST_DIRNAME/kernel/boot.S" | as --32 -o boot.o
    ld -m elf_i386 -Ttext 0x7c00 boot.o -o boot.elf
    objcopy -O binary boot.elf floppy.img
    truncate -s 1440K floppy.img
    cat >bochsrc <<END
clock: sync=none, time0=1704067200
romimage: file=\$BXSHARE/BIOS-bochs-latest, options=fastboot
vgaromimage: file=\$BXSHARE/VGABIOS-lgpl-latest
vga: realtime=0
floppya: 1_44=floppy.img, status=inserted
boot: floppy
log: bochs.log
trfilter: trace=trace.gz, $1
$(engine_lines)
END
    run "-${3:-0}" trbochs -q -f bochsrc </dev/null
}

functions() {
    query functions 'map(select(.module == "boot.elf") | "\(.function) \(.self) \(.calls)") | sort | join("; ")' "$@"
}

FUNCTIONS='_start 2014 1; handler_16 2 1; nothing 1000 1000; power_off 4 1; ring_0 4012 1; system_call 600 300'

@test "a boot sector is counted from its entry point, in real mode and ring 0, and powers off with 0" {
    boot 'kernel=1, elf=boot.elf'
    expect "$(query summary '[.total, .kernel_instructions, .rep_iterations, .complete, .warnings]')" \
        '[7632,7632,8,true,[]]'
    expect "$(functions --verify)" "$FUNCTIONS"
    contains "$(trfilter trace.gz --export folded)" $'_start;handler_16 2\n'
    contains "$(trfilter trace.gz --report insns --top all)" "movw \$0x7c00, %sp"
}

@test "with no elf=, the firmware and user code are recorded too, and --elf names the kernel's code" {
    boot kernel=1
    expect "$(query summary .total --mode user)" 602
    expect "$(functions --mode kernel --elf boot.elf | sed 's/2014 [01]/2014 1/')" "$FUNCTIONS"
    expect "$(query summary .total --mode both --cr3 all --range 0x7c00-0x7e00)" $((7632 + 602))
    expect "$(query summary '.total > 100000' --mode kernel)" true

    sed 's/^# 6, and then.*/ .skip 7/' "$BATS_TEST_DIRNAME/kernel/boot.S" | as --32 -o other.o
    ld -m elf_i386 -Ttext 0x7c00 other.o -o other.elf
    expect "$(query functions 'map(select(.module)) | length' --mode kernel --elf other.elf)" 0
}

@test "range= and mem= apply to a kernel, and max_instructions stops one that never ends" {
    boot 'kernel=1, range=0x7c00-0x7e00, mem=1'
    expect "$(query summary .instructions --mode kernel)" 7632
    # Each call of `nothing` stores its return address.
    expect "$(trfilter trace.gz --mode kernel --export text 2>/dev/null | grep -c 'call.*w 0x7bfe 2$')" 1000

    boot 'kernel=1, elf=boot.elf, max_instructions=5000000' 's/loop 2b/jmp 2b/' 1
    expect "$(query summary '[.total, .complete]' --cr3 all)" '[5000000,false]'
}
