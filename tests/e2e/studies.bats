#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# From a real run to cache misses and simulators' inputs.

load common

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    gcc -O1 -g -nostdlib -static "$ROOT/tests/workloads/phases.c" -o phases
    trrecord --range all --mem -o full.gz ./phases
}

# Prints "FUNCTION Ir I1mr ILmr Dr D1mr DLmr Dw D1mw DLmw" from Cachegrind's file.
by_function() {
    awk '/^fn=/ { name = substr($0, 4); names[name] }
         /^[0-9]/ { for (i = 2; i <= 10; i++) sums[name, i] += $i }
         END { for (name in names) {
                   line = name
                   for (i = 2; i <= 10; i++) line = line " " sums[name, i]
                   print line } }' "$1"
}

@test "each function's references and misses are Cachegrind's" {
    cp "$BATS_FILE_TMPDIR/full.gz" trace.gz
    for caches in '32768,8,64 32768,8,64 8388608,16,64' '128,1,32 4096,2,32 65536,4,64'; do
        read -r i1 d1 ll <<<"$caches"
        valgrind -q --tool=cachegrind --cache-sim=yes --I1="$i1" --D1="$d1" --LL="$ll" \
            --cachegrind-out-file=theirs "$BATS_FILE_TMPDIR/phases"
        # Cachegrind fetches a REP again after each of its 16,384 iterations.
        expect "$(query cache '.[] | select(.function != "_start") |
                [.function, .Ir + (if .function == "smear" then 16384 else 0 end),
                 .I1mr, .ILmr, .Dr, .D1mr, .DLmr, .Dw, .D1mw, .DLmw] | join(" ")' \
            --I1="$i1" --D1="$d1" --LL="$ll" | sort)" \
            "$(by_function theirs | grep -E '^(fill|chase|smear|run) ' | sort)"
    done
}

@test "callgrind_annotate gives each line the misses that it gives with Callgrind's own profile" {
    valgrind -q --tool=callgrind --cache-sim=yes --branch-sim=yes --I1=32768,8,64 --D1=32768,8,64 \
        --LL=8388608,16,64 --callgrind-out-file=theirs "$BATS_FILE_TMPDIR/phases"
    trfilter "$BATS_FILE_TMPDIR/full.gz" --export callgrind -o ours
    expect "$(grep ^events: ours)" "$(grep ^events: theirs) cycles"
    # The two differ over REPs and modifications, which only smear has.
    for side in ours theirs; do
        callgrind_annotate --show-percs=no --show=Ir,Dr,Dw,I1mr,D1mr,D1mw,ILmr,DLmr,DLmw,Bc "$side" |
            grep -E 'cells\[(i|place)\]|i < .*NCELLS' | sed -E 's/ \. / 0 /g; s/ \. / 0 /g; s/ +/ /g; s/^ //' >"$side.lines"
    done
    expect "$(wc -l <ours.lines)" 4
    same_bytes ours.lines theirs.lines
}

@test "the recorder, the filter and every export number instructions alike" {
    local full=$BATS_FILE_TMPDIR/full.gz options=(--simpoints p.simpoints --interval 10K --warmup 15K)
    printf '30 0\n0 1\n31 2\n' >p.simpoints
    trrecord --range all --mem "${options[@]}" -o windows.gz "$BATS_FILE_TMPDIR/phases"
    expect_empty "$(trfilter windows.gz "${options[@]}" --rep line -o lines 2>&1 >/dev/null)"
    trfilter windows.gz "${options[@]}" -o windows
    trfilter "$full" "${options[@]}" -o full
    trfilter "$full" --export champsim -o all
    for point in '0 0 10000' '30 285000 25000' '31 295000 25000'; do
        read -r interval first count <<<"$point"
        same_bytes "windows-$interval" "full-$interval"
        same_bytes <(head -c $((-4096 * 64)) "full-$interval") <(dd if=all bs=64 skip="$first" count="$count" status=none)
    done

    head -c $((-4096 * 64)) full-31 | perl "$ROOT/tests/tools/champsim.pl" | awk '{ print 294999 + NR, $1 }' >expected
    trfilter windows.gz --export text --skip 295000 | awk '{ print $1, substr($3, 3) }' | same_bytes - expected
    trfilter "$full" --export din | awk '$1 == "i" && n++ >= 295000 && n <= 320000 { print n - 1, $2 }' |
        same_bytes - expected
    # The windows' vectors hold one entry, for unlogged code, except where an interval was logged.
    expect "$(trfilter windows.gz --export bbv --interval 10K |
        awk '$0 != last { printf "%d ", NR - 1 } { last = $0 }' | cut -d' ' -f1-4)" '0 1 28 29'
}

@test "every form has the registers of Zydis's operand tables" {
    run -0 "$ROOT/build/cpu/dependences"
    ((${output% forms} > 10000))
}

@test "the working set of a sweep is its array" {
    cp "$BATS_FILE_TMPDIR/full.gz" trace.gz
    # 32,768 cells of 4 bytes, from the start of a line or not, and a line of stack
    local start
    start=0x$(nm "$BATS_FILE_TMPDIR/phases" | awk '$3 == "cells" { print $1 }')
    expect "$(query working-set '.[].data_bytes' --function fill --interval 1G)" \
        $((131072 + (start % 64 ? 64 : 0) + 64))
}
