#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# Programs whose counts are known by arithmetic. A file dropped into tests/cases is run too.

load common

block_sum() {
    query blocks 'map(.instructions) | add' "$@"
}

# check_case NAME [TRRECORD_OPTION...]
check_case() {
    echo "case: $*"
    build_case "$1"
    run "-$(case_header "$1" exit)" trrecord --range all "${@:2}" "./$1"
    local count
    count=$(case_header "$1" instructions)
    expect "$(query summary '[.instructions, .total, .complete, .exit_status]')" "[$count,$count,true,$status]"
    expect "$(query insns 'map(.count) | add' --verify)" "$count"
    expect "$(block_sum)" "$count"
}

@test "each case gives the count and status in its header" {
    for source in "$ROOT"/tests/cases/*.S; do
        name=$(basename "$source" .S)
        [[ $name = past_32_bits && -n ${TR_BIN:-} ]] || check_case "$name"
    done
}

@test "REP iterations are counted apart, across faults and interrupts" {
    check_case rep_pages
    expect "$(query summary .rep_iterations)" 18595
    check_case rep_interrupted
    expect "$(query summary .rep_iterations)" 40000000
}

@test "faults that resume in place do not split a block" {
    check_case segv_resume
    expect "$(query blocks 'map(select(.count == 10) | .length) | sort')" '[1,5]'
    check_case demand_paging
    expect "$(query blocks 'map(select(.count == 64) | .length)')" '[7]'
}

@test "generated code outside the text is unlogged by default, and rewritten code is new rows" {
    build_case jit_rewrite
    run "-$(case_header jit_rewrite exit)" trrecord ./jit_rewrite
    expect "$(query summary '[.instructions, .unlogged]')" '[208,200]'
    check_case self_modify
    expect "$(query insns 'map(select(.symbol == "site") | [.bytes, .count]) | sort')" '[["4883c301",50],["ffc3",50]]'
}

@test "the same bytes in two CPU modes are different instructions" {
    check_case mixed_modes
    expect "$(query insns 'map(select(.symbol == "routine") | .bytes) | sort')" '["40","4090"]'
}

@test "threads are counted apart" {
    check_case threads
    expect "$(query threads 'map(.instructions) | sort')" '[2049,4008,6008]'
    thread=$(query threads 'map(select(.instructions == 4008))[0].thread')
    expect "$(block_sum --thread "$thread")" 4008
}

@test "children are their own rows, even on a shared CR3" {
    check_case vfork_shared --children
    expect "$(query spaces '[(map(.instructions) | sort), (map(.cr3) | unique | length)]')" '[[214,2007],1]'
    run -1 trfilter trace.gz --cr3 "$(query spaces '.[0].cr3')"
    [[ $output = *--space* ]]
    expect "$(query summary .total --space 2)" 2007
    expect "$(query summary .total --cr3 all)" 2221
    expect "$(query summary '.warnings | map(test("children are left out"))')" '[true]'
    check_case clone_vm --children
    expect "$(query summary .total --space 2)" 30000007
}

@test "a dead child's CR3 is reused, and each child stays one row" {
    build_case exec_self
    # shellcheck disable=SC2016
    trrecord --children sh -c 'for n in 1 2 3 4 5 6 7 8 9 10 11 12; do ./exec_self x; done; exit 0'
    children='map(select(.program == "exec_self"))'
    expect "$(query spaces "$children | length")" 12
    expect "$(query spaces "$children | map(.cr3) | unique | length < 12")" true
    expect "$(query insns 'map(select(.module == "exec_self")) | group_by(.space) | map(map(.count) | add) | unique' --cr3 all)" '[406]'
}

@test "without --children, a run whose children worked says so" {
    build_case fork_child
    run "-$(case_header fork_child exit)" --separate-stderr trrecord ./fork_child
    # shellcheck disable=SC2154
    [[ $stderr = *"3 child processes"*--children* ]]
}
