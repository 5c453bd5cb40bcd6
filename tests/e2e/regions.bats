# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2154 # bats's `run` sets stderr
load common
load marks/helpers

@test "regions hold no mark, with any compiler, language, width and optimisation" {
    for build in 'gcc -O0' 'gcc -O3 -m32' 'g++ -O1 -x c++' 'g++ -O2 -m32 -x c++' \
        'clang -O0 -m32' 'clang -O2' 'clang++ -O0 -x c++' 'clang++ -O3 -x c++'; do
        $build "$SOURCES/nested.c" -o nested
        trrecord ./nested
        expect "$build: $(rows regions .region,.entries,.instructions,.min,.mean,.max)" \
            "$build: outer 2 2082 1041 1041 1041; inner 4 82 10 20.5 31; empty 1 0 0 0 0"
    done
}

@test "a region counts the same when only regions are logged, and when none is" {
    gcc -O2 "$SOURCES/nested.c" -o nested
    trrecord --only-regions ./nested
    expect "$(query summary '[.instructions, .unlogged]' --region outer)" '[2082,0]'
    expect "$(query summary .instructions)" 2082
    trrecord --range libc ./nested
    expect "$(query summary '[.instructions, .unlogged]' --region outer)" '[0,2082]'
}

@test "a region is its thread's own" {
    gcc -O2 -pthread "$SOURCES/threads.c" -o threads
    trrecord ./threads
    expect "$(rows regions .entries,.min,.max)" '2 4000001 4000001'
    expect "$(rows threads .instructions --region spin)" '4000001; 4000001'
}

@test "a region holds its own REP iterations, logged or not" {
    gcc -O2 "$SOURCES/reps.c" -o reps
    for choice in --range=text --range=libc --only-regions; do
        trrecord "$choice" ./reps
        expect "$choice $(query summary '[.total, .rep_iterations]' --region fill)" "$choice [3,20]"
    done
}

@test "the example's unused loop is found empty, and its kept one is not" {
    gcc -O2 "$EXAMPLES/regions.c" -o regions
    trrecord ./regions
    run -0 --separate-stderr trfilter trace.gz --report regions
    [[ $stderr == *"'unused' is empty"*TR_KEEP*TR_OPAQUE* && $stderr != *"'kept'"* ]]
    # 1 + 2 + ... + 100 rounds.
    expect "$(query regions '.[0] | [.region, .entries, .instructions > 5050]')" '["kept",100,true]'
}

@test "Callgrind's requests and SSC marks bound regions, and set-up alone is noticed" {
    for build in 'gcc -O0' 'gcc -O2 -m32 -fno-pie -no-pie' 'clang -O0 -m32' 'clang -O2'; do
        $build "$SOURCES/foreign.c" -o foreign
        trrecord ./foreign
        run -0 --separate-stderr trfilter trace.gz --report regions
        [[ $output == *'about ten set-up instructions'* && $stderr == *"'callgrind' is empty but"* ]]
        setup=$(query summary .total --region callgrind)
        ((setup >= 6 && setup <= 16))

        $build -DNOPS='"1000"' "$SOURCES/foreign.c" -o foreign
        trrecord --only-regions ./foreign
        expect "$(query summary .instructions --region callgrind)" $((setup + 1000))
        expect "$(query summary .instructions --region ssc)" 1000
        run -0 --separate-stderr trfilter trace.gz --report regions
        expect_empty "$stderr"
    done
}
