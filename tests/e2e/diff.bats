#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2154 # bats's `run` sets output and stderr
load common

# version TRACE BODY [TRRECORD_OPTION...]: records ./prog, whose main() is BODY.
version() {
    printf '#include <%s.h>\n' string stdlib time >prog.c
    printf '#include "burn.h"\nint main(void) { %s; }\n' "$2" >>prog.c
    gcc -I"$ROOT/tests/workloads/stacks" -fno-builtin prog.c -o prog
    trrecord "${@:3}" -o "$1" ./prog
}

compared() {
    trfilter new.gz --diff old.gz --format json "${@:2}" | jq -rc "$1"
}

@test "one more call across a rebuild is 1,001 instructions, and trips the gate" {
    version old.gz 'burn()'
    version new.gz 'burn(); burn()'
    expect "$(compared '.functions | map(select(.change != 0) | [.function, .change])')" \
        '[["burn",1000],["main",1]]'
    expect "$(compared '.inputs | map([.path, .change])')" '[["prog","changed"]]'
    trfilter old.gz --report summary --format json -o old.json
    run -0 trfilter new.gz --diff old.json --fail-above 1001
    run -3 trfilter new.gz --diff old.json --fail-above 1000
    run -3 trfilter new.gz --diff old.gz --function burn --fail-above 99%
    expect "$(trfilter old.gz new.gz --report summary --format json | jq '.[1].total - .[0].total')" 1001
}

@test "a crash, a cut run and another seed are refused" {
    version old.gz 'burn()'
    run -134 version new.gz 'abort()'
    run -1 trfilter new.gz --diff old.gz --fail-above 1%
    [[ $output == *'crashed with signal 6'* ]]
    run -124 version new.gz 'burn()' --max-instructions 1000
    run -1 trfilter new.gz --diff old.gz
    [[ $output == *incomplete* ]]
    version new.gz 'burn()' --seed 5
    run -1 trfilter new.gz --diff old.gz
    [[ $output == *'seeds differ (old 0, new 5)'* ]]
    run -0 trfilter new.gz --diff old.gz --force
}

@test "a longer REP is shown though the total is the same" {
    local fill='static char b[1 << 20]; char *p = b; long n = SIZE;
        __asm__ volatile("rep stosb" : "+D"(p), "+c"(n) : "a"(0) : "memory")'
    version old.gz "${fill/SIZE/1000}"
    version new.gz "${fill/SIZE/1001000}"
    expect "$(compared '[.totals.total.change, .totals.rep_iterations.change]')" '[0,1000000]'
    [[ $(compared .warnings) == *'REP iterations went'* ]]
}

@test "the two example sorts agree, and each splits 1,000 values 999 times" {
    local name
    for name in quicksort mergesort; do
        gcc -O2 -g -Wall -Wextra -Werror "$ROOT/guest/examples/$name.c" -o $name
    done
    expect "$(trrecord -o old.gz ./quicksort 1000)" "$(trrecord -o new.gz ./mergesort 1000)"
    expect "$(compared '.functions | map(select(.function | test("^(merge|partition)$")) |
        [.function, .old_calls, .new_calls]) | sort')" '[["merge",0,999],["partition",999,0]]'
}

@test "a write for each byte is a warning, and with-kernel gates it in each kind of suite" {
    local body='#include <stdio.h>
        #include <unistd.h>
        #include <trmark.h>
        __attribute__((noinline)) void emit(FILE *file) { for (int i = 0; i < 5000; i++) PUT; fflush(file); }
        int main(void) { FILE *file = fopen("/dev/null", "w"); TR_BEGIN("emit"); emit(file); TR_END("emit"); }'
    # record TRACE PUT [GCC_OPTION...]
    record() {
        gcc -O2 -w -I"$ROOT/guest/include" "-DPUT=$2" "${@:3}" -x c - -o prog <<<"$body"
        trrecord -o "$1" ./prog
    }
    record old.gz 'putc(1, file)'
    record new.gz 'putc(1, file)' -O0 -g
    expect "$(compared '.warnings | length' --report regions)" 0
    record new.gz 'write(3, "x", 1)'
    expect "$(compared '.rows[0] | [.name, .new_calls]' --report syscalls)" '["write",5000]'
    local options
    for options in '--report regions' '--report functions --function emit'; do
        read -ra options <<<"$options"
        run -0 trfilter new.gz --diff old.gz "${options[@]}" --fail-above 0
        contains "$output" "warning: emit: the kernel's instructions went"
        run -3 trfilter new.gz --diff old.gz "${options[@]}" --fail-above 500% --metric with-kernel
        # The reports reach this figure by the clocks of their frames and regions.
        expect "$(compared '.benchmarks[0].totals.kernel_instructions.new' "${options[@]}")" \
            "$(trfilter new.gz "${options[@]}" --format json | jq '.[] | select(.region // .function == "emit").kernel_instructions')"
    done
}

@test "lines, calls and instructions are paired across an edit above them" {
    mkdir one two
    printf '%s\n' '#include "burn.h"' 'int main(void)' '{' '    burn();' '    return 0;' '}' >one/prog.c
    sed -e '1i /* A comment. */' -e '/return/i \    __asm__("nop; nop; nop");' one/prog.c >two/prog.c
    local tree
    for tree in one:old two:new; do
        gcc -g -I"$ROOT/tests/workloads/stacks" ${tree%:*}/prog.c -o ${tree%:*}/prog
        trrecord -o ${tree#*:}.gz ${tree%:*}/prog
    done
    local changed='.rows | map(select(.change != 0 and .change != null'
    expect "$(compared "$changed and .line) | [.line, .old_line, .change])" --report lines)" '[[6,null,3]]'
    expect "$(compared "$changed) | .disassembly)" --annotate main)" '["nop","nop","nop"]'
    expect "$(compared "$changed) | [.mnemonic, .change])" --report mix)" '[["nop",3]]'
    expect "$(compared '.rows[] | select(.callee == "main").change' --report calls)" 3
}
