#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2154 # bats's `run` sets output and stderr

load common

# build_copies FLAG...
build_copies() {
    gcc -O2 -mno-red-zone -pthread -Wl,-z,now -I"$ROOT/guest/include" "$@" \
        "$BATS_TEST_DIRNAME/programs/copies.c" -o copies
}

# costs NAME OPTION...: its self, inlined, inclusive and calls.
costs() {
    query functions ".[] | select(.function == \"$1\") | [.self, .inlined, .inclusive, .calls]" \
        --inlines "${@:2}"
}

selected() {
    query summary .total --function "$@"
}

@test "inlined copies have their own costs, and --function takes them with their callees" {
    build_copies -g
    trrecord ./copies
    expect "$(costs inner)" "[$((9 * 22)),$((9 * 22)),$((9 * 124)),0]"
    expect "$(costs outer)" "[$((3 * 201)),$((3 * 201)),$((3 * 449)),0]"
    expect "$(costs partly)" '[4003,2001,4003,1]'
    expect "$(costs take_turn)" '[100,100,600,0]'
    expect "$(costs interrupt)" '[4,4,4,0]'
    # Three calls of recurse lie inside the first copy, each with two NOPs and a return.
    expect "$(costs descend)" "[11,11,$((11 + 3 * 3)),0]"
    # A tree of 511 inner calls and 512 leaves, of which most are counted as repeats.
    local tree=$((511 * 5 + 512 * 3))
    expect "$(costs split)" "[$tree,$tree,$((tree + 1022 * 3)),0]"
    expect "$(costs library)" "[1,1,$((1 + $(selected getppid))),0]"
    expect "$(query functions 'map(.self) | add' --inlines)" "$(query summary .total)"
    for name in inner outer partly take_turn interrupt descend split library nest; do
        expect "$(selected $name)" "$(costs $name | jq '.[2]')"
    done

    expect "$(selected partly --no-inlines)" 2002
    expect "$(selected 'in*r' --function 'out*')" $((3 * 449 + 3 * 124))
    expect "$(costs inner --function outer)" "[$((6 * 22)),$((6 * 22)),$((6 * 124)),0]"
    expect "$(query events '[length, (map(.value) | unique[])]' --function announce)" '[40,"inside"]'
    run -1 trfilter trace.gz --function outre
    contains "$output" 'did you mean outer?'

    run -0 --separate-stderr trfilter trace.gz --function take_turn --format json
    expect "$(selected take_turn --with-threads)" "$(jq '.total + .other_threads' <<<"$output")"
    contains "$stderr" --with-threads

    # A window that opens inside a callee of the copy.
    local first=$(($(query summary .total) - $(query summary .total --from leaf)))
    expect "$(selected inner --skip $((first + 2)) --limit 100)" 100
}

@test "without its DWARF a function's copies are left out, but never in silence" {
    build_copies -g
    trrecord -o old.gz ./copies
    trfilter old.gz --function partly --format json >old.json
    build_copies -g -Wl,--build-id=0x12345678
    trrecord ./copies
    run -0 --separate-stderr trfilter old.gz --function partly --format json
    expect "$(jq -c '[.total, .inlined_copies]' <<<"$output")" '[2002,null]'
    contains "$stderr" 'may leave out inlined copies: copies is not the recorded build'
    run -1 trfilter old.gz --function outer
    contains "$output" 'unless inlined: copies is not the recorded build'

    trfilter trace.gz --function partly --no-inlines --format json | jq 'del(.inlined_copies)' >released.json
    for old in old.gz released.json; do
        run -0 trfilter --diff $old trace.gz --function partly --fail-above 0
        contains "$output" "inlined copies are left out, as the other side was counted without them"
    done
    run -1 trfilter --diff old.json trace.gz --function partly --no-inlines
    contains "$output" "the baseline counts --function's inlined copies"
    trfilter --diff old.gz trace.gz --function partly --fail-above 0 --no-inlines
    run -2 trfilter --diff old.gz trace.gz --inlines
    trfilter --diff old.json trace.gz --function partly --fail-above 0

    build_copies
    trrecord ./copies
    run -0 --separate-stderr trfilter trace.gz --inlines
    contains "$stderr" '100.0% of the logged instructions are of code with no DWARF'
    build_copies -Wl,--build-id=0x12345678
    expect_empty "$(query summary .warnings --function partly)" '[]'
}
