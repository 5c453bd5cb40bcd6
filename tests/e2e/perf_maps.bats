#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# Names for generated code. A loop of guest/examples/jit.c executes 2 N + 2 instructions.

load common

setup_file() {
    gcc -O2 -Wall -Wextra -Werror "$ROOT/guest/examples/jit.c" -o "$BATS_FILE_TMPDIR/jit"
}

# loops [TRFILTER_OPTION...]
loops() {
    query functions '[.[] | select(.function // "" | test("loop")) | [.function, .self]] | sort' "$@"
}

@test "a perf map names generated code" {
    run -0 trrecord --range all "$BATS_FILE_TMPDIR/jit" 'a loop [tier 1]=1000' loop2=50000
    expect_empty "$output"
    expect "$(loops)" '[["a loop [tier 1]",2002],["loop2",100002]]'
}

@test "a map of several megabytes arrives whole" {
    seq -f '%.0f 1 unused function with a long name' 100000 >filler
    # shellcheck disable=SC2016
    trrecord --range all sh -c 'cat filler >/tmp/perf-$$.map; exec "$0" loop=7' \
        "$BATS_FILE_TMPDIR/jit" 2>/dev/null
    expect "$(loops)" '[["loop",16]]'
}

@test "each process has its own map, though the addresses are the same" {
    # shellcheck disable=SC2016
    script='"$0" loop1=100; exec "$0" loop2=200'
    trrecord --range all --children sh -c "$script" "$BATS_FILE_TMPDIR/jit"
    expect "$(loops --cr3 all)" '[["loop1",202],["loop2",402]]'
    trrecord --range all sh -c "$script" "$BATS_FILE_TMPDIR/jit" 2>/dev/null
    expect "$(loops)" '[["loop2",402]]'
}

@test "node's compiled JavaScript has names" {
    cat >hot.js <<'SCRIPT'
function hotLoop(n) { let x = 0; for (let i = 0; i < n; i++) x = (x * 31 + i) | 0; return x; }
console.log(hotLoop(1000000));
SCRIPT
    expect "$(trrecord --range all node --perf-basic-prof hot.js)" "$(node hot.js)"
    # Each pass takes at least a multiplication, an addition and a branch.
    expect "$(query functions '[.[] | select(.function // "" | test("hotLoop")) | .self] | add > 3e6')" true
}
