# SPDX-License-Identifier: LGPL-2.1-or-later
# Shared by trfilter's tests. tests/tools/mktrace.c describes the language of their traces.
# shellcheck disable=SC2154 # bats's `run` sets status, output and stderr

load ../expect

PATH=$BATS_TEST_DIRNAME/../../build/san/bin:$BATS_TEST_DIRNAME/../../build/san/tools:$PATH
# A sanitizer's finding must not pass for trfilter's own status 1.
export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99

# Makes t.gz from standard input.
trace() {
    mktrace >t.gz
}

# sample NAME: makes t.gz from traces/NAME.txt.
sample() {
    trace <"$BATS_TEST_DIRNAME/traces/$1.txt"
}

# gives EXPECTED JQ_FILTER OPTION...: checks t.gz's JSON. Leaves standard error in $stderr.
gives() {
    run -0 --separate-stderr trfilter t.gz --format json "${@:3}"
    expect "$(jq -cr "$2" <<<"$output")" "$1"
}

# gives_empty null|'[]' JQ_FILTER OPTION...
gives_empty() {
    run -0 --separate-stderr trfilter t.gz --format json "${@:3}"
    expect_empty "$(jq -c "$2" <<<"$output")" "$1"
}

# rows EXPECTED KEYS OPTION...: gives() for a table, as in `rows '2 0x10; 1 0x20' .count,.address`.
rows() {
    gives "$1" "map([$2] | map(tostring) | join(\" \")) | join(\"; \")" "${@:3}"
}

# fails STATUS TEXT ARGUMENT...: trfilter prints nothing but one line that holds TEXT.
fails() {
    run "-$1" --separate-stderr trfilter "${@:3}"
    expect_empty "$output"
    expect "${#stderr_lines[@]}" 1
    contains "$stderr" "$2"
}

# said TEXT: the last run's standard error holds TEXT.
said() {
    contains "$stderr" "$1"
}

said_nothing() {
    expect_empty "$stderr"
}
