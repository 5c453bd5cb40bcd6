#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2016 # jq has variables of its own

load common

record_collatz() {
    cp "$BATS_TEST_DIRNAME/programs/collatz.c" .
    gcc -g "$@" collatz.c -o collatz
    trrecord "${RECORD_OPTIONS[@]}" ./collatz
}

# from_gcov JQ_FILTER: about collatz.c, run natively.
from_gcov() {
    gcov --json-format --branch-probabilities --stdout counted-collatz.gcda | jq -r ".files[0] | $1"
}

@test "lcov's lines, functions and branches are gcov's" {
    record_collatz -O0
    trfilter trace.gz --export lcov -o ours.info
    gcc --coverage collatz.c -o counted
    ./counted

    from_gcov '.lines[] | "DA:\(.line_number),\(.count)"' >wanted
    from_gcov '.functions[] | "FN:\(.start_line),\(.name)"' >>wanted
    from_gcov '.functions[] | "FNDA:\(.execution_count),\(.name)"' >>wanted
    [ "$(wc -l <wanted)" -ge 20 ]
    run -1 grep -vxFf ours.info wanted
    expect "$(sed -n 's/^BRDA:\([0-9]*\),.*,/\1 /p' ours.info | sort)" \
        "$(from_gcov '.lines[] | "\(.line_number) \(.branches[].count)"' | sort)"
    "$ROOT/build/tools/lcov/bin/genhtml" --quiet --branch-coverage ours.info -o pages
}

@test "lines are addr2line's and sum to the total, in 32-bit optimised code" {
    record_collatz -O2 -m32
    query insns '.[] | "\(.address) \(.count)"' >counts
    expect "$(query lines '.[] | select(.line) | "\(.file):\(.line) \(.instructions)"' | sort)" \
        "$(cut -d' ' -f1 counts | addr2line -e collatz | cut -d' ' -f1 | paste - counts |
            awk '$1 !~ /:[?0]$/ { sum[$1] += $3 } END { for (at in sum) print at, sum[at] }' | sort)"
    expect "$(query lines 'map(.instructions) | add')" "$(query summary .total)"
}

@test "with libraries logged, lines and the mix still sum to the total" {
    RECORD_OPTIONS=(--range all)
    record_collatz -O0
    expect "$(query lines 'map(.instructions) | add')" "$(query summary .total)"
    expect "$(query mix 'map(.count) | add')" "$(query summary .total)"
    expect_empty "$(query mix 'map(select(.class == "(unknown)"))')" '[]'
    expect "$(query branches 'map(.taken + .not_taken) | add')" \
        "$(query mix '.[] | select(.class == "branch").count' --mix-by class)"
    # The loop's test comes last, and is reached once more than its body.
    expect "$(query branches 'map(select(.count == 101 and .module == "collatz").taken)')" '[100]'
}

@test "a line's executions add up over its inlined copies" {
    record_collatz -O0 '-Dinline=inline __attribute__((always_inline))'
    local nsteps
    nsteps=$(seq 100 | awk '{ for (n = $1; n != 1; n = n % 2 ? (3 * n + 1) / 2 : n / 2) steps++ }
                            END { print steps }')
    run -1 grep halve <(nm collatz)
    expect "$(trfilter trace.gz --annotate collatz.c --format json |
        jq '.[] | select(.source == "    return n / 2;").executions')" "$nsteps"
}
