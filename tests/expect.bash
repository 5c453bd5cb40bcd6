# shellcheck shell=bash
# SPDX-License-Identifier: LGPL-2.1-or-later
# The checks of every bats test. None passes because a command failed or printed nothing.

bats_require_minimum_version 1.5.0

# No test may depend on a server, or wait for one.
unset DEBUGINFOD_URLS

# So a reader must take all its input: after `| head` or `| grep -q` the writer may die of SIGPIPE.
set -o pipefail

# Bash drops the status of $(...) in an argument, and of <(...), but runs the ERR trap inside them.
# A command that may fail there says so with `||`, as anywhere else.
keep_failures() {
    local words
    eval "words=($(trap -p ERR))"
    # shellcheck disable=SC2064 # bats's own handler stays, and comes first
    trap "${words[2]}; note_failure" ERR
}

note_failure() {
    ((BASH_SUBSHELL == 0)) || echo "failed in a subshell: $BASH_COMMAND" >>"$BATS_TEST_TMPDIR/failures"
}

nothing_failed() {
    [ -e "$BATS_TEST_TMPDIR/failures" ] || return 0
    cat "$BATS_TEST_TMPDIR/failures" >&2
    rm "$BATS_TEST_TMPDIR/failures"
    return 1
}

setup() {
    keep_failures
    mkdir "$BATS_TEST_TMPDIR/work"
    cd "$BATS_TEST_TMPDIR/work" || return
}

teardown() {
    nothing_failed
}

# complain FORMAT ARGUMENT...
complain() {
    # shellcheck disable=SC2059
    printf "$1\n" "${@:2}" >&2
    return 1
}

# expect_empty ACTUAL [null|'[]']
expect_empty() {
    nothing_failed || return
    [ "$1" = "${2-}" ] || complain 'expected nothing, but got: %s' "$1"
}

# expect ACTUAL EXPECTED: two commands that both find nothing do not agree.
expect() {
    nothing_failed || return
    [ "$1" = "$2" ] || complain 'expected: %s\nactual:   %s' "$2" "$1" || return
    [[ ! $2 =~ ^[[:space:]]*(null|\[\]|\{\})?$ ]] || complain 'both sides are empty: "%s"' "$2"
}

# contains TEXT PART
contains() {
    nothing_failed || return
    [[ -n $2 && $1 == *"$2"* ]] || complain 'got:     %s\nwithout: %s' "$1" "$2"
}

# same_bytes FILE FILE: either may be a pipe, or "-", but not empty.
same_bytes() {
    local copies=("$BATS_TEST_TMPDIR"/{first,second})
    cat -- "$1" >"${copies[0]}"
    cat -- "$2" >"${copies[1]}"
    nothing_failed || return
    diff "${copies[@]}" | sed -n 1,20p >&2 || return
    [ -s "${copies[0]}" ] || complain '%s and %s are both empty' "$1" "$2"
}
