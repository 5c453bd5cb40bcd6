#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# --export lcov in lcov 2, which checks that a file agrees with itself, and in the system's lcov.
# shellcheck disable=SC2154 # bats's `run` sets output and stderr

load common

LCOV2=$ROOT/build/tools/lcov/bin

# cover COMPILER OPTION...: makes ours.info from awkward.cc.
cover() {
    cp "$BATS_TEST_DIRNAME/programs/awkward.cc" .
    "$@" -g awkward.cc -o awkward
    trrecord ./awkward
    trfilter trace.gz --export lcov -o ours.info
}

# accepted FILE [OPTION...]: lcov 2's tools share their checks, and this is the quickest.
accepted() {
    "$LCOV2/lcov" --branch-coverage --summary "$@"
}

# calls PATTERN: of each function whose whole name it matches.
calls() {
    sed -n "s/^FNDA:\([0-9]*\),$1\$/\1/p" ours.info | xargs
}

@test "both versions of genhtml give the file's own totals" {
    cover g++ -O2
    local genhtml kind
    for genhtml in "$LCOV2/genhtml" genhtml; do
        run -0 "$genhtml" --branch-coverage ours.info -o pages
        for kind in L:lines FN:functions BR:branches; do
            contains "$output" "$(awk -F: -v key="${kind%:*}" '{ sum[$1] += $2 }
                END { print "(" sum[key "H"], "of", sum[key "F"] }' ours.info) ${kind#*:})"
        done
    done
    sed 's/^FNDA:1,main$/FNDA:0,main/' ours.info >spoilt.info
    run -1 accepted spoilt.info
    contains "$output" "function 'main' is not hit"
}

@test "a function has its calls, inlined or not, and lcov 2 finds nothing amiss" {
    local compiler
    for compiler in 'g++ -O0' 'g++ -O2' 'clang++ -O2'; do
        # shellcheck disable=SC2086 # and its option
        cover $compiler
        expect "$compiler: $(calls _Z5twicei); $(calls '.*overloaded.*'); $(calls '_Z[0-9]*idle_.*')" "$compiler: 7; 7 7; 0 0"
        accepted ours.info
        accepted ours.info --demangle-cpp
    done
}

@test "a selection that starts inside a function is accepted, and merges with the whole" {
    cover g++ -O0
    trfilter trace.gz --from twice --to 'overloaded(long)' --export lcov -o part.info
    grep -x FNDA:1,main part.info
    accepted part.info
    "$LCOV2/lcov" --branch-coverage --rc check_data_consistency=0 -a part.info -a ours.info -o both.info
    accepted both.info --rc check_data_consistency=0
    grep -E '^FNA:[0-9]+,2,main$' both.info
}

@test "lines that a source file has lost are left out, with a warning" {
    cp "$BATS_TEST_DIRNAME/programs/collatz.c" .
    gcc -g collatz.c -o collatz
    trrecord ./collatz
    sed -i '13,$d' collatz.c
    run -0 --separate-stderr trfilter trace.gz --export lcov -o ours.info
    contains "$stderr" 'collatz.c has only 12 lines'
    "$LCOV2/genhtml" --branch-coverage ours.info -o pages
}
