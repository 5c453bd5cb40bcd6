#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# Call stacks of real programs. burn() is 1,000 instructions, so each stack's cost is known.
load common
load stacks

setup_file() {
    record_tails
    record text --children gcc "$STACKS/kinds.c"
    record all '--children --range all' gcc -Wl,-z,lazy "$STACKS/kinds.c"
    record all32 '--children --range all' gcc -m32 "$STACKS/kinds.c"
    record static --children gcc -static "$STACKS/kinds.c"
    record stripped --children gcc -s "$STACKS/kinds.c"
    record throw_text '' g++ -O2 "$STACKS/exceptions.cc"
    record throw_all '--range all' g++ -O2 "$STACKS/exceptions.cc"
}

KINDS=(text all all32 static)

# burned PATTERN EXPECTED: in every recording of kinds.c.
burned() {
    local kind
    for kind in "${KINDS[@]}"; do
        use "$kind"
        expect "$kind: $(burns kinds.c exceptions.cc | grep -E "$1" | xargs)" "$kind: $2"
    done
}

@test "tail calls, cold parts, labels and deep recursion have the costs in tails.S" {
    use tails
    expect "$(query functions '.[] | "\(.function) \(.self) \(.inclusive) \(.calls)"')" \
        'deep 399999 399999 100000
ping 2000 3001 1000
pong 1001 2999 1000
first 40 70 10
_start 39 403112 1
second 30 30 10
lands 2 2 1
falls 1 3 1'
    expect "$(query calls 'map("\(.caller)>\(.callee) \(.calls)") | sort | join(", ")')" \
        '_start>deep 1, _start>falls 1, _start>first 10, _start>ping 1, deep>deep 99999, falls>lands 1, first>second 10, ping>pong 1000, pong>ping 999'
}

@test "self costs sum to the total, and no inclusive cost exceeds it" {
    local kind total
    for kind in "${KINDS[@]}" stripped throw_text throw_all; do
        use "$kind"
        total=$(query summary .total --cr3 all)
        expect "$(query functions 'map(.self) | add' --cr3 all)" "$total"
        expect "$(query functions "all(.self <= .inclusive and .inclusive <= $total)" --cr3 all)" true
    done
}

@test "none of these programs switches stacks" {
    local kind
    for kind in "${KINDS[@]}" stripped throw_text throw_all; do
        use "$kind"
        expect_empty "$(show switches)"
    done
}

@test "recursion is not counted twice" {
    use text
    expect "$(cost recurse '[.calls, .inclusive - .self]')" '[10,10000]'
}

@test "longjmp ends the frames that it leaves" {
    burned jumps 'main;jumps;after 1000 main;jumps;dive;leap 3000'
}

@test "signal handlers are roots, whether they return or jump out" {
    burned 'handler|signals' 'handler 3000 main;signals;after 1000'
    expect "$(cost handler .calls)" 3
}

@test "each thread has its own stack" {
    burned 'worker|threads' 'main;threads;after 1000 worker 20000'
    expect "$(cost worker .calls)" 4
}

@test "a forked child and a program after exec start new stacks" {
    burned 'fork|^main;after' 'forks;in_child 2000 main;after 1000 main;forks;after 1000'
    expect "$(cost forks .calls --cr3 all)" 1
    expect "$(cost main .calls)" 2
}

@test "a library's callbacks stay under the function that called the library" {
    use text
    local ncomparisons
    ncomparisons=$(<text.out)
    expect "$(query calls '.[] | select(.callee == "compare") | "\(.caller) \(.calls)"')" \
        "qsort@plt $ncomparisons"
    burned callbacks "main;callbacks;after 1000 main;callbacks;compare ${ncomparisons}000"
}

@test "PLT stubs and lazy binding do not hide the caller" {
    local kind
    for kind in all all32; do
        use "$kind"
        expect "$(query calls '.[] | select(.callee == "pthread_join") | "\(.caller) \(.calls)"')" \
            'threads 4'
    done
}

@test "C++ exceptions unwind through destructors" {
    local kind
    for kind in throw_text throw_all; do
        use "$kind"
        expect "$(burns kinds.c exceptions.cc | xargs)" 'main;caught 5000 main;middle;thrower 5000 main;middle;~guard 5000'
        expect "$(cost 'middle(int)' .calls)" 5
        expect "$(query functions 'map(select(.function | test("cold"))) | length')" 0
    done
}

@test "stripped functions are named by the addresses that nm gave them" {
    use text
    local address
    address=$(nm text | sed -n 's/^0*\(.*\) t recurse$/\1/p')
    use stripped
    expect "$(cost "stripped+0x$address" '[.calls, .inclusive - .self]')" '[10,10000]'
}

@test "vfork, which pops its return address, returns to the one call that made it" {
    cat >forker.c <<'END'
#include <unistd.h>
__attribute__((noipa)) void forker(void) { if (!vfork()) _exit(0); __asm__ volatile("nop"); }
int main(void) { forker(); }
END
    for bits in 64 32; do
        gcc "-m$bits" -O1 -static forker.c -o forker
        trrecord --children ./forker
        expect_empty "$(show switches)"
        trrecord ./forker
        expect "$(query functions 'map(select(.function == "forker") | .calls)')" '[1]'
        expect "$(query calls 'map(select(.caller // "" | test("vfork$"))) | length')" 0
    done
}
