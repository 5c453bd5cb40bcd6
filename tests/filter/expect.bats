#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# The tests' own checks must be able to fail.
# shellcheck disable=SC2016 # the bodies are for another bats to expand

load ../expect

TESTS=$BATS_TEST_DIRNAME/..

# verdicts BODY...: runs each as a test of its own, and prints "ok" or "not" for it.
verdicts() {
    local body n=0
    echo "load '$TESTS/expect'" >inner.bats
    for body; do
        printf '@%s "%d" {\n%s\ntrue\n}\n' test $((++n)) "$body" >>inner.bats
    done
    { env -i PATH="$PATH" "$BATS_ROOT/bin/bats" --tap inner.bats 3>&- || true; } | grep -oE '^(ok|not)'
}

@test "a check fails when a command under it fails, or when nothing is compared" {
    local bodies=(
        'expect a b'
        'run -0 expect a b'
        'expect "$(false)" "$(false)"'
        'expect "$(echo a; false)" a'
        'expect "$(false; echo a)" a'
        'expect "$(false | cksum)" "$(false | cksum)"'
        'expect "$(true)" "$(true)"'
        'expect null null'
        'expect [] []'
        'expect_empty a'
        'expect_empty "$(false)"'
        'contains a b'
        'contains a "$(true)"'
        'same_bytes <(echo a) <(echo b)'
        'same_bytes /dev/null /dev/null'
        'echo a | same_bytes - <(echo a; false)'
        '[ "$(false)" != a ]'
        'false | cat'
        'for word in $(false); do :; done'
    )
    expect "$(verdicts "${bodies[@]}" | uniq -c | xargs)" "${#bodies[@]} not"
}

@test "a sound check passes, and so does a failure that is allowed for" {
    expect "$(verdicts 'expect "$(echo a | cat)" a' 'expect_empty "$(false || true)"' 'contains abc b' \
        'echo a | same_bytes - <(echo a)' 'run -1 false' | xargs)" 'ok ok ok ok ok'
}

# Prints the lines that no trap can catch: a bare cmp or diff, `! COMMAND`, `[ A ] && [ B ]`, and
# a `run` whose status is neither given nor looked at.
weak_lines() {
    perl -0777 -ne 'print "$ARGV: $&\n" while /
        ^\ *(cmp|diff|!)\ .* | \|\ (cmp|diff)\ .* | ^\ *\[.*\]\ &&\ \[.* |
        ^\ *(\w+=\S+\ )*run\ (?!(--\S+\ )*"?-[\d\$]) .* (?!(\n(?!\}|\ *run\ ).*)*?\n.*\$status) $
    /gmx' "$@"
}

@test "no test has a form that cannot fail" {
    printf '%s\n' 'cmp a b' 'a | dif''f - b' '! a' '[ a ] && [ b ]' 'run a' '}' 'run -0 a' 'run a' \
        '[ $status = 1 ]' >sample
    expect "$(weak_lines sample | wc -l)" 5
    expect_empty "$(weak_lines "$TESTS"/{e2e,filter}/*.{bats,bash} "$TESTS"/e2e/*/*.bash)"
}
