#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# Programs with several stacks. burn() is 1,000 instructions, or in Go is counted by the program.
load common
load stacks

setup_file() {
    export GOCACHE=$BATS_FILE_TMPDIR/go
    record text '' gcc "$STACKS/coroutines.c"
    record all '--range all' gcc "$STACKS/coroutines.c"
    record all32 '--range all' gcc -m32 "$STACKS/coroutines.c"
    record ticking '--range all' gcc "$STACKS"/{coroutines,ticker}.c
    record boost_text '' g++ -O2 "$STACKS/fibers.cc" -lboost_context
    trrecord --range all -o boost_all.gz ./boost_text
    go build -o goroutines "$STACKS/goroutines.go"
    go build -o cgo "$STACKS"/{goroutines,cgo}.go
    for program in goroutines cgo; do
        trrecord -o "$program.gz" "./$program" >"$program.out"
    done
}

# burned PATTERN EXPECTED: in every recording of coroutines.c.
burned() {
    local kind
    for kind in text all all32 ticking; do
        use "$kind"
        expect "$kind: $(burns coroutines.c | grep -E "$1" | xargs)" "$kind: $2"
    done
}

expect_followed() {
    trfilter trace.gz --report functions 2>errors >/dev/null
    expect_empty "$(sed -n '/switched stacks/p' errors)"
}

@test "each coroutine keeps its callers, and is charged nothing while suspended" {
    burned 'alternates|^p[io]ng' 'main;alternates 6000 ping;step 10000 pong;step 6000'
    expect "$(cost tick '.calls > 100')" true
    expect "$(cost ping '[.calls, (.inclusive / 1000 | floor)]')" '[1,10]'
    expect "$(query summary '.total / 1000 | floor' --function pong)" 6
}

@test "a stack may be used again, lie in a frame, or be one of hundreds" {
    burned 'reuses|abandoned|heir' 'abandoned;step 2000 heir;step 4000 main;reuses 1000'
    burned 'lends|lodger' 'lodger;step 4000 main;lends_frame 4000'
    burned '^(even|odd)' 'even;step 300000 odd;step 600000'
    expect "$(cost even .calls) $(cost odd .calls)" '150 150'
}

@test "a coroutine may change threads, switch by longjmp, or yield in a signal handler" {
    burned 'migra|host' 'host 1000 main;migrates 1000 migrant;step 4000'
    burned leap 'leaper 4000 main;leaps 3000'
    burned preempt 'main;preempts 1000 preempted 1000 preempter;step 2000'
}

@test "handlers on an alternate stack return or jump out, wherever it lies" {
    burned handler 'jumping_handler 3000 returning_handler 3000'
    burned 'alternate_|signalled' \
        'main;alternate_stacks 1000 main;alternate_stacks;signalled 4000 signalled 2000'
}

@test "Boost.Context's fibers nest, unwind and run functions on top" {
    local kind
    for kind in boost_text boost_all; do
        cp "$BATS_FILE_TMPDIR/$kind.gz" trace.gz
        expect "$(burns fibers.cc)" 'inner;step 2000
main;destroys 3000
main;nests 3000
main;visits 1000
outer;step 4000
unwound;step 3000
unwound;~guard 3000
visited;step 2000
visited;step;intruder 1000'
    done
}

# As goroutines.go prints them: the program's own functions, with recursion shown once.
go_burns() {
    trfilter trace.gz --export folded | awk -v each="$(cost main.burn '.self / .calls')" '
        /;main\.burn [0-9]+$/ {
            stack = last = ""
            for (i = 1; i <= split($1, names, ";"); i++) {
                if (names[i] !~ /^main\.[a-z]+$/ || names[i] == last) continue
                last = names[i]
                stack = stack (stack ? ";" : "") substr(last, 6)
            }
            count[stack] += $2 / each
        }
        END { for (stack in count) print stack, count[stack] }' | sort
}

@test "Go's stacks are those that its own unwinder sees, as they grow, shrink and are preempted" {
    local program
    for program in goroutines cgo; do
        use "$program"
        go_burns | same_bytes - <(sort "$program.out")
        expect "$(cost main.main .calls) $(cost main.shrunk .calls) $(cost main.spinner .calls)" '1 20 2'
        for function in copystack shrinkstack asyncPreempt2 sigpanic; do
            expect "$(cost "runtime.$function" '.calls > 0')" true
        done
    done
}

@test "work on Go's system stack, and in C, is part of the call that asked for it" {
    use cgo
    expect "$(query calls 'any(.caller == "runtime.systemstack.abi0" and .callee == "runtime.newproc.func1")')" true
    expect "$(cost c_side '[.calls, (.self / 1000 | floor)]')" '[2,6]'
    expect "$(cost c_side '.self / 1000 | floor' --function main.foreigner)" 3
}

@test "none of these programs is warned of" {
    local kind
    for kind in text all all32 ticking boost_text boost_all goroutines cgo; do
        cp "$BATS_FILE_TMPDIR/$kind.gz" trace.gz
        expect_followed
    done
}

@test "a stack that is copied back is warned of, with how much that touches" {
    gcc "$STACKS/copied.c" -Wl,-z,now -o copied
    trrecord ./copied
    trfilter trace.gz --report functions 2>errors >/dev/null
    grep -qE 'switched stacks.* callers of 1[01],[0-9]{3} instructions' errors
}

@test "what interpreters do to one stack is no switch" {
    gcc -nostdlib -static "$STACKS/one_stack.S" -o one_stack
    trrecord ./one_stack
    expect_empty "$(show switches)"
    expect "$(trfilter trace.gz --export folded | grep ';work ' | LC_ALL=C sort | xargs)" \
        '_start;allocates;work 4 _start;extends;work 2 _start;passes_more;work 2 _start;returns_elsewhere;work 2 _start;work 2'
}
