#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later

load common
load ../filter/browser

@test "perl's page is of a bounded size, and control is conserved in its graphs" {
    # shellcheck disable=SC2016 # the variables are perl's
    trrecord --range all perl -e '$h{$_ % 97} .= $_ for 1..2000; print scalar(sort keys %h)'
    trfilter trace.gz --export html -o page.html
    [ "$(wc -c <page.html)" -lt 8000000 ]
    expect "$(in_browser page.html <<'END'
say(all('.card b')[0].textContent.replace(/,/g, ''));
say(document.querySelectorAll('*').length < 3000);
const [side] = JSON.parse(document.getElementById('data').textContent).sides;
const own = (cost) => [cost].flat()[0];
const graphs = side.listings.filter(({ graph }) => graph && graph.size);
say(graphs.length > 40);
const whole = graphs.filter(({ graph }) => graph.blocks === graph.nodes.length);
const sum = (edges) => edges.reduce((total, edge) => total + edge.count, 0);
say(whole.length > 10);
// All but the function's calls enter a block by an edge.
say(whole.filter(({ function: number, rows, graph }) => side.functions[number].calls !==
    graph.nodes.reduce((total, node) => total + rows[node.row][1], 0) - sum(graph.edges))
    .map((listing) => side.functions[listing.function].name).join(' ') || 'conserved');
// A listing adds up to the self cost that the functions report found.
say(side.listings.every(({ function: number, rows }) =>
    rows.reduce((total, row) => total + row[1], 0) === own(side.functions[number].self)));
// So do a function's own cost and its callees' to its inclusive cost, though perl is recursive.
const rest = side.functions.map((row) => row && own(row.inclusive) - own(row.self));
side.calls.forEach(([caller, , , , cost]) => { rest[caller] -= own(cost); });
say(`${rest.filter(Boolean).length} ${side.calls.some(([, , , ofCallee, ofCaller]) => own(ofCaller) < own(ofCallee))}`);
// Every row leads to its instruction, down to the cheapest.
for (const name of ['branches', 'blocks', 'insns']) {
    visit(`tables/${name}?${name}.rows=1000`);
    const links = all('tbody tr').map((row) => row.querySelector('a'));
    const { hash, textContent: address } = links[999];
    visit(hash);
    say(links.every(Boolean) && document.activeElement.dataset.address === address && inSight(document.activeElement));
}
END
)" "$(query summary .total)
true
true
true
conserved
true
0 true
true
true
true"
    in_browser page.html <<'END' | sort >calls.txt
const [{ calls, functions }] = JSON.parse(document.getElementById('data').textContent).sides;
for (const [caller, callee, count, cost] of calls)
    if (count) say([functions[caller].name, functions[callee].name, count, [cost].flat()[0]].join(' '));
END
    trfilter trace.gz --report calls --format json |
        jq -r '.[] | select(.calls > 0) | "\(.caller) \(.callee) \(.calls) \(.inclusive)"' | sort | same_bytes - calls.txt
}

@test "the kernel's work and the cycles agree with the reports, and add up over callees, stacks and listings" {
    # shellcheck disable=SC2016 # the variables are perl's
    trrecord --range all --mem perl -e 'sub f { $_[0] ? f($_[0] - 1) : syswrite STDOUT, "x" } f(9) for 1..50'
    trfilter trace.gz --export html -o page.html
    in_browser page.html >found.txt <<'END'
const [{ functions, calls, flame, listings, total }] = JSON.parse(document.getElementById('data').textContent).sides;
const part = (cost, i) => [cost].flat()[i] || 0;
const sum = (costs, i) => costs.reduce((all, cost) => all + part(cost, i), 0);
for (const { name, self, inclusive, shown } of functions.filter(Boolean))
    if (shown) say([name, part(inclusive, 1), part(self, 2), part(inclusive, 2)].join(' '));
for (let i = 1; i < 6; i++) {
    const rest = functions.map((row) => row && part(row.inclusive, i) - part(row.self, i));
    calls.forEach(([caller, , , , cost]) => { rest[caller] -= part(cost, i); });
    if (rest.some(Boolean)) say(`callees ${i}`);
    if (!total[i] || sum(flame.filter(([parent]) => parent < 0).map((row) => row[2]), i) !== total[i]) say(`stacks ${i}`);
    for (const { function: number, rows } of listings) {
        const costs = rows.map(([, count, , more]) => (more && more.cost) || [count, 0, count]);
        if (sum(costs, i) !== part(functions[number].self, i)) say(`listing ${i} of ${functions[number].name}`);
    }
}
END
    trfilter trace.gz --report functions --cycles --format json |
        jq -r '.[] | "\(.function) \(.kernel_instructions) \(.cycles) \(.inclusive_cycles)"' | sort |
        same_bytes - <(sort found.txt)
}
