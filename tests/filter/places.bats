#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# FILE:LINE as the place of --from and --to.

load helpers
load elf

@test "a line is a place, with occurrences, however its file is spelt" {
    run_countdown
    gives 21 .total --from countdown.s:7 --to countdown.s:10
    gives 6 .total --from countdown.s:7:2 --to countdown.s:7:5
    gives 2 .total --from "$PWD/countdown.s:10"
    gives 1 .total --to ./countdown.s:7
    mkdir below && ln -s ../countdown.s below/link.s
    gives 1 .total --to below/link.s:7
    gives 2 .total --from again:2 --to again:3
}

@test "a line that is no place is refused with the reason" {
    run_countdown
    fails 1 "'countdown.s:13' was never reached" t.gz --from countdown.s:13
    fails 1 'has no code; the next line that has is 7' t.gz --from countdown.s:6
    fails 1 'nor has any later line' t.gz --from countdown.s:99
    fails 1 "'countdown.s:7' has no occurrence 11: it was reached 10 times" t.gz --to countdown.s:7:11
    fails 1 "no source file is named 'ountdown.s'; did you mean countdown.s?" t.gz --from ountdown.s:7
    fails 2 'count from 1' t.gz --from countdown.s:0
    rm countdown
    fails 1 '--elf PATH' t.gz --from countdown.s:7
}

@test "a name that fits two files asks for more of the path" {
    mkdir a b
    printf '.globl _start\n_start: nop\n' >a/part.s
    printf '\nret\n' >b/part.s
    gcc -g -nostdlib -static a/part.s b/part.s -o parts
    run_everything parts
    fails 1 'several files are named' t.gz --from part.s:2
    gives 1 .total --to b/part.s:2
}
