#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# Regressions that a total alone would not show.
# shellcheck disable=SC2154 # bats's `run` sets output and stderr
load common

# build NAME [GCC_OPTION...]: makes ./NAME
build() {
    gcc -O1 -I"$ROOT" "$ROOT/tests/e2e/gates/$1".c* -o "$1" "${@:2}"
}

warnings() {
    query summary .warnings
}

@test "a worker's instructions, and a spin in unlogged code, are both told apart" {
    build spinner -pthread
    trrecord -o old.gz ./spinner 100000
    trrecord ./spinner 900000
    trfilter trace.gz --diff old.gz --function bench --format json -o diff.json
    expect "$(jq .totals.other_threads.change diff.json)" 1600000
    contains "$(jq .warnings diff.json)" 'spun in PAUSE loops'
    local spun
    spun=$(query summary .spinning)

    # With libc logged, each instruction of the loop has a count of its own to compare with.
    trrecord --range all ./spinner 900000
    expect "$(query summary .spinning)" "$spun"
    query insns 'map(select(.symbol // "" | test("^pthread_spin_lock")) | .count) | add' --top all >in_lock
    ((spun > 100000 && spun <= $(<in_lock) && spun > $(<in_lock) - 20))
}

@test "a spin is the whole loop from its first PAUSE to its last, up to where recording stops" {
    local bits
    cat >loop.s <<'END'
.globl _start
_start: mov $1000, %ecx
1:      nop; pause; call 2f; dec %ecx; jnz 1b
        .rept 1000; nop; .endr
        pause; mov $1, %eax; xor %ebx, %ebx; int $0x80
2:      ret
END
    for bits in 32 64; do
        gcc -m$bits -nostdlib -static loop.s -o loop
        trrecord --mem ./loop
        expect "$(query summary .spinning)" $((999 * 6))
    done
    # The eleventh PAUSE is the 63rd instruction.
    run -124 trrecord --max-instructions 62 ./loop
    expect "$(query summary .spinning)" $((9 * 6))
    run -124 trrecord --max-instructions 63 ./loop
    expect "$(query summary .spinning)" $((10 * 6))
}

@test "each dump is within its macros' set-up of Callgrind's own" {
    local way options part name theirs ours
    for way in '-DSTARTS --instr-atstart=no' '-DTOGGLES --collect-atstart=no' '-DNEITHER -q' \
        '-m32 -q'; do
        read -ra options <<<"$way"
        build dumps "${options[0]}"
        valgrind -q --tool=callgrind --callgrind-out-file=out "${options[1]}" ./dumps
        trrecord ./dumps
        part=0
        for name in large dump-2 small; do
            part=$((part + 1))
            theirs=$(grep -oP '^totals: \K\d+' "out.$part")
            ours=$(query regions ".[] | select(.region == \"$name\") | .instructions")
            echo "$way $name: $ours, and Callgrind $theirs"
            ((theirs > 10000 && ours > theirs - 16 && ours < theirs + 16))
        done
    done
}

@test "work for a fixed time is warned of by default, and fixed work is not" {
    build harness -lbenchmark -lstdc++
    local name
    for name in sets_up pauses; do
        trrecord ./harness --benchmark_min_time=0.02 --benchmark_filter=$name
        contains "$(warnings)" 'the clock seems to have steered'
    done
    trrecord ./harness --benchmark_filter=sweep
    expect "$(query summary '[.total > 2e7, .warnings]')" '[true,[]]'
    build timed
    trrecord ./timed polls
    contains "$(warnings)" 'the clock seems to have steered'
    trrecord ./timed counts
    expect "$(query summary '[.clock_reads > 4321, .warnings]')" '[true,[]]'
}

@test "--check-clock finds a timer, and the program's effects happen once" {
    build timed
    trrecord --check-clock ./timed signals
    expect "$(query summary '[.clock_steered, (.total / .fast_clock | round)]')" '[true,4]'

    local script='cat; echo said >&2; echo line >>log; mkdir made && rm gone'
    touch gone
    run -0 --separate-stderr trrecord --check-clock --children sh -c "$script" < <(seq 3000)
    expect "$output" "$(seq 3000)"
    expect "$stderr $(<log) $(ls -d made)" 'said line made'
    [ ! -e gone ]
    expect "$(query summary '[.clock_steered, .warnings]' --cr3 all)" '[false,[]]'

    seq 5 >input
    trrecord -o plain.gz wc -l <input
    expect "$(trrecord --check-clock wc -l <input)" 5
    expect "$(query summary '[.total, .fast_clock] | unique')" \
        "$(trfilter plain.gz --format json | jq -c '[.total]')"
    run -125 trrecord --check-clock --limit 5 true
    run -125 trrecord --check-clock --bundle b.tar true
}
