#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# A trace of each format version must open, whole, for ever. Never record these again.
load helpers

STORED=$BATS_TEST_DIRNAME/../traces

# objdump shows 23 instructions, in a straight line, from _start to the exit call.
@test "a stored trace of each format gives its counts, names, marks and accesses" {
    report() { trfilter "$stored" --verify --format json --report "$1" | jq -c "$2"; }
    for stored in "$STORED"/format-{1,2}.gz; do
        expect "$(report summary '[.total, .rep_iterations, .complete, .exit_status]')" '[23,100,true,3]'
        expect "$(report functions 'map(select(.self > 0) | [.function, .self])')" '[["_start",23]]'
        expect "$(report regions 'map([.region, .instructions])')" '[["nops",10]]'
        expect "$(report events 'map(.value)')" '["hello",42]'
        expect "$(trfilter "$stored" --export din | grep -c '^w')" 100
    done
}

# Linux starts a program with 0 in %rax, and a page keeps the low 12 bits of an address.
@test "stored traces of format 2 give their probes, physical addresses and the kernel's work" {
    cp "$STORED/format-2-physical.gz" t.gz
    gives '[23,1]' '[.total, .system_calls]' --verify
    gives '[0,"hello",42]' 'map(.value)' --report events
    contains "$(trfilter t.gz --export text --limit 1)" 'i 0x401000 8 @0x'
    same_bytes <(trfilter t.gz --export din | sed -E 's/ [0-9a-f]*(...) / \1 /') \
        <(trfilter "$STORED/format-2.gz" --export din | sed -E 's/ [0-9a-f]*(...) / \1 /')

    cp "$STORED/format-2-kernel.gz" t.gz
    gives '[67,52,10]' '[.total, .kernel_instructions, .system_calls]' --verify
    gives 119 .total --mode both --verify
}

@test "only format 2 has an execution digest" {
    cp "$STORED/format-1.gz" t.gz
    gives_empty null .execution
    cp "$STORED/format-2.gz" t.gz
    gives 015b8de1a66397a4 .execution # the manual's function of those 23 instructions
}

# traces/outlines.txt has 44 instructions in its first chunk, and 5 in its second.
@test "a stored trace of format 1 gives the calls and regions that an earlier chunk leaves open" {
    cp "$STORED/format-1-outlines.gz" t.gz
    gives 49 .total --verify
    rows 'main 1 2; f 1 1' .function,.self,.inclusive --report functions --skip 45 --region r
}

# Of guest/examples/quicksort.c. Sorting 1000 values takes 999 partitions.
@test "a stored trace of format 1 decodes where branches are hard to predict" {
    cp "$STORED/format-1-sort.gz" t.gz
    gives 999 '.[] | select(.function == "partition").calls' --report functions --verify
}

# every_report TRACE OPTION...
every_report() {
    cp "$1" t.gz
    trfilter t.gz --format json "${@:2}" | jq 'del(.execution)'
    for report in insns blocks labels threads functions calls branches regions events cache; do
        trfilter t.gz --report $report --top all "${@:2}"
    done
    for export in callgrind folded din; do
        trfilter t.gz --export $export "${@:2}"
    done
}

# By traces/family.txt, the processes run 43 + 300 + 4 + 5 + 35 + 16 + 4 and 2 + 22 + 9 instructions.
@test "both formats give the same reports of processes, threads, handlers and chunks" {
    for options in '--space 1' '--space 2' '--space 1 --skip 350'; do
        # shellcheck disable=SC2086
        for format in 1 2; do
            every_report "$STORED/format-$format-family.gz" $options >$format.out 2>&1
        done
        same_bytes 1.out 2.out
    done
    gives 407 .total --space 1
    gives 33 .total --space 2
}

@test "a damaged trace of format 1 is refused" {
    nbytes=$(stat -c %s "$STORED/format-1-family.gz")
    for ((at = 30; at < nbytes; at += 97)); do
        head -c $at "$STORED/format-1-family.gz" >t.gz
        fails 1 'cut short' t.gz
        AT=$at perl -0777 -pe 'substr($_, $ENV{AT}, 1) ^= "\xff"' "$STORED/format-1-family.gz" >t.gz
        fails 1 offset t.gz
    done
}

# The resolver has 2 instructions, and the routine 11.
@test "a stored trace of format 1 gains its IFUNCs from the file, and warns of switched stacks" {
    cp "$STORED/format-1-ifunc.gz" t.gz
    gcc -nostdlib -static -Wl,--build-id=0x0123456789abcdef "$STORED/ifunc.s" -o ifunc
    gives 13 .total --function work
    run -0 --separate-stderr trfilter t.gz --report functions
    said 'a trace of format 1 does not tell apart'
    gives 20 .total
    said_nothing
}
