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
        '10 7;10 7;11,25 11,12;35 33,34;33 35;- -;8,10 7,10;- -'
    contains "$(<err)" 'Capstone does not know the instruction: 1'
    contains "$(<err)" 'record with trrecord --mem'
}

@test "test, cqo, cmpxchg and xadd write what the manual says" {
    printf 'process 1 0x1000 /p target\ncode a 0x10 a900002000 4899 f00fb117 f00fc107\ndo 1 a\n' | trace
    expect "$(trfilter t.gz --export champsim | records | cut -d' ' -f4 | paste -sd';')" '25;8;10,25;10,25'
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
    contains "$(<err)" 'first addresses of a REP or the like: 2'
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
    gzip -d <p.x-3.champsim.gz | same_bytes - <(dd if=all bs=64 skip=3 count=12 status=none)
    gzip -d <p.x-4.champsim.gz | same_bytes - <(dd if=all bs=64 skip=8 count=12 status=none)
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
    fails 2 'only .gz' t.gz --export champsim -o t.xz
    fails 2 'takes one process' t.gz --export din --cr3 all
    run -0 --separate-stderr trfilter t.gz --export champsim --space 1 -o out
    said 'several threads'
}
