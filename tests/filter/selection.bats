#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
load helpers

# selects 'LOGGED UNLOGGED' OPTION...: by the summary, and by the call stacks too.
selects() {
    gives "$1" '"\(.instructions) \(.unlogged)"' "${@:2}"
    gives $((${1/ /+})) 'map(.self) | add' --report functions "${@:2}"
}

@test "--function takes callees, logged or not, and their REP iterations" {
    sample calls
    selects '42 30' --function f
    selects '3 30' --function puts
    selects '21 30' --function g --function puts@plt
    gives 600 .rep_iterations --function g
    gives 0 .rep_iterations --function puts
    rows 'g 6' .function,.calls --report functions --function g
    rows 'f g' .caller,.callee --report calls --function g
}

@test "--function finds C++ names, clones and aliases as people type them" {
    trace <<'EOF'
process 1 0x1000 /prog target
module /prog 0
function _ZN2ns4sortIiEEvPT_ 0x100 1
function _ZN2ns4sortEv 0x200 1
function _ZZN2ns4sortEvENKUlvE_clEv 0x300 1
function work.constprop.0 0x400 1
function workers 0x500 1
function other_name 0x500
code template 0x100 c3:return
code plain 0x200 c3:return
code lambda 0x300 c3:return
code clone 0x400 c3:return
code workers 0x500 c3:return
do 1 enter template:return
do 10 enter plain:return
do 100 enter lambda:return
do 1000 enter clone:return
do 5 enter workers:return
EOF
    gives 11 .total --function ns::sort
    gives 10 .total --function 'ns::sort()'
    gives 1 .total --function _ZN2ns4sortIiEEvPT_
    gives 1000 .total --function ' work '
    gives 5 .total --function other_name
}

@test "a pattern takes every function that fits, and the stubs of those that are unlogged" {
    sample calls
    selects '42 30' --function 'f*'
    selects '3 30' --function '*uts'
    gives "$(trfilter t.gz --function main --format json | jq .total)" .total --function 'm*n'
    trace <<'EOF'
process 1 0x1000 /prog target
module /prog 0
function strip 0x100 1
stub strip@plt 0x200 1
stub strlen@plt 0x300 1
code own 0x100 c3:return
code logged 0x200 c3:return
code unlogged 0x300 c3:return
do 1 enter own:return
do 10 enter logged:return
do 100 enter unlogged:return
EOF
    gives 101 .total --function 'str*'
    fails 1 "no function named 'x*' ran" t.gz --function 'x*'
}

@test "--module and --range take logged code only, and cut runs" {
    sample calls
    selects '18 0' --module libg
    selects '50 0' --module G --module prog
    selects '32 0' --range text
    selects '50 87' --range all
    selects '6 0' --range 0x301-0x303
    selects '6 0' --range 70301..70303
    selects '24 0' --function f --module prog
    selects '3 0' --module prog --range 0-0x100 --range libg.so.1
}

@test "a name that matches nothing gets near names" {
    sample calls
    fails 1 "no function named 'Mian' ran; did you mean main?" t.gz --function Mian
    fails 1 'did you mean puts@plt?' t.gz --function put
    fails 1 'inlined, unlogged or stripped' t.gz --function nothing_like_it
    fails 1 'did you mean libg.so.1?' t.gz --module libq
    fails 1 'did you mean .Lagain?' t.gz --from .Lagian
    fails 1 'no code in 0x900-0x901' t.gz --range 0x900-0x901
    fails 2 'must end above its start' t.gz --range 0x9-0x1
    fails 2 'needs a name' t.gz --function ''
}

@test "--skip and --limit cut runs and gaps at any instruction" {
    sample calls
    selects '0 50' --limit 50
    selects '3 1' --skip 49 --limit 4
    selects '0 3' --skip 66 --limit 3
    selects '1 7' --skip 129
    selects '50 87' --skip 0 --limit 1e9
    selects '50 86' --skip 1 --limit 18446744073709551615
    rows '1 2 g+0x1; 1 1 f+0x3' .count,.length,.symbol --report blocks --skip 55 --limit 3
    rows 'g 2 2 0; f 1 3 0; main 0 3 0' .function,.self,.inclusive,.calls --report functions \
        --skip 55 --limit 3
    fails 2 'from 1 up' t.gz --limit 0
    fails 2 'expected a number' t.gz --skip -1
}

@test "windows that tile the run add up to it" {
    sample calls
    local skip
    for ((skip = 0; skip < 137; skip += 11)); do
        trfilter t.gz --skip $skip --limit 11 --export folded
    done | awk '{ sum[$1] += $2 } END { for (stack in sum) print stack, sum[stack] }' | sort >tiled
    expect "$(<tiled)" "$(trfilter t.gz --export folded | sort)"
}

@test "an empty selection is said" {
    sample calls
    gives 0 .total --skip 137
    said 'the selection holds no instructions'
    gives_empty '[]' . --skip 137 --report functions
    said 'the selection holds no instructions'
}

@test "--from and --to take labels, symbols and addresses, with occurrences" {
    sample loop
    selects '50 0' --from .L3:10 --to .L3:20
    selects '5 0' --from .L2 --to .L2
    selects '3 0' --from 0x1016:7 --to main+0x1f
    selects '6 80' --to 5655601f
    selects '3 9' --from loop+0x1028
    selects '10 0' --from .L3:1 --to .L3:1,000 --skip 100 --limit 10
}

@test "a landmark that is missed, out of order or ambiguous is named" {
    sample loop
    fails 1 "'.Lnever' was never reached" t.gz --from .Lnever
    fails 1 'no occurrence 1001: it was reached 1000 times' t.gz --to .L3:1001
    fails 1 '--to comes before --from' t.gz --from .L3:5 --to .L3:4
    fails 2 'occurrences count from 1' t.gz --from .L3:0
    gives 5014 .total --from .L2 --to main
    said "'main' was not reached after the selection's start"
    trace <<'EOF'
process 1 0x1000 /prog target
module /prog 0 dots
function a 0x100 2
label .L2 0x101
function b 0x200 2
label .L2 0x201
code a 0x100 90 c3:return
code b 0x200 90 c3:return
do 1 a b
EOF
    fails 1 'prog+0x101 (a+0x1), prog+0x201 (b+0x1)' t.gz --from .L2
    gives 1 .total --from prog+0x201
}

@test "each process numbers its own instructions" {
    sample family
    gives 15 .total --cr3 all --skip 2 --limit 5
    gives 3 .total --thread 2 --limit 18
}
