#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# What the HTML page shows of one run.
# shellcheck disable=SC2154 # bats's `run` sets output and stderr

load helpers
load elf
load browser
load html

@test "the overview has the totals and a flame graph that zooms, and then opens the code" {
    dispatch 1200 1000
    page
    expect "$(in_browser page.html <<'END'
say(texts('.card b'));
const frames = () => say(all('.frame').map((frame) =>
    `${frame.title.split(' ', 2).join(' ')} ${Math.round(parseFloat(frame.style.width))}%`).join('; '));
frames();
await click(find('.frame', 'leaf'));
frames();
await click(find('.frame', 'leaf'));
say(texts('h2 code'));
END
)" '9,010; 9,002; 8; 0; exit 3
all: 9,010 100%; main: 9,002 100%; leaf: 2,400 27%
all: 9,010 100%; main: 9,002 100%; leaf: 2,400 100%
leaf'
}

@test "a long name shows folded, and whole under the pointer" {
    symbol=_ZNSt3mapISsSt6vectorISsSaISsEESt4lessISsESaISt4pairIKSsS2_EEE2atERS6_
    dispatch 1200 1000 $symbol
    page
    short='std::map<...>::at(std::string const&)'
    expect "$(in_browser page.html <<'END'
say(all('.frame').pop().textContent);
say(all('td a span')[0].title);
visit(all('td a span')[0].parentNode.hash);
say(texts('h2 code, .picker [aria-current] a, tr.label'));
visit('tables/insns');
say(texts('td span[title]'));
visit('search?q=map<...>::at');
say(texts('.of-functions a'));
END
)" "$short
$(c++filt -i $symbol)
$short; $short; |$short:
$short; $short+0x1
$short"
}

@test "tables sort by a click, numbers as numbers, and every view draws" {
    dispatch 1200 1000
    page
    expect "$(in_browser page.html <<END
$tour
visit('tables/functions');
for (const column of [0, 0, 6]) {
    await click(all('th button')[column]);
    say(texts('td:first-child'));
}
visit('tables/calls');
say(texts('tbody tr'));
visit('tables/modules');
say(texts('tbody tr'));
END
)" '6,602; 2,400; 8
8; 2,400; 6,602
8; 2,400; 6,602
2,400|26.6%|1,200|main|leaf
9,002|99.9%|2|[p]; 8|<0.1%|1|(unlogged)'
}

@test "a control-flow graph counts the edges of an indirect jump, and steps over calls" {
    dispatch 1200 1000
    page
    expect "$(in_browser 'page.html#code/main' <<'END'
say(texts('.node .name'));
say(all('.edge').map((edge) => `${edge.dataset.from}>${edge.dataset.to} ${edge.textContent}`).sort().join('; '));
await click(all('.node')[2]);
say(texts('tr.selected'));
say(`${texts('tr.callee')}; ${all('.arrows path').length} arrows`);
END
)" 'main; ×2,201; 0x12; ×1,200; 0x19; ×1,000; 0x1c; ×1
0>1 1,200; 0>2 1,000; 0>3 1; 1>0 1,200; 2>0 1,000
1,000|0x19||nop; 1,000|0x1a||jmp 0x10 <main>
|↳ 0x12 1,200 times; |↳ 0x19 1,000 times; |↳ 0x1c 1 time; 2,400|26.6%|↳ leaf 1,200 calls; 5 arrows'
}

@test "without Graphviz the edges are a table that leads to the listing, and the user is told" {
    dispatch 3 2
    run -0 --separate-stderr env PATH=/nowhere "$(command -v trfilter)" t.gz --export html -o page.html
    said "needs Graphviz's dot"
    expect "$(in_browser page.html <<END
$tour
visit('code/main?pane=graph');
say(texts('.warning').includes('Graphviz'));
say(texts('.of-edges tbody tr'));
await click(all('.of-edges tbody tr').pop().cells[0]);
say(texts('tr.selected'));
END
)" 'true
3|0x10|0x12; 3|0x12|0x10; 2|0x10|0x19; 2|0x19|0x10; 1|0x10|0x1c
1|0x1c||retq'
}

@test "code and source are annotated, and hotter rows have stronger colours" {
    run_countdown
    page
    expect "$(in_browser 'page.html#code' <<'END'
say(texts('.of-instructions .count'));
say(texts('.of-instructions .taken'));
const alpha = (cell) => Number(getComputedStyle(cell).backgroundColor.match(/[\d.]+/g)[3]);
const [once, often, , , , , never] = all('.count').map(alpha);
say(never < once && once < often);
say(texts('.of-source [data-line="8"]'));
visit('source');
say(texts('[data-line="8"]'));
END
)" '1; 10; 10; 1; 1; 1; 0; 0
taken 90.0%, 9 mispredicted; taken 0.0%
true
10|8|        jnz againtaken 90.0%
10|10|8|        jnz againtaken 90.0%'
}

@test "branches have their ratios and mispredictions" {
    # Each of the loop's ten branches has a new history, and so is predicted not taken.
    run_countdown
    page
    expect "$(in_browser 'page.html#tables/branches' <<<"say(texts('tr'))")" \
        'count|share|taken|not taken|ratio|mispredicted|address|module|symbol|disassembly; '\
'10|41.7%|9|1|90.0%|9|0x401007|countdown|_start+0x7|jne 0x401005; '\
'1|4.2%|0|1|0.0%|0|0x401009|countdown|_start+0x9|js 0x401012'
}

@test "under recursion, a function's callees and its own cost add up, as in its flame graph" {
    # main > eval > apply > eval > work, 100 times, and then apply > check. Only work and check do
    # more than call and return. So eval costs 2 + 2 itself, apply 3, work 20 and check 5.
    trace <<'END'
process 1 0x5000 p target
module [p] 0
function main 0x10 4
function eval 0x20 3
function apply 0x30 5
function work 0x40 2
function check 0x50 5
code main 0x10 ffd0:call-indirect
code again 0x12 ebfc:jump
code eval 0x20 ffd0:call-indirect
code eval_out 0x22 c3:return
code apply 0x30 ffd0:call-indirect
code apply_on 0x32 ffd0:call-indirect
code apply_out 0x34 c3:return
code work 0x40 90 c3:return
code check 0x50 90 90 90 90 c3:return
do 1 enter
do 100 main:call eval:call apply:call eval:call work gap=18 leave=1 eval_out:return apply_on:call check:return apply_out:return eval_out:return again
END
    page
    expect "$(in_browser 'page.html#code/eval?pane=below' <<'END'
const tables = () => say(texts('.facts b, .neighbours tbody tr'));
tables();
say(all('.frame').map((frame) => frame.title.split(' ', 2).join(' ')).join('; '));
say(texts('tr.callee'));
visit('code/apply');
tables();
END
)" '400; 3,200; 200; 3,200|100.0%|100|main; 0|0.0%|100|applyrecursive; 2,000|62.5%|100|work; 800|25.0%|100|apply
eval: 3,200; work: 2,000; apply: 800; (unlogged): 1,800; check: 500
2,000|58.8%|↳ work 100 calls; 800|23.5%|↳ apply 100 calls
300; 3,000; 100; 3,000|100.0%|100|eval; 2,200|73.3%|100|eval; 500|16.7%|100|check'
}

@test "each thread has a frame of its own, though they start alike in a library with no names" {
    trace <<'END'
process 1 0x5000 p target
module [libc.so.6] 0
code start 0x10 90 90
do 300 start
thread 2
do 200 start
thread 1
do 50 start
thread 3
do 100 start
fact thread_name ''
fact thread_name reader
END
    page
    expect "$(in_browser page.html <<'END'
const frames = () => say(all('.frame').map((frame) => frame.title.replace(/ instr.*/, '')).join('; '));
frames();
await click(find('button', 'Threads merged'));
frames();
END
)" 'all: 1,300; thread 1: 700; thread 2 (reader): 400; thread 3: 200; ([libc.so.6]): 700; ([libc.so.6]): 400; ([libc.so.6]): 200
all: 1,300; ([libc.so.6]): 1,300'
}

@test "unlogged code is a callee, and its page says how to log it" {
    sample calls
    page
    expect "$(in_browser page.html <<END
$tour
visit('code/puts@plt');
await click(find('.of-callees a', 'unlogged'));
say(texts('h2 code, .facts b, .of-callers tbody tr'));
say(texts('.picker > section > .hint').includes('--range all'));
END
)" '(unlogged); 87; 87; 3; 30|34.5%|3|puts@plt
true'
}

@test "an incomplete run says so on every tab" {
    sed 's/^end 3/end 0 incomplete/' "$BATS_TEST_DIRNAME/traces/loop.txt" | trace
    page
    expect "$(in_browser page.html <<END
$tour
say(texts('.card:last-child b'));
say(all('.tabs a').map((a) => (visit(a.hash), inSight(find('.warning', 'incomplete')))));
END
)" 'incomplete
true,true,true,true,true'
}

@test "names stay text, and the page refers to nothing outside itself" {
    name='</script><!--<img/src=x>&amp;"#%/?a=é'
    dispatch 3 2 "'$name'"
    page
    expect "$(in_browser page.html <<'END'
say(texts('h1'));
await click(find('td a', 'img'));
say(texts('h2 code'));
let outside = 0;
for (const hash of [...all('.tabs a').map((a) => a.hash), 'search?q=<img', '<img src=x>', 'code/main?at=<img src=x>']) {
    visit(hash);
    outside += all('img, [src], link, a:not([href^="#"])').length;
}
say(outside);
END
)" "$name
$name
0"
    expect "$(grep -o 'https\?://[^'\''"]*' page.html)" http://www.w3.org/2000/svg
}

@test "the same trace gives the same page, and an empty one gives a page too" {
    dispatch 3 2
    expect "$(trfilter t.gz --export html | cksum)" "$(trfilter t.gz --export html | cksum)"
    echo 'process 1 0x5000 p target' | trace
    page
    expect "$(in_browser page.html <<<"$tour say(texts('.card b'));")" '0; 0; 0; 0; exit 0'
}

@test "the overview plots the working set of each interval" {
    # 398 instructions make 199 intervals of 2. The last 99 each touch two lines of data.
    trace <<'END'
fact mem 1
process 1 0x5000 p target
code idle 0x10 90 90
code sweep 0x20 8b07 8b06
access sweep 0 r 4 0x1000 stride=64
access sweep 1 r 4 0x9000
do 100 idle
do 99 sweep
END
    page
    expect "$(in_browser page.html <<'END'
const bars = all('.of-data > div');
say([bars.length, bars[99].title, bars[100].title, bars[99].style.cssText, bars[100].style.cssText].join('|'));
END
)" '199|0 bytes from instruction 198|128 bytes from instruction 200|--height: 0%;|--height: 100%;'
}

# Getting around

@test "rows of lines, branches, blocks and instructions lead to their code" {
    run_countdown
    page
    expect "$(in_browser page.html <<'END'
for (const name of ['lines', 'branches', 'blocks', 'insns']) {
    visit(`tables/${name}`);
    await click(all('tbody td')[0]);
    say(`${texts('.tabs [aria-current]')} ${focused()}`);
}
END
)" 'source 10|10|7|        dec %ecx
code 10|0x401007||jne 0x401005 <again>taken 90.0%, 9 mispredicted
code 10|0x401005||decl %ecx
code 10|0x401005||decl %ecx'
}

@test "a listing's source lines and targets are links, and it moves with the source beside it" {
    run_countdown
    page
    expect "$(in_browser 'page.html#code' <<'END'
await click(find('.of-instructions a', '<again>'));
say(texts('tr.selected'));
await click(all('.of-source [data-line="8"] td')[0]);
say(all('.of-instructions .selected').map((row) => row.dataset.address));
await click(find('.quote a', 'countdown.s:8'));
say(`${texts('.tabs [aria-current]')} ${document.activeElement.dataset.line}`);
await press('Enter');
say(`${texts('.tabs [aria-current]')} ${document.activeElement.dataset.address}`);
END
)" '10|0x401005||decl %ecx; 10|7|        dec %ecx
0x401007
source 8
code 0x401007'
}

@test "stripped code has its function's name in every table, and calls of it are links" {
    trace <<'END'
process 1 0x5000 p target
module [p] 0
code call 0x10 e82b000000:call
code again 0x15 ebf9:jump
code callee 0x40 90 7400:branch c3:return
do 1 enter
do 5 call:call callee:return again
END
    page
    expect "$(in_browser page.html <<'END'
for (const name of ['branches', 'blocks', 'insns']) {
    visit(`tables/${name}`);
    say(find('tbody tr', name === 'blocks' ? '0x40' : '0x41').querySelectorAll('a')[1].textContent);
}
await click(find('tbody tr', 'callq').cells[0]);
await click(find('.instruction a', '0x40'));
say(texts('h2 code'));
END
)" '[p]+0x40
[p]+0x40
[p]+0x40
[p]+0x40'
}

@test "search is on every tab, takes blanks and capitals, and says when nothing matches" {
    run_countdown
    page
    expect "$(in_browser page.html <<'END'
const search = async (text) => {
    await press('/');
    await type(text);
    say(texts('main h2, main [role=status]:not(:empty)'));
    document.activeElement.blur();
};
for (const [i, text] of [' _START ', 'null', '401007', 'countdown.s:8', 'ecx  dec'].entries()) {
    await press(String(i + 1));
    await search(text);
}
await search('_sta');
await press('/', 'Enter');
say(texts('h2 code'));
END
)" 'Functions1
Search; Nothing matches “null”.
Instructions1
Lines1
Lines1; Instructions1
Functions1
_start'
}

@test "filters take blanks, match no empty cell, and say when nothing matches" {
    dispatch 1200 1000
    page
    expect "$(in_browser page.html <<'END'
for (const hash of ['tables/functions', 'code', 'overview']) {
    visit(hash);
    for (const text of ['LEAF ', 'null']) {
        all('main input')[0].select();
        await type(text);
        const box = document.activeElement.closest('.table, .flame');
        say([...box.querySelectorAll('tbody a, .found, [role=status]:not(:empty)')].map((node) => node.textContent));
    }
}
END
)" 'leaf
Nothing matches “null”.
leaf
Nothing matches “null”.
2,400 instructions (26.6%) under what matches,leaf
Nothing matches “null”.'
}

@test "Back, and a copied address, keep filters, sorting, zoom and the place" {
    many 150
    page
    run -0 in_browser 'page.html#tables/functions' <<'END'
const state = () => `${all('main input')[0].value} ${texts('[aria-sort$=ing]')} ${texts('tbody a').slice(0, 12)}`;
await click(all('main input')[0]);
await type('f1');
await click(find('th button', 'function'));
await click(find('tbody a', 'f19'));
await back();
say(`${state()} ${focused()} ${inSight(document.activeElement)}`);
const address = location.hash;
await press('1');
await click(all('.frame').find((frame) => frame.title.startsWith('f150')));
await click(find('.status a', 'f150'));
await back();
say(texts('.frame'));
await back();
say(all('.frame').length > 100);
await forward();
say(texts('.frame'));
await press('4');
say(state());
say(address);
END
    expect "${output%$'\n'*}" 'f1 function f1; f10; f10 f19 true
all; main; f150
true
all; main; f150
f1 function f1; f10; f10'
    expect "$(in_browser "page.html${lines[-1]}" <<<"say(texts('tbody a').slice(0, 13))")" 'f1; f10; f100'
}

@test "the list follows the open function, and the cheapest has its listing and says why it has no graph" {
    # Each has two blocks, and main as many, so the graphs' 2,000 are spent before f1.
    many 1010
    page
    expect "$(in_browser 'page.html#code' <<'END'
for (const name of ['f900', 'f500', 'f2']) {
    visit(`code/${name}`);
    const current = all('.of-list [aria-current]')[0];
    say(`${current.lastChild.textContent} ${inSight(current)} ${all('.node').length} ${texts('.of-instructions .count')}`);
}
say(texts('.pane > .hint, .of-edges tbody tr').replace(/;.*\.;/, ';'));
END
)" 'f900 true 2 900; 900; 1
f500 true 2 500; 500; 1
f2 true 0 2; 2; 1
Only the costliest functions have a graph; 1|0x202|0x200'
}

@test "an unknown address says so, and offers what is like it" {
    run_countdown
    page
    expect "$(in_browser page.html <<'END'
for (const hash of ['nowhere', 'code/star', 'code/_start/libc', 'code/%', 'source/count.s', 'tables/x', 'code/_start?at=0x5',
    'source/countdown.s?line=99']) {
    visit(hash);
    say(`${texts('[role=alert]').replace(' Go to the overview', '')} ${texts('.of-functions a')}`.trim());
}
visit('code/_start/countdown?at=401005');
say(document.activeElement.dataset.address);
END
)" 'There is no tab named nowhere.
No function named star ran. _start
No function named _start in libc ran. _start
No function named % ran.
The page has no source file named count.s.
There is no table named x.
The page has no instruction of this function at 0x5.
The file has no line 99.
0x401005'
}

@test "the keyboard keeps its place" {
    many 150
    page
    expect "$(in_browser page.html <<'END'
const where = () => say(`${focused().split('|').pop()} ${inSight(document.activeElement)}`);
await press('Tab', 'Tab', 'Tab', 'Enter');
where();
await press('Tab', 'Tab', 'Tab', 'Tab', 'ArrowDown', 'PageDown', 'PageDown', 'ArrowDown', 'Enter');
where();
say(texts('h2 code'));
await press('4', 'End', 'Tab', 'Enter');
where();
await press('1', 'ArrowDown', 'ArrowDown', 'ArrowRight', 'Enter');
where();
await press('Enter');
say(texts('h2 code'));
await back();
where();
END
)" 'code true
f110 true
f110
f51 true
f149 true
f149
f149 true'
}

# Comparisons

# split OWN CALLED: main calls work, which loops OWN times and then has helper loop CALLED times.
split() {
    trace <<END
process 1 0x5000 p target
module [p] 0
function main 0x10 3
function work 0x20 7
function helper 0x40 5
code main 0x10 ffd0:call-indirect
code main_out 0x12 c3:return
code own 0x20 ffc9 75fc:branch
code call 0x24 ffd0:call-indirect
code work_out 0x26 c3:return
code called 0x40 ffc9 75fc:branch
code helper_out 0x44 c3:return
do 1 enter main:call
do $(($1 - 1)) own:taken
do 1 own call:call
do $(($2 - 1)) called:taken
do 1 called helper_out:return work_out:return main_out:return
END
}

@test "with --diff each table has both sides and the change, and the limit still decides the status" {
    dispatch 1200 1000
    mv t.gz old.gz
    dispatch 1300 1000
    run -3 page --diff old.gz --fail-above 2%
    expect "$(in_browser page.html <<END
$tour
say(texts('.card b'));
say(texts('.of-functions tbody tr'));
say(texts('.frame.grew'));
visit('tables');
for (const { hash } of all('.pills a')) {
    visit(hash);
    if (all('main table').length && (all('main table').length > 1 || !find('th', 'change'))) say(hash);
}
visit('tables/blocks');
say(texts('tbody tr:first-child'));
visit('code/leaf');
say(texts('.facts > span, .of-callers tbody tr, .of-instructions .ran'));
END
)" '9,010; 9,510; +500; 0; exceeded
6,602|6,902|+300|9,002|9,502|+500|+5.55%|1|[p]|main; 2,400|2,600|+200|2,400|2,600|+200|+8.33%|1,200 → 1,300|[p]|leaf
all; main; leaf
2,400|2,600|+200|+8.33%|1,200 → 1,300|2|0x40|[p]|leaf
2,400 → 2,600 instructions (+200); 2,400 → 2,600 with callees (+200); 1,200 → 1,300 calls (+100); '\
'2,400|2,600|+200|1,200 → 1,300|main; 1,200|1,300|+100|0x40||nop; 1,200|1,300|+100|0x41||retq'
}

@test "work that moved into a callee is no gain" {
    split 1000 1
    mv t.gz old.gz
    split 1 1100
    page --diff old.gz
    expect "$(in_browser page.html <<'END'
const row = find('.of-functions tr', 'work');
say([...row.cells].map((cell) => cell.textContent).join('|'));
await click(row.cells[0]);
say(`${texts('h2 .tag')}; ${texts('.facts .more')}; ${all('.facts .less, .of-list .less').length}`);
await back();
say(all('.of-functions .less').length);
END
)" '2,002|4|-1,998|2,005|2,205|+200|+9.98%|1|[p]|workmoved to callees
moved to callees; +200; 0
0'
    page --diff old.gz --report functions --function main
    expect "$(in_browser page.html#suite <<<"say([texts('.of-changed .more'), texts('.of-changed .same')])")" \
        '+2,198,-1,998'
}

@test "a row that is among the top of one side only has the other's count, and is in sight when opened" {
    split 1000 3
    mv t.gz old.gz
    split 5 1100
    page --diff old.gz --top 1
    expect "$(in_browser 'page.html#tables/insns' <<'END'
say(texts('td:nth-child(-n+3)'));
visit('tables/blocks');
say(texts('td:nth-child(-n+3)'));
visit('tables/branches');
say(texts('td:nth-child(-n+5)'));
await click(all('tbody tr')[1].cells[0]);
say(`${focused()} ${inSight(document.activeElement)}`);
END
)" '3; 1,100; +1,097; 1,000; 5; -995
6; 2,200; +2,194; 2,000; 10; -1,990
3; 1,100; +1,097; +36,566.67%; 66.7% → 99.9%; 1,000; 5; -995; -99.50%; 99.9% → 80.0%
1,000|5|-995|0x22||jne 0x20 <work>taken 99.9% → 80.0% true'
}

@test "lines and instructions pair across an edit above them, and another folder" {
    mkdir old new
    cp "$BATS_TEST_DIRNAME/programs/countdown.s" old
    awk '/^again:/ { for (i = 0; i < 200; i++) print "        nop" } 1' old/countdown.s >new/countdown.s
    for side in old new; do
        (cd $side && gcc -o countdown -g -nostdlib -static countdown.s)
        run_everything "$PWD/$side/countdown"
        mv t.gz $side.gz
    done
    trfilter new.gz --diff old.gz --export html -o page.html
    expect "$(in_browser page.html <<END
$tour
visit('code?pane=source');
visit('tables/lines?lines.filter=jnz');
say(texts('tbody tr'));
await click(all('tbody td')[0]);
say(\`\${focused()} \${inSight(document.activeElement)} \${all('.added').length} \${all('.removed').length}\`);
await press('Enter');
say(\`\${focused()} \${all('.selected').map(inSight)}\`);
END
)" '3|203|+200|+6,666.67%|countdown.s:208|countdown|jnz again
3|203|+200|208|        jnz again true 200 0
3|203|+200|0x4010cf||jne 0x4010cd <again> true,true'
    mkdir kept
    mv old/countdown.s kept
    trfilter new.gz --diff old.gz --old-source-dir kept --source-dir new --export html -o page.html
    expect "$(in_browser page.html#source <<<"say([all('.added').length, all('.removed').length])")" 200,0
}

@test "against a saved summary, the page has the totals of both and the new run's code" {
    dispatch 1200 1000
    trfilter t.gz --format json >old.json
    dispatch 1300 1000
    page --diff old.json
    expect "$(in_browser page.html <<END
$tour
say(texts('.card b'));
say(texts('main > .hint').includes('saved summary'));
say(texts('.of-functions td:first-child'));
visit('run');
say(texts('tbody tr:first-child'));
END
)" '9,010; 9,510; +500; 0
true
6,902; 2,600; 8
instructions|9,002|9,502|+500'
}
