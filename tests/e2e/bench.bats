#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# The benchmark's arithmetic and its tables. No time is checked against a limit.

load common

BENCH=$ROOT/tests/bench

@test "medians, means and grouped digits" {
    # shellcheck source=tests/bench/figures.bash
    source "$BENCH/figures.bash"
    printf '%s\n' '10 1' '2 7' '9 4' >odd.figures
    printf '%s\n' 4 30 1 5 >even.figures
    expect "$(seconds odd) $(median even wall) $(ratio even wall odd wall)" '9.000 (4.000) 4.5 0.500'
    expect "$({ row a 0.5 7 && row b 8 7; } | with_means 2 | sed -n 3p)" '| Geometric mean | 2.00 | |'
    expect "$({ row a 10 7 && row b 9 7; } | with_means_and_worst 2 | sed -n 4p)" '| The worst | 10.0 | |'
    expect "$(grouped 999) $(grouped '2469134 / 2')" '999 1,234,567'
}

@test "only a run that records has a recorder's time, and a failed one has no figures" {
    gcc -D_GNU_SOURCE "$BENCH/measure.c" -o measure
    ./measure figures trrecord true
    ./measure figures trrecord --no-trace true
    run -1 ./measure figures trrecord false
    expect "$(awk '{ print ($4 > 0), ($4 < $2) }' figures | xargs)" '1 1 0 1'
}

@test "the plugin for QEMU counts a known program" {
    [[ $(qemu-x86_64 -h) = *-plugin* ]] || skip 'this qemu-x86_64 takes no plugins'
    gcc -shared -fPIC "$BENCH/count_plugin.c" -o count_plugin.so
    gcc -nostdlib -static -DPASSES=1000 "$ROOT/tests/programs/counted.S" -o counted
    run -7 qemu-x86_64 -plugin ./count_plugin.so ./counted
    expect "$(<qemu.count)" $((2 * 1000 + 4))
}

@test "the reader that is timed takes every instruction" {
    gcc "$BENCH/read_all.c" -I"$ROOT/build/include" "$ROOT/build/lib/libtrfilter.a" -lz -o read_all
    gcc -nostdlib -static -DPASSES=1000 "$ROOT/tests/programs/counted.S" -o counted
    run -7 trrecord --mem ./counted
    expect "$(./read_all trace.gz accesses | cut -d ' ' -f 1,2)" "$((2 * 1000 + 4)) 999"
}

@test "a part of the benchmark runs alone" {
    ROUNDS=1 BENCH_DIR=$PWD "$BENCH/run" start >tables
    expect "$(grep '^#' tables)" '### An empty program'
    expect "$(grep -cE '^\| (trrecord|Callgrind) \| [0-9.]+ \([0-9.]+\) \| [1-9][0-9]* \|$' tables)" 2
    run -2 "$BENCH/run" sped
    contains "$output" 'no part or workload is named sped'
}
