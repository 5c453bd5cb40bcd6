#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# The kernel's work for a program: its counts in every trace, and its code with --kernel.

load common

SOURCES=$BATS_TEST_DIRNAME/kernel

build_busy() {
    gcc -O1 -static -pthread -Wl,-Ttext-segment=0x10000000 "$@" "$SOURCES/busy.c" -o busy
}

build_writer() {
    gcc -O1 -g -I"$ROOT/guest/include" "$SOURCES/writer.c" -o writer
}

work_by_cause() {
    query syscalls '.[] | "\(.calls) \(.kernel_instructions)"' --cr3 all "$@" | sort
}

@test "each system call and fault has the count of a hook on every instruction, in 64 and 32 bits" {
    for bits in 64 32; do
        build_busy -m$bits
        rm -f report written
        TRFILTER_ENGINE_REPORT=$BATS_TEST_TMPDIR/$bits.report "$ROOT/build/hook/bin/trrecord" \
            --interpret --children -o "$BATS_TEST_TMPDIR/hooked.gz" ./busy
        rm written
        trrecord --children ./busy
        same_bytes <(work_by_cause) <(sed -n 's/^hook=//p' "$BATS_TEST_TMPDIR/$bits.report" | sort)
        same_bytes <(work_by_cause) <(work_by_cause --verify)
        expect "$(query syscalls 'map(select(.name == "breakpoint") | .calls, .kind)')" '[1,"fault"]'
        expect "$(query syscalls 'map(select(.name == "wait4" or .name == "exit_group") | .kind) | unique')" \
            "[\"call${bits/64/}\"]"
        rm trace.gz
    done
}

@test "the calls are those that strace sees" {
    gcc -O1 -static -I"$ROOT/guest/include" "$SOURCES/writer.c" -o writer
    env -i strace -o calls ./writer 1000
    trrecord ./writer 1000
    same_bytes <(query syscalls '.[] | select(.kind == "call") | "\(.calls) \(.name)"' | sort) \
        <(sed -n '2,$s/(.*//p' calls | sort | uniq -c | sed 's/^ *//' | sort)
    expect "$(query summary .system_calls)" "$(sed -n '2,${/(/p}' calls | wc -l)"
}

# shellcheck disable=SC2016
@test "a number that is no system call is named as such" {
    printf '%s\n' '.globl _start' '_start: mov $998, %eax; syscall; mov $-1, %eax; syscall' \
        'mov $0x7fff0000, %eax; syscall; mov $20, %eax; int $0x80; ud2' >odd.s
    gcc -nostdlib -static odd.s -o odd
    run -132 trrecord ./odd
    expect "$(query syscalls 'map(select(.name != "page fault") | "\(.name) \(.kind) \(.calls)") | sort')" \
        '["(invalid) call 2","getpid call32 1","invalid opcode fault 1","syscall 998 call 1"]'
}

@test "regions, functions and windows get the work that they caused" {
    build_writer
    trrecord ./writer 1000
    expect "$(query syscalls 'map([.name, .calls])' --region writes)" '[["write",1000]]'
    expect "$(query syscalls 'map([.name, .calls])' --region pages)" '[["page fault",50]]'
    for region in writes pages; do
        expect "$(query regions "map(select(.region == \"$region\"))[0].kernel_instructions")" \
            "$(query summary .kernel_instructions --region $region)"
    done
    expect "$(query functions 'map(select(.function == "write_bytes"))[0].kernel_instructions')" \
        "$(query summary .kernel_instructions --function write_bytes)"
    expect "$(($(query summary .kernel_instructions --limit 100000) + \
        $(query summary .kernel_instructions --skip 100000)))" "$(query summary .kernel_instructions)"
}

@test "the overview shows the kernel's work, and still fits 24 lines" {
    trrecord seq 3
    run -0 trfilter trace.gz
    contains "$output" $'\nin the kernel '
    contains "$output" 'ran unlogged'
    (($(wc -l <<<"$output") <= 24))
}

every_report() {
    trfilter "$1" --format json "${@:2}"
    for report in insns blocks labels threads spaces functions calls branches mix syscalls cache; do
        trfilter "$1" --report $report --top all "${@:2}"
    done
    for export in callgrind folded din chrome; do
        trfilter "$1" --export $export "${@:2}"
    done
}

@test "--kernel logs just what was counted, and changes no report on user code" {
    build_busy
    trrecord --mem --children -o ../plain.gz ./busy
    rm written
    trrecord --mem --children --kernel ./busy
    for options in '--space 1' '--space 2' '--space 1 --skip 3000000 --limit 20000'; do
        # shellcheck disable=SC2086
        same_bytes <(every_report ../plain.gz $options 2>&1) <(every_report trace.gz $options 2>&1)
    done
    for options in '--cr3 all' '--space 2' '--thread 2' '--function echo'; do
        # shellcheck disable=SC2086
        read -r user kernel < <(query summary '"\(.total) \(.kernel_instructions)"' $options)
        # shellcheck disable=SC2086
        expect "$(query summary .total --mode kernel $options) $(query summary .total --mode both $options)" \
            "$kernel $((user + kernel))"
    done
    for mode in kernel both; do
        same_bytes <(trfilter trace.gz --mode $mode --report blocks --top all 2>&1) \
            <(trfilter trace.gz --mode $mode --report blocks --top all --verify 2>&1)
        expect_empty "$(query summary .warnings --mode $mode --function main --with-threads --cr3 all)" '[]'
    done
}

@test "a flame graph runs from main through write into the kernel" {
    build_writer
    trrecord --kernel --range all ./writer 1000
    contains "$(trfilter trace.gz --mode both --export folded | grep ';vfs_write [0-9]*$')" \
        ';main;write_bytes;write;entry_SYSCALL_64'
    expect "$(query functions 'map(select(.function == "vfs_write") | .module, .calls)' --mode kernel)" \
        '["[kernel]",1001]'
    expect_empty "$(trfilter trace.gz --mode kernel --export folded | grep -E 'seccomp|trace_enter.*;' || true)"
    expect "$(query regions 'map(select(.region == "writes"))[0].instructions' --mode kernel)" \
        "$(query summary .kernel_instructions --region writes)"
}

@test "the kernel's log obeys --only-regions and --replay, and is the same under each engine" {
    build_writer
    trrecord --bundle ../run.tar ./writer 1000
    in_regions=$(query regions 'map(.kernel_instructions) | add')
    all=$(query summary .kernel_instructions)
    trrecord --replay ../run.tar --kernel --only-regions --mem
    expect "$(query summary '[.instructions, .total]' --mode kernel)" "[$in_regions,$all]"
    mv trace.gz ../first.gz
    for setting in TRFILTER_ENGINE=interpreter TRFILTER_ENGINE=eager TRFILTER_STRESS=3; do
        env $setting trrecord --replay ../run.tar --kernel --only-regions --mem
        same_bytes trace.gz ../first.gz
    done
}

@test "a thread's exit is counted when it ends, and a call that a limit cuts short has a row" {
    cat >joins.c <<'END'
#include <pthread.h>
#include <trmark.h>
#include <unistd.h>
static void *idle(void *unused) { return unused; }
int main(void)
{
    pthread_t thread;
    TR_BEGIN("joins");
    for (int i = 0; i < 5; i++)
        pthread_create(&thread, 0, idle, 0), pthread_join(thread, 0);
    usleep(1000);
    TR_END("joins");
}
END
    gcc -O1 -static -pthread -I"$ROOT/guest/include" joins.c -o joins
    for option in --range=text --kernel; do
        trrecord $option ./joins
        expect "$(query syscalls 'map(select(.name == "exit").calls)' --region joins --with-threads)" '[5]'
    done
    run -124 trrecord --kernel --max-instructions 1 ./joins
    expect "$(query syscalls 'map(.kernel_instructions) | add' --mode kernel)" "$(query summary .total --mode kernel)"
}

@test "a comparison warns of the kernel's copying, which takes no more instructions" {
    for size in 1 4096; do
        trrecord -o $size.gz dd if=/dev/zero of=/dev/null bs=$size count=5000 status=none
    done
    run -0 --separate-stderr trfilter 4096.gz --diff 1.gz --metric with-kernel --format json
    contains "$(jq .warnings <<<"$output")" "the kernel's REP iterations went"
    # One iteration for each byte, or for each word of eight.
    jq -e '.new.kernel_extra_ticks - .old.kernel_extra_ticks | . / (5000 * 4095) |
        (. - 1 | fabs) < 0.01 or (. * 8 - 1 | fabs) < 0.05' <<<"$output"
}
