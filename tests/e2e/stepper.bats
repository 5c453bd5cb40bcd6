#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# Each instruction's count against single-stepping on this machine's own processor.

load common

check_against_stepper() {
    gcc "$@" -ffreestanding -nostdlib -static -fno-pie -fno-stack-protector \
        "$ROOT/tests/programs/freestanding.c" -o program
    run "$ROOT/build/san/tools/stepper" ./program
    sort <<<"$output" >native
    [ "$(wc -l <native)" -gt 100 ]

    run "-$status" trrecord ./program
    query insns '.[] | "\(.address) \(.count)"' | sort | same_bytes native -
    expect "$(query blocks 'map(.instructions) | add')" "$(awk '{ sum += $2 } END { print sum }' native)"
}

@test "64-bit, unoptimised" { check_against_stepper -m64 -O0; }
@test "64-bit, optimised" { check_against_stepper -m64 -O3; }
@test "32-bit, unoptimised" { check_against_stepper -m32 -O0; }
@test "32-bit, optimised for size" { check_against_stepper -m32 -Os; }
