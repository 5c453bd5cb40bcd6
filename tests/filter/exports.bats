#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# The exports for SimPoint, ChampSim and Dinero, and as text.
# shellcheck disable=SC2154 # bats's `run` sets output and stderr

load helpers

records() {
    perl "$BATS_TEST_DIRNAME/../tools/champsim.pl"
}

# writes EXPECTED OPTION...: with "; " between lines and a blank for each tab
writes() {
    run -0 --separate-stderr trfilter t.gz "${@:2}"
    local flat=${output//$'\n'/; }
    expect "${flat//$'\t'/ }" "$1"
}

# Numbers 0-4 and 35-44 are unlogged. Pass p of the loop starts at 5 + 3p and reads 0x1000 + 8p.
passes() {
    trace <<'END'
fact mem 1
process 1 0x1000 /p target
module /p 0
function f 0x10 6
code loop 0x10 8b07 ffc9 75fa:branch
access loop 0 r 4 0x1000 stride=8
do 1 gap=5
do 9 loop:taken
do 1 loop gap=10
END
}

@test "vectors end exactly at their interval, even within a block or a gap" {
    passes
    writes 'T:1:5 :2:5; T:2:10; T:2:10; T:2:5 :1:5' --export bbv --interval 10
    said '15 of 45 instructions ran unlogged'
    said 'the last 5 instructions fill no interval'
    writes 'T:1:10; T:1:5 :2:5' --export bbv --interval 1e1 --skip 20 --limit 20
    said 'count selected instructions only'
    fails 1 '45 instructions fill no --interval of 46' t.gz --export bbv --interval 46
}

@test "a vector counts instructions, by block" {
    sample loop
    # 80 unlogged, 6 to enter, 1,001 tests of 2, 1,000 bodies of 3, 3 to leave, 9 unlogged
    writes 'T:1:89 :2:6 :3:2002 :4:3000 :5:3' --export bbv --interval 5100
}

@test "a vector too long for SimPoint keeps its sum, and its ids stay dense" {
    awk 'BEGIN { print "process 1 0x1000 /p target"
                 for (i = 0; i < 130000; i++) printf "code b%d 0x%x eb00:jump\ndo 1 b%d\n", i, 2 * i, i }' |
        trace
    run -0 --separate-stderr trfilter t.gz --export bbv --interval 130000 -o p.bb
    said 'the rarest blocks share one entry'
    (($(wc -c <p.bb) < 1048575 && $(wc -c <p.bb) > 1048000))
    expect "$(tr ' ' '\n' <p.bb | awk -F: '$2 != NR { exit 1 } { sum += $3 } END { print sum }')" 130000
}

without_tail() {
    head -c $((-4096 * 64))
}

@test "ChampSim infers each kind of branch" {
    local case bytes kind step
    for case in '7500 branch :taken conditional 1' '7500 branch : conditional 0' \
        'e200 branch :taken conditional 1' 'e300 branch : conditional 0' 'eb00 jump : jump 1' \
        'ffe0 jump-indirect : jump-indirect 1' 'ff2500000000 jump-indirect : jump-indirect 1' \
        'ff2424 jump-indirect : jump-indirect 1' 'e800000000 call :call call 1' \
        'ffd0 call-indirect :call call-indirect 1' 'ff1424 call-indirect :call call-indirect 1' \
        'ff1500000000 call-indirect :call call-indirect 1' 'c3 return :return return 1' \
        '48cf far : other 1' '0f05 system : - 0' '488d0500000000 plain : - 0'; do
        read -r bytes kind step _ <<<"$case"
        printf 'process 1 0x1000 /p target\ncode a 0x10 %s\ndo 1 a%s\n' "$bytes:$kind" "${step%:}" | trace
        expect "$bytes $kind $step $(trfilter t.gz --export champsim | records | cut -d' ' -f2,3)" "$case"
    done
}

@test "parts of a register are that register" {
    # mov %bl,%ah; mov %rbx,%rax; add %r9w,%r8w; vaddps %ymm1,%ymm2,%ymm3; movaps %xmm3,%xmm1;
    # nopl (%rax); mul %rbx, whose flags find no slot; and no instruction at all
    trace <<'END'
process 1 0x1000 /p target
code a 0x10 88dc 4889d8 664501c8 c5ec58d9 0f28cb 0f1f00 48f7e3 0f04
do 1 a
END
    expect "$(trfilter t.gz --export champsim 2>err | records | cut -d' ' -f4,5 | paste -sd';')" \
        '10 7,10;10 7;11,25 11,12;35 33,34;33 35;- -;8,10 7,10;- -'
    contains "$(<err)" 'Zydis does not know the instruction: 1'
    contains "$(<err)" 'record with trrecord --mem'
}

@test "test, cqo, cmpxchg and xadd write what the manual says" {
    printf 'process 1 0x1000 /p target\ncode a 0x10 a900002000 4899 f00fb117 f00fc107\ndo 1 a\n' | trace
    expect "$(trfilter t.gz --export champsim | records | cut -d' ' -f4 | paste -sd';')" '25;8;10,25;10,25'
}

# registers BYTES...: "WRITTEN READ;..." of those instructions, run once
registers() {
    printf 'process 1 0x1000 /p target\ncode a 0x10 %s\ndo 1 a\n' "$*" | trace
    trfilter t.gz --export champsim | records | cut -d' ' -f4,5 | paste -sd';'
}

@test "a result that keeps some of the old value depends on it" {
    # cmove %rdx,%rax; adc %rdx,%rax; sete %al; sqrtsd %xmm1,%xmm0; vaddps %zmm1,%zmm2,%zmm3{%k1}, and with {z}
    expect "$(registers 480f44c2 4811d0 0f94c0 f20f51c1 62f16c4958d9 62f16cc958d9)" \
        '10 8,10,25;10,25 8,10,25;10 10,25;32 32,33;35 33,34,35,65;35 33,34,65'
    # movd %eax,%xmm0; movsd (%rax),%xmm0; movss (%rax),%xmm0; movq %xmm1,%xmm0; movzbl %bl,%eax; stos
    expect "$(registers 660f6ec0 f20f1000 f30f1000 f30f7ec1 0fb6c3 aa)" '32 10;32 10;32 10;32 33;10 7;3 3,10'
}

@test "x87 registers follow the top of the stack" {
    # fld1; fld1; fadd %st(1),%st; fld %st(1); faddp; fmulp; fsincos; fyl2x; fstpl (%rax); fld1
    expect "$(registers d9e8 d9e8 d8c1 d9c1 dec1 dec9 d9fb d9f1 dd18 d9e8 | sed 's/28,//g')" \
        '79 -;78 -;78 78,79;77 79;78 77,78;79 78,79;78,79 79;79 78,79;28 10,79;79 -'
}

@test "--rep gives a record for each line or iteration, and the table counts them" {
    trace <<'END'
fact mem 1
process 1 0x1000 /p target
code a 0x10 f348a5:rep 90 f3aa:rep 90
access a 0 r 8 0x1030 count=11
access a 0 w 8 0x2000 count=11
access a 2 w 1 0x3041 count=67 down
do 1 a
END
    expect "$(trfilter t.gz --export champsim --rep Line | records | cut -d' ' -f1,6,7 | paste -sd';')" \
        '10 2000 1030;10 2010 1040;10 2040 1070;10 2050 1080;13 - -;14 3041 -;14 303f -;14 2fff -;16 - -'
    expect "$(trfilter t.gz --export champsim --rep line --skip 2 --limit 1 | records | cut -d' ' -f4 | xargs)" '- - 3,9'
    expect "$(trfilter t.gz --export champsim --rep iteration | wc -c)" $(((11 + 1 + 67 + 1) * 64))
    echo '1 0' >p
    rows '5 9 4 s-1.xz' .warmup,.records,.simulation,.file --simpoints p --interval 2 --warmup 2 --rep line -o s.xz
    said_nothing
    expect "$(xz -d <s-1.xz | records | tail -n +10 | uniq -c | xargs)" '4096 16 - 0 - - - -'
    fails 2 'expected one of' t.gz --export champsim --rep all
    fails 2 '--rep needs' t.gz --export din --rep line
}

@test "with --thread, intervals count that thread's instructions" {
    trace <<'END'
process 1 0x1000 /p target
code a 0x10 90 90 90
code b 0x20 90 90 90
code c 0x30 90 90 90
do 1 a
thread 2
do 1 b
thread 1
do 2 a
thread 2
do 1 c
END
    run -0 --separate-stderr trfilter t.gz --export bbv --thread 2 --interval 2
    said_nothing
    printf '1 0\n2 1\n3 2\n' >p
    run -1 trfilter t.gz --simpoints p --thread 2 --interval 2 --warmup 1 -o part
    contains "$output" 'nothing of 1 of the 3 intervals'
    expect "$(for file in part-*; do without_tail <"$file" | records | cut -d' ' -f1; done | xargs)" '21 22 30 30 31 32'
}

@test "a modification, a REP and a gather in each export" {
    trace <<'END'
fact mem 1
process 1 0x1000 /p target
code a 0x10 ff07 f348a5:rep c4e26d90048f
access a 0 m 4 0x100
access a 1 r 8 0x210 count=2 down
access a 1 w 8 0x310 count=2 down
access a 2 r 16 0x1
access a 2 r 4 0x2
access a 2 r 4 0x2
access a 2 r 4 0x3
access a 2 r 4 0x4
access a 2 r 4 0x5
do 1 a
END
    expect "$(trfilter t.gz --export champsim 2>err | records | cut -d' ' -f1,6,7 | paste -sd';')" \
        '10 100 100;12 310 210;15 - 1,2,3,4'
    contains "$(<err)" 'first addresses of a gather or the like: 1'
    contains "$(<err)" 'loses 22.2% of the bytes'
    writes 'i 10 2; r 100 4; w 100 4; i 12 3; r 210 8; w 310 8; r 208 8; w 308 8' --export din --limit 2
    said_nothing
    writes 'i 15 6; r 1 10; r 2 4; r 2 4; r 3 4; r 4 4; r 5 4' --export din --skip 2
    writes '0 1 0x10 - incl (%rdi) m 0x100 4; 1 1 0x12 - rep movsq (%rsi), (%rdi) r 0x210 8 x-2 w 0x310 8 x-2' \
        --export text --limit 2
}

@test "a window that cuts a run keeps numbers, accesses and directions" {
    passes
    writes '10 1 0x14 f+0x4 jne 0x10; 11 1 0x10 f movl (%rdi), %eax r 0x1010 4' --export text --skip 10 --limit 2
    expect "$(trfilter t.gz --export champsim --skip 31 --limit 4 | records | cut -d' ' -f1,3,7 | paste -sd';')" \
        '14 1 -;10 0 1048;12 0 -;14 0 -'
}

@test "each export warns of gaps, is gzipped by its name, and notices a full disk" {
    passes
    for export in champsim din text 'bbv --interval 5'; do
        read -ra words <<<"$export"
        run -0 --separate-stderr trfilter t.gz --export "${words[@]}" -o plain
        said '15 of 45 instructions ran unlogged'
        trfilter t.gz --export "${words[@]}" -o packed.gz
        gzip -d <packed.gz | same_bytes - plain
        trfilter t.gz --export "${words[@]}" -o packed.xz
        xz -d <packed.xz | same_bytes - plain
        ln -sf /dev/full full.xz
        fails 1 'No space left' t.gz --export "${words[@]}" -o full.xz
        ln -sf /dev/full full.gz
        fails 1 'No space left' t.gz --export "${words[@]}" -o full.gz
    done
}

@test "each simulation point gets its own trace, though warm-ups overlap" {
    passes
    printf '4 0\r\n\r\n3 1\r\n' >p.simpoints
    rows '3 1 8 7 12 p.x-3.champsim.gz; 4 0 13 7 12 p.x-4.champsim.gz' \
        .interval,.cluster,.first,.warmup,.records,.file \
        --simpoints p.simpoints --interval 5 --warmup 7 -o p.x.champsim.gz
    said_nothing
    [[ ! -e p.x.champsim.gz ]]
    trfilter t.gz --export champsim -o all
    # Record 0 is instruction 5.
    gzip -d <p.x-3.champsim.gz | without_tail | same_bytes - <(dd if=all bs=64 skip=3 count=12 status=none)
    gzip -d <p.x-4.champsim.gz | without_tail | same_bytes - <(dd if=all bs=64 skip=8 count=12 status=none)
    mkdir out
    rows 'out/simpoint-3.champsim.gz; out/simpoint-4.champsim.gz' .file \
        --export champsim --simpoints p.simpoints --interval 5 -o out
}

@test "a simulation point that was not logged is never passed over" {
    passes
    printf '1 0\n7 1\n9 2\n' >p.simpoints
    run -1 --separate-stderr trfilter t.gz --simpoints p.simpoints --interval 5 --warmup 2
    said 'interval 1: 2 of its 7 instructions ran unlogged'
    said "interval 9: 5 of its 7 instructions lie past the trace's end"
    said 'nothing of 2 of the 3 intervals'
    expect "$(echo simpoint-*)" simpoint-1.champsim.gz
}

@test "options that make no sense are refused" {
    sample family
    echo '0 0' >p
    fails 2 'needs --interval' t.gz --export bbv
    fails 2 'from 1 up' t.gz --export bbv --interval 0
    fails 2 '--interval needs' t.gz --export din --interval 5
    fails 2 '--warmup needs --simpoints' t.gz --export champsim --warmup 5
    fails 2 'needs the --interval' t.gz --simpoints p
    fails 2 'not both' t.gz --simpoints p --export din
    fails 2 'No such file' t.gz --simpoints q --interval 5
    fails 2 'no other selection' t.gz --simpoints p --interval 5 --skip 1
    fails 2 'only .gz and .xz' t.gz --export champsim -o t.bz2
    fails 2 'takes one process' t.gz --export din --cr3 all
    run -0 --separate-stderr trfilter t.gz --export champsim --space 1 -o out
    said 'several threads'
}
