#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# Runs that cannot start, fail or are stopped: one clear line, and nothing lost or left behind.

load common
load endings/helpers

# As one_line, and an earlier trace survives.
refused() {
    echo earlier >trace.gz
    one_line "$@"
    expect "$(cat trace.gz)" earlier
}

has_partial_counts() {
    trfilter trace.gz --partial --report summary --format json 2>/dev/null | grep '"total": *[1-9]'
}

executable() {
    cat >"$1"
    chmod +x "$1"
}

# An orphan stays a zombie where process 1 reaps nothing.
is_dead() {
    [[ ! $(ps -o stat= -p "$1") =~ ^[^Z] ]]
}

# Starts a script that never ends, and sets the pids of trrecord and of its emulator.
start() {
    rm -f begun
    trrecord --timeout 120 sh -c ": >begun; $1" 2>messages 3>&- <&0 &
    recorder=$!
    wait_until test -e begun
    emulator=$(pgrep -P "$recorder")
}

ends_with() {
    status=0
    wait "$recorder" || status=$?
    [ "$status" = "$1" ]
    expect "$(wc -l <messages)" 1
    [ ! -e "/proc/$emulator" ]
    no_partial_trace
}

@test "a missing program" {
    refused 127 'No such file' ./absent
    refused 127 'command not found' absent-program
    refused 127 'command not found' ''
    cp /bin/true nearby
    refused 127 'write ./nearby' nearby
}

@test "a file that is no program" {
    echo text >plain
    refused 126 'not executable' ./plain
    chmod +x plain
    refused 126 'neither an ELF program nor a script' ./plain
    refused 126 'is a directory' /usr
    head -c 2000 /bin/true | executable short
    refused 126 'cut short' ./short
}

@test "a program for another architecture" {
    perl -0777 -pe 'substr($_, 18, 2) = pack "v", 183' /bin/true | executable foreign
    refused 126 'another architecture (AArch64)' ./foreign
}

@test "a missing interpreter" {
    echo '#!/no/such/shell' | executable script
    refused 126 'interpreter /no/such/shell' ./script
    echo 'int main(void) {}' | gcc -x c - -Wl,--dynamic-linker=/no/such/loader -o dynamic
    refused 126 'interpreter /no/such/loader' ./dynamic
}

@test "CRLF in a #! line, where it matters" {
    printf '#!/bin/sh\r\n' | executable direct
    refused 126 CRLF ./direct
    printf '#!/usr/bin/env sh\r\n' | executable indirect
    refused 126 CRLF ./indirect
    printf '#!/usr/bin/perl -w\r\nexit 3;\r\n' | executable harmless
    run -3 trrecord ./harmless
}

@test "an execve that only the guest refuses" {
    word=$(printf '%0100000d' 0)
    refused 126 'too long' --stack 64K true "$word" "$word"
}

@test "an output that cannot be written" {
    refused 125 'cannot write absent/trace.gz' -o absent/trace.gz true
    refused 125 'Is a directory' -o . true
    cp /bin/true program
    refused 125 'it is the program' -o program ./program
    same_bytes /bin/true program
}

@test "a full disk, under the trace and under the program's output" {
    refused 125 'No space left' -o /dev/full true
    run -125 bash -c 'trrecord yes >/dev/full'
    [[ ${#lines[@]} = 1 && $output == *'standard output: No space left'* ]]
    is_incomplete
}

@test "a guest out of memory" {
    echo 'int main(void) { for (;;) *(volatile char *)__builtin_malloc(4000) = 1; }' |
        gcc -static -x c - -o greedy
    one_line 137 --memory --memory 128M ./greedy
    is_incomplete
}

@test "a panic of the guest's kernel" {
    # Only in the guest is the host name this.
    # shellcheck disable=SC2016
    one_line 125 'sysrq triggered crash' sh -c \
        'read -r name </proc/sys/kernel/hostname; [ $name = trfilter ] && echo c >/proc/sysrq-trigger'
    is_incomplete
}

@test "a signal leaves an incomplete trace and no process" {
    for signal in INT TERM HUP; do
        rm -f trace.gz
        start 'while :; do :; done'
        kill "-$signal" "$recorder"
        ends_with $((128 + $(kill -l "$signal")))
        is_incomplete
    done
}

@test "a signal ends a wait for input, and a wait for room to write" {
    mkfifo idle
    start 'read -r line' <>idle
    kill -INT "$recorder"
    ends_with 130
    is_incomplete
    rm trace.gz
    start 'exec yes' 1<>idle
    wait_until grep -q pipe_write "/proc/$recorder/wchan"
    kill -INT "$recorder"
    ends_with 130
    is_incomplete
}

@test "limits leave an incomplete trace" {
    one_line 124 --max-instructions --max-instructions 1e6 sh -c 'while :; do :; done'
    is_incomplete
    rm trace.gz
    one_line 124 --timeout --timeout 3 sh -c 'while :; do :; done'
    is_incomplete
}

@test "a boot that is stopped leaves nothing in the cache" {
    TRFILTER_CACHE=$PWD/cache refused 124 'no trace was written' --timeout 0.2 true
    expect_empty "$(find cache -mindepth 1 ! -name '*.lock')"
}

@test "the emulator's death" {
    echo earlier >trace.gz
    start 'while :; do :; done'
    kill -KILL "$emulator"
    ends_with 125
    grep -q 'trbochs was ended by signal 9.*--partial' messages
    run -1 grep -q earlier trace.gz
}

@test "the emulator's death after its last message" {
    real=$(dirname "$(command -v trrecord)")
    trrecord true
    mkdir bin
    cp "$real/trrecord" bin
    ln -s "$real/../lib" lib
    # shellcheck disable=SC2016
    printf '#!/bin/sh\n"%s" "$@"\nkill -ABRT $$\n' "$real/trbochs" | executable bin/trbochs
    PATH=$PWD/bin:$PATH one_line 125 'signal 6 (Aborted) after its last message' true
}

@test "a limit writes mapped pages back, and so does a deadlock" {
    build mapper
    one_line 124 --max-instructions --max-instructions 20M ./mapper spin quietly
    is_filled
    one_line 125 deadlock ./mapper pause quietly
    is_filled
}

@test "a crash is named" {
    build crasher
    one_line 132 "SIGILL (Illegal instruction) at strike (crasher $(address_of at_illegal crasher))" ./crasher illegal
}

@test "after a SIGKILL, what was recorded is under the trace's name" {
    leave_out_of_ledger
    echo earlier >trace.gz
    start 'while :; do :; done'
    wait_until has_partial_counts
    kill -KILL "$recorder"
    wait "$recorder" || true
    wait_until is_dead "$emulator"
    no_partial_trace
    has_partial_counts
    run -1 trfilter trace.gz
}

@test "processes that outlive the program are killed, with a warning" {
    one_line 0 'outlived the program' --children sh -c 'while :; do :; done &'
}

@test "a trace does not replace the program's input" {
    echo data >input
    run -125 trrecord -o input cat ./input
    [[ $output = *"an argument of the program"* ]]
    expect "$(cat input)" data
}
