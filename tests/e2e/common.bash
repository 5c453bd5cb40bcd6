# shellcheck shell=bash
# SPDX-License-Identifier: LGPL-2.1-or-later
# For tests that run the real emulator and kernel. TR_BIN picks the programs under test.

load ../expect
[ -z "${TRACE_LEDGER:-}" ] || load ledger

ROOT=$(realpath "$BATS_TEST_DIRNAME/../..")
export PATH=${TR_BIN:-$ROOT/build/bin}:$PATH
export TRFILTER_CACHE=${TRFILTER_CACHE:-$ROOT/build/test-cache}
export BATS_TEST_TIMEOUT=${BATS_TEST_TIMEOUT:-300}
# These name descriptors of `make check`'s, which a test's make or cargo would take for open.
unset MAKEFLAGS MAKELEVEL MFLAGS

# For a test in which the host's timing decides where the trace ends, so engines cannot be compared.
leave_out_of_ledger() {
    TRACE_LEDGER=
}

# query REPORT JQ_FILTER [TRFILTER_OPTION...]: from trace.gz. Fails when it finds nothing.
query() {
    trfilter trace.gz --report "$1" --format json "${@:3}" | jq -rc "$2 | values" | grep ''
}

# show WHAT: as showtrace, from trace.gz
show() {
    [ -z "${TRACE_LEDGER:-}" ] || note_traces trace.gz
    "$ROOT/build/san/tools/showtrace" "$1" <trace.gz
}

# What trrecord takes from the environment, for a bochsrc.
engine_lines() {
    echo "${TRFILTER_ENGINE:+trfilter: engine=$TRFILTER_ENGINE}"
    echo "${TRFILTER_HOST_LACKS:+trfilter: host_lacks=$TRFILTER_HOST_LACKS}"
    echo "${TRFILTER_ENGINE_REPORT:+trfilter: engine_report=$TRFILTER_ENGINE_REPORT}"
}

# case_header NAME KEY: a value from the comment that opens tests/cases/NAME.S
case_header() {
    grep -oP "^# $2: *\K.+" "$ROOT/tests/cases/$1.S"
}

# build_case NAME: makes ./NAME
build_case() {
    gcc "-m$(case_header "$1" bits)" -nostdlib -static -Wl,--no-warn-rwx-segments \
        "$ROOT/tests/cases/$1.S" -o "$1"
}
