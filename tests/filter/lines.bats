#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2154 # bats's `run` sets output and stderr

load helpers
load elf

# by_addr2line FILE: what --report lines must say after run_everything, as "FILE:LINE COUNT".
by_addr2line() {
    text_of "$1" | cut -d' ' -f1 | addr2line -e "$1" |
        awk '{ sum[$1 ~ /:[?0]$/ ? "null:null" : $1] += NR }
             END { for (place in sum) print place, sum[place]; print "(unlogged):null 7" }' | sort
}

# agrees_with FILE OPTION...
agrees_with() {
    run -0 --separate-stderr trfilter t.gz --report lines --format json "${@:2}"
    expect "$(jq -r '.[] | "\(.file):\(.line) \(.instructions)"' <<<"$output" | sort)" \
        "$(by_addr2line "$1")"
    contains "$output" '/shapes.h"'
    said_nothing
}

has_no_lines() {
    rows 'null null; (unlogged) null' .file,.line --report lines "$@"
}

@test "lines are addr2line's, in inlined code too, for each kind of DWARF" {
    # At -O0 with DWARF 5, the addr2line of binutils 2.40 puts the header's lines in shapes.c.
    for flags in '-O0 -gdwarf-4' '-O2 -g' '-O2 -gdwarf-4' '-O2 -g -gz' '-O2 -g -no-pie'; do
        # shellcheck disable=SC2086 # the flags are several words
        build shapes $flags shapes.c
        run_everything shapes
        agrees_with shapes
    done
}

@test "split DWARF gives the lines of the same code built whole" {
    build whole -O2 -g shapes.c
    build split -O2 -g -gsplit-dwarf shapes.c
    run_everything split
    agrees_with whole
    rm ./*.dwo
    agrees_with whole
}

@test "lines of assembly built with -g" {
    run_countdown
    rows '7 10; 8 10; 5 1; 9 1; 10 1; 11 1' .line,.instructions --report lines
    gives "$PWD/countdown.s" '.[0].file' --report lines
}

@test "a rebuilt program gives no lines, and --elf names the recorded one" {
    build shapes -O2 -g shapes.c
    run_everything shapes
    mv shapes kept
    has_no_lines
    said 'shapes was not found'

    sed -i '1i /* The code stays the same, and every line moves. */' shapes.c
    build shapes -O2 -g shapes.c
    has_no_lines
    said 'shapes is not the recorded build'
    has_no_lines --elf shapes
    said 'shapes is not the recorded build, so it is not used'
    agrees_with kept --elf kept
    fails 1 'nothing: No such file' t.gz --report lines --elf nothing
    fails 1 'shapes.c is not an ELF file' t.gz --report lines --elf shapes.c
}

@test "without a build id the hash decides, and a build id set by hand does not deceive" {
    for id in none 0x1234abcd; do
        build shapes -O2 -g "-Wl,--build-id=$id" shapes.c
        run_everything shapes
        agrees_with shapes
        build shapes -O1 -g "-Wl,--build-id=$id" shapes.c
        has_no_lines
        said 'not the recorded build'
    done
}

@test "a stripped program takes lines from its twin, its debug file or its debug link" {
    build twin -O2 -g shapes.c
    objcopy --only-keep-debug twin shapes.debug
    strip twin -o shapes
    run_everything shapes
    has_no_lines
    said 'build it with -g'
    agrees_with twin --elf twin
    agrees_with twin --elf shapes.debug

    objcopy --add-gnu-debuglink=shapes.debug shapes
    run_everything shapes
    agrees_with twin
    mkdir .debug
    mv shapes.debug .debug
    agrees_with twin
    build .debug/shapes.debug -O1 -g shapes.c
    has_no_lines
}

@test "a relative path is also tried from the trace's directory" {
    mkdir bin elsewhere
    build bin/shapes -O2 -g shapes.c
    run_everything bin/shapes
    cd elsewhere
    run -0 --separate-stderr trfilter ../t.gz --report lines
    contains "$output" shapes.h
    said_nothing
}

@test "an instruction that the program rewrote has no line" {
    build countdown -g -nostdlib -static countdown.s
    trace <<END
$(describe countdown)
code old 0x401005 ffc9
code new 0x401005 ffc1
do 3 old
do 2 new
END
    rows '7 3; null 2' .line,.instructions --report lines
}

@test "code that the linker discarded lends its lines to no other" {
    {
        echo 'volatile int v; int main(void) {'
        echo 'v = 1; return 0; }'
        echo 'void discarded(void) {'
        printf 'v += v + 3;\n%.0s' {1..600}
        echo '}'
    } >big.c
    gcc -g -ffunction-sections -Wl,--gc-sections big.c -o big
    run_everything big
    gives_empty '[]' 'map(select(.line > 2))' --report lines
}
