#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later

load helpers

@test "labels count arrivals, and one that is never reached counts 0" {
    sample loop
    rows '.L2 1001 0x101f main loop; .L3 1000 0x1016 main loop; main 1 0x1000 main loop; .Lnever 0 0x102c main loop' \
        .label,.count,.address,.function,.module --report labels
    said_nothing
}

@test "a label on rewritten code counts every version, and stubs are no labels" {
    trace <<'END'
process 1 0x1000 p target
module p 0 dots
function f 0x10 8
label .Lpatch 0x11
stub puts@plt 0x20 8
code old 0x10 90 50
code new 0x11 51
code plt 0x20 90
do 3 old plt
do 2 new
END
    rows '.Lpatch 5; f 3' .label,.count --report labels
}

@test "without .L labels it advises -Wa,-L and shows blocks, whatever a library kept" {
    trace <<'END'
process 1 0x1000 /bin/p target
module /bin/p 0
label _start 0x10 8
function main 0x20 8
code a 0x10 90 c3:return
code b 0x20 c3:return
module /lib/libx.so 0x7000 dots
function x 0x10 8
label .L1 0x11
code c 0x10 90 90 c3:return
do 1 a b c
END
    rows 'x 3; _start 2; main 1' .symbol,.length --report labels
    said -Wa,-L
    said blocks
}

@test "an assembly program's named labels are shown, with the advice" {
    trace <<'END'
process 1 0x1000 p target
module p 0
label _start 0x10 1
label again 0x11 2
code start 0x10 90
code loop 0x11 e2fe:branch
do 1 start
do 9 loop:taken
END
    rows 'again 9; _start 1' .label,.count --report labels
    said -Wa,-L
}

@test "each process has its own rows" {
    sample family
    rows '2 work 100; 3 work 30; 1 work 12' .space,.label,.count --report labels --cr3 all
}
