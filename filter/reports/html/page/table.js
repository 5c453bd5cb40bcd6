/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tables that sort and filter all their rows, and draw a page of them. */

const HEXADECIMAL = /^0x[0-9a-f]+$/;

function compareValues(a, b) {
    if (a === null || b === null) return (a !== null) - (b !== null);
    if (typeof a === 'number') return a - b;
    const wider = HEXADECIMAL.test(a) && HEXADECIMAL.test(b) && a.length - b.length;
    return wider || (a > b) - (a < b);
}

function shareBar(part, whole) {
    const width = whole ? Math.min(100, (100 * part) / whole) : 0;
    return html('span', { class: 'bar', style: `--width:${width}%` }, share(part, whole));
}

function tableCell(column, row) {
    const value = row[column.key];
    const plain = typeof value === 'number' ? grouped(value) : value;
    return html(
        'td',
        { class: column.numeric ? 'number' : 'text' },
        column.draw ? column.draw(value, row) : plain,
    );
}

/* A column is { key, title, draw }, of which the last two may be left out. */
function table(wanted, rows, pageLength = 50) {
    const columns = wanted
        .filter(({ key }) => rows.some((row) => row[key] !== null))
        .map((column) => ({
            ...column,
            numeric: rows.some((row) => typeof row[column.key] === 'number'),
        }));
    const state = { column: null, descending: false, filter: '', length: pageLength };
    const headings = columns.map((column) =>
        html(
            'th',
            { class: column.numeric ? 'number' : 'text' },
            html(
                'button',
                { click: () => sortBy(column) },
                column.title || column.key.replace(/_/g, ' '),
            ),
        ),
    );
    const body = html('tbody');
    const footer = html('p', { class: 'hint' });

    function draw(change) {
        Object.assign(state, change);
        const shown = rows.filter(
            (row) =>
                !state.filter ||
                columns.some(({ key }) => String(row[key]).toLowerCase().includes(state.filter)),
        );
        const { column, descending, length } = state;
        if (column)
            shown.sort(
                (a, b) => (descending ? -1 : 1) * compareValues(a[column.key], b[column.key]),
            );
        replace(
            body,
            shown.slice(0, length).map((row) =>
                html(
                    'tr',
                    {},
                    columns.map((each) => tableCell(each, row)),
                ),
            ),
        );
        replace(
            footer,
            shown.length > length && [
                `${grouped(length)} of ${grouped(shown.length)} rows `,
                html('button', { click: () => draw({ length: length * 4 }) }, 'Show more'),
            ],
        );
    }

    function sortBy(column) {
        const descending = state.column === column ? !state.descending : column.numeric;
        headings.forEach((heading) => heading.removeAttribute('aria-sort'));
        headings[columns.indexOf(column)].setAttribute(
            'aria-sort',
            descending ? 'descending' : 'ascending',
        );
        draw({ column, descending });
    }

    if (!rows.length) return hint('None.');
    draw({});
    const filter = (event) => draw({ filter: event.target.value.toLowerCase() });
    return html(
        'div',
        { class: 'table' },
        pageLength >= 50 &&
            rows.length > 20 &&
            html('input', {
                type: 'search',
                placeholder: 'Filter',
                'aria-label': 'Filter',
                input: filter,
            }),
        html('table', {}, html('thead', {}, html('tr', {}, headings)), body),
        footer,
    );
}

/* The rows of a report, whose first number is their cost. */
function reportTable(rows, total) {
    const columns = Object.keys(rows[0] || {}).map((key) => ({
        key,
        draw: key === 'symbol' ? codeName : ['line', 'tid'].includes(key) && ((value) => value),
    }));
    const cost = columns.length && columns[0].key;
    if (cost === 'count' || cost === 'instructions') {
        columns.splice(1, 0, {
            key: cost,
            title: 'share',
            draw: (value) => shareBar(value, total),
        });
    }
    return table(columns, rows);
}

function functionsTable(side, pageLength) {
    const bar = (value) => shareBar(value, side.summary.total);
    return table(
        [
            { key: 'self' },
            { key: 'self', title: 'share', draw: bar },
            { key: 'inclusive' },
            { key: 'inclusive', title: 'share', draw: bar },
            { key: 'calls' },
            { key: 'module' },
            { key: 'name', title: 'function', draw: (name, row) => functionLink(name, row.module) },
        ],
        side.functions.filter((row) => row && row.shown).sort((a, b) => b.self - a.self),
        pageLength,
    );
}

/* `ends` are those of caller and callee that get a column. */
function callsTable(side, calls, ends, pageLength) {
    const rows = calls
        .filter(([caller]) => side.functions[caller])
        .map(([caller, callee, count, inclusive]) => ({
            inclusive,
            calls: count,
            caller: side.functions[caller].name,
            callee: side.functions[callee].name,
            modules: {
                caller: side.functions[caller].module,
                callee: side.functions[callee].module,
            },
        }));
    return table(
        [
            { key: 'inclusive' },
            { key: 'calls' },
            ...ends.map((key) => ({
                key,
                draw: (name, row) => functionLink(name, row.modules[key]),
            })),
        ],
        rows.sort((a, b) => b.inclusive - a.inclusive),
        pageLength,
    );
}

function changesTable(rows, nameColumn, pageLength) {
    return table(
        [
            { key: 'old' },
            { key: 'new' },
            { key: 'change', draw: (value) => signed(value) },
            { key: 'percent', draw: signedPercent },
            { key: 'old_calls' },
            { key: 'new_calls' },
            nameColumn,
        ].filter(({ key }) => rows.length && key in rows[0]),
        rows,
        pageLength,
    );
}
