#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# How a run ends: mapped pages, fatal signals, deadlocks and the host's memory.

load common
load endings/helpers

# Starts ./mapper, and returns once it has filled its mapping.
start_mapper() {
    rm -f said
    trrecord --timeout 120 ./mapper "$1" >said 2>messages 3>&- <&0 &
    recorder=$!
    wait_until test -s said
}

ends_with() {
    status=0
    wait "$recorder" || status=$?
    expect "$status" "$1"
}

# out_of_memory STATUS KIB COMMAND...
out_of_memory() {
    # shellcheck disable=SC2016
    run "-$1" bash -c 'ulimit -d "$0" && exec "$@"' "${@:2}"
    [[ $output == *"$3: "*'out of memory'* && $(grep -c "^$3: " <<<"$output") = 1 ]]
}

@test "mapped pages are written back at the exit, the last window and a failed stream" {
    build mapper
    trrecord ./mapper exit
    is_filled
    run -0 trrecord --limit 20M ./mapper spin quietly
    expect "$output $(query summary .total)" ' 20000000'
    is_filled
    run -125 bash -c 'trrecord ./mapper spin >/dev/full'
    is_filled
    run -124 trrecord --children --max-instructions 20M sh -c './mapper spin & wait'
    is_filled
}

@test "mapped pages are written back at an interrupt, whatever the program is doing" {
    build mapper
    mkfifo idle
    for way in spin sleep read; do
        start_mapper "$way" <>idle
        kill -INT "$recorder"
        ends_with 130
        is_filled
        is_incomplete
    done
    start_mapper spin
    kill -ALRM "$recorder" # as --timeout does
    ends_with 124
    is_filled
}

@test "a limit lets no later write through, and leaves the same pages every time" {
    build mapper
    trrecord ./mapper late
    expect "$(tail -c 5 mapped)" xlate
    # Less than a tick of the guest's timer before the write.
    trrecord --limit "$(($(query summary .total) - 5000))" ./mapper late
    is_filled
    for name in one two; do
        trrecord --limit 50M -o "$name.gz" ./mapper count
        mv mapped "$name"
    done
    same_bytes one two
    same_bytes one.gz two.gz
}

@test "pages that the host refuses are named" {
    build mapper
    truncate -s 4000000 mapped
    # The limit would bind translated code too, with a line of its own.
    run -125 bash -c 'ulimit -f 1000; trrecord --interpret --limit 20M ./mapper spin quietly'
    expect "$output" 'trrecord: cannot write mapped (File too large)'
}

@test "pages that a dead or stuck guest keeps are named" {
    build mapper
    run -125 trrecord ./mapper panic quietly
    [[ ${lines[0]} == *crashed* && ${lines[1]} == *'mmap in mapped may be lost'* ]]
    # It starves init, so only a second signal or the time limit ends the stop.
    start_mapper hog
    sleep 0.5
    kill -INT "$recorder"
    sleep 1
    kill -INT "$recorder"
    ends_with 125
    grep -q 'mmap in mapped may be lost' messages
    is_incomplete
}

@test "a fatal signal is named, with its place" {
    for options in -m64 -m32 -static; do
        build crasher "$options"
        one_line 139 "SIGSEGV (Segmentation fault) at strike (crasher $(address_of at_store crasher)), under main" ./crasher store
        one_line 136 "SIGFPE (Floating point exception) at strike (crasher $(address_of at_divide crasher))" ./crasher divide
        one_line 134 'SIGABRT (Aborted) in thread ' ./crasher abort threaded
        [[ $output == *' strike (crasher 0x'* ]]
        one_line 131 " at victim (crasher $(address_of at_victim crasher))" ./crasher victim
    done
    build crasher
    one_line 139 'at pthread_mutex_lock (libc.so.6 0x' ./crasher library
    one_line 143 'SIGTERM (Terminated) at ' ./crasher term
    one_line 139 'SIGSEGV (Segmentation fault);' --no-trace ./crasher store
}

@test "a function's name is demangled, and stays text" {
    echo 'namespace n { void f(int) { __builtin_trap(); } } int main() { n::f(1); }' |
        g++ -x c++ - -o $'tr\033ap'
    one_line 132 'at n::f(int) (tr\x1bap 0x' $'./tr\033ap'
}

@test "a deadlock ends the run, and says what each thread waits in" {
    mkfifo idle
    for bits in 64 32; do
        build waiter "-m$bits"
        one_line 125 'deadlock: ' --timeout 60 ./waiter never <>idle
        [[ $output =~ 'thread 1000 (waiter) in futex at '[^\;]*'under deadlock (waiter 0x' ]]
        [[ $output =~ 'threads '[0-9]+', '[0-9]+' (waiter) in read at '[^\;]*'under read_socket' ]]
        is_incomplete
    done
    run -125 trrecord --timeout 60 --children sh -c 'sleep infinity | cat'
    [[ $output == *'(cat) in read'*'(sh) in wait4'* ]]
}

@test "a long wait is no deadlock" {
    build waiter
    run -14 trrecord ./waiter alarm
    trrecord ./waiter timerfd
    trrecord ./waiter socket
    # Around the moments at which the guest is examined.
    # shellcheck disable=SC2016
    trrecord perl -e 'sleep $_ for 3540, 3570, 3600, 3630, 3660, 3690'
    # shellcheck disable=SC2016
    expect "$(echo input | trrecord perl -MFcntl -e '$SIG{IO} = sub { print scalar <STDIN>; exit };
        fcntl STDIN, F_SETOWN, 0 + $$; fcntl STDIN, F_SETFL, O_ASYNC; sleep')" input
}

@test "the guest's memory may be more than the host has" {
    megabytes=$(awk '/^(Mem|Swap)Total/ { sum += $2 } END { print int(sum / 1024) * 2 }' /proc/meminfo)
    [ "$(cat /proc/sys/vm/overcommit_memory)" != 2 ] || skip 'this host never overcommits'
    # With nothing to boot, the BIOS gives up: Bochs has its memory by then, and Linux would be slow.
    # shellcheck disable=SC2016
    printf '%s\n' "memory: guest=$megabytes, host=$megabytes, block_size=8192" 'boot: floppy' \
        'romimage: file=$BXSHARE/BIOS-bochs-latest, options=fastboot' 'panic: action=fatal' >bochsrc
    run timeout 3 trbochs -q -f bochsrc </dev/null
    [[ $status =~ ^(1|124)$ && $output == *"$megabytes.00MB"* ]]
}

@test "each program says when memory runs out" {
    trrecord --range all --mem ls
    cp trace.gz earlier.gz
    out_of_memory 1 4000 trfilter trace.gz --report functions -o report
    out_of_memory 125 3000 trrecord true
    out_of_memory 125 1000000 trrecord true
    out_of_memory 125 $((2048 * 1024 + 1000)) trrecord true
    same_bytes earlier.gz trace.gz
    expect "$(ls -A)" $'earlier.gz\ntrace.gz'
    echo 'memory: guest=1024, host=1024' >bochsrc
    out_of_memory 1 500000 trbochs -q -f bochsrc
    command -v trir || return 0
    perl -e 'print "\@g$_ = global i32 0\n" for 1 .. 500000' >large.ll
    out_of_memory 1 40000 trir large.ll -o marked.ll
}
