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
const graphs = side.listings.filter(({ graph }) => graph && graph.size);
say(graphs.length);
const whole = graphs.filter(({ graph }) => graph.blocks === graph.nodes.length);
const sum = (edges) => edges.reduce((total, edge) => total + edge.count, 0);
say(whole.length > 10);
// All but the function's calls enter a block by an edge.
say(whole.filter(({ function: number, rows, graph }) => side.functions[number].calls !==
    graph.nodes.reduce((total, node) => total + rows[node.row][1], 0) - sum(graph.edges))
    .map((listing) => side.functions[listing.function].name).join(' ') || 'conserved');
// A listing adds up to the self cost that the functions report found.
say(side.listings.every(({ function: number, rows }) =>
    rows.reduce((total, row) => total + row[1], 0) === side.functions[number].self));
visit('code');
all('.picker > nav a').slice(0, 10).forEach((a) => visit(a.hash));
END
)" "$(query summary .total)
true
40
true
conserved
true"
}
