#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later

load helpers

# blocks EXPECTED: standard input is one process's code. Each block is "ADDRESS COUNT LENGTH".
blocks() {
    { echo 'process 1 0x1000 p target'; cat; } | trace
    rows "$1" .address,.count,.length --report blocks
    rows "$1" .address,.count,.length --report blocks --verify
    gives "$(jq 'map(.instructions) | add' <<<"$output")" .instructions
}

@test "a jump into the middle of a run splits it" {
    sample loop
    rows '3000 1000 3 main+0x16; 2002 1001 2 main+0x1f; 6 1 6 main; 3 1 3 main+0x28' \
        .instructions,.count,.length,.symbol --report blocks
}

@test "a branch that is never taken still ends its block, and a REP or a mark does not" {
    blocks '0x10 2 4; 0x18 2 1' <<'END'
code a 0x10 f3a4:rep 0f1f00:mark 90 7400:branch c3:return
do 2 a
END
}

@test "a system call ends a block" {
    blocks '0x10 1 2; 0x13 1 1' <<<$'code a 0x10 90 0f05:system\ncode b 0x13 90\ndo 1 a b'
}

@test "where runs were cut leaves no mark" {
    blocks '0x10 5 4' <<'END'
code whole 0x10 90 90 90 c3:return
code head 0x10 90
code tail 0x11 90 90 c3:return
do 3 whole
do 2 head tail
END
}

@test "another thread in between does not split a block" {
    blocks '0x10 2 2' <<'END'
code head 0x10 90
code tail 0x11 c3:return
do 1 head
thread 2
do 1 head tail
thread 1
do 1 tail
END
}

@test "a handler that resumes in place does not split a block, and one that moves on does" {
    code=$'code head 0x10 90\ncode tail 0x11 c3:return\ncode handler 0x20 c3:return'
    blocks '0x10 1 2; 0x20 1 1' <<<"$code"$'\ndo 1 head signal handler sigreturn=1 tail'
    blocks '0x10 1 1; 0x11 1 1; 0x20 1 1' <<<"$code"$'\ndo 1 head signal handler sigreturn=0 tail'
}

@test "a pass that stops half-way splits the block" {
    blocks '0x10 4 1; 0x11 3 1' <<<$'code a 0x10 90 c3:return\ncode cut 0x10 90\ndo 3 a\ndo 1 cut'
}

@test "equal counts are not enough: each must follow the other" {
    blocks '0x10 2 1; 0x11 2 1' <<'END'
code both 0x10 90 c3:return
code head 0x10 90
code tail 0x11 c3:return
do 1 tail both head
END
}

@test "the next instruction must start where the last ended" {
    blocks '0x10 1 1; 0x20 1 1' <<<$'code a 0x10 90\ncode b 0x20 90\ndo 1 a b'
}

@test "rewritten code makes a block of each version" {
    blocks '0x10 5 1; 0x12 5 1; 0x11 3 1; 0x11 2 1' <<'END'
code old 0x10 90 50 c3:return
code new 0x10 90 51 c3:return
do 3 old
do 2 new
END
}

@test "overlapping instructions that meet again" {
    blocks '0x12 5 1; 0x10 4 1; 0x11 1 1' <<'END'
code outer 0x10 b090 c3:return
code inner 0x11 90 c3:return
do 4 outer
do 1 inner
END
}
