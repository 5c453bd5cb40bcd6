#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# What a total leaves out: other threads and processes, spinning, and work for a fixed time.
# shellcheck disable=SC2154 # bats's `run` sets output and stderr
load helpers

# program FILE LINE...: `bench` is two instructions, between which a test lets others run.
program() {
    printf '%s\n' 'process 1 0x1000 /prog target' 'module /prog 0' \
        'function main 0x100 0x20' 'function bench 0x200 0x20' 'function work 0x300 0x20' \
        'code call 0x100 ffd0:call-indirect' 'code rest 0x102 90' 'code open 0x200 90' \
        'code close 0x201 c3:return' 'code work 0x300 90' 'mark B begin r' 'mark E end r' \
        "${@:2}" | mktrace >"$1"
}

# worker FILE N: thread 2 runs 7 instructions before bench, N logged and 5 unlogged in it, 9 after.
worker() {
    program "$1" 'thread 2' 'do 7 work' 'thread 1' 'do 1 call:call B open' 'chunk' 'thread 2' \
        "do $2 work" 'chunk' 'do 1 gap=5' 'thread 1' 'do 1 close:return E rest' 'thread 2' 'do 9 work'
}

@test "other threads are measured, and --with-threads adds just those instructions" {
    worker t.gz 100
    gives '[2,105]' '[.total, .other_threads]' --function bench
    said 'other threads ran 105 instructions while the selected function was open'
    gives '[107,0]' '[.total, .other_threads]' --function bench --with-threads
    said_nothing
    gives '[2,105]' '[.total, .other_threads]' --region r
    said 'while the selected region was open'
    gives 107 .total --region r --with-threads
    gives '[2,100]' '[.total, .other_threads]' --function bench --module prog
    gives '[2,0]' '[.total, .other_threads]' --function bench --thread 1
    fails 2 'only one' t.gz --function bench --thread 1 --with-threads
}

@test "a window counts only its own part of the other threads, after a seek too" {
    worker t.gz 100
    local how
    for how in --partial --verify --top=1; do
        gives 20 .other_threads --function bench --skip 50 --limit 20 $how
        gives 3 .other_threads --region r --skip 112 $how
        gives 20 .total --function bench --skip 50 --limit 20 --with-threads $how
    done
    gives 3 .other_threads --function bench --skip 112
}

@test "every report and export warns of other threads" {
    worker t.gz 100
    local name
    for name in insns blocks threads functions calls regions events mix; do
        run -0 --separate-stderr trfilter t.gz --function bench --report $name
        said 'other threads ran 105 instructions'
    done
    for name in callgrind pprof folded chrome text html; do
        run -0 --separate-stderr trfilter t.gz --function bench --export $name -o out
        said 'other threads ran 105 instructions'
    done
    rows '100 work; 2 bench' .self,.function --report functions --function bench --with-threads \
        --module prog
}

@test "the regions report warns of other threads, and counts them once where entries overlap" {
    program t.gz 'do 1 B gap=10' 'thread 2' 'do 1 gap=200 B gap=3000' 'thread 1' 'do 1 gap=1 E' \
        'thread 2' 'do 1 gap=40000 E gap=7'
    rows '2 43011 11 43000' .entries,.instructions,.min,.max --report regions
    said "other threads ran 200 instructions while region 'r' was open"
    rows '2 43211 3211 43001' .entries,.instructions,.min,.max --report regions --with-threads
    said_nothing
    gives 200 .other_threads --region r
}

@test "a gate shows other threads on both sides, and a baseline keeps them" {
    worker old.gz 100
    worker t.gz 900
    trfilter old.gz --function bench --format json -o old.json
    local old
    for old in old.gz old.json; do
        gives 800 .totals.other_threads.change --diff $old --function bench --fail-above 1%
        said 'old: other threads ran 105'
        said 'new: other threads ran 905'
    done
    run -3 trfilter t.gz --diff old.gz --function bench --with-threads --fail-above 799
    run -0 trfilter t.gz --diff old.gz --function bench --with-threads --fail-above 800
    fails 1 'selections differ' t.gz --diff old.json --function bench --with-threads
}

@test "a function is open under a signal handler, and no longer once its process has ended" {
    program t.gz 'do 1 call:call open signal gap=3' 'process 2 0x2000 /child parent=1' \
        'do 1 gap=50' 'thread 1' 'do 1 sigreturn=1 gap=1' 'thread 2' 'do 1 gap=600'
    gives '[2,50]' '[.total, .other_threads]' --function bench --cr3 all
}

@test "spinning is counted in the selection, and warned of above 1%" {
    local steps=('do 1 call:call open gap=98 close:return' 'do 1 rest gap=898' 'fact pauses 4')
    program old.gz "${steps[@]}" 'fact spin 0,95,105,10'
    program t.gz "${steps[@]}" 'fact spin 0,95,105,10' 'fact spin 0,500,501,1' 'fact spin 7,0,9,9'
    expect "$(trfilter old.gz --format json | jq -c '[.total, .spinning, .warnings]')" '[1000,10,[]]'
    gives 11 .spinning
    said '11 instructions (1.1%) spun'
    gives 6 .spinning --function bench
    gives 0 .spinning --limit 95
    said_nothing
    gives 1 .totals.spinning.change --diff old.gz
    said 'the total went from 990 to 989 (-1, -0.10%)'
    program t.gz "${steps[0]}"
    gives_empty null .spinning
}

@test "the clock is warned of on evidence, and a second run outweighs the signs" {
    program t.gz 'do 1 gap=1000' 'fact clock_reads 90000' 'fact fixed_time 0,100'
    gives '[90000,null]' '[.clock_reads, .clock_steered]'
    said_nothing
    program t.gz 'do 1 gap=1000' 'fact fixed_time 0,800'
    gives_empty null .fast_clock
    said 'seems to have steered 80% of the run'
    program t.gz 'do 1 gap=1000' 'fact fixed_time 0,800' 'fact fast_clock 1050,0'
    gives '[1050,false]' '[.fast_clock, .clock_steered]'
    said_nothing
    program t.gz 'do 1 gap=1000' 'fact fast_clock 250,0'
    gives true .clock_steered
    said 'it took 250 instructions (-75.0%);'
    program t.gz 'do 1 gap=1000' 'fact fast_clock 1000,124'
    gives true .clock_steered
    said 'exited with status 124'
}

@test "a gate on a parent says how its children changed" {
    program old.gz 'do 10 work' 'process 2 0x2000 /child parent=1' 'do 1 gap=2000'
    program t.gz 'do 10 work' 'process 2 0x2000 /child parent=1' 'do 1 gap=2000' \
        'process 3 0x3000 /child parent=2' 'do 1 gap=1000'
    trfilter old.gz --format json -o old.json
    local old
    for old in old.gz old.json; do
        gives '[0,1]' '[.totals.total.change, (.warnings | length)]' --diff $old --fail-above 1%
        said 'from 2,000 to 3,000 (+1,000, +50.00%); --cr3 all'
    done
    jq 'del(.other_processes)' old.json >older.json
    gives 1 '.warnings | length' --diff older.json
    said 'they ran 3,000 instructions, and the baseline does not say'
    run -3 trfilter t.gz --diff old.gz --cr3 all --fail-above 1%
}

# dumping LINE...: makes t.gz, with Callgrind's requests defined.
dumping() {
    program t.gz 'mark S start' 'mark s stop' 'mark Z zero' 'mark T toggle' 'mark D dump' \
        'mark X dump x' 'mark Y dump y' "$@"
}

@test "a dump takes what was counted since the last dump or zero" {
    dumping 'do 1 gap=1 S gap=50 Z gap=100 s gap=2 X S gap=2000' chunk 'do 1 Y gap=400 D gap=30' \
        chunk 'do 1 X gap=5 s gap=9'
    rows '2000 y; 400 dump-3; 130 x; 5 callgrind-end' .instructions,.region --report regions
    [[ $stderr != *warning* ]]
    gives 130 .total --region x
    gives 2535 .total --region callgrind
    rows '20 x; 5 callgrind-end' .instructions,.region --report regions --skip 2570
}

@test "dumps divide what is toggled, or with no start or toggle the whole run" {
    dumping 'do 1 S gap=1 T gap=100 T gap=2 T gap=20 X gap=3000 T gap=4 Y s'
    rows '3127 callgrind-started; 3000 y; 120 x' .instructions,.region --report regions
    dumping 'do 1 gap=7 exec gap=100 X' 'thread 2' 'do 1 gap=50 Z gap=2000' 'thread 1' \
        'do 1 gap=1 Y gap=30'
    rows '2001 y; 100 x; 30 callgrind-end' .instructions,.region --report regions
    [[ $stderr != *warning* ]]
    dumping 'do 1 X S gap=100 s Y'
    rows '100 y' .instructions,.region --report regions
    said "dump 'x' is empty"
}
