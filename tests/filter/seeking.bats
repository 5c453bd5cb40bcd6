#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# --skip passes over chunks, and learns from their outlines which calls are open.
load helpers
load ../spoil

# program < STEPS: each run is one instruction. `cold` has no name.
program() {
    {
        cat <<'EOF'
process 1 0x1000 /prog target
module /prog 0
function main 0x100 16
function f 0x200 16
function g 0x300 16
code main 0x100 90
code main1 0x101 7500:branch
code maincall 0x103 ffd0:call-indirect
code f 0x200 90
code f1 0x201 7500:branch
code fcall 0x203 ffd0:call-indirect
code g 0x300 90
code g1 0x301 7500:branch
code gret 0x303 c3:return
code cold 0x900 eb00:jump
mark begin begin r
mark end end r
EOF
        cat
    } | trace
}

stacks() {
    expect "$(trfilter t.gz --export folded "${@:2}" | sort | paste -sd,)" "$1"
}

@test "calls, tail calls and handlers that began in chunks that are not read" {
    program <<'EOF'
do 1 main
do 9 main1 maincall:call g gret:return
do 1 main1 f
chunk
do 20 f1 signal g1 sigreturn=1
do 1 fcall:call g
chunk
do 1 signal f
thread 2
do 1 g
chunk
thread 1
do 5 f1
do 1 sigreturn=1 g1 gret:return f1
thread 2
do 3 g1
EOF
    spoil_paths t.gz 3
    stacks 'f 4,g 3,main;f 1,main;f;g 2' --skip 84
    rows 'f 5 7 0; g 5 5 0; main 0 3 0' .function,.self,.inclusive,.calls --skip 84 --report functions
    gives 3 .total --skip 84 --function main
    expect "$(trfilter t.gz --skip 84 --thread 1 --export chrome |
        jq -c '[.traceEvents[] | select(.name == "main") | .ts, .dur]')" '[84,10]'
}

@test "a long loop is passed over, unless call sites are wanted" {
    program <<'EOF'
do 1 main
do 100 main1 maincall:call g gret:return
chunk
do 100 main1
chunk
do 4 main1
EOF
    spoil_paths t.gz 2
    stacks 'main 3' --skip 502
    fails 1 offset t.gz --skip 502 --export callgrind
}

@test "a chunk is decoded when its outline may hide a tail call" {
    local steps='do 1 main maincall:call f
chunk
do 100 f1
do 1 g
do 100 g1
chunk
do 100 g1
chunk
do 5 g1'
    program <<<"$steps"
    spoil_paths t.gz 1
    stacks 'main;f;g 3' --skip 306
    program <<<"$steps"
    spoil_paths t.gz 2
    fails 1 offset t.gz --skip 306 --report functions
    gives 3 .total --skip 306
}

@test "a region that began in an earlier chunk" {
    program <<'EOF'
do 1 main begin begin
do 50 begin main1 end
chunk
do 1 end
chunk
do 10 main1
do 1 end main1
do 2 begin main1 main1 end
EOF
    gives 13 .total --skip 155 --region r
    rows 'r 3 13' .region,.entries,.instructions --skip 155 --report regions
    said_nothing
    run -0 trfilter t.gz --skip 155
    contains "$output" main
}

@test "a Callgrind region that ended before the window has no entry in it" {
    program <<'EOF'
mark start start
mark stop stop
do 1 main
thread 2
do 1 start stop main1 start main1 main1 stop
EOF
    rows '1 2' .entries,.instructions --skip 4 --report regions
}

@test "a mark just before the window is not in it" {
    program <<'EOF'
mark say event
do 1 main say=early main1 main1 say=late main1
EOF
    rows 'early; late' .value --report events --skip 1
    local skip
    for skip in 2 3 4; do
        rows late .value --report events --skip $skip
    done
    gives_empty '[]' . --report events --skip 5
}
