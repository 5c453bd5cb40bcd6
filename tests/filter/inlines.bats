#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2154 # bats's `run` sets output and stderr

load helpers
load elf

# build_folds COMPILER FLAG...: makes ./folds of two units, and its trace.
build_folds() {
    cp "$BATS_TEST_DIRNAME/programs/folds.cc" .
    for unit in a b; do
        "$@" -O2 -fPIC -DENTRY=$unit -DPOINTER=to_$unit -c folds.cc -o $unit.o
    done
    "$@" -shared -nostdlib a.o b.o -o folds
    {
        describe folds
        nm -S --defined-only folds | awk '$3 ~ /^[TtW]$/ { print "function", $4, "0x" $1, "0x" $2 }'
        text_of folds | awk '{ print "code c" NR, $1, $2; print "do", NR, "c" NR }'
    } | trace
}

# by_symbolizer JQ_CONDITION: the instructions whose functions, the innermost first, meet it.
by_symbolizer() {
    text_of folds | cut -d' ' -f1 | llvm-symbolizer --output-style=JSON -e folds |
        jq -s "[to_entries[] | select(.value.Symbol | map(.FunctionName) | $1) | .key + 1] | add"
}

inlined_costs() {
    gives "$1" '[map(.inlined), map(select(.function | test("^app::mix")).self)] | map(add)' --inlines
    said_nothing
}

expected_costs() {
    echo "[$(by_symbolizer 'length > 1'),$(by_symbolizer '.[0] | test("^app::mix")')]"
}

@test "inlined functions are llvm-symbolizer's, from .dwo and .dwp files, with zstd or without" {
    # Neither tool packs GCC's DWARF 5: dwp writes a wrong index, and llvm-dwp 14 never ends.
    for way in 'none g++ -gdwarf-5' 'dwp g++ -gdwarf-4' 'llvm-dwp clang++ -gdwarf-5' \
        'llvm-dwp clang++ -gdwarf-4 -ffunction-sections'; do
        read -ra words <<<"$way"
        build_folds "${words[@]:1}" -gsplit-dwarf
        expected=$(expected_costs)
        inlined_costs "$expected"
        [ "${words[0]}" = none ] || "${words[0]}" a.dwo b.dwo -o packed
        objcopy --compress-debug-sections=zstd a.dwo
        inlined_costs "$expected"
        [ -e packed ] || continue
        rm ./*.dwo
        mv packed folds.dwp
        inlined_costs "$expected"
        objcopy --compress-debug-sections=zstd folds.dwp
        inlined_costs "$expected"
        rm folds.dwp
    done
}

@test "a warning names split DWARF that is missing, or of another build" {
    build_folds g++ -gdwarf-4 -gsplit-dwarf
    sed 's/31/33/; s/mix/max/' folds.cc >changed.cc
    g++ -gdwarf-4 -gsplit-dwarf -DENTRY=c -DPOINTER=to_c -c changed.cc
    mv changed.dwo a.dwo
    run -0 --separate-stderr trfilter t.gz --inlines
    said 'a.dwo lacks the split DWARF of folds: it is of another build'
    dwp a.dwo -o folds.dwp
    rm a.dwo
    run -0 --separate-stderr trfilter t.gz --export pprof -o profile
    said 'folds.dwp lacks the split DWARF of folds'
    rm folds.dwp
    gives_empty null .inlined_copies --function a
    said "neither $PWD/a.dwo nor folds.dwp was found"
}

@test "zstd gives the lines of the uncompressed file, and a damaged section is named" {
    build plain -O2 -g shapes.c
    run_everything plain
    trfilter t.gz --report lines --format csv >expected
    contains "$(<expected)" shapes.h
    objcopy --compress-debug-sections=zstd plain
    expect "$(trfilter t.gz --report lines --format csv)" "$(<expected)"

    offset=$(objdump -h plain | awk '$2 == ".debug_info" { print $6 }')
    printf junk | dd of=plain bs=1 seek=$((0x$offset + 24)) conv=notrunc status=none
    run -0 --separate-stderr trfilter t.gz --report lines
    expect "${#stderr_lines[@]}" 1
    said 'section .debug_info of plain is damaged'
}

@test "what GCC leaves unmangled has its scopes, and each lambda a row" {
    build_folds g++ -g
    gives 'a::{lambda at 27:38}::operator(); a::{lambda at 28:42}::operator()' \
        'map(.function | select(startswith("a::"))) | sort | join("; ")' --inlines
    gives "$(by_symbolizer 'any(test("^fold<"))')" .total --function app::fold
}

@test "line tables alone do not say whose copy it is, and a warning says so" {
    build_folds clang++ -gline-tables-only
    gives_empty null .inlined_copies --function app::mix
    said "line tables only, and calls one just 'mix'"
    run -0 --separate-stderr trfilter t.gz --inlines
    said 'named without their scopes'
}
