#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2154 # bats's `run` sets output and stderr

load helpers
load elf
load browser

# dispatch A B [NAME]: main loops over a jump table, A times to a call of NAME and B times to a
# nop, and then returns. That is 3A + 3B + 2 instructions of its own, and 2A of the callee's.
dispatch() {
    trace <<END
fact command ${3:-leaf}
process 1 0x5000 p target
module [p] 0
function main 0x10 0x10
function ${3:-leaf} 0x40 2
code table 0x10 ffe0:jump-indirect
code first 0x12 e829000000:call
code back 0x17 ebf7:jump
code second 0x19 90 ebf4:jump
code out 0x1c c3:return
code leaf 0x40 90 c3:return
do 1 gap=8 enter
do $1 table first:call leaf:return back
do $2 table second
do 1 table out:return
end 3
END
}

@test "the overview has the totals and a flame graph that zooms" {
    dispatch 1200 1000
    trfilter t.gz --export html -o page.html
    expect "$(in_browser page.html <<'END'
say(texts('.card b'));
const frames = () => say(all('.frame').map((frame) =>
    `${frame.title.split(' ', 2).join(' ')} ${Math.round(parseFloat(frame.style.width))}%`).join('; '));
frames();
all('.frame').find((frame) => frame.textContent === 'leaf').click();
frames();
END
)" '9,010; 9,002; 8; 0; exit 3
all: 9,010 100%; main: 9,002 100%; leaf: 2,400 27%
all: 9,010 100%; main: 9,002 100%; leaf: 2,400 100%'
}

@test "a long name shows folded, and whole under the pointer" {
    symbol=_ZNSt3mapISsSt6vectorISsSaISsEESt4lessISsESaISt4pairIKSsS2_EEE2atERS6_
    dispatch 1200 1000 $symbol
    trfilter t.gz --export html -o page.html
    short='std::map<...>::at(std::string const&)'
    expect "$(in_browser page.html <<'END'
say(all('.frame').pop().textContent);
say(all('td a span')[0].title);
visit(all('td a span')[0].parentNode.hash);
say(texts('h2 code, .picker [aria-current] span:last-child, tr.label'));
visit('tables/insns');
say(texts('td span[title]'));
END
)" "$short
$(c++filt -i $symbol)
$short; $short; |$short:
$short; $short+0x1"
}

@test "tables sort by a click, numbers as numbers, and every tab draws" {
    dispatch 1200 1000
    trfilter t.gz --export html -o page.html
    expect "$(in_browser page.html <<'END'
visit('tables/functions');
for (const column of [0, 0, 6]) {
    all('th button')[column].click();
    say(texts('td:first-child'));
}
all('.pills a, .tabs a').forEach((a) => visit(a.hash));
visit('tables/calls');
say(texts('tbody tr'));
END
)" '6,602; 2,400; 8
8; 2,400; 6,602
8; 2,400; 6,602
2,400|1,200|main|leaf'
}

@test "a control-flow graph counts the edges of an indirect jump, and steps over calls" {
    dispatch 1200 1000
    trfilter t.gz --export html -o page.html
    expect "$(in_browser page.html <<'END'
visit('code/main');
say(texts('.node .name'));
say(all('.edge').map((edge) => `${edge.dataset.from}>${edge.dataset.to} ${edge.textContent}`).sort().join('; '));
all('.node')[2].dispatchEvent(new Event('click'));
say(texts('.selected'));
END
)" 'main; ×2,201; 0x12; ×1,200; 0x19; ×1,000; 0x1c; ×1
0>1 1,200; 0>2 1,000; 0>3 1; 1>0 1,200; 2>0 1,000
1,000|0x19|nop'
}

@test "without Graphviz the edges are a table, and the user is told" {
    dispatch 3 2
    run -0 --separate-stderr env PATH=/nowhere "$(command -v trfilter)" t.gz --export html -o page.html
    said "needs Graphviz's dot"
    expect "$(in_browser page.html <<<"visit('code/main'); say(texts('.table tbody tr'));" | cut -d';' -f1-5)" \
        '3|0x10|0x12; 3|0x12|0x10; 2|0x10|0x19; 2|0x19|0x10; 1|0x10|0x1c'
}

@test "code and source are annotated, and hotter rows have stronger colours" {
    run_countdown
    trfilter t.gz --export html -o page.html
    expect "$(in_browser page.html <<'END'
visit('code');
say(texts('.count'));
say(texts('.taken'));
const alpha = (cell) => Number(getComputedStyle(cell).backgroundColor.match(/[\d.]+/g)[3]);
const [once, often, , , , , never] = all('.count').map(alpha);
say(never < once && once < often);
visit('source');
say(texts('.listing tbody tr:nth-child(8)'));
END
)" '1; 10; 10; 1; 1; 1; 0; 0
taken 90.0%; taken 0.0%
true
10|10|8|        jnz againtaken 90.0%'
}

@test "with --diff the page has both sides, and the limit still decides the status" {
    dispatch 1200 1000
    mv t.gz old.gz
    dispatch 1300 1000
    run -3 trfilter t.gz --diff old.gz --fail-above 2% --export html -o page.html
    expect "$(in_browser page.html <<'END'
say(texts('.card b'));
say(texts('.table tbody tr'));
say(all('.flame').length);
visit('code/leaf');
say(texts('h2 .role, .facts b:first-child'));
all('.tabs a').forEach((a) => visit(a.hash));
END
)" '9,010; 9,510; +500; 0; exceeded
6,602|6,902|+300|+4.54%|1|1|main; 2,400|2,600|+200|+8.33%|1,200|1,300|leaf
2
old; 2,400; new; 2,600'

    trfilter old.gz --format json >old.json
    trfilter t.gz --diff old.json --export html -o page.html
    expect "$(in_browser page.html <<<"say(texts('.card b')); all('.tabs a').forEach((a) => visit(a.hash));")" \
        '9,010; 9,510; +500; 0'
}

@test "names stay text, and the page refers to nothing outside itself" {
    name='</script><!--<img/src=x>&amp;"#%/é'
    dispatch 3 2 "'$name'"
    trfilter t.gz --export html -o page.html
    expect "$(in_browser page.html <<'END'
say(texts('h1'));
visit(all('td a').find((a) => a.textContent.includes('img')).hash);
say(texts('h2 code'));
let outside = 0;
for (const { hash } of all('.tabs a')) {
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
    trfilter t.gz --export html -o page.html
    expect "$(in_browser page.html <<<"say(texts('.card b')); all('.tabs a').forEach((a) => visit(a.hash));")" \
        '0; 0; 0; 0; exit 0'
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
    trfilter t.gz --export html -o page.html
    expect "$(in_browser page.html <<'END'
const bars = all('.of-data > div');
say([bars.length, bars[99].title, bars[100].title, bars[99].style.cssText, bars[100].style.cssText].join('|'));
END
)" '199|0 bytes from instruction 198|128 bytes from instruction 200|--height: 0%;|--height: 100%;'
}
