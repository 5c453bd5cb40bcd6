# shellcheck shell=bash
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2154 # bats sets lines and output

no_partial_trace() {
    expect_empty "$(find . -name '*.partial-*')"
}

# one_line STATUS TEXT ARG...
one_line() {
    run "-$1" trrecord "${@:3}"
    [ "${#lines[@]}" = 1 ]
    [[ $output == trrecord:*"$2"* ]]
    no_partial_trace
}

is_incomplete() {
    gzip -t trace.gz
    trfilter trace.gz --report summary --format json | jq -e '.complete == false and .total > 0'
}

wait_until() {
    for _ in $(seq 1200); do
        "$@" && return
        sleep 0.05
    done
    false
}

# build NAME [GCC_OPTION...]: makes ./NAME
build() {
    gcc -pthread "$ROOT/tests/e2e/endings/$1.c" -o "$@"
}

# address_of SYMBOL FILE
address_of() {
    printf '%#x' "0x$(nm "$2" | grep -oP "^\w+(?= . $1\$)")"
}

# What ./mapper stored has reached the host.
is_filled() {
    perl -e 'print "x" x 4000000' | same_bytes - mapped
    rm mapped
}
