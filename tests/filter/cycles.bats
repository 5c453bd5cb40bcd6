#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# Misses, mispredictions and cycles in the reports. A line's first use misses at both levels, which
# costs 110 cycles, and a misprediction costs 10.
# shellcheck disable=SC2154 # bats's `run` sets output and stderr

load helpers
load elf

# main calls a stub through a pointer, and the stub jumps to load. STEPS are what `do` takes.
caller() {
    trace <<END
fact mem 1
process 1 0x1000 /p target
module /p 0
function main 0x1000 0x40
function load 0x2000 0x40
stub load@plt 0x3010 0x10
code ask 0x1000 ffd0:call-indirect
code again 0x1002 90 ebfb:jump
code nop 0x1010 90:mark
code stub 0x3010 ffe0:jump-indirect
code load 0x2000 488b07 c3:return
access load 0 r 8 0x10000 stride=${STRIDE:-64}
mark in begin work
mark out end work
$(printf 'do %s\n' "$@")
END
}

CALL='ask:call stub load:return again'

@test "cycles are instructions, misses and mispredictions by their weights" {
    caller "4 $CALL"
    # 24 instructions, 3 lines of code and 4 of data, and the first pass of two indirect branches.
    gives $((24 + 7 * 110 + 2 * 10)) .cycles --cycles
    said_nothing
    gives $((2 * 24 + 7 * 10 + 7 * 3 + 2 * 10)) .cycles --weights ' ir = 2,LLm=3'
    gives $((24 + 4 * 5 + 3 * 10 + 4 + 2 * 10)) .cycles --weights LLm=0 --weights D1mr=5,Dr=1
    gives '--I1 32768,8,64 --D1 1024,2,64 --LL 8388608,16,64 --weights Ir=1,Bcm=7,Bim=7' \
        .cycle_model --report summary --D1 1K,2,64 --weights L1m=0,LLm=0,Bm=7
    rows '8 2 814' .Bi,.Bim,.cycles --cache-by total
    gives '[null,null]' '[.cycles, .cycle_model]'
}

@test "a function has its own cycles and its callees', though a stub's frame ends before its target shows" {
    caller "4 $CALL"
    rows 'load 558 558; main 132 814; load@plt 124 124' .function,.cycles,.inclusive_cycles \
        --report functions --cycles
    gives false '.[0] | has("cycles")' --report functions
}

@test "recursion counts once, and a branch is judged when its own thread goes on" {
    trace <<'END'
fact mem 1
process 1 0x1000 /p target
module /p 0
function down 0x1000 0x40
function other 0x2000 0x40
code deeper 0x1000 ffd0:call-indirect
code back 0x1002 c3:return
code other 0x2000 90
do 1 deeper:call
thread 2
do 1 other
thread 1
do 2 deeper:call
do 3 back:return
END
    # The first call and the last go elsewhere than the one before.
    rows 'down 136 136; other 111 111' .function,.cycles,.inclusive_cycles --report functions --cycles
}

@test "a selection costs what its row says, since caches see the rest too, but a window starts cold" {
    STRIDE=0 caller "1 $CALL" "2 in:nop $CALL out:nop"
    rows 'work 12 12' .region,.instructions,.cycles --report regions --cycles
    gives 12 .cycles --region work --cycles
    gives $((6 + 2 * 110)) .cycles --function load --cycles
    gives $((6 + 4 * 110 + 2 * 10)) .cycles --skip 7 --limit 6 --cycles
}

@test "regions are ranked by their cycles" {
    caller "1 in:nop $CALL out:nop"
    # The first mark has fetched main's line.
    rows "work $((6 + 3 * 110 + 2 * 10))" .region,.cycles --report regions --cycles
    said_nothing
}

@test "unlogged code costs only its instructions, with a warning where that matters" {
    caller "100 $CALL" '1 gap=5'
    gives $((605 + 103 * 110 + 20)) .cycles --cycles
    said_nothing
    caller "100 $CALL" '1 gap=5 reps=4096'
    gives 1 '.warnings | length' --cycles
    said 'too low: 5 of 605 instructions ran unlogged, with 4,096 REP iterations; record with'
    caller "1000 $CALL" '1 in:nop gap=20 out:nop'
    rows 'work 20' .region,.cycles --report regions --cycles
    said "the cycles of region 'work' are too low"
    gives '20 null' '.[] | select(.file == "(unlogged)") | "\(.cycles) \(.D1mr)"' --report lines
}

@test "the Callgrind export has Callgrind's events, on calls too" {
    caller "4 $CALL" '1 gap=3'
    trfilter t.gz --export callgrind -o out
    expect "$(grep ^events: out)" 'events: Ir Dr Dw I1mr D1mr D1mw ILmr DLmr DLmw Bc Bcm Bi Bim cycles'
    expect "$(grep ^totals: out)" 'totals: 27 4 0 3 4 0 3 4 0 0 0 8 2 817'
    expect "$(grep -A1 '^calls=4' out | grep ^0x | sort)" \
        "$(printf '%s\n' '0x1000 0 4 0 0 1 0 0 1 0 0 0 0 4 1 124' '0x1000 0 8 4 0 1 4 0 1 4 0 0 0 0 0 558')"
    contains "$(trfilter t.gz --export callgrind --no-cycles)" $'events: Ir\nsummary: 27\n'
}

@test "lines and listings have misses when the trace has accesses" {
    build countdown -g -nostdlib -static countdown.s
    trace <<END
fact mem 1
$(describe countdown)
function _start 0x401000 0x16
code first 0x401000 b90a000000
code loop 0x401005 ffc9 75fc:branch
access loop 0 w 4 0x8000 stride=32
do 1 first
do 9 loop:taken
do 1 loop
END
    # Each taken branch has a new history, and so a counter that says not taken.
    rows '10 5 5 0 560; 10 0 0 9 100; 1 0 1 0 111' .instructions,.D1mw,.LLm,.Bcm,.cycles --report lines
    rows '560; 111; 100' .cycles --report lines --cycles
    gives '[111,560,100,0]' 'map(.cycles)[:4]' --annotate _start
    gives '[111,560,100]' 'map(.cycles | select(. > 0))' --annotate countdown.s
    gives false '.[0] | has("cycles")' --annotate _start --no-cycles
    expect "$(trfilter t.gz --report lines --top 1 | awk 'NR == 1 { $1 = $1; print }')" \
        'instructions share cycles L1m LLm Bm line file module'
    contains "$(trfilter t.gz --report lines --format csv)" 'instructions,line,file,module,cycles,'
}

@test "cycles that cannot be had are refused" {
    sample loop
    fails 1 'record with trrecord --mem' t.gz --cycles
    fails 2 'mix has no cycles' t.gz --report mix --D1 1K,2,64
    fails 2 'not with --inlines' t.gz --inlines --cycles
    fails 2 'another option asks for' t.gz --no-cycles --weights Ir=2
    fails 2 "nothing is named 'L2m'" t.gz --weights L2m=5
    fails 2 'a whole number' t.gz --weights Ir=0.25
    fails 2 'a whole number' t.gz --weights Ir=1M
    fails 2 'expected NAME=N' t.gz --weights ''
}
