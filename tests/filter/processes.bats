#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later

load helpers

@test "spaces lists every process, with the program and CR3 that it ended with" {
    sample family
    rows '2 1 20 0x4000 cc /bin/cc 200 0 200; 3 1 30 0x4000 ld /bin/ld 60 0 60; 1 null 10 0x2000 make /bin/make 24 19 43' \
        .space,.parent,.pid,.cr3,.program,.path,.instructions,.unlogged,.total --report spaces
    said_nothing
    rows '3 60' .space,.instructions --report spaces --space 3
}

@test "auto picks the target and says why" {
    sample family
    gives '[1,24,43]' '[.space, .instructions, .total]' --cr3 auto
    said 'space 1 (make, CR3 0x2000, 24 logged) of 3: it is the program that was recorded'
}

@test "all sums the processes and keeps their rows apart" {
    sample family
    gives '[null,284,303]' '[.space, .instructions, .total]' --cr3 all
    rows '2 100 0x400; 3 30 0x400; 1 12 0x400' .space,.count,.address --report blocks --cr3 all
    gives false '.[0] | has("space")' --report insns
}

@test "a CR3 matches the displayed value first, then earlier ones, in any spelling" {
    sample family
    gives 1 .space --cr3 0x2000
    gives 1 .space --cr3 2ABC
    gives 1 .space --cr3 0x1000
    said 'before an execve'
    gives 2 .space --cr3 0x2000 --space 2
    fails 1 'no process had CR3 0x8000' t.gz --cr3 0x8000
    fails 1 'space 3 never had CR3 0x2000' t.gz --cr3 0x2000 --space 3
}

@test "a reused CR3 lists its processes, and --space tells them apart" {
    sample family
    fails 1 'space 2 (cc, CR3 0x4000, 200 logged), space 3 (ld, CR3 0x4000, 60 logged); choose with --space' \
        t.gz --cr3 0x4000
    gives 60 .instructions --cr3 0x4000 --space 3
    fails 1 'no space 4' t.gz --space 4
}

@test "the kernel's half of an isolated CR3 matches, unless something matches exactly" {
    trace <<<$'process 1 0x3000 a\nprocess 2 0x5000 b\nprocess 3 0x4000 c'
    gives 1 .space --cr3 0x2000
    gives 3 .space --cr3 0x4000
}

@test "threads, and --thread" {
    sample family
    rows '2 1 11 14 14 28; 1 1 10 10 5 15' .thread,.space,.tid,.instructions,.unlogged,.total \
        --report threads
    rows '3; 4; 2; 1' .thread --report threads --cr3 all
    rows '7 2' .count,.length --report blocks --thread 2
    gives '[10,5]' '[.instructions, .unlogged]' --thread 1
    gives '[3,60]' '[.space, .instructions]' --thread 4
    fails 1 'thread 4 is in space 3, not 1' t.gz --thread 4 --space 1
    fails 1 'no thread 5' t.gz --thread 5
}

@test "walking every step gives what the stored sums give" {
    sample family
    for report in summary insns blocks labels spaces threads; do
        trfilter t.gz --cr3 all --format json --report $report >stored
        trfilter t.gz --cr3 all --format json --report $report --verify >walked
        same_bytes stored walked
    done
}

@test "a long walk loses no step, and joins runs across its batches" {
    trace <<<$'process 1 0x1000 p target\ncode a 0x10 90\ncode b 0x11 c3:return\ndo 300000 a b'
    rows '300000 2' .count,.length --report blocks --thread 1
}

@test "with no target, auto takes the only process, or the only one that logged anything" {
    trace <<<'process 0 0x1000 ""'
    gives 1 .space
    said_nothing
    rows 'null null' .pid,.program --report spaces

    trace <<<$'process 1 0x1000 ""\ndo 1 gap=50\nprocess 2 0x2000 ""\ncode a 0x10 90\ndo 1 a'
    gives 2 .space
    said 'no other has logged instructions'
}

# program OPTION...: links push %rax, push %rcx, push %rdx and ret as ./program.
program() {
    printf '.globl _start\n_start: push %%rax; push %%rcx; push %%rdx; ret\n' |
        cc -nostdlib -x assembler - -o program "$@"
}

@test "--elf finds the program among others at the same addresses" {
    program -static -Wl,-Ttext=0x401000
    trace <<'END'
process 1 0x1000 ""
code a 0x401000 50 51 53
do 9 a
process 2 0x2000 ""
code b 0x401001 51 52
do 1 b
process 3 0x3000 ""
code c 0x801000 50 51 52
do 1 c
END
    fails 1 'cannot tell which process is the program: space 1 (CR3 0x1000, 27 logged), space 2' t.gz
    gives 2 .space --elf program
    said 'only its code agrees with program'
    fails 1 'not an ELF program' t.gz --elf t.gz
    fails 1 missing t.gz --elf missing
    program -static -Wl,-Ttext=0x601000
    fails 1 'no process ran the code in program' t.gz --elf program
}

@test "--elf allows for a PIE's load address and for libraries, and lists a tie" {
    program -static-pie -Wl,-Ttext=0x1000
    description='process 1 0x1000 ""
code a 0x555555555000 50 53
do 1 a
process 2 0x2000 ""
code loader 0x7f0000000000 90
code b 0x5612345000 50 51 52 c3:return
do 1 loader b'
    trace <<<"$description"
    gives 2 .space --elf program
    trace <<<"$description"$'\nprocess 3 0x3000 ""\ncode c 0x7777001 51 52\ndo 1 c'
    fails 1 'several processes ran the code in program: space 2 (CR3 0x2000, 5 logged), space 3' \
        t.gz --elf program
}
