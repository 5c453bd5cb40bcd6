#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# The translator's limits, which random programs do not reach. See docs/translator.md.

load common
load ../engines/report

SOURCES=$BATS_TEST_DIRNAME/translator

@test "a 32-bit access across a segment's limit faults, in hot code too" {
    gcc -m32 -nostdlib -static "$SOURCES/segment_limit.S" -o program
    run -139 trrecord ./program
    expect "$(query summary .total)" $((9 + 5 * 4999 + 2))
}

@test "short loops are translated, before a system call and across two pages" {
    host_can_translate || skip 'the host is below x86-64-v3'
    gcc -nostdlib -static "$SOURCES/short_loops.S" -o program
    TRFILTER_ENGINE=translator TRFILTER_ENGINE_REPORT=report trrecord ./program
    expect "$(query summary .total)" $((3 + 2 * 3 * 5000000 + 3))
    (($(report_sum report translated_ticks) > 29000000 && $(report_sum report entries) < 100000))
}

@test "a loop that keeps leaving for handlers does not fill the host's stack" {
    gcc -nostdlib -static "$SOURCES/handlers.S" -o program
    TRFILTER_HOST_LACKS=avx512 prlimit --stack=2000000 trrecord ./program
    expect "$(query summary .total)" $((1 + 300000 * 27 + 2))
}

@test "a store wakes UMWAIT, whatever the TLBs held" {
    gcc -O1 "$SOURCES/monitor.c" -o program
    expect "$(trrecord --no-trace --cpu sapphire-rapids ./program)" 0
}

@test "a full code cache starts again" {
    host_can_translate || skip 'the host is below x86-64-v3'
    gcc -O1 "$SOURCES/much_code.c" -o program
    expect "$(TRFILTER_ENGINE=eager TRFILTER_ENGINE_REPORT=report trrecord --no-trace ./program)" 500000
    (($(report_sum report code_bytes) > 64 << 20))
}

@test "at the limit on a file's size, the interpreter takes over and says so" {
    host_can_translate || skip 'the host is below x86-64-v3'
    trrecord -o ../whole.gz --range all true
    TRFILTER_ENGINE=translator run -0 prlimit --fsize=200000 trrecord -o ../limited.gz --range all true
    contains "$output" 'the host refuses memory for translated code (File too large)'
    same_bytes ../{whole,limited}.gz
}
