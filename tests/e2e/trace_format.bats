#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# What docs/trace-format.md specifies, against what the recorder writes.

load common

MANUAL=$ROOT/docs/trace-format.md
PATH=$PATH:$ROOT/build/san/tools

# The manual's digest of lines that say THREAD ADDRESS BYTES.
# shellcheck disable=SC2016
specified_digest() {
    python3 -c "$(sed -n '/^```python/,/^```$/{/^```/!p}' "$MANUAL")
import sys
threads: dict[int, list[tuple[int, bytes]]] = {}
for thread, address, code in map(str.split, sys.stdin):
    threads.setdefault(int(thread), []).append((int(address, 16), bytes.fromhex(code)))
print(execution([threads[number] for number in sorted(threads)]))"
}

record_tiny() {
    sed -n '/\.globl _start/,/syscall/p' "$MANUAL" >tiny.s
    gcc -nostdlib -static -s -Wl,--build-id=none tiny.s -o tiny
    trrecord ./tiny
}

records_from_instructions_on() {
    gzip -d | perl -0777 -ne 'for (my $at = 12; $at < length;) {
        my ($type, $size) = unpack "C V", substr $_, $at, 5;
        print unpack "H*", substr $_, $at, 5 + $size if $type >= 7;
        $at += 9 + $size;
    }'
}

# tiny_with FAULT EXIT: the manual's steps, with these counts of the kernel's
tiny_with() {
    mktrace <<END | records_from_instructions_on
process 1000 0x54da000 tiny target
module tiny 0
cause fault fault 'page fault' number=14
cause exit call exit number=60
code first 0x401000 b903000000 ffc9 75fc:branch
code again 0x401005 ffc9 75fc:branch
code last 0x401005 ffc9 75fc:branch b83c000000 31ff 0f05:system
do 1 fault=$1 first:taken again:taken last exit=$2
END
}

@test "the tiny trace has the manual's bytes, from its instructions on, but for the kernel's counts" {
    expect "$(tiny_with 3581 35756)" \
        "$(sed -n '/^    07 3f/,/^To count/p' "$MANUAL" | grep '^    ' | cut -c 1-44 | tr -d ' \n')"
    record_tiny
    mapfile -t counts < <(query syscalls 'sort_by(.name) | reverse[].kernel_instructions')
    expect "$(records_from_instructions_on <trace.gz)" "$(tiny_with "${counts[@]}")"
}

@test "the digest of the tiny program is the manual's function of what objdump shows" {
    record_tiny
    mapfile -t code < <(objdump -d tiny | awk -F '\t' 'NF == 3 { gsub(/[ :]/, ""); print 0, $1, $2 }')
    expect "$(query summary .execution)" \
        "$(for i in 0 1 2 1 2 1 2 3 4 5; do echo "${code[i]}"; done | specified_digest)"
}

@test "the digest covers every thread, handler and exec, and code that is rewritten" {
    for name in threads segv_resume exec_self self_modify rep_interrupted fork_child; do
        build_case $name
        rm -f trace.gz
        trrecord --range all --children ./$name || true # some end with a status of their own
        expect "$(query summary .execution --cr3 all)" "$(showtrace code <trace.gz | specified_digest)"
    done
}

@test "the digest does not depend on what is logged, or on how the trace is compressed" {
    seq 50 >numbers
    trrecord --range all sort -r numbers >/dev/null
    wanted=$(showtrace code <trace.gz | specified_digest)
    for options in '--range all' '' '--range all --mem' --only-regions '--range all --skip 100003'; do
        # shellcheck disable=SC2086
        trrecord $options sort -r numbers >/dev/null
        expect "$(query summary .execution)" "$wanted"
    done
    expect "$(gzip -d <trace.gz | trfilter - --format json | jq -r .execution)" "$wanted"
}
