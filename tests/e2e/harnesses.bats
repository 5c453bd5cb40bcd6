# SPDX-License-Identifier: LGPL-2.1-or-later
# Google Benchmark and Criterion suites, counted as they are, and the marks for Rust and Go.
# shellcheck disable=SC2154 # bats's `run` sets stderr
load common
load harnesses/helpers

EVENTS='["event","and","size",-21474836480,"wide",30064771072]'

@test "each benchmark of Google's is a region of its timed work alone, and the clock gets no blame" {
    local adapter=$HARNESSES/google-benchmark
    g++ -O1 -Wall -Wextra -Werror "$SOURCES/suite.cc" "$adapter/trmark_benchmark.cc" "@$adapter/link-flags" \
        -lbenchmark_main -lbenchmark -o suite
    run -0 --separate-stderr trrecord ./suite
    contains "$stderr" 'fails is not counted: no input'
    expect "$(units)" "$(printf '%s; ' 'pauses/min_time:5.000 8' 'plain/1 1' 'plain/10 10' \
        'plain/2/min_time:5.000 2' 'plain/3/repeats:3 3' 'plain/4/threads:2 8' 'plain/5/iterations:7 35' \
        'plain/6/min_time:1.000/min_warmup_time:9.000/real_time 6' 'sets_up_once 9' 'sweep/10 10' \
        'sweep/100 100' 'sweep/1000 1000' 'sweep/10000 10000')sweep/70000 70000"
    same_bytes <(query regions '.[].region' | sort) <(./suite --benchmark_list_tests | grep -vx fails | sort)
    expect $(($(instructions_of plain/10) - $(instructions_of plain/1))) $((9 * 1002))
    expect_empty "$(query summary .warnings)" '[]'

    trrecord --only-regions ./suite --benchmark_filter='^plain/1$' --benchmark_min_time=9
    expect "$(units)" 'plain/1 1'
    run -1 trrecord --env TRMARK_ITERATIONS=many ./suite
    contains "$output" "a number from 1 up, not 'many'"
}

@test "CMake adapts the example with what is installed, and unadapted it is warned of" {
    make -s -C "$ROOT" -o all install PREFIX="$PWD/installed here"
    cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.17)
project(example CXX)
find_package(benchmark REQUIRED)
link_libraries(benchmark::benchmark)
add_library(suite OBJECT "$ROOT/guest/examples/google_benchmark.cc")
add_executable(timed \$<TARGET_OBJECTS:suite>)
add_executable(counted \$<TARGET_OBJECTS:suite>)
include("$PWD/installed here/share/trfilter/harnesses/google-benchmark/trmark.cmake")
trmark_google_benchmark(counted)
END
    cmake -G Ninja -B build . && ninja -C build
    trrecord build/counted
    expect "$(query regions 'map(.region) | join(" ")')" 'BM_Sort BM_Parse/100 BM_Parse/10'
    expect_empty "$(query summary .warnings)" '[]'
    trrecord build/timed --benchmark_filter=Parse/100 --benchmark_min_time=0.05
    contains "$(query summary .warnings)" 'the clock seems to have steered'
}

@test "each of Criterion's loops is a region of its timed work alone" {
    adapted_rust_suite "$SOURCES/suite.rs"
    cargo bench
    expect "$(units)" "$(printf '%s; ' 'input/8 8' 'loops/a b 5' 'loops/async 6' 'loops/batched 2' \
        'loops/batched_ref 3' 'loops/iter/1 1' 'loops/iter/10 10' 'loops/large_drop 4')sets up once 7"
    expect $(($(instructions_of loops/iter/10) - $(instructions_of loops/iter/1))) $((9 * 1002))
    expect_empty "$(query summary .warnings)" '[]'

    local suite
    suite=$(query summary '.command[0]')
    trrecord --env TRMARK_ITERATIONS=3 "$suite" --sample-size 10 'iter/1$|batched_'
    expect "$(units)" 'loops/batched_ref 9; loops/iter/1 3'
    trrecord "$suite" --exact loops/batched
    expect "$(units)" 'loops/batched 2'
    run -1 "$suite" 'iter/\d'
    contains "$output" 'not a POSIX extended regular expression'
    run -1 env TRMARK_ITERATIONS=0 "$suite"
}

@test "Criterion's example runs as it is shipped" {
    mkdir examples
    cp -r "$ROOT/guest/examples/criterion" examples
    cp -r "$HARNESSES" .
    cd examples/criterion
    cargo bench
    expect "$(query regions 'map(.region) | join(" ")')" 'sort parse/100 parse/10'
}

@test "Rust's marks take strings that have no NUL, and add nothing to a region" {
    rustc --edition 2021 -O -D warnings --crate-type lib --crate-name trmark "$HARNESSES/rust/trmark/lib.rs"
    rustc --edition 2021 -O --extern trmark=libtrmark.rlib "$SOURCES/marks.rs"
    ./marks
    trrecord ./marks
    expect "$(query regions 'map([.region, .entries, .min, .max])')" \
        '[["size/1",2,1000,1000],["size/10",1,1000,1000],["",1,0,0]]'
    expect "$(query events 'map(.name, .value)')" "$EVENTS"
}

@test "so do Go's but for their calls, in 64 and 32 bits, and they build elsewhere" {
    cp "$SOURCES/marks.go" .
    printf 'module marks\ngo 1.17\nrequire trmark v0.0.0\nreplace trmark => "%s"\n' "$HARNESSES/go/trmark" >go.mod
    for arch in amd64 386; do
        GOARCH=$arch go build
        trrecord ./marks
        expect "$(query regions 'map([.region, .entries, .max < 30])')" \
            '[["sleeps",1,false],["size/1",2,true],["size/10",1,true]]'
        expect "$(query events 'map(.name, .value)')" "$EVENTS"
        run -0 --separate-stderr trfilter trace.gz --report regions
        [[ $stderr != *unbalanced* ]]
    done
    # By name, since another processor's runtime would take seconds to compile.
    cd "$HARNESSES/go/trmark"
    GOARCH=arm64 go list -f '{{range .GoFiles}}{{.}} {{end}}{{range .SFiles}}{{.}} {{end}}' | xargs go build
}
