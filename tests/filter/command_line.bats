#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later

load helpers

@test "help names every report, and the version needs no trace" {
    run -0 trfilter --help
    for word in summary insns blocks labels spaces threads --cr3 --partial; do
        contains "$output" "  $word"
    done
    run -0 trfilter --version
    [[ $output =~ ^trfilter\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
}

@test "a usage error is one line and status 2" {
    sample loop
    fails 2 'no trace named'
    fails 2 --bogus t.gz --bogus
    fails 2 --report t.gz --report
    fails 2 "no report is named 'hot'; try summary, insns" t.gz --report hot
    fails 2 "no export is named 'hot'" t.gz --export hot
    fails 2 'not both' t.gz --report insns --report blocks
    fails 2 'text, csv, json' t.gz --format xml
    fails 2 'att, intel' t.gz --syntax arm
    fails 2 --top t.gz --top -1
    fails 2 --cr3 t.gz --cr3 xyz
    fails 2 'from 1 up' t.gz --space 0
    fails 2 'from 1 up' t.gz --thread first
}

@test "values are read as people type them" {
    sample loop
    gives 14 length --report=INSNS --format JSON --top 1k --syntax 'AT&T' --cr3 AUTO
}

@test "a trace reads the same from a pipe, gunzipped, recompressed, and under any name" {
    sample loop
    trfilter t.gz >expected
    gzip -dc t.gz >plain
    trfilter plain | same_bytes - expected
    gzip -9 <plain | trfilter - | same_bytes - expected
    gzip -9 <plain | trfilter - --verify | same_bytes - expected
    cp t.gz ./$'-\xff.gz'
    trfilter -- $'-\xff.gz' | same_bytes - expected
}

@test "a missing, empty, foreign or cut trace is one line and status 1" {
    sample loop
    : >empty
    echo 'This is some other kind of file.' >foreign
    head -c 100 t.gz >short
    fails 1 'missing: No such file' missing
    fails 1 'directory' .
    fails 1 'empty: offset 0: ' empty
    fails 1 'foreign: offset 0: ' foreign
    fails 1 'short: offset ' short
}

@test "--partial reports what precedes the damage, marked incomplete" {
    sample loop
    gzip -dc t.gz | head -c -1 >plain
    mv plain t.gz
    fails 1 '--partial reads up to there' t.gz
    gives '[5100,false,null]' '[.total, .complete, .exit_status]' --partial
    rows '1001' .count --report insns --top 1 --partial --verify
    said 'incomplete: damaged at offset'
}

@test "-o replaces a file through its link, and keeps its mode" {
    sample loop
    echo old >real
    chmod 640 real
    ln -s real link
    run -0 trfilter t.gz --format json -o link
    expect_empty "$output"
    expect "$(jq .total real) $(stat -c %a real) $(readlink link)" '5100 640 real'
    expect "$(trfilter t.gz --format json -o - | jq .total)" 5100
}

@test "-o never destroys the trace" {
    sample loop
    ln t.gz alias
    fails 2 'would overwrite an input' t.gz -o alias
    fails 2 'would overwrite an input' - -o alias <t.gz
    gives 5100 .total
}

@test "a failed run leaves the old output and nothing else" {
    sample loop
    echo old >out
    fails 1 'no space 9' t.gz --space 9 -o out
    fails 1 'no space 9' t.gz --space 9 -o new
    run -1 bash -c 'ulimit -f 1; trfilter t.gz --report insns --format json -o out'
    contains "$output" 'cannot write out: File too large'
    expect "$(<out) $(find . -type f | sort | paste -sd ' ')" 'old ./out ./t.gz'
}

@test "a failed write is an error" {
    sample loop
    fails 1 'cannot write nowhere/out' t.gz -o nowhere/out
    run -1 bash -c 'trfilter t.gz >/dev/full'
    contains "$output" 'cannot write standard output: No space left'
}

@test "with standard error closed, no warning lands in the output file" {
    sample loop
    run -0 --separate-stderr trfilter t.gz --export din -o open.din
    said 'no data accesses'
    trfilter t.gz --export din -o closed.din 2>&-
    same_bytes closed.din open.din
    run -1 bash -c 'trfilter t.gz >&-'
}
