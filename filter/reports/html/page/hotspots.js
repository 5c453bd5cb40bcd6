/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The reports' top rows are those with most instructions. In another measure, these come from the listings. */

function costlyPairs() {
    return page.functions
        .filter(({ self }) => self.some(Boolean))
        .flatMap(pairedInstructions)
        .filter((pair) => countsOf(pair).some(Boolean));
}

function hotspotTable(rows, columns) {
    const { top } = last(page.sides);
    return {
        columns: [...figureColumns('cost', costHeading(), { shares: true, percent: true }), ...columns],
        rows: rankedBy('cost', rows).slice(0, top),
        note: `These are from the functions that have listings${rows.length > top ? '; --top keeps more' : ''}.`,
    };
}

function costliestInstructions() {
    const rows = costlyPairs().map((pair) => ({
        insn: newest(pair),
        cost: countsOf(pair),
        count: pair.map((insn) => (insn ? insn.count : 0)),
    }));
    return hotspotTable(rows, [
        briefColumn('count', 'count'),
        {
            key: 'address',
            value: ({ insn }) => insn.address,
            draw: (address, { insn }) => link(instructionHref(insn), address),
        },
        functionColumn('function', ({ insn }) => insn.member.fn),
        { key: 'disassembly', value: ({ insn }) => insn.text },
    ]);
}

function costliestLines() {
    const insns = costlyPairs().flat().filter(Boolean);
    const rows = [...groupByLine(insns)].map(([pair, own]) => {
        const { member, number, text } = newest(pair);
        const cost = zeros();
        for (const insn of own) cost[insn.member.side.index] += insn.cost;
        const href = member.file.isWhole ? sourceHref(member.file, pair) : instructionHref(busiestOf(own));
        return { cost, href, line: `${member.file.name}:${number}`, source: text.trim() || null };
    });
    return hotspotTable(rows, [{ key: 'line', draw: (text, { href }) => link(href, text) }, { key: 'source' }]);
}
