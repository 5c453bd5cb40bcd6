#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2154 # bats's `run` sets output and stderr

load helpers
load elf

@test "a function has objdump's instructions, those that never ran too" {
    run_countdown
    gives "$(text_of countdown | sed -n 1,8p)" '.[] | "\(.address) \(.bytes)"' --annotate _start
    rows '1 5; 10 7; 10 8; 1 9; 1 10; 1 11; 0 13; 0 14' .count,.line --annotate _start
    gives '[[9,1],[0,1],[0,0]]' 'map(select(.taken) | [.taken, .not_taken])' --annotate _start
    said_nothing
}

@test "as text it has labels, source lines and taken ratios" {
    run_countdown
    run -0 trfilter t.gz --annotate _start
    contains "$output" '_start in countdown: 24 instructions, 100.0% of the total'
    contains "$output" 'broken:'
    contains "$output" '# countdown.s:8  jnz again'
    contains "$output" '10  0x401007      jne 0x401005 <again>  # taken 9 of 10 (90.0%)'
}

@test "a function that never ran comes from the file" {
    run_countdown
    rows '0 0x401016 c3 18' .count,.address,.bytes,.line --annotate spare
}

@test "without its file, a function shows what the trace holds" {
    run_countdown
    rm countdown
    rows '1 null; 10 null; 10 null; 1 null; 1 null; 1 null' .count,.line --annotate _start
    said 'countdown was not found, so its source lines and code that never ran are left out'
}

@test "a file has every line, under any of its names" {
    run_countdown
    mkdir sub
    for name in countdown.s ./countdown.s sub/../countdown.s "$PWD/countdown.s"; do
        gives '19 5=1 7=10 8=10 9=1 10=1 11=1 13=0 14=0 18=0' \
            '[length, (.[] | select(.executions) | "\(.line)=\(.executions)")] | join(" ")' \
            --annotate "$name"
    done
    cd sub
    run -0 trfilter ../t.gz --annotate countdown.s
    contains "$output" 'jnz again  # taken 9 of 10 (90.0%)'
}

@test "a source file that moved is found by its path or by --source-dir" {
    run_countdown
    mkdir moved
    mv countdown.s moved
    gives_empty null '.[1].source' --annotate countdown.s
    said 'countdown.s was not found; --source-dir'
    gives $'\tdec %ecx' '.[6].source' --annotate moved/countdown.s
    gives $'\tdec %ecx' '.[6].source' --annotate countdown.s --source-dir moved
    fails 2 'no such directory' t.gz --annotate countdown.s --source-dir nowhere
}

@test "an edited source file gets a warning, and CRLF and escapes stay out of the terminal" {
    run_countdown
    sed -i 's/$/\r/; 1s/^/\x1b[2J/' countdown.s
    run -0 --separate-stderr trfilter t.gz --annotate countdown.s
    said 'countdown.s is newer than countdown'
    contains "$output" '\x1b[2J'
    [[ $output != *'\x0d'* && $output != *$'\r'* && $output != *$'\e'* ]]
}

@test "a name that matches nothing suggests functions and files" {
    run_countdown
    fails 1 'did you mean spare' t.gz --annotate sprae
    fails 1 'did you mean countdown.s' t.gz --annotate contdown.s
    fails 1 'made with -g' t.gz --annotate shapes.c
    fails 2 'one function or source file' t.gz --annotate a --annotate b
    fails 2 'not both' t.gz --annotate _start --report lines
}

@test "bare labels and stripped code belong to the function that ran them" {
    trace <<END
process 1 0x5000 p target
module [p] 0
label start 0x10 1
label again 0x11 7
code first 0x10 90
code loop 0x11 75fe:branch
code out 0x13 e8e8000000:call
code nameless 0x100 90 c3:return
do 1 first loop:taken loop out:call nameless:return
END
    rows '0x10 1; 0x11 2; 0x13 1' .address,.count --annotate start
    rows '0x100 1; 0x101 1' .address,.count --annotate '[p]+0x100'
}

@test "a selection narrows the counts, and a partial recording is pointed out" {
    run_countdown
    rows '0; 10; 10; 0; 0; 0; 0; 0' .count --annotate _start --range 0x401005-0x401009
    printf '%s\n' 'fact range 0x401000-0x401005' "$(describe countdown)" \
        'function _start 0x401000 0x16' 'code a 0x401000 b90a000000' 'do 1 a gap=23' | trace
    gives 1 'map(.count) | add' --annotate _start
    said 'code that shows 0 may have run'
}

@test "lcov has the arithmetic's counts, and genhtml reads it" {
    run_countdown
    trfilter t.gz --export lcov -o t.info
    expect "$(xargs <t.info)" "TN: SF:$PWD/countdown.s FN:5,_start FNDA:1,_start FN:18,spare \
FNDA:0,spare FNF:2 FNH:1 BRDA:8,0,0,1 BRDA:8,0,1,9 BRDA:9,0,0,1 BRDA:9,0,1,0 BRDA:13,0,0,- \
BRDA:13,0,1,- BRF:6 BRH:3 DA:5,1 DA:7,10 DA:8,10 DA:9,1 DA:10,1 DA:11,1 DA:13,0 DA:14,0 DA:18,0 \
LF:9 LH:6 end_of_record"
    run -0 genhtml --branch-coverage t.info -o pages
    contains "$output" '(6 of 9 lines)'
    contains "$output" '(1 of 2 functions)'
    contains "$output" '(3 of 6 branches)'
}

@test "lcov fails without lines, and leaves an earlier file alone" {
    run_countdown
    rm countdown
    echo earlier >t.info
    run -1 --separate-stderr trfilter t.gz --export lcov -o t.info
    said 'lcov needs source lines'
    expect "$(cat t.info)" earlier
}
