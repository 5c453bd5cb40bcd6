# SPDX-License-Identifier: LGPL-2.1-or-later
# Shared by trfilter's tests. tests/tools/mktrace.c describes the language of their traces.
# shellcheck disable=SC2154 # bats's `run` sets status, output and stderr

bats_require_minimum_version 1.5.0

setup() {
    PATH=$BATS_TEST_DIRNAME/../../build/san/bin:$BATS_TEST_DIRNAME/../../build/san/tools:$PATH
    # A sanitizer's finding must not pass for trfilter's own status 1.
    export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99
    mkdir "$BATS_TEST_TMPDIR/work"
    cd "$BATS_TEST_TMPDIR/work" || return
}

# Makes t.gz from standard input.
trace() {
    mktrace >t.gz
}

# sample NAME: makes t.gz from traces/NAME.txt.
sample() {
    trace <"$BATS_TEST_DIRNAME/traces/$1.txt"
}

same() {
    [[ $1 == "$2" ]] || { printf 'got:      %s\nexpected: %s\n' "$1" "$2"; return 1; }
}

contains() {
    [[ $1 == *"$2"* ]] || { printf 'got:     %s\nwithout: %s\n' "$1" "$2"; return 1; }
}

# gives EXPECTED JQ_FILTER OPTION...: checks t.gz's JSON. Leaves standard error in $stderr.
gives() {
    run -0 --separate-stderr trfilter t.gz --format json "${@:3}"
    same "$(jq -cr "$2" <<<"$output")" "$1"
}

# rows EXPECTED KEYS OPTION...: the same for a table, as in `rows '2 0x10; 1 0x20' .count,.address`.
rows() {
    gives "$1" "map([$2] | map(tostring) | join(\" \")) | join(\"; \")" "${@:3}"
}

# fails STATUS TEXT ARGUMENT...: trfilter prints nothing but one line that holds TEXT.
fails() {
    run "-$1" --separate-stderr trfilter "${@:3}"
    same "$output" ''
    same "${#stderr_lines[@]}" 1
    contains "$stderr" "$2"
}

# said TEXT: the last run's standard error holds TEXT.
said() {
    contains "$stderr" "$1"
}

said_nothing() {
    same "$stderr" ''
}
