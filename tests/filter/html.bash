# SPDX-License-Identifier: LGPL-2.1-or-later
# Traces for the tests of the HTML page.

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

# many N: main calls f1 to fN through one pointer, and fI runs its loop of two instructions I times.
many() {
    {
        printf '%s\n' 'process 1 0x5000 p target' 'module [p] 0' 'function main 0x10 5' \
            'code call 0x10 ffd0:call-indirect' 'code again 0x12 ebfc:jump' 'do 1 enter'
        for ((i = 1; i <= $1; i++)); do
            printf 'function f%d %#x 5\n' $i $((0x100 * i))
            printf 'code loop%d %#x ffc9 75fc:branch\n' $i $((0x100 * i))
            printf 'code out%d %#x c3:return\n' $i $((0x100 * i + 4))
            echo 'do 1 call:call'
            ((i == 1)) || echo "do $((i - 1)) loop$i:taken"
            echo "do 1 loop$i out$i:return again"
        done
    } | trace
}

# page OPTION...: makes page.html of t.gz.
page() {
    trfilter t.gz --export html -o page.html "$@"
}

# A script that draws every tab, table, function and pane, and says what is blank or shows a fault.
# shellcheck disable=SC2016,SC2034
tour='{
const check = () => {
    const text = all("main")[0].textContent;
    if (!text || /\b(undefined|null|NaN|Infinity|object Object)\b/.test(text)) say(`${location.hash}: ${text}`);
};
const each = (selector, next = () => {}) => all(selector).slice(0, 20).map((a) => a.hash).forEach((hash) => {
    visit(hash);
    check();
    next();
});
each(".tabs a", () => each("main nav a", () => all(".code .pills button").forEach((button) => {
    button.click();
    check();
})));
visit("search?q=a");
check();
visit("overview");
}
'
