/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Heat-coloured instructions and source text. */

const FOLDED_FROM = 12;

function takenNote(taken, count) {
    return html(
        'span',
        { class: 'taken', title: `${grouped(taken)} of ${grouped(count)}` },
        `taken ${share(taken, count)}`,
    );
}

function remarkRow(kind, ...children) {
    return html(
        'tr',
        { class: kind },
        html('td', { colspan: 2 }),
        html('td', { colspan: 2 }, children),
    );
}

function instructionRows([address, count, text, more = {}], hottest) {
    const [file, number, source] = more.line || [];
    return [
        more.gap && remarkRow('quote', '…'),
        more.label && remarkRow('label', codeName(more.label), ':'),
        more.line &&
            remarkRow(
                'quote',
                html('span', { class: 'place' }, file ? `${file}:${number}` : 'no line'),
                source,
            ),
        html(
            'tr',
            { class: count ? 'ran' : 'idle', style: heat(count, hottest), 'data-address': address },
            html('td', { class: 'number count' }, grouped(count)),
            html('td', { class: 'number place' }, address),
            html(
                'td',
                { class: 'instruction' },
                text,
                more.target && html('span', { class: 'target' }, ' <', codeName(more.target), '>'),
                'taken' in more && takenNote(more.taken, count),
            ),
        ),
    ];
}

function foldedRow(count, what, unfold) {
    const row = remarkRow(
        'fold',
        html(
            'button',
            {
                click: () => row.replaceWith(fill(document.createDocumentFragment(), {}, unfold())),
            },
            `${grouped(count)} ${what}`,
        ),
    );
    return row;
}

/* Long stretches of idle items are drawn only on request. */
function foldIdle(items, isIdle, what, draw) {
    const rows = [];
    for (let start = 0, end; start < items.length; start = end) {
        for (end = start + 1; end < items.length && isIdle(items[end]) === isIdle(items[start]);)
            end++;
        const stretch = items.slice(start, end);
        const folds = isIdle(stretch[0]) && stretch.length >= FOLDED_FROM;
        rows.push(
            folds ? foldedRow(stretch.length, what, () => stretch.map(draw)) : stretch.map(draw),
        );
    }
    return rows;
}

function codeBox(headings, rows) {
    return html(
        'div',
        { class: 'listing' },
        html(
            'table',
            {},
            html(
                'thead',
                {},
                html(
                    'tr',
                    {},
                    headings.map((text, i) =>
                        html('th', { class: i + 1 < headings.length ? 'number' : null }, text),
                    ),
                ),
            ),
            html('tbody', {}, rows),
        ),
    );
}

function reveal(box, row) {
    if (row) box.scrollTop = row.offsetTop - box.clientHeight / 3;
}

function revealHottest(box) {
    reveal(box, box.querySelector('[style="--heat:1.000"]'));
}

function instructionListing(rows) {
    const hottest = largest(rows, (row) => row[1]);
    return codeBox(
        ['count', 'address', 'instruction'],
        foldIdle(
            rows,
            (row) => !row[1],
            'instructions that never ran',
            (row) => instructionRows(row, hottest),
        ),
    );
}

function sourceRow(text, number, [, instructions, executions, taken, notTaken] = [], hottest) {
    const hasCode = instructions !== undefined;
    return html(
        'tr',
        {
            class: hasCode ? (instructions ? 'ran' : 'idle') : null,
            style: heat(instructions || 0, hottest),
        },
        html('td', { class: 'number count' }, hasCode && grouped(instructions)),
        html('td', { class: 'number' }, hasCode && grouped(executions)),
        html('td', { class: 'number place' }, number),
        html('td', {}, text, taken + notTaken > 0 && takenNote(taken, taken + notTaken)),
    );
}

function sourceListing({ lines, counts }) {
    const byLine = new Map(counts.map((row) => [row[0], row]));
    const hottest = largest(counts, (row) => row[1]);
    const ran = counts.filter((row) => row[1]).map((row) => row[0]);
    const near = new Set(
        ran.flatMap((number) =>
            Array.from({ length: 2 * FOLDED_FROM }, (_, i) => number - FOLDED_FROM + i),
        ),
    );
    return codeBox(
        ['instructions', 'executions', 'line', 'source'],
        foldIdle(
            lines.map((_, i) => i + 1),
            (number) => !near.has(number),
            'lines in which nothing ran',
            (number) => sourceRow(lines[number - 1], number, byLine.get(number), hottest),
        ),
    );
}
