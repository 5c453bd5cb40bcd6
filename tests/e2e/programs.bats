#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# Real programs of each kind, as users run them.

load common

@test "labels.S: .L3, .L2 and main have their known counts" {
    gcc -m32 -Wa,-L "$ROOT/tests/workloads/labels.S" -o labels
    trrecord ./labels
    expect "$(query labels 'map(select(.label | startswith(".L")) | [.label, .count])')" \
        '[[".L2",5000001],[".L3",5000000]]'
    expect "$(query insns 'map(select(.symbol // "" | test("^main($|\\+)")) | .count) | add')" 25000011
}

@test "without .L labels, the report says how to keep them and shows blocks" {
    gcc -m32 "$ROOT/tests/workloads/labels.S" -o labels
    trrecord ./labels
    run -0 trfilter trace.gz --report labels
    [[ $output = *-Wa,-L* && $output = *5,000,001* ]]
}

@test "static, dynamic, PIE, stripped and 32-bit programs run, and the range does not change the total" {
    gcc -O2 "$ROOT/tests/workloads/qsort.c" -o native
    for flags in -static -static-pie -no-pie -pie -s -m32 '-m32 -static'; do
        echo "flags: $flags"
        # shellcheck disable=SC2086
        gcc -O2 $flags "$ROOT/tests/workloads/qsort.c" -o program
        expect "$(trrecord --range all ./program 500)" "$(./native 500)"
        all=$(query summary .instructions)
        trrecord ./program 500
        expect "$(query summary '[.total, .instructions > 1000]')" "[$all,true]"
    done
}

# same_as_native COMMAND...: with the file "text" as standard input
same_as_native() {
    LC_ALL=C "$@" <text >native
    trrecord --env LC_ALL=C --range all "$@" <text >guest
    same_bytes native guest
    all=$(query summary .instructions)
    trrecord --env LC_ALL=C "$@" <text >guest
    expect "$(query summary .total)" "$all"
}

@test "gzip, sort and perl give their native output" {
    seq 3000 | rev >text
    # shellcheck disable=SC2016
    printf '%s\n' 'my %n; $n{length $_}++ while <STDIN>; print "$_ $n{$_}\n" for sort keys %n;' >script.pl
    same_as_native gzip -nc text
    same_as_native sort
    same_as_native perl script.pl
}

@test "a python3 script runs, and its interpreter is the text" {
    printf '#!/usr/bin/python3\nprint(sum(n * n for n in range(1000)))\n' >script.py
    chmod +x script.py
    expect "$(trrecord ./script.py)" 332833500
    [[ $(query insns 'map(.module) | unique | .[]') = python3* ]]
}

@test "a node script runs" {
    [ -z "${TR_BIN:-}" ] || skip "too slow under the sanitizers"
    echo 'let s = 0; for (let n = 0; n < 100000; n++) s += n; console.log(s);' >script.js
    expect "$(trrecord --range all node script.js)" 4999950000
    expect "$(query summary '[.complete, .unlogged]' --verify)" '[true,0]'
    expect_empty "$(show switches)"
}

@test "a 32-bit program keeps its stack when it sleeps beside a busy child" {
    cat >sleeper.c <<'END'
#include <signal.h>
#include <unistd.h>
int main(void) { int pid = fork(); while (!pid) {} usleep(10000); return kill(pid, SIGKILL); }
END
    gcc -m32 sleeper.c -o sleeper
    trrecord --children ./sleeper
}

@test "C++ names are demangled, and the trace outlives the program" {
    cat >thrower.cc <<'END'
namespace shop { int total(int n) { if (n > 2) throw n; return total(n + 1); } }
int main() { try { shop::total(0); } catch (int n) { return n; } }
END
    g++ -O0 thrower.cc -o thrower
    run -3 trrecord ./thrower
    rm thrower
    gzip -t trace.gz
    expect "$(query insns 'map(select(.symbol == "shop::total(int)") | .count)')" '[4]'
}

@test "a library loaded where a closed one was is counted apart, and --range names it" {
    gcc "$ROOT/tests/programs/reload.c" -o reload
    gcc -shared "$ROOT/tests/programs/spin.S" -o libone.so
    cp libone.so libtwo.so
    trrecord --range all ./reload ./libone.so ./libtwo.so ./libone.so >addresses
    expect "$(uniq addresses | wc -l)" 1
    spins='map(select(.symbol // "" | startswith("spin"))) | group_by(.module) | map([.[0].module, (map(.count) | add)])'
    expect "$(query insns "$spins")" '[["libone.so",802],["libtwo.so",401]]'
    trrecord --range libtwo ./reload ./libone.so ./libtwo.so
    expect "$(query insns "$spins")" '[["libtwo.so",401]]'
}

@test "an address range logs just those instructions, by objdump's addresses in a PIE" {
    gcc -m32 -pie -Wa,-L "$ROOT/tests/workloads/labels.S" -o labels
    low=$(nm labels | awk '$3 == ".L3" { print $1 }')
    high=$(nm labels | awk '$3 == ".L2" { print $1 }')
    trrecord --range "0x$low-0x$high" ./labels
    expect "$(query summary .instructions)" 15000000
    run -0 trrecord --range libnothing ./labels
    [[ $output = *"no code ran in --range libnothing"* ]]
}

@test "the vDSO is named, and timer signals neither add to a loop nor split it" {
    for bits in 64 32; do
        gcc "-m$bits" -O1 "$ROOT/tests/programs/clocks.c" -o clocks
        nsignals=$(trrecord --range all ./clocks)
        [ "$nsignals" -gt 10 ]
        expect "$(query insns 'map(select(.module == "[vdso]" and (.symbol // "" | test("clock_gettime(64)?$"))) | .count)')" '[1000]'
        expect "$(query labels 'map(select(.label == "on_alarm"))[0].count')" "$nsignals"
        expect "$(query blocks 'map(select(.count == 1000000) | .length)')" '[5]'
    done
}
