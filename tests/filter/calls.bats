#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# Call stacks, from traces that are made by hand. tests/e2e/calls.bats has real programs.
load helpers

# Functions a, b and c, each with one-instruction runs that call, jump or return.
abc() {
    {
        echo 'process 1 0x1000 /prog target'
        echo 'module /prog 0'
        local name base=1
        for name in a b c; do
            echo "function $name 0x${base}00 0x20"
            echo "code ${name}_call 0x${base}00 ffd0:call-indirect"
            echo "code ${name}_jump 0x${base}00 ffe0:jump-indirect"
            echo "code ${name}_leaf 0x${base}00 c3:return"
            echo "code ${name}_more 0x${base}08 ffd0:call-indirect"
            echo "code ${name}_ret 0x${base}10 c3:return"
            base=$((base + 1))
        done
        cat
    } | trace
}

functions() {
    rows "$1" .function,.self,.inclusive,.calls --report functions "${@:2}"
}

folded() {
    run -0 --separate-stderr trfilter t.gz --export folded "${@:2}"
    expect "${output//$'\n'/, }" "$1"
}

@test "gaps are charged to their caller, and self sums to the total" {
    sample calls
    functions '(unlogged) 87 87 3; f 21 72 3; g 18 18 6; main 8 80 1; puts@plt 3 33 3'
    rows 'main f 3 72; f puts@plt 3 33; puts@plt (unlogged) 3 30; f g 6 18' \
        .caller,.callee,.calls,.inclusive --report calls
    folded '(unlogged) 57, main 8, main;f 21, main;f;g 18, main;f;puts@plt 3, main;f;puts@plt;(unlogged) 30'
}

@test "mutual recursion counts each instruction once" {
    abc <<<'do 1 enter a_call:call b_call:call a_call:call b_leaf:return a_ret:return b_ret:return a_ret:return'
    functions 'a 4 7 2; b 3 5 2'
}

@test "a loop of tail calls keeps every caller active and the stack short" {
    abc <<'EOF'
do 1 enter
do 1000 a_jump b_jump c_jump
do 1 a_leaf:return
EOF
    functions 'a 1001 3001 1001; b 1000 3000 1000; c 1000 2999 1000'
    folded 'a 1, a;b 1, a;b;c 1000, a;b;c;a 1000, a;b;c;b 999'
}

@test "deep mutual recursion gives short stacks with the same costs" {
    abc <<'EOF'
do 1 enter
do 50000 a_call:call b_call:call
do 1 c_leaf:return
EOF
    functions 'a 50000 100001 50000; b 50000 100000 50000; c 1 1 1'
    trfilter t.gz --export folded >stacks
    expect "$(awk '{ n = split($1, f, ";"); if (n > most) most = n; self[f[n]] += $2 }
        END { print most, self["a"], self["b"], self["c"] }' stacks)" '256 50000 50000 1'
}

@test "a handler has a stack of its own, even between a call and its callee" {
    abc <<<'do 1 enter a_call:call signal a_call:call c_leaf:return a_ret gap=2 sigreturn=1 b_leaf:return a_ret:return'
    folded 'a 4, a;c 1, (unlogged) 2, a;b 1'
    functions 'a 4 6 2; (unlogged) 2 2 0; b 1 1 1; c 1 1 1'
}

@test "a function that is active in two threads is recursive in neither" {
    abc <<'EOF'
do 1 enter a_call:call b_call:call
thread 2
do 1 enter b_call:call c_leaf:return b_ret:return
thread 1
do 1 c_leaf:return b_ret:return a_ret:return
EOF
    functions 'b 4 6 2; a 2 5 1; c 2 2 2'
    functions 'b 2 3 1; c 1 1 1' --thread 2
}

@test "a return from frames that the trace never saw is no call" {
    abc <<<'do 1 c_ret b_ret leave=5 a_more:call c_leaf:return a_ret'
    functions 'a 2 3 0; c 2 2 1; b 1 1 0'
}

@test "exec forgets the stack and its handlers" {
    abc <<'EOF'
do 1 enter a_call:call b_call:call signal c_call:call
exec 0x2000 /prog
do 1 gap=4 enter b_leaf:return
EOF
    folded 'a 1, a;b 1, c 1, (unlogged) 4, b 1'
}

@test "two static functions of one name stay apart, and one file in two processes does not" {
    trace <<'EOF'
process 1 0x1000 /prog target
module /prog 0
function helper 0x100 1
function helper 0x200 1
code one 0x100 c3:return
code two 0x200 c3:return
do 2 enter one:return
do 3 enter two:return
process 2 0x2000 /prog parent=1
module /prog 0x5000
function helper 0x100 1
code moved 0x100 c3:return
do 4 enter moved:return
EOF
    rows 'helper 0x100 6; helper 0x200 3' .function,.address,.calls --report functions --cr3 all
}

@test "stripped code is named by its call target, or else by its module" {
    trace <<'EOF'
process 1 0x1000 /bin/prog target
module /bin/prog 0x5000
code start 0x100 90 e8fa000000:call
code again 0x106 ffd0:call-indirect
code direct 0x200 90 c3:return
code indirect 0x300 e9fbfeffff:jump
do 1 start:call direct:return again:call indirect direct:return
EOF
    folded '(prog) 3, (prog);prog+0x200 2, (prog);prog+0x300 1, (prog);prog+0x300;prog+0x200 2'
    gives 3 .total --function prog+0x300
}

@test "names stay one frame in folded stacks and one line in a Callgrind profile" {
    trace <<'EOF'
process 1 0x1000 /prog target
module /prog 0
function '(7) a;b\nfn=c 12' 0x100 1
code one 0x100 c3:return
do 2 enter one:return
EOF
    folded '(7) a\x3bb\x0afn=c\x2012 2'
    trfilter t.gz --export callgrind -o profile
    contains "$(callgrind_annotate profile)" '2 (100.0%)  ???:(7) a;b\x0afn=c 12 '
}

@test "pprof is not written to a terminal" {
    sample calls
    run -2 script -qec 'trfilter t.gz --export pprof' /dev/null
    contains "$output" 'name a file with -o'
}

@test "under any order of steps, folded stacks and the functions report agree" {
    local steps=({a,b,c}_{call:call,jump,leaf:return,more:call,ret,ret:return} gap=3 enter leave=2
        signal sigreturn={0,1} divert) seed i
    for seed in 1 2 3 4; do
        RANDOM=$seed
        for ((i = 0; i < 600; i++)); do
            ((RANDOM % 40)) || echo "thread $((RANDOM % 3 + 1))"
            echo "do 1 ${steps[RANDOM % ${#steps[@]}]}"
        done >steps
        abc <steps
        trfilter t.gz --export folded | awk '{
            n = split($1, names, ";"); self[names[n]] += $2; split("", seen)
            for (i = 1; i <= n; i++) if (!seen[names[i]]++) inclusive[names[i]] += $2
        } END { for (name in inclusive) print name, self[name] + 0, inclusive[name] }' | sort >stacks
        gives "$(<stacks)" 'map("\(.function) \(.self) \(.inclusive)") | sort | .[]' --report functions
        gives "$(awk '$1 == "b" { print $3 }' stacks)" .total --function b
    done
}
