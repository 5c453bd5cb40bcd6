#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# The HTML page's suites, and its costs other than instructions.
# shellcheck disable=SC2154 # bats's `run` sets output and stderr

load helpers
load browser
load html

# writes N: main has a fault of 7 and then calls put N times, whose write takes the kernel 5. Its
# last write is from unlogged code, and takes 9. main runs 1 + N instructions, and put 3N.
writes() {
    trace <<END
process 1 0x1000 /prog target
cause write call write
cause fault fault 'page fault'
module /prog 0
function main 0x100 3
function put 0x200 4
code first 0x100 90
code call 0x101 ffd0:call-indirect
code put 0x200 90 0f05:system
code ret 0x203 c3:return
module [kernel] 0
bits 64 kernel
function entry 0xff00 6
code entry 0xff00 90 90 90 90 0f07:far
do 1 enter first fault=7
do $1 call:call put thread=1048576 entry thread=0 write=5 ret:return
do 1 gap=2 write=9
END
}

@test "the kernel's work shows by function, by instruction, by cause and in the flame graph" {
    writes 10
    page
    expect "$(in_browser page.html <<END
$tour
say(texts('.card:nth-child(5) > *'));
say(texts('.of-functions tbody tr'));
say(texts('.of-syscalls tbody tr'));
await click(find('.of-syscalls a', 'write'));
say(all('.frame').map((frame) => frame.title.replace(/ kernel instr.*/, '')).join('; '));
say(texts('.flame [role=status]'));
$tour
visit('code/put');
say(texts('.facts b, .of-instructions tbody tr:not(.label)'));
await back();
visit('code/main?measure=with-kernel');
say(texts('.facts b, .of-callees tbody tr'));
END
)" 'In the kernel; 66; beside the total; 11 system calls
30|69.8%|30|69.8%|10|50|prog|put; 11|25.6%|43|100.0%|1|66|prog|main; 2|4.7%|2|4.7%|0|9||(unlogged)
59|89.4%|11|call|write; 7|10.6%|1|fault|page fault
all: 66; main: 66; put: 50; (unlogged): 9; kernel: page fault: 7; kernel: write: 50; kernel: write: 9
59 kernel instructions (89.4%) under what matches
50; 50; 10; 0|0x200||nop; 50|0x201||syscall; 50|75.8%|↳ kernel: write 10 calls; 0|0x203||retq
18; 109; 1; 80|73.4%|10|put; 11|10.1%|0|(unlogged)'
}

@test "with --mode both the kernel's functions are frames of their own colour" {
    writes 10
    page --mode both
    expect "$(in_browser page.html <<END
$tour
say(\`\${texts('.frame')} / \${texts('.frame.kernel')} / \${all('select')[0].hidden}\`);
END
)" 'all; main; put; (unlogged); entry / entry / true'
}

@test "a comparison shows the kernel's change, and opens in the gate's measure" {
    writes 10
    mv t.gz old.gz
    writes 20
    run -3 page --diff old.gz --metric with-kernel --fail-above 1%
    expect "$(in_browser page.html <<END
$tour
say(texts('.card:nth-child(n+5) > :not(small)'));
say(\`\${all('select')[0].value} \${texts('.of-functions tbody tr:first-child, .of-syscalls tbody tr:first-child')}\`);
END
)" 'In the kernel; +50; With the kernel; +90; Limit on user and kernel instructions; exceeded
with-kernel 80|160|+80|80|160|+80|+100.00%|10 → 20|prog|put; 59|109|+50|+84.75%|11 → 21|call|write'
}

@test "the menu turns every view to misses or cycles, and Back undoes it" {
    # All code is in one cache line. sweep reads 100 new lines, and spin, which runs more, none.
    trace <<'END'
fact mem 1
process 1 0x5000 p target
module [p] 0
function main 0x10 10
function sweep 0x20 3
function spin 0x30 4
code first 0x10 e80b000000:call
code second 0x15 e816000000:call
code sweep 0x20 8b07
code spin 0x30 90 90 90
access sweep 0 r 4 0x1000 stride=64
do 1 enter first:call
do 100 sweep
do 1 leave=1 second:call
do 100 spin
END
    page --weights Ir=1,I1mr=0,ILmr=0,D1mr=10,DLmr=0
    expect "$(in_browser 'page.html#code/main?measure=instructions' <<END
const state = () => say(\`\${texts('.facts b')} / \${texts('.of-callees td:first-child, .of-callees a')}\`);
state();
all('select')[0].focus();
await press('ArrowDown');
state();
await back();
state();
await forward();
$tour
say(texts('.frame.named'));
visit('tables/insns?measure=l1m');
say(texts('tbody tr'));
await click(all('tbody td')[0]);
say(\`\${all('select')[0].value} \${focused()}\`);
END
)" '2; 402; 1 / 300; spin; 100; sweep
2; 1,402; 1 / 1,100; sweep; 300; spin
2; 402; 1 / 300; spin; 100; sweep
main; sweep; spin
100|99.0%|100|0x20|sweep|movl (%rdi), %eax; 1|1.0%|1|0x10|main|callq 0x20
L1m 100|0x20||movl (%rdi), %eax'
}

# regions FILE NAME=N...: in a region NAME, main calls work N times, for 2 each.
regions() {
    local word
    mkdir -p "$(dirname "$1")"
    {
        printf '%s\n' 'process 1 0x1000 /prog target' 'module /prog 0' 'function main 0x100 2' \
            'code call 0x100 ffd0:call-indirect' 'function work 0x200 1' 'code work 0x200 c3:return'
        for word in "${@:2}"; do
            printf '%s\n' "mark B begin ${word%=*}" "mark E end ${word%=*}" 'do 1 B' \
                "do ${word#*=} call:call work:return" 'do 1 E'
        done
    } | mktrace >"$1"
}

@test "a suite lists its benchmarks with their verdicts, and each leads to the functions that explain it" {
    regions old.gz 'parse/<b>=100' print=1000 gone=5
    regions t.gz 'parse/<b>=110' print=1010 fresh=9
    trfilter old.gz --report regions --export baseline -o old.json
    for old in old.gz old.json; do
        run -3 page --diff $old --report regions --fail-above 2%
        expect "$(in_browser page.html <<END
$tour
say(texts('.card:last-child > *, .of-benchmarks tbody tr'));
await click(all('.of-benchmarks td')[0]);
say(texts('h2 > *, .of-changed tbody tr'));
await click(find('.of-changed a', 'work'));
say(texts('.tabs [aria-current], h2 code'));
visit('search?q=GONE');
await click(find('.of-benchmarks a'));
say(texts('.picker > section > .hint').split(',')[0]);
visit('suite/none');
say(texts('[role=alert]'));
END
)" 'Limit; exceeded; 1 of 4 benchmarks over; 200|220|+20|+10.00%|2%|over the limit|parse/<b>; '\
'2,000|2,020|+20|+1.00%|2%|grew|print; |18||||added|fresh; 10|||||removed|gone
parse/<b>; over the limit; 100|110|+10|main; 100|110|+10|work
code; work
Only the old side has it
There is no benchmark named none. Go to the overview'
    done
}

@test "two folders give a page of their benchmarks, with no tab for code" {
    regions old/a.gz x=100
    regions new/a.gz x=90
    trfilter new --diff old --export html -o page.html
    expect "$(in_browser page.html <<END
$tour
say(texts('.tabs a, .of-benchmarks tbody tr'));
await press('2');
say(texts('.of-changed td:nth-child(n+3)'));
visit('code/main');
say(texts('[role=alert]'));
END
)" 'overview; suite; 202|182|-20|-9.90%|shrank|a
-10; main; -10; work
There is no tab named code. Go to the overview'
}

@test "functions pair across clones and --rename, as in the text" {
    dispatch 1200 1000 leaf.part.0
    mv t.gz old.gz
    local heading="say(texts('h2 > :not(:nth-child(2)), .facts > :first-child'))"
    local rest='was leaf.part.0; 2,400 → 2,600 instructions (+200)'
    dispatch 1300 1000
    page --diff old.gz
    expect "$(in_browser page.html#code/leaf <<<"$heading")" "leaf; $rest"
    dispatch 1300 1000 twig
    page --diff old.gz --rename leaf=twig
    expect "$(in_browser page.html#code/twig <<<"$heading")" "twig; $rest"
}
