#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2154 # bats's `run` sets output and stderr

load helpers
load elf

# side FILE LINE...: a run of one program. A LINE that starts with a digit is what `do` takes.
side() {
    {
        cat <<END
${FACT:+fact $FACT}
process 1000 0x1000 ${PROGRAM:-/p} target
module ${PROGRAM:-/p} ${BIAS:-0} sha256=$(printf '%064d' "${BUILD:-1}")
function main 0x100 0x40
function work 0x200 0x40
function other 0x300 0x40
code ask 0x100 ffd0:call-indirect
code tail 0x102 90 ${LAST:-90}
code nop 0x110 90:mark
code loop 0x200 90 90 75fc:branch
code head 0x200 90
code rest 0x201 90 75fc:branch
code out 0x204 c3:return
code other 0x300 c3:return
mark in begin hot
mark end end hot
END
        printf '%s\n' "${@:2}" | sed 's/^[0-9]/do &/'
    } | mktrace >"$1"
}

new() {
    side t.gz "$@"
}

old() {
    side old.gz "$@"
}

# finds EXPECTED KEYS OPTION...: and the same when every step is compared.
finds() {
    gives "$1" "[$2] | map(tostring) | join(\" \")" --diverge old.gz "${@:3}"
    expect "$output" "$(trfilter t.gz --diverge old.gz --format json --verify "${@:3}" 2>/dev/null)"
}

STACKS='(.new, .old | .stack | map(.function) | join("<"))'

@test "a branch that goes another way is found with its line, and where each run went" {
    run_countdown
    mktrace >old.gz <<END
$(describe countdown)
function _start 0x401000 0x16
code first 0x401000 b90a000000
code loop 0x401005 ffc9 75fc:branch
do 1 first
do 11 loop:taken
END
    finds 'true branch 21 0x401007 8 false 9 true 7' \
        .diverged,.kind,.at,.branch.address,.branch.line,.new.taken,.new.next.line,.old.taken,.old.next.line
    said_nothing
    run -0 trfilter t.gz --diverge old.gz
    contains "$output" 'diverge at instruction 21: a branch'
    contains "$output" 'countdown.s:8  jnz again'
    contains "$output" 'thread 1 at 21, not taken'
    contains "$(trfilter t.gz --diverge old.gz --format csv)" $'\nold,branch,21,1,1,true,0,0x401007,'
}

@test "neither load addresses, nor a file's name, nor how blocks were cut are a difference" {
    new '1 gap=5 ask:call' '200000 loop:taken' '1 loop out:return'
    PROGRAM=/copy BIAS=0x7000 old '1 gap=2 gap=3 ask:call' '100001 head rest:taken' chunk \
        '99999 loop:taken' '1 loop out:return'
    finds 'false null null' .diverged,.at,.kind
    run -0 --separate-stderr trfilter t.gz --diverge old.gz
    expect "$output" 'The runs do not diverge.'
    said 'the execution digests differ'
}

@test "a late difference is found exactly, on either side of a checkpoint" {
    # 87,381 passes and the call are 262,144 instructions.
    for passes in 87380 87381 87382 300000; do
        new '1 ask:call' "$((passes - 1)) loop:taken" '1 loop out:return tail'
        old '1 ask:call' '400000 loop:taken'
        finds "$((1 + 3 * passes)) 0x202 work<main work<main" ".at,.branch.address,$STACKS"
    done
}

@test "each run has its own stack" {
    new '1 ask:call loop out:return'
    old '1 ask:call other:return'
    finds 'branch 1 null work<main other<main' ".kind,.at,.new.taken,$STACKS"
}

@test "unlogged code that differs is placed at its start, and can be passed over" {
    new '1 ask:call gap=2000000 leave=1 tail ask:call loop:taken loop'
    old '1 ask:call gap=2000005 leave=1 tail ask:call loop out:return'
    finds 'unlogged 1 0x100 2000000 2000005 0x102 (unlogged)<main (unlogged)<main' \
        ".kind,.at,.branch.address,.new.unlogged,.old.unlogged,.new.next.address,$STACKS"
    finds 'branch 2000007 2000012' .kind,.at,.old.at --range text
    new '1 tail gap=7'
    old '1 tail gap=9'
    finds 'unlogged 2 7 9' .kind,.at,.new.unlogged,.old.unlogged
}

@test "one run may be the start of the other" {
    new '1 ask:call' '5 loop:taken' 'end 0 incomplete'
    old '1 ask:call' '6 loop:taken'
    finds 'end 16 null 0x200 work<main work<main' ".kind,.at,.new.next,.old.next.address,$STACKS"
    said 'the trace is incomplete'
    run -0 --separate-stderr trfilter old.gz --diverge t.gz --format json
    expect "$(jq -c '[.kind, .at, .old.next]' <<<"$output")" '["end",16,null]'
    said 'old: the trace is incomplete'
}

@test "threads are compared with their partners, however they took turns" {
    new '1 tail' 'thread 8' '100000 loop:taken' 'thread 9' '1 other' 'thread 1000' '1 tail'
    old '2 tail' 'thread 9' '1 other' 'thread 8' '100000 loop:taken'
    finds false .diverged
    old '1 tail' 'thread 9' '1 other' 'thread 1000' '1 ask' 'thread 8' '99998 loop:taken' '1 loop out'
    finds '299999 2 3 300001' .at,.new.thread,.old.thread,.old.at
    finds 'other 300003 3' .kind,.at,.old.at --thread 1
    finds '299999 2 3' .at,.new.thread,.old.thread --thread 2
    old '2 tail' 'thread 8' '100000 loop:taken'
    finds 'end 300002 3 null' .kind,.at,.new.thread,.old.thread
    fails 1 "old.gz: it has no partner for the other run's thread 3" t.gz --diverge old.gz --thread 3
}

@test "long threads that took other turns give the difference that the new run reaches first" {
    new '1 tail' 'thread 8' '300000 loop:taken' 'thread 9' '400000 loop:taken' '1 loop' \
        'thread 8' '1 in:nop loop' 'thread 1000' '1 tail'
    local start=('2 tail' 'thread 9' '100 loop:taken' 'thread 8' '300000 loop:taken')
    old "${start[@]}" '1 in:nop loop' 'thread 9' '399900 loop:taken' '1 loop'
    finds false .diverged
    old "${start[@]}" '1 in:nop other' 'thread 9' '399900 loop:taken' '1 other'
    finds "$((2 + 3 * 700000)) 3 $((4 + 3 * 700000 + 2)) 2" .at,.new.thread,.old.at,.old.thread
    old "${start[@]}" '1 in:nop other' 'thread 9' '399900 loop:taken' '1 loop out'
    finds "$((2 + 3 * 700001 + 1)) 2" .at,.new.thread
}

@test "another thread's turn does not hide a branch, and unselected code is none" {
    new '1 loop:taken' 'thread 8' '1 other' 'thread 1000' '1 loop'
    old '1 loop out' 'thread 8' '1 other'
    finds 'branch 4 3' .kind,.at,.old.at
    new '1 other:return gap=4 tail' 'thread 8' '1 other'
    old '1 other:return gap=4 loop' 'thread 8' '1 other'
    finds 'other 5' .kind,.at --range text
}

@test "other processes count only when they are selected" {
    new '1 tail' 'process 8 0x2000 /p parent=1' '1 loop:taken loop'
    old '1 tail' 'process 8 0x2000 /p parent=1' '1 loop out'
    finds false .diverged
    finds '3 2' .at,.new.space --cr3 all
    finds '3 2' .at,.new.space --space 2
    contains "$(trfilter t.gz --diverge old.gz --cr3 all)" 'space 2 (p), thread 2 at 3, taken'
}

@test "children are paired in the order of their birth, whichever ran first" {
    local first=('process 8 0x2000 /q parent=1' '1 tail') second=('process 9 0x3000 /r parent=1' '1 other')
    new '1 tail' "${first[@]}" "${second[@]}"
    old '1 tail' "${second[@]}" "${first[@]}"
    finds false .diverged --cr3 all
    finds false .diverged --space 2
    old '1 tail'
    finds 'end 0 q null' .kind,.at,.new.program,.old.space --cr3 all
}

@test "a selection leaves earlier differences out" {
    new '1 tail in:nop ask:call' '200000 loop:taken' '1 loop out:return end:nop'
    old '3 tail' '1 in:nop ask:call' '200001 loop:taken' '1 loop out:return end:nop'
    finds 2 .at
    for selection in '--function work' '--region hot' '--from work' '--range 0x200-0x240'; do
        # shellcheck disable=SC2086 # several words
        finds '600007 600011' .at,.old.at $selection
    done
    finds false .diverged --limit 2
    finds 'start 2 null' .kind,.at,.branch --skip 2
}

@test "a signal and rewritten code are told from a branch" {
    new '1 ask:call loop:taken loop'
    old '1 ask:call loop:taken signal other'
    finds 'other 4 null' .kind,.at,.old.taken
    new '1 tail'
    BUILD=2 LAST=f8 old '1 tail'
    finds 'code 1 clc' .kind,.at,.old.next.disassembly
    said 'different builds of p'
}

@test "equal instructions with other REP iterations get a warning" {
    new '1 tail reps=5'
    old '1 tail reps=6'
    finds 'false 1' '.diverged,(.warnings | length)'
    said 'REP iterations differ (new 5, old 6)'
}

@test "what cannot be compared is refused" {
    new '1 tail'
    PROGRAM=/q BUILD=2 old '1 tail'
    fails 1 'not of p and q' t.gz --diverge old.gz
    FACT='range all' old '1 tail'
    fails 1 'logged different code' t.gz --diverge old.gz
    finds false .diverged --range text
    fails 1 'missing.gz' t.gz --diverge missing.gz
    fails 2 'not both' t.gz --diverge old.gz --report lines
    fails 2 'diverge' t.gz --diverge old.gz --diff old.gz
    fails 2 'standard input' - --diverge -
    fails 2 'old.gz' t.gz --diverge old.gz -o old.gz
}
