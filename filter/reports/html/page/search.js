/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One search for all that the page holds. It is also what an unknown address leads to. */

const RESULTS_SHOWN = 10;

function searchHref(query) {
    return hrefOf(['search'], { q: query });
}

/* By text, or as file:line. */
function linesMatching(words) {
    const rows = wholeFiles().flatMap((file) =>
        linesOf(file)
            .filter((pair) => pair.some((line) => line && line.row))
            .map((pair) => ({
                file,
                pair,
                line: `${file.name}:${newest(pair).number}`,
                source: newest(pair).text.trim(),
            }))
            .filter(({ line, source }) =>
                words.every((word) => holdsWord(source, word) || line.toLowerCase() === baseName(word)),
            )
            .map((row) => ({ ...row, cost: zeroIfAbsent(countsOfLine(file, row.pair)) })),
    );
    const draw = (text, { file, pair }) => link(sourceHref(file, pair), text);
    return {
        columns: [...figureColumns('cost', costHeading(), { shares: true }), { key: 'line', draw }, { key: 'source' }],
        rows: rankedBy('cost', rows),
    };
}

/* By text or by address, among those that ran. */
function instructionsMatching(words) {
    const addresses = words.map((word) => word.replace(/^(0x)?0*(?=.)/, '0x'));
    const rows = allInstructions()
        .filter(
            ({ count, text, address }) =>
                count && words.every((word, i) => address === addresses[i] || text.includes(word)),
        )
        .sort((a, b) => b.count - a.count);
    const columns = [
        { key: 'run', value: ({ member }) => member.side.role },
        { key: 'count' },
        { key: 'address', draw: (address, insn) => link(instructionHref(insn), address) },
        functionColumn('function', ({ member }) => member.fn),
        { key: 'text', title: 'disassembly' },
    ];
    return { columns, rows };
}

/* [name, table] for each kind of thing that a trace has. */
function codeMatching(words, filtered) {
    const functions = filtered(tableNamed('functions'));
    const isExact = ({ name }) => name.toLowerCase() === words.join(' ');
    functions.rows.sort((a, b) => isExact(b) - isExact(a));
    return [
        ['functions', functions],
        ['files', filtered(filesTable())],
        ...['regions', 'syscalls', 'events', 'threads']
            .filter(hasTable)
            .map((name) => [name, filtered(tableNamed(name))]),
        ['lines', linesMatching(words)],
        ['instructions', instructionsMatching(words)],
    ];
}

function searchResults(query) {
    const words = wordsOf(query);
    if (!words.length)
        return section('Search', hint('Type part of a name, of a source line or of an instruction, or an address.'));
    const filtered = (content) => ({ ...content, rows: rowsMatching(content, query) });
    const results = [
        ...(isSuite() ? [['benchmarks', filtered(benchmarksTable())]] : []),
        ...(page.sides.length ? codeMatching(words, filtered) : []),
    ].filter(([, { rows }]) => rows.length);
    if (!results.length) return section('Search', html('p', { role: 'status' }, nothingMatches(query)));
    return results.map(([name, content]) =>
        section(
            [name[0].toUpperCase() + name.slice(1), html('small', {}, grouped(content.rows.length))],
            table({ ...content, name, length: RESULTS_SHOWN }),
        ),
    );
}

function unknownAddress(message, query) {
    return [notice([message, ' ', link('#overview', 'Go to the overview')]), searchResults(query)];
}
