# SPDX-License-Identifier: LGPL-2.1-or-later
# Regions whose names are built at run time.
# shellcheck disable=SC2154 # bats's `run` sets stderr
load common
load marks/helpers

EXACT='size/1 400 103 103; size/10 100 103 103; literal 500 7 7; empty 1 0 0'

@test "a pushed region holds only its own code, with any compiler, language and width" {
    for build in 'gcc -O0' 'gcc -O2 -m32 -fPIC' 'g++ -O2 -x c++ -masm=intel' 'clang -O0 -m32' 'clang++ -O2 -x c++'; do
        $build -Wall -Wextra -pedantic -Werror "$SOURCES/pushed.c" -o pushed
        ./pushed
        trrecord ./pushed
        expect "$build: $(rows regions .region,.entries,.min,.max)" "$build: $EXACT"
    done
}

@test "--only-regions logs pushed regions, and nothing else" {
    gcc -O2 "$SOURCES/pushed.c" -o pushed
    trrecord --only-regions ./pushed
    expect "$(rows regions .region,.entries,.min,.max)" "$EXACT"
    expect "$(query summary .instructions)" $((500 * 107))
    expect "$(query summary .instructions --region size/10)" $((100 * 103))
}

@test "each thread pops its own, by the name that was pushed" {
    gcc -O2 -pthread "$SOURCES/mispushed.c" -o mispushed
    trrecord ./mispushed
    expect "$(query regions 'map([.region, .entries])')" '[["outer",1],["",1]]'
    run -0 --separate-stderr trfilter trace.gz --report regions
    contains "$stderr" "region 'TR_POP' is unbalanced"
    contains "$stderr" 'name was a null pointer'
}

@test "a name past the limit is cut with a warning, and too many end the recording" {
    gcc -O2 "$SOURCES/pushed.c" -o pushed
    trrecord ./pushed 2 $(((1 << 20) - 1))
    expect "$(rows regions '.entries,(.region | length)')" '1 1048576; 1 1048576'
    trrecord ./pushed 2 $((1 << 20))
    expect "$(rows regions '.entries,(.region | length)')" '2 1048576'
    contains "$(trfilter trace.gz --report regions 2>&1 >/dev/null)" 'cut at 1 MiB'
    run -125 time -qf %M -o kilobytes trrecord ./pushed 100000 1000000
    contains "$output" 'fewer or shorter names'
    (($(<kilobytes) < 1 << 20))
}
