# shellcheck shell=bash
# SPDX-License-Identifier: LGPL-2.1-or-later
# For tests of call stacks. Each recording is made once a file, in $BATS_FILE_TMPDIR.

STACKS=$ROOT/tests/workloads/stacks

# record NAME TRRECORD_OPTIONS COMPILER ARGUMENT...: makes NAME, NAME.gz and NAME.out.
record() {
    cd "$BATS_FILE_TMPDIR" || return
    "${@:3}" -o "$1"
    # shellcheck disable=SC2086 # several options
    trrecord $2 -o "$1.gz" "./$1" >"$1.out"
}

# use NAME: makes that recording trace.gz.
use() {
    cp "$BATS_FILE_TMPDIR/$1".{gz,out} "$BATS_FILE_TMPDIR/$1" .
    mv "$1.gz" trace.gz
}

# cost FUNCTION JQ_FILTER [TRFILTER_OPTION...]: from its row of the functions report.
cost() {
    query functions ".[] | select(.function == \"$1\") | $2" "${@:3}"
}

# burns SOURCE...: the stacks that call burn(), with only their functions, as "STACK COST" lines.
burns() {
    (cd "$STACKS" && grep -ohP '^(KEEP [^(]*?|int |    KEEP )\K~?\w+(?=\()' "$@") >own
    trfilter trace.gz --cr3 all --export folded | sed 's/([a-z]*)//g; s/guard:://' | awk '
        NR == FNR { own[$1]; next }
        /;burn [0-9]+$/ {
            stack = ""
            for (i = 1; i <= split($0, names, ";"); i++)
                if (names[i] in own) stack = stack (stack ? ";" : "") names[i]
            cost[stack] += $NF
        }
        END { for (stack in cost) print stack, cost[stack] }' own - | LC_ALL=C sort
}

record_tails() {
    record tails '' gcc -g -nostdlib -static "$STACKS/tails.S"
}
