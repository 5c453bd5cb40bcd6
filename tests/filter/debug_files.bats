#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# Names from debug files, for a trace of a stripped program.
load helpers
load elf

# split NAME FUNCTION LOOPS [GCC_OPTION...]: makes NAME, which is stripped, and kept/NAME.debug.
split() {
    gcc -g -nostdlib -static -Wa,-L -x assembler - -o "$1" "${@:4}" <<END
        .globl _start
        .type _start, @function
_start: call $2
        hlt
        .size _start, . - _start
        .type $2, @function
$2:     mov \$$3, %ecx
.Lloop: dec %ecx
        jnz .Lloop
        ret
        .size $2, . - $2
END
    mkdir -p kept
    objcopy --only-keep-debug "$1" "kept/$1.debug"
    strip "$1"
}

# run_it NAME LOOPS: makes t.gz, in which the function executes 2 * LOOPS + 2 instructions.
run_it() {
    trace <<END
$(describe "$1")
code start 0x401000 e801000000:call
code first 0x401006 $(text_of "$1" | awk '$1 == "0x401006" { print $2 }')
code loop 0x40100b ffc9 75fc:branch
code last 0x40100f c3:return
do 1 start:call first
do $(($2 - 1)) loop:taken
do 1 loop last:return
END
}

hottest_is() {
    gives "$1" '.[0].function' --report functions "${@:2}"
}

@test "a debug file's names reach the reports and the selections" {
    split p hidden 10000
    run_it p 10000
    hottest_is p+0x401006
    local elf=(--elf kept/p.debug)
    rows '20002 hidden; 1 _start' .self,.function --report functions "${elf[@]}"
    said_nothing
    gives 20002 .total --function hidden "${elf[@]}"
    gives 19998 .total --from .Lloop:2 --to hidden+9 "${elf[@]}"
    gives '[10000,".Lloop"]' '.[0] | [.count, .label]' --report labels "${elf[@]}"
    contains "$(trfilter t.gz "${elf[@]}")" hidden+0x5
    rm p
    hottest_is hidden "${elf[@]}"
}

@test "a debug link is followed, and its checksum stands in for a build id" {
    split p hidden 10 -Wl,--build-id=none
    objcopy --add-gnu-debuglink=kept/p.debug p
    run_it p 10
    hottest_is hidden --elf kept/p.debug
    mv kept .debug
    hottest_is hidden
    echo >>.debug/p.debug
    hottest_is p+0x401006
}

@test "MiniDebugInfo gives names, unless it is damaged" {
    split p hidden 10
    objcopy -S --keep-symbol=hidden kept/p.debug mini
    xz mini
    objcopy --add-section .gnu_debugdata=mini.xz p whole
    run_it whole 10
    hottest_is hidden
    truncate -s 100 mini.xz
    objcopy --add-section .gnu_debugdata=mini.xz p cut
    run_it cut 10
    hottest_is cut+0x401006
}

@test "debuginfod is asked only when it is set up, and only for reports that name code" {
    split p hidden 10 -Wl,--build-id=0x12345678
    split other wrong 10 -Wl,--build-id=0x87654321
    run_it p 10
    mkdir -p server/buildid/12345678
    cp kept/p.debug server/buildid/12345678/debuginfo
    export DEBUGINFOD_CACHE_PATH=$PWD/cache
    hottest_is p+0x401006
    export DEBUGINFOD_URLS=file://$PWD/server
    gives 23 .total
    [ ! -e cache ]
    hottest_is hidden
    said_nothing
    rm -r cache
    cp kept/other.debug server/buildid/12345678/debuginfo
    hottest_is p+0x401006
}

@test "another build's debug file gives no names, even with the same build id" {
    split p hidden 10000
    run_it p 10000
    split q wrong 11
    hottest_is p+0x401006 --elf kept/q.debug
    said 'kept/q.debug is not the recorded build'
    fails 1 'kept/q.debug is not the recorded build' t.gz --elf kept/q.debug --function wrong
    fails 1 'missing: No such file' t.gz --elf missing --report functions

    split p hidden 10 -Wl,--build-id=0x1234
    run_it p 10
    split p wrong 11 -Wl,--build-id=0x1234
    hottest_is p+0x401006 --elf kept/p.debug
}

@test "hot code with no name is told what would give it one" {
    split p hidden 10000
    run_it p 10000
    hottest_is p+0x401006
    said '100.0% ran in code of p that has no names: install its debug package'
    contains "$(trfilter t.gz 2>&1)" 'give --elf its debug file'
    gives 20003 .total
    said_nothing
    run_it p 10
    hottest_is p+0x401006
    said_nothing
}

@test "a diff warns when only one side has a debug file" {
    split p hidden 10
    run_it p 10
    mv t.gz old.gz
    mv kept/p.debug old.debug
    split p hidden 15
    mv kept/p.debug .
    objcopy --add-gnu-debuglink=p.debug p
    run_it p 15
    local changes='.functions | map("\(.function) \(.change)") | join("; ")'
    gives 10 .totals.total.change --diff old.gz
    said 'the old build of p has no debug file'
    gives 'hidden 10; _start 0' "$changes" --diff old.gz --elf old.debug
    said_nothing
}
