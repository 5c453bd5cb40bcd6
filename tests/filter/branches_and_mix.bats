#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later

load helpers

# branch STEP_LINE...: a trace of one branch, b, at an address whose low 14 bits are 0.
branch() {
    printf '%s\n' 'process 1 0x5000 p target' 'code b 0x400000 75fe:branch' "$@" | trace
}

# each HEX...: a trace in which the Nth instruction from the end runs N times.
each() {
    local n=$#
    for bytes in "$@"; do
        printf '%s\n' "code c$n 0x${n}000 $bytes" "do $n c$n"
        n=$((n - 1))
    done | cat <(echo 'process 1 0x5000 p target') - | trace
}

@test "taken and not taken, wherever in a run the branch is" {
    trace <<END
process 1 0x5000 p target
code short 0x10 90 7402:branch
code long 0x10 90 7402:branch 90 75fa:branch
do 5 short:taken
do 3 long:taken
do 1 long
END
    rows '0x11 9 5 4; 0x14 4 3 1' .address,.count,.taken,.not_taken --report branches
    rows '0x11 5 4' .address,.taken,.not_taken --report branches --range 0x11-0x13
}

@test "gshare starts weakly not taken, and learns once its history is full" {
    branch 'do 100 b'
    rows 0 .mispredicted --report branches
    # The histories 0, 1, 11, ... up to fourteen ones each meet a fresh counter.
    branch 'do 100 b:taken'
    rows 15 .mispredicted --report branches
    # Taken every other time, with histories 0, 10, 1010, ... up to seven pairs.
    branch 'do 100 b:taken b'
    rows 8 .mispredicted --report branches
    # One exception is one miss: the counter was strong.
    branch 'do 100 b' 'do 1 b:taken' 'do 100 b'
    rows 1 .mispredicted --report branches
}

@test "each process has a predictor of its own" {
    branch 'do 100 b:taken' 'process 2 0x6000 p' 'code c 0x400000 75fe:branch' 'do 100 c:taken'
    rows '1 15; 2 15' .space,.mispredicted --report branches --cr3 all
}

@test "the mix by mnemonic, class and extension" {
    sample loop
    rows 'cmp 1001; jl 1001; add 1000; inc 1000' .mnemonic,.count \
        --report mix --syntax intel --range 0x1019-0x1028
    gives 5011 'map(.count) | add' --report mix
    rows 'arithmetic 3002; move 1003; branch 1001; stack 2; jump 1; logic 1; return 1' \
        .class,.count --mix-by Class
    rows 'base 5011' .extension,.count --report mix --mix-by extension
    fails 2 'expected one of mnemonic, class, extension' t.gz --mix-by colour
}

@test "extensions are those of Intel's manual" {
    each 0f58c1 660ffec1 660f3840c1 f20f38f1c1 c5fc58c1 c5fdfec1 62f17c4858c1 62f17d48fcc1 \
        f30fb8c1 c4e27af7c1 660f38dcc1 d8c1
    rows 'sse; sse2; sse4.1; sse4.2; avx; avx2; avx512f; avx512bw; popcnt; bmi2; aes; x87' \
        .extension --mix-by extension
}

@test "what the disassembler does not know is still counted" {
    each 62f57c4858c1 0f04
    rows 'vaddph avx512_fp16 2; (unknown) (unknown) 1' .mnemonic,.extension,.count --report mix
}
