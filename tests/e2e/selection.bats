#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
load common
load stacks
load ../spoil

setup_file() {
    record_tails
    record text --children gcc "$STACKS/kinds.c"
    record all '--children --range all' gcc "$STACKS/kinds.c"
    record labels '' gcc -m32 -Wa,-L "$ROOT/tests/workloads/labels.S"
}

@test "--function takes tail calls and cold parts, in every report" {
    use tails
    expect "$(query summary .total --function first)" 70
    expect "$(query insns 'map(.count) | add' --function first)" 70
    expect "$(query blocks 'map(.instructions) | add' --function first)" 70
    expect "$(query lines 'map(.instructions) | add' --function first)" 70
    expect "$(trfilter trace.gz --function first --export folded | xargs)" \
        '_start;first 40 _start;first;second 30'
}

@test "a function costs the same whether its library is logged or not" {
    local name totals
    for name in callbacks jumps; do
        use all
        totals=$(query summary '[.total, .unlogged]' --function $name)
        use text
        expect "$totals" "[$(query summary .total --function $name),0]"
    done
}

@test "--module picks from a full trace what the default range logs" {
    use text
    local logged
    logged=$(query summary .instructions --function callbacks)
    use all
    expect "$(query summary .total --function callbacks --module all)" "$logged"
    expect "$(query insns 'map(.module) | unique' --module libc)" '["libc.so.6"]'
}

@test "--range takes the addresses that nm shows" {
    use text
    local start
    start=0x$(nm text | sed -n 's/ t burn$//p')
    expect "$(query summary .total --function recurse --range "$start-$(printf %x $((start + 250)))")" 2500
}

@test "--from and --to count passes of a loop with no change to the program" {
    use labels
    expect "$(query summary .total --from .L3:1000 --to .L3:3M)" $((5 * (3000000 - 1000)))
    expect "$(query summary .total --from .L3 --to .L2)" 3
}

@test "--skip and --limit find an instruction by its number" {
    use tails
    expect "$(query insns '.[] | .symbol' --skip 403107 --limit 1)" lands
    use labels
    local total
    total=$(query summary .total)
    expect "$(query summary .total --skip $((total - 1000)))" 1000
    expect "$(query insns 'map(.count) | unique' --skip 20M --limit 5k)" '[1000]'
}

@test "seeking finds the same window as a replay from the start" {
    use labels
    local window=(--skip 24000001 --limit 777777)
    expect "$(query blocks . "${window[@]}")" "$(query blocks . "${window[@]}" --verify --function main)"
}

# The comparison is called from qsort, which is unlogged in one trace and recursive in the other.
@test "seeking finds the calls in progress" {
    gcc -O2 "$ROOT/tests/workloads/qsort.c" -o qsort
    local range skip
    for range in all text; do
        trrecord --range $range ./qsort 400000 >/dev/null
        skip=$(($(query summary .total) * 9 / 10))
        expect "$(query calls . --skip $skip)" "$(query calls . --skip $skip --verify)"
        expect "$(cost main .inclusive --skip $skip --limit 1M)" 1000000
    done
    # With libc logged, a chunk that happens to end in one of its tail calls must be decoded.
    spoil_paths trace.gz 2
    expect "$(cost main .inclusive --skip "$skip" --limit 1M)" 1000000
}
