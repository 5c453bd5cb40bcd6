#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# A trace of each format version must open, whole, for ever. Never record these again.
load helpers
load ../spoil

# objdump shows 23 instructions, in a straight line, from _start to the exit call.
@test "a stored trace of format 1 gives its counts, names, marks and accesses" {
    stored=$BATS_TEST_DIRNAME/../traces/format-1.gz
    report() { trfilter "$stored" --verify --format json --report "$1" | jq -c "$2"; }
    expect "$(report summary '[.total, .rep_iterations, .complete, .exit_status]')" '[23,100,true,3]'
    expect "$(report functions 'map(select(.self > 0) | [.function, .self])')" '[["_start",23]]'
    expect "$(report regions 'map([.region, .instructions])')" '[["nops",10]]'
    expect "$(report events 'map(.value)')" '["hello",42]'
    expect "$(trfilter "$stored" --export din | grep -c '^w')" 100
}

# traces/outlines.txt has 44 instructions in its first chunk, and 5 in its second.
@test "a stored trace of format 1 gives the calls and regions that its outline leaves open" {
    cp "$BATS_TEST_DIRNAME/../traces/format-1-outlines.gz" t.gz
    gives 49 .total --verify
    spoil_paths t.gz 1
    rows 'main 1 2; f 1 1' .function,.self,.inclusive --report functions --skip 45 --region r
}
