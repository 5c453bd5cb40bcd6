#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# --diverge, and source lines as places, on real runs.

load common

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    gcc -O0 -g "$ROOT/tests/workloads/qsort.c" -o qsort
    trrecord --range all -o old.gz ./qsort 1000
    trrecord --range all -o new.gz ./qsort 1001
}

listing() {
    trfilter "$BATS_FILE_TMPDIR/$1" --export text 2>/dev/null | cut -f 3
}

@test "the runs diverge where their listings first differ" {
    cp "$BATS_FILE_TMPDIR"/{new.gz,qsort} .
    listing new.gz >new.txt
    listing old.gz >old.txt
    run -1 cmp new.txt old.txt
    expect "$(trfilter new.gz --diverge "$BATS_FILE_TMPDIR/old.gz" --format json |
        jq -c '[.at, .branch.line, .new.next.line, .old.next.line, .new.stack[0].function]')" \
        "[$((${output##* } - 1)),17,18,19,\"main\"]"
}

@test "a loop's line is reached once, and its body once a pass" {
    cp "$BATS_FILE_TMPDIR/old.gz" trace.gz
    # libc has a qsort.c too, where its debug files are installed.
    run -1 trfilter trace.gz --from qsort.c:17
    contains "$output" '--elf PATH'
    cp "$BATS_FILE_TMPDIR/qsort" .
    run -1 trfilter trace.gz --from qsort.c:30
    contains "$output" 'nor has any later line'
    run -1 trfilter trace.gz --from qsort.c:17:2
    contains "$output" 'reached 1 time'
    run -1 trfilter trace.gz --from qsort.c:18:1001
    contains "$output" 'reached 1000 times'
    expect "$(query functions '.[] | select(.function == "compare") | .calls' --from qsort.c:19 --to qsort.c:20)" \
        "$(query functions '.[] | select(.function == "compare") | .calls')"
}
