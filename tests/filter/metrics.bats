#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# Comparing the kernel's work and cycles, and gating on them.
# shellcheck disable=SC2154 # bats's `run` sets output and stderr
# shellcheck disable=SC2016 # backticks are Markdown's
load helpers

# writer FILE NCALLS NKERNEL [LINE...]: in the region "out", main calls put NCALLS times. That is 4
# instructions, 996 unlogged ones and a write of NKERNEL. A page fault of 500 precedes the region.
writer() {
    mkdir -p "$(dirname "$1")"
    printf '%s\n' 'process 1 0x1000 /prog target' 'cause write call write' 'cause fault fault fault' \
        'mark begin begin out' 'mark end end out' 'module /prog 0' 'function main 0x100 0x20' \
        "function ${PUT:-put} 0x200 0x20" 'code call 0x100 ffd0:call-indirect' \
        'code put 0x200 90 0f05:system' 'code ret 0x203 c3:return' 'code idle 0x110 90' "${@:4}" \
        'do 1 idle fault=500 begin' "do $2 call:call put write=$3 ret:return gap=996" 'do 1 end' |
        mktrace >"$1"
}

CHANGES='map("\(.function // .name) \(.old) \(.new)") | join("; ")'

@test "the kernel's work is shown beside the total, and with-kernel gates on their sum" {
    writer old.gz 100 1000
    writer t.gz 90 9000
    gives '[100003,90003,100500,810500]' '[.totals | .total, .kernel_instructions | .old, .new]' \
        --diff old.gz --fail-above 0
    said "the kernel's instructions went from 100,500 to 810,500"
    run -3 --separate-stderr trfilter t.gz --diff old.gz --metric with-kernel --fail-above 699999
    said 'the total with the kernel grew by 700,000'
    gives '(kernel) under put 100000 810000' ".functions[:1] | $CHANGES" --diff old.gz \
        --metric WITH_KERNEL --fail-above 700000
    said_nothing
    gives 'write 100000 810000; fault 500 500' ".rows | $CHANGES" --diff old.gz --report syscalls
}

@test "only a change in the kernel that is large, and that the total does not follow, is a warning" {
    local old_calls old_kernel new_calls new_kernel nwarnings
    while read -r old_calls old_kernel new_calls new_kernel nwarnings _; do
        writer old.gz "$old_calls" "$old_kernel"
        writer t.gz "$new_calls" "$new_kernel"
        gives "$nwarnings" '.warnings | length' --diff old.gz
    done <<'EOF'
100 1000 100 3500 1 250,000 more
100 1000 100 3499 0 fewer than that
100 3500 100 1000 1 250,000 less
1000 20000 1000 20400 0 under a fiftieth of the sum
1000 20000 1000 20440 1 over it
100 9000 300 9000 0 both tripled
300 9000 100 9000 0 and the reverse
100 9000 110 27000 1 the total shows only a tenth
EOF
}

@test "each kind of benchmark has its own kernel's work, also in a baseline" {
    writer old/a.gz 100 1000
    PUT=put.part.0 writer new/a.gz 100 9000
    local expected new old options
    while read -r expected new old options; do
        read -ra options <<<"$options"
        trfilter "$old" "${options[@]}" --export baseline -o base.json
        for old in "$old" base.json; do
            run -0 trfilter "$new" --diff "$old" "${options[@]}" --fail-above 0
            contains "$output" "the kernel's instructions went"
            contains "$output" ' 0.00%  +800,000      0  same'
            run -3 --separate-stderr trfilter "$new" --diff "$old" "${options[@]}" --fail-above 0 \
                --metric with-kernel --format json
            expect "$(jq -r ".benchmarks[0] | .old, .change, (.functions | $CHANGES)" <<<"$output")" \
                "$expected"$'\n800000\n(kernel) under put.part.0 100000 900000'
        done
    done <<'EOF'
200000 new/a.gz old/a.gz --report regions
100300 new/a.gz old/a.gz --report functions --function put
200503 new old
EOF
    run -0 trfilter new --diff old --format markdown
    contains "$output" '| 0.00% | +800,000 | - | `same` | `a` |'
}

@test "the kernel is not counted twice when --mode puts it in the total" {
    local lane=('module [kernel] 0' 'bits 64 kernel' 'code entry 0xff00 90 90 0f07:far' 'lane kernel')
    writer old.gz 1 3 "${lane[@]}" 'do 1 entry' 'lane user'
    writer t.gz 1 3 "${lane[@]}" 'do 200000 entry' 'lane user'
    gives 599997 .totals.with_kernel.change --diff old.gz --mode both --metric with-kernel
    gives 599997 .totals.total.change --diff old.gz --mode both
    said_nothing
}

@test "a side that lacks a figure is named" {
    writer t.gz 1 1
    cp "$BATS_TEST_DIRNAME/../traces/format-1.gz" first.gz
    fails 1 "the old run has no count of the kernel's instructions" t.gz --diff first.gz --force \
        --metric with-kernel
    trfilter t.gz --format json | jq 'del(.kernel_instructions, .system_calls, .cycles)' >old.json
    fails 1 "the old run has no count of the kernel's instructions" t.gz --diff old.json --metric with-kernel
    gives 0 .totals.total.change --diff old.json
    said "the old run has no count of the kernel's instructions, so those are not compared"
    reader t.gz 64
    trfilter t.gz --export baseline -o old.json
    fails 1 'the old run has no cycles; save it again' t.gz --diff old.json --metric cycles
    writer old.gz 1 1
    fails 1 'old.gz: cycles need data accesses' t.gz --diff old.gz --metric cycles
    fails 2 'expected instructions, with-kernel or cycles' t.gz --diff old.json --metric time
}

# reader FILE STRIDE: in a region, 8 instructions each read 8 bytes, STRIDE further on.
reader() {
    printf '%s\n' 'fact mem 1' 'process 1 0x1000 /p target' 'module /p 0' 'function load 0x2000 0x40' \
        'code load 0x2000 488b07' "access load 0 r 8 0x10000 stride=$2" 'mark in begin work' \
        'mark out end work' 'code nop 0x2010 90:mark' 'do 1 in:nop' 'do 8 load' 'do 1 out:nop' | mktrace >"$1"
}

@test "cycles gate what the count of instructions does not show" {
    reader old.gz 8
    reader t.gz 64
    run -0 trfilter t.gz --diff old.gz --fail-above 0
    # A line's first use costs 110 cycles, and 7 more lines are read.
    trfilter old.gz --export baseline --report regions --metric cycles -o base.json
    local old
    for old in old.gz base.json; do
        run -3 trfilter t.gz --diff $old --report regions --metric cycles --fail-above 769
        gives 'load 118 888' ".benchmarks[0].functions | $CHANGES" --diff $old --report regions \
            --metric cycles --fail-above 770
    done
    run -3 --separate-stderr trfilter t.gz --diff old.gz --metric cycles --fail-above 769
    said 'the estimate of cycles grew by 770'
    gives '[770,1,8]' '.rows[0] | [.change, .old_D1mr, .new_D1mr]' --diff old.gz --report cache
    fails 1 'caches or weights differ' t.gz --diff base.json --report regions --metric cycles --weights LLm=5
}
