#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# --skip passes over chunks, and learns from their outlines which calls and regions are open.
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

@test "a loop through a function's nameless cold part is passed over" {
    program <<'EOF'
do 1 main
do 10 main1 cold
chunk
do 10 cold main1
chunk
do 4 main1
EOF
    spoil_paths t.gz 2
    stacks 'main 3' --skip 42
}

@test "a loop of tail calls is replayed from its chunk, for as long as its frame lasts" {
    local steps='do 1 main maincall:call f
chunk
do 3 g f
chunk
do 2 g1
chunk
do 2 g1
do 1 gret:return main1
chunk
do 3 main1'
    program <<<"$steps"
    spoil_paths t.gz 1
    stacks 'main 4,main;f;g 2' --skip 12
    program <<<"$steps"
    spoil_paths t.gz 4
    fails 1 offset t.gz --skip 12 --report functions
    stacks 'main 2' --skip 16
}

@test "a region that began in a chunk that is not read" {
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
    spoil_paths t.gz 2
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

@test "at every chunk of random traces, a seek finds the stacks of a whole replay" {
    local seed
    for seed in 4 18 20 27 33 35; do
        perl "$BATS_TEST_DIRNAME/../tools/wander.pl" $seed | trace
        seekcheck t.gz >>seeks
    done
    awk '{ nseeks += $1; nchunks += $2 } END { exit !(nseeks > nchunks / 2) }' seeks
}

@test "a seek doubts the loops that change a chain in rare ways" {
    local steps
    for steps in 'innercall:call inner main1 g inner g|leave=1|gap=5' \
        'maincall:call stub lazy stub|g|g1' 'before spill before|before'; do
        program <<EOF
code innercall 0x106 e800000000:call
code inner 0x10b 90
stub g@plt 0x500 16
code stub 0x500 ff2500000000:jump-indirect
code lazy 0x506 6800000000 e900000000:jump
function before 0x1fe 2
code before 0x1fe 90
code spill 0x1ff 90 90
do 1 main
chunk
do 1 ${steps//|/$'\nchunk\ndo 1 '}
EOF
        seekcheck t.gz
    done
}

@test "in random traces, a seek finds the regions of a whole replay" {
    local seed skip view
    for seed in 1 2 10 11; do
        perl "$BATS_TEST_DIRNAME/../tools/wander.pl" $seed | trace
        for skip in 300 600; do
            for view in --report=regions --export=chrome --report=events '--region=a --report=events'; do
                read -ra view <<<"$view --skip $skip --limit 150"
                run -0 trfilter t.gz "${view[@]}" --verify
                expect "$(trfilter t.gz "${view[@]}" 2>&1)" "$output"
            done
        done
    done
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
