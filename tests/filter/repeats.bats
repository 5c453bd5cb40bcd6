#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# A walk counts a repeated path without going through it again. --verify takes every step.
load helpers

# agree SEEDS VIEW...: each view of each random trace is the same both ways.
agree() {
    local seed view words
    for seed in $1; do
        perl "$BATS_TEST_DIRNAME/../tools/wander.pl" "$seed" "${unique_paths-0}" | trace
        for view in "${@:2}"; do
            read -ra words <<<"$view"
            run -0 trfilter t.gz "${words[@]}" --verify
            expect "$(trfilter t.gz "${words[@]}" 2>&1)" "$output"
        done
    done
}

@test "in random traces, repeats give the call stacks of a whole replay" {
    agree '4 5 18 27 35' '--report functions --top all' '--report calls --top all --function g' \
        '--export folded --skip 700 --limit 2000' '--export callgrind' \
        '--export folded --thread 1' '--report functions --region b'
}

@test "in random traces, a memo that has stopped paying gives way to spans" {
    unique_paths=6000 agree '2 4 5 27' '--report calls --top all' '--report calls --top all --function g' \
        '--report functions --top all --skip 700 --limit 2000' '--export callgrind --skip 1500'
}

@test "in random traces, repeats give the counts of a whole replay" {
    agree '2 7 20 33' '--report blocks --top all --function f' '--format json --function lib' \
        '--report blocks --top all --module prog --skip 500' '--format json --region b --limit 2500'
}

@test "in random traces, outlines give the call stacks of a whole replay" {
    agree '3 4 6 13 18 27' '--export folded --limit 300 --skip '{400,1100,1800}
}

@test "in random traces, a window has the regions of a whole replay" {
    agree '1 2 10 11' {--report=regions,--export=chrome,--report=events}' --skip 900 --limit 600' \
        '--region=a --report=events --skip 300'
}

@test "Callgrind's export lists calls in one order, whichever frame ends first" {
    trace <<'EOF'
process 1 0x1000 /prog target
module /prog 0
function f 0x100 16
function g 0x200 16
code in_f 0x100 90 ebfd:jump
code in_g 0x200 90 ebfd:jump
do 1 in_f
thread 2
do 1000 in_g
thread 1
do 1 in_f
EOF
    run -0 trfilter t.gz --export callgrind --skip 100 --verify
    expect "$(trfilter t.gz --export callgrind --skip 100 2>&1)" "$output"
}

@test "repeats add up, in recursion too deep to remember and across a change of thread" {
    trace <<'EOF'
process 1 0x1000 /prog target
module /prog 0
function main 0x100 16
function f 0x200 16
code main 0x100 90 ffd0:call-indirect
code again 0x103 ebfb:jump
code down 0x200 90 ffd0:call-indirect
code up 0x203 c3:return
code leaf 0x200 90 c3:return
do 1000 main:call leaf:return again
do 1 main:call
do 5000 down:call
do 1 leaf:return
do 5000 up:return
do 1 again
thread 2
do 1000 main:call leaf:return again
EOF
    local f=$((2 * 2001 + 3 * 5000)) main=$((3 * 2001))
    rows "f $f $f 7001; main $main $((main + f)) 2" .function,.self,.inclusive,.calls --report functions
    gives 2000 .total --function f --thread 2
}
