#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# trbochs alone, with an ordinary bochsrc, disk image and boot loader, and busybox as init.
# Page-table isolation, PCID and ASLR are on, and decoys at the same addresses keep the guest busy.

load common

make_programs() {
    local source=$ROOT/tests/programs/counted.S
    gcc -nostdlib -static -DPASSES=15000000 "$source" -o root/target
    gcc -nostdlib -static -DPASSES=4000000 "$source" -o root/decoy
    gcc -nostdlib -pie -DPASSES=6000000 "$source" -o root/dynamic
    cp --parents /lib64/ld-linux-x86-64.so.2 root
    cp "$(command -v busybox)" root
}

make_disk() {
    cat >root/init <<'END'
#!/busybox sh
/busybox mkdir -p /proc /dev
/busybox mount -t devtmpfs dev /dev
/busybox mount -t proc proc /proc
/busybox grep -qw pti /proc/cpuinfo && /busybox grep -qw pcid /proc/cpuinfo || /busybox poweroff -f
(for n in 1 2 3 4; do /decoy; done) &
/target &
/dynamic &
wait
for n in 1 2 3 4; do /decoy; done
/busybox poweroff -f
END
    chmod +x root/init
    # The same disk each time, since its bytes seed the guest's kernel.
    local -x SOURCE_DATE_EPOCH=1704067200
    find root -exec touch -d "@$SOURCE_DATE_EPOCH" {} +
    (cd root && find . | sort | cpio --quiet -o -H newc --reproducible) >initrd
    echo 'DEFAULT kernel initrd=initrd pti=on quiet tsc_early_khz=200000 tsc=reliable cryptomgr.notests' >syslinux.cfg
    mformat -i disk.img -C -N 1 -t 48 -h 16 -s 63 ::
    mcopy -i disk.img "$ROOT/build/lib/trfilter/kernel" initrd syslinux.cfg ::
    syslinux --install disk.img
}

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    mkdir root
    make_programs
    make_disk
}

# boot SETTINGS [STATUS]
boot() {
    cp "$BATS_FILE_TMPDIR"/{disk.img,root/target,root/dynamic} .
    cat >bochsrc <<END
memory: guest=256, host=128
cpu: model=corei7_haswell_4770, ips=200000000
clock: sync=none, time0=1704067200
romimage: file=\$BXSHARE/BIOS-bochs-latest, options=fastboot
vgaromimage: file=\$BXSHARE/VGABIOS-lgpl-latest
vga: realtime=0
ata0-master: type=disk, path=disk.img, mode=flat
boot: disk
log: bochs.log
panic: action=fatal
trfilter: $1
$(engine_lines)
display_library: x, options="gui_debug"
plugin_ctrl: e1000=0, unmapped=1, usb_uhci=0
sound: driver=default
END
    run "-${2:-0}" trbochs -q -f bochsrc </dev/null
}

@test "cr3=auto locks on to a dynamic PIE at its entry point" {
    boot 'trace=trace.gz, cr3=auto, elf=dynamic'
    expect "$(query summary '[.total, .complete, .exit_status]')" '[12000004,true,7]'
    expect "$(query labels 'map(select(.label == "spin"))[0].count')" 6000000
}

@test "cr3=all keeps every process apart, and trfilter picks the program's or lists them" {
    boot 'trace=trace.gz, cr3=all, range=0x401000-0x401015'
    expect "$(query spaces 'map(select(.unlogged == 0) | .instructions) | group_by(.) | map([.[0], length])')" \
        '[[8000004,8],[30000004,1]]'
    run -1 trfilter trace.gz --cr3 auto
    [[ $output = *"8000004 logged"* && $output = *--space* ]]

    cr3=$(query spaces 'map(select(.instructions == 30000004))[0].cr3')
    boot "trace=trace.gz, cr3=$(printf %X $((cr3 & ~0x1000))), elf=target"
    run -0 trfilter trace.gz --cr3 auto
    [[ $output = *30,000,004* ]]
    expect "$(query spaces 'map(.cr3) | unique')" "[\"$cr3\"]"
}

@test "kernel=1 keeps Linux apart from its processes, and --elf names a PIE that elf= did not" {
    boot 'trace=trace.gz, cr3=all, kernel=1'
    space=$(query spaces 'map(select(.total > 12000004 and .total < 12500000))[0].space')
    expect "$(query labels 'map(select(.label == "spin"))[0].count' --space "$space" --elf dynamic)" 6000000
    expect "$(query spaces 'map(.total) | map(select(. == 8000004 or . == 30000004)) | length')" 9
    expect "$(query summary '[.space, .total > 1e8]' --mode kernel)" '[1,true]'
}

@test "a wrong line stops Bochs with its cause" {
    boot 'trace=trace.gz, cr3=auto' 1
    [[ $output = *"give elf=FILE"* && ! -e trace.gz ]]
    boot 'trace=trace.gz, cr3=all, range=0x2000-0x1000' 1
    [[ $output = *"bochsrc:11"*"must end above"* ]]
    boot 'trace=trace.gz, kernel=yes' 1
    contains "$output" 'kernel=yes: expected 0 or 1'
    boot 'engine=jit' 1
    contains "$output" 'engine=jit: expected translator, interpreter or eager'
    boot 'host_lacks=avx512,fma, trace=trace.gz, cr3=auto' 1
    contains "$output" 'give elf=FILE'
    boot 'host_lacks=avx512,sse' 1
    contains "$output" '"sse" is not of the form key=value'
    boot 'trace=trace.gz cr3=all' 1
    [[ $output = *"comma"* ]]
    boot 'trace=./target, elf=target' 1
    [[ $output = *"same file"* ]]
    same_bytes target "$BATS_FILE_TMPDIR/root/target"
    boot 'trace=trace.gz, elf=bochsrc' 1
    [[ $output = *"not an ELF program"* ]]
}
