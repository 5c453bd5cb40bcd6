#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# Exports of more call stacks than --max-stacks. tests/e2e/profiles.bats has a real program.
# shellcheck disable=SC2154 # bats's `run` sets output and stderr

load helpers
load browser

# Functions of one-instruction blocks, and the steps of an awk program that may call fan().
# fan(F, N) makes 2^(N+1) - 1 calls, each with a stack of its own: F calls a and b, which do the same.
program() {
    awk 'function step(what) { print "do 1", what }
    function fan(name, levels) {
        if (levels) {
            step(name "_call:call"); fan("a", levels - 1)
            step(name "_more:call"); fan("b", levels - 1)
        }
        step(name (levels ? "_ret" : "_leaf") ":return")
    }
    BEGIN {
        print "process 1 0x1000 /prog target\nmodule /prog 0"
        for (i = split("a b c main", names); i; i--) {
            print "function", names[i], "0x" i "00 0x20"
            print "code", names[i] "_call 0x" i "00 ffd0:call-indirect"
            print "code", names[i] "_leaf 0x" i "00 c3:return"
            print "code", names[i] "_more 0x" i "08 ffd0:call-indirect"
            print "code", names[i] "_ret 0x" i "10 c3:return"
        }
        '"$1"'
    }' | trace
}

# own FILE: the total, and each function's self cost.
own() {
    awk '{ n = split($1, names, ";"); self[names[n]] += $2; self["all"] += $2 }
        END { for (name in self) print name, self[name] }' "$1" | sort | paste -sd,
}

# most_lost WHOLE PRUNED: the most that any stack's inclusive cost fell. Fails if one rose.
most_lost() {
    awk '{
        n = split($1, names, ";"); stack = ""
        for (i = 1; i <= n && names[i] != "(pruned)"; i++)
            lost[stack = stack ";" names[i]] += NR == FNR ? $2 : -$2
    } END {
        for (stack in lost) { if (lost[stack] < 0) exit 1; if (lost[stack] > most) most = lost[stack] }
        print most + 0
    }' "$@"
}

promised() {
    grep -oP 'no stack lost more than \K[0-9,]+' <<<"$stderr" | tr -d ,
}

@test "stacks within the limit are all kept, in silence" {
    program 'step("enter"); fan("main", 8)'
    run -0 --separate-stderr trfilter t.gz --export folded --max-stacks 511
    said_nothing
    expect "${#lines[@]}" 511
    run -0 --separate-stderr trfilter t.gz --export folded --max-stacks 510
    said 'too many call stacks'
}

@test "pruning keeps the total and self costs, and says what it moved" {
    # Each of a and b makes calls 1,023 times, in 3 instructions, and is a leaf 1,024 times.
    program 'step("enter"); fan("main", 11)'
    local limit
    for limit in 1 10 300; do
        run -0 --separate-stderr trfilter t.gz --export folded --max-stacks $limit -o stacks
        expect "$(own stacks)" 'a 4093,all 8189,b 4093,main 3'
        (($(wc -l <stacks) <= limit + 8))
        contains "${stderr//,/}" "$(awk '/\(pruned\);[a-z]+ / { sum += $2 } END { print sum }' stacks) of 8189 "
        trfilter t.gz --export folded --max-stacks $limit | same_bytes - stacks
    done
}

@test "a stack that gains slowly, and starts late, is not pruned for ever" {
    # Each of 64 rounds adds 255 stacks. In the last 48, c calls b 20 times in another thread.
    program 'step("enter")
        for (round = 0; round < 64; round++) {
            print "thread 1"
            for (bit = 1; bit < 64; bit *= 2) step((int(round / bit) % 2 ? "a" : "b") "_call:call")
            fan("main", 7); step("leave=6 enter")
            print "thread 2"; if (round == 16) step("enter c_call:call")
            if (round >= 16) print "do 20 b_leaf:return c_more:call"
        }'
    run -0 --separate-stderr trfilter t.gz --export folded --max-stacks 2000 -o stacks
    (($(promised) < 960 / 2))
    (($(awk '$1 == "c;b" { print $2 }' stacks) >= 960 - $(promised)))
}

@test "in any order of steps, no stack loses more than the warning says" {
    local seed limit
    for seed in 1 2 3; do
        program "srand($seed)"'
            n = split("_call:call _more:call _call:call _leaf:return _ret:return _ret:return", kinds)
            for (i = 0; i < 4000; i++) {
                if (rand() < 0.05) print "thread", 1 + int(rand() * 3)
                if (rand() < 0.02) step(rand() < 0.5 ? "gap=30" : "leave=9")
                step(names[1 + int(rand() * 4)] kinds[1 + int(rand() * n)])
            }'
        trfilter t.gz --export folded --max-stacks all >whole
        for limit in 50 400; do
            run -0 --separate-stderr trfilter t.gz --export folded --max-stacks $limit -o stacks
            expect "$(own stacks)" "$(own whole)"
            lost=$(most_lost whole stacks)
            ((lost > 0 && lost <= $(promised)))
        done
    done
}

@test "stacks outside the selection take no room" {
    program 'step("enter main_call:call"); fan("a", 8); step("main_more:call c_leaf:return")'
    run -0 --separate-stderr trfilter t.gz --export folded --max-stacks 2 --function c
    expect "$output" 'main;c 1'
    said_nothing
}

@test "the page says what it pruned, and its functions stay exact" {
    program 'step("enter"); fan("main", 11)'
    run -0 --separate-stderr trfilter t.gz --export html --max-stacks 300 -o page.html
    said 'the flame graph has too many call stacks'
    expect "$(in_browser page.html <<'END'
say(/of 8,189 instructions have \(pruned\)/.test(texts('.warning')));
all('.frame').find((frame) => frame.title.startsWith('(pruned)')).click();
say(`${texts('.status').split(':')[0]} ${all('.status a').length}`);
visit('tables/functions');
say(texts('td:first-child'));
END
)" 'true
(pruned) 0
4,093; 4,093; 3'
}

@test "the page says which frames are too many to draw" {
    # Of 32,767 frames, the 16,384 leaves cost 1 each.
    program 'step("enter"); fan("main", 14)'
    run -0 --separate-stderr trfilter t.gz --export html -o page.html
    [[ $stderr != *stacks* ]]
    contains "$(in_browser page.html <<<"say(texts('.flame .hint'))")" 'Frames that cost 1 or less'
}

@test "--max-stacks takes a number or all, for an export of stacks" {
    sample calls
    trfilter t.gz --export folded --max-stacks 1M | same_bytes - <(trfilter t.gz --export folded --max-stacks ALL)
    fails 2 'from 1 up, or all' t.gz --export folded --max-stacks 0
    fails 2 'from 1 up, or all' t.gz --export folded --max-stacks many
    fails 2 'needs --export folded, pprof or html' t.gz --export callgrind --max-stacks 5
    fails 2 'needs --export folded, pprof or html' t.gz --max-stacks 5
}
