#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later

load helpers

@test "the summary has the totals and the ending" {
    sample loop
    gives '[5011,89,5100,12,true,3,null]' \
        '[.instructions, .unlogged, .total, .rep_iterations, .complete, .exit_status, .signal]' \
        --report summary
    said_nothing
}

@test "it is what JSON and CSV give when no report is named" {
    sample loop
    gives '[["./loop","two words"],"tigerlake","7",["text"],"3.0","6.1.0","/data/in put",64]' \
        '[.command, .cpu, .seed, .ranges, .bochs, .kernel, (.inputs[] | .path, (.sha256 | length))]'
    run -0 trfilter t.gz --format csv
    expect "${#lines[@]}" 2
    contains "${lines[0]}" instructions,unlogged,total,rep_iterations,complete,exit_status,signal,
    contains "${lines[1]}" 5011,89,5100,12,true,3,,
}

@test "released CSV columns keep their places" {
    sample loop
    local released=(instructions unlogged total rep_iterations complete exit_status signal stopped space
        thread selection command ranges env cpu memory stack seed tty bochs kernel inputs
        uncounted_children clock_reads only_regions warnings ir_instructions regions events) columns
    run -0 trfilter t.gz --format csv
    IFS=, read -ra columns <<<"${lines[0]}"
    expect "${columns[*]:0:${#released[@]}}" "${released[*]}"
}

@test "as text" {
    sample loop
    run -0 trfilter t.gz --report summary
    contains "$output" "command         ./loop 'two words'
ending          exit status 3
instructions    5,011
unlogged           89
total           5,100"
    contains "$output" 'input           0011223344556677  /data/in put'
}

@test "counts pass 2^32" {
    trace <<<$'process 1 0x1000 p target\ndo 100 gap=200000000 reps=100000000'
    gives '[20000000000,10000000000]' '[.total, .rep_iterations]'
}

@test "a fatal signal is a complete run" {
    trace <<<$'process 1 0x1000 p target\nend 139 signal=11'
    gives '[true,139,11]' '[.complete, .exit_status, .signal]'
    run -0 trfilter t.gz
    contains "$output" 'killed by signal 11'
}

@test "an incomplete trace says so in every format" {
    trace <<<$'process 1 0x1000 p target\nfact stopped "time ran out"\nend -1 incomplete'
    gives '[false,null,"time ran out"]' '[.complete, .exit_status, .stopped]'
    run -0 --separate-stderr trfilter t.gz
    contains "$output" 'incomplete: time ran out'
    for format in text csv json; do
        run -0 --separate-stderr trfilter t.gz --report insns --format $format
        said 'incomplete: time ran out'
    done
}

@test "the recorder's warnings and uncounted children reach the reader" {
    trace <<<$'process 1 0x1000 p target\nfact uncounted_children 2\nfact warning "mind the gap"'
    gives '[2,"mind the gap"]' '[.uncounted_children, .warnings[1]]'
    run -0 --separate-stderr trfilter t.gz --report summary
    contains "$output" 'trrecord --children'
    gives_empty '[]' . --report blocks
    said 'mind the gap'

    trace <<<$'process 1 0x1000 p target\nfact uncounted_children 0'
    gives_empty '[]' .warnings
}

@test "the default view fits a screen, and suggests --range all only when much was unlogged" {
    sample loop
    run -0 trfilter t.gz
    contains "$output" 'Hottest blocks'
    contains "$output" 'jl 0x1016'
    [[ $output != *'--range all'* ]]

    { cat "$BATS_TEST_DIRNAME/traces/loop.txt"; echo 'do 1 gap=44955'; } | trace
    run -0 trfilter t.gz
    contains "$output" '90.0% ran unlogged; to see where, record with trrecord --range all'
    (($(wc -l <<<"$output") <= 24))
}
