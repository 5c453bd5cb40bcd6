#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# The contract of docs/timing.md: what takes a tick, and that the stress mode changes no byte.

load common

setup_file() {
    for bits in 32 64; do
        gcc -O1 -m$bits -mno-red-zone -D_GNU_SOURCE -static -pthread "$BATS_TEST_DIRNAME/timing/restless.c" \
            -o "$BATS_FILE_TMPDIR/restless$bits"
    done
    export RESTLESS=$BATS_FILE_TMPDIR/restless64
}

# same_under_stress ARGUMENT...: trrecord's. Leaves all that it printed in calm.out.
same_under_stress() {
    trrecord -o calm.gz "$@" &>calm.out
    for seed in ${STRESS_SEEDS:-1}; do
        echo "seed $seed: $*"
        TRFILTER_STRESS=$seed trrecord -o stressed.gz "$@" &>stressed.out
        expect "output: $(<stressed.out)" "output: $(<calm.out)"
        same_bytes stressed.gz calm.gz
    done
}

@test "an instruction or an iteration takes one tick, even just before a fault" {
    gcc -O1 -D_GNU_SOURCE "$BATS_TEST_DIRNAME/timing/ticks.c" -o ticks
    trrecord ./ticks | same_bytes - <(
        printf '%s\n' '100 nops: 100' 'an empty REP: 1' '100000 stores: 100000' '1000 comparisons: 1000' \
            '20 nops before a fault: 20'
    )
}

@test "stress moves no signal, thread switch, fault or block" {
    same_under_stress "$RESTLESS"
    (($(sed -n 's/^alarms //p' calm.out) > 50 && $(sed -n 's/^wakes //p' calm.out) > 10))
}

@test "stress changes no data access" {
    same_under_stress --mem "$RESTLESS"
}

@test "stress changes nothing in 32-bit code" {
    same_under_stress --mem "$BATS_FILE_TMPDIR/restless32"
}

@test "stress changes nothing among processes that share code" {
    same_under_stress --children --range all sh -c 'seq 3000 | sort -r | sort -n | cksum'
}

@test "stress moves no row to another chunk" {
    gcc -nostdlib -static "$BATS_TEST_DIRNAME/timing/ever_new.S" -o ever_new
    same_under_stress ./ever_new
}

@test "stress changes no switch of stacks" {
    gcc "$ROOT"/tests/workloads/stacks/{coroutines,ticker}.c -o coroutines
    same_under_stress --range all ./coroutines
}

@test "stress moves no mark and no window" {
    gcc -O1 -I"$ROOT/guest/include" "$ROOT/tests/e2e/races/scatter.c" -o scatter
    same_under_stress --children --only-regions --mem --skip 500k --limit 3M ./scatter
}

@test "stress changes nothing in Go" {
    GOCACHE=$PWD/cache go build "$BATS_TEST_DIRNAME/timing/workers.go"
    same_under_stress ./workers
}

# Linux sets their APIC timers by a count, where it gives the default model's a deadline.
@test "stress changes nothing on other processors" {
    for cpu in ${STRESS_CPUS:-haswell ryzen}; do
        same_under_stress --cpu "$cpu" --memory 128M "$RESTLESS"
    done
}

@test "the guest's clock is the same whatever is recorded" {
    trrecord "$RESTLESS" >calm.out
    trrecord --mem --range all "$RESTLESS" | same_bytes - calm.out
    trrecord --no-trace "$RESTLESS" | same_bytes - calm.out
    TRFILTER_STRESS=3 trrecord --no-trace "$RESTLESS" | same_bytes - calm.out
}

@test "an access sets a page's accessed bit again, though the TLB held the page" {
    expect "$(trrecord "$RESTLESS" | grep referenced)" 'referenced 16'
}

@test "a boot under stress leaves the same memory and the same run" {
    trrecord --memory 128M -o calm.gz "$RESTLESS"
    TRFILTER_CACHE=$PWD/stressed TRFILTER_STRESS=4 trrecord --memory 128M -o stressed.gz "$RESTLESS"
    ram=$(cd stressed && echo */ram)
    same_bytes "stressed/$ram" "$TRFILTER_CACHE/$ram"
    same_bytes stressed.gz calm.gz
}

@test "the stress mode is on only when it is asked for" {
    TRFILTER_DEBUG=1 TRFILTER_STRESS=1 run -0 trrecord "$RESTLESS"
    contains "$output" 'the stress mode flushes'
    TRFILTER_DEBUG=1 TRFILTER_STRESS=0 run -0 trrecord "$RESTLESS"
    [[ $output != *'stress mode'* ]]
    TRFILTER_STRESS=often run -125 trrecord true
    contains "$output" 'stress=often: expected a whole number'
}
