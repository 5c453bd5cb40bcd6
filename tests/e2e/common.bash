# shellcheck shell=bash
# SPDX-License-Identifier: LGPL-2.1-or-later
# For tests that run the real emulator and kernel. TR_BIN picks the programs under test.

bats_require_minimum_version 1.5.0

ROOT=$(realpath "$BATS_TEST_DIRNAME/../..")
export PATH=${TR_BIN:-$ROOT/build/bin}:$PATH
export TRFILTER_CACHE=${TRFILTER_CACHE:-$ROOT/build/test-cache}
export BATS_TEST_TIMEOUT=${BATS_TEST_TIMEOUT:-300}

setup() {
    mkdir "$BATS_TEST_TMPDIR/work"
    cd "$BATS_TEST_TMPDIR/work" || return
}

# expect ACTUAL EXPECTED
expect() {
    [ "$1" = "$2" ] && return
    printf 'expected: %s\nactual:   %s\n' "$2" "$1" >&2
    return 1
}

# query REPORT JQ_FILTER [TRFILTER_OPTION...]: from trace.gz
query() {
    local json
    json=$(trfilter trace.gz --report "$1" --format json "${@:3}") || return
    jq -rc "$2" <<<"$json"
}

# case_header NAME KEY: a value from the comment that opens tests/cases/NAME.S
case_header() {
    sed -n "s/^# $2: *//p" "$ROOT/tests/cases/$1.S"
}

# build_case NAME: makes ./NAME
build_case() {
    gcc "-m$(case_header "$1" bits)" -nostdlib -static -Wl,--no-warn-rwx-segments \
        "$ROOT/tests/cases/$1.S" -o "$1"
}
