#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# Call stacks that are suspended, resumed, and handed from thread to thread.
load helpers

# program < STEPS: each block is one instruction.
program() {
    {
        cat <<'EOF'
process 1 0x1000 /prog target
module /prog 0
function main 0x100 16
function task 0x200 16
function swap 0x300 16
code main 0x100 90
code main1 0x101 7500:branch
code maincall 0x103 ffd0:call-indirect
code task 0x200 90
code task1 0x201 7500:branch
code taskcall 0x203 ffd0:call-indirect
code swap 0x300 ffe0:jump-indirect
EOF
        cat
    } | trace
}

stacks() {
    run -0 --separate-stderr trfilter t.gz --export folded "${@:2}"
    expect "$(sort <<<"$output" | paste -sd,)" "$1"
}

ping_pong() {
    program <<'EOF'
do 1 main maincall:call swap suspend=1 task
do 10 task1
do 1 taskcall:call swap suspend=2 resume=1 leave=1
do 100 main1
do 1 maincall:call swap suspend=1 resume=2 leave=1
do 20 task1
EOF
}

@test "a suspended stack is charged nothing" {
    ping_pong
    rows 'main 103 105 1; task 32 33 1; swap 3 3 3' .function,.self,.inclusive,.calls --report functions
    said_nothing
    gives '33 102' '"\(.total) \(.other_threads)"' --function task
    gives 135 .total --function task --with-threads
    stacks 'task 20' --skip 118
}

@test "a timeline ends a suspended stack's calls, and starts them again" {
    ping_pong
    expect "$(trfilter t.gz --export chrome |
        jq -c '[.traceEvents[] | select(.name == "task") | [.ts, .dur]] | sort')" '[[3,13],[118,20]]'
}

@test "a stack that another thread suspended keeps its callers" {
    program <<'EOF'
do 1 main maincall:call task taskcall:call swap suspend=1 main
thread 2
do 1 swap suspend=2 resume=1 leave=1
do 7 task1
EOF
    stacks 'main;task 7,swap 1' --thread 2
}

@test "a call that turns out to start a coroutine becomes the root of its stack" {
    program <<'EOF'
do 1 main maincall:call task keep=1 suspend=1
do 5 task1
do 1 taskcall:call swap suspend=2 resume=1 main1
EOF
    stacks 'main 3,main;task 1,task 6,task;swap 1'
    rows 'task 1; main 1; swap 1' .function,.calls --report functions
}

@test "frames that could not be followed get a warning, with their share" {
    program <<'EOF'
do 1 main
do 73 main1
do 1 maincall:call suspend=1 lost
do 25 task1
EOF
    local warning='the callers of 25 instructions (25.0% of the total) may be wrong'
    stacks 'main 75,task 25'
    said "$warning"
    contains "$(trfilter t.gz --function main --format json | jq -r '.warnings[]')" "$warning"
    gives 100 .total
    said_nothing
}
