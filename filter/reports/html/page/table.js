/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tables that sort and filter all their rows, and draw a page of them. */

const HEXADECIMAL = /^0x[0-9a-f]+$/;

function compareValues(a, b) {
    if (a === null || b === null) return (a !== null) - (b !== null);
    if (typeof a === 'number' && typeof b === 'number') return a - b;
    const wider = HEXADECIMAL.test(a) && HEXADECIMAL.test(b) && a.length - b.length;
    return wider || (a > b) - (a < b);
}

function valueIn(column, row) {
    const value = column.value ? column.value(row) : row[column.key];
    return value === undefined ? null : value;
}

function wordsOf(query) {
    return query.toLowerCase().split(/\s+/).filter(Boolean);
}

function holdsWord(value, word) {
    if (typeof value === 'number') return String(value) === word.replace(/,/g, '');
    if (typeof value !== 'string') return false;
    return (
        value.toLowerCase().includes(word) || (shortNames.has(value) && shortName(value).toLowerCase().includes(word))
    );
}

/* Each word must be in one of a row's texts, or be one of its numbers. */
function rowsMatching({ columns, rows }, query) {
    const words = wordsOf(query);
    return rows.filter((row) => words.every((word) => columns.some((column) => holdsWord(valueIn(column, row), word))));
}

function nothingMatches(query) {
    return `Nothing matches “${query.trim()}”.`;
}

/* Its text is a setting. Down and Enter lead to what `results` holds. */
function filterBox(name, label, changed, results) {
    return html('input', {
        type: 'search',
        placeholder: label,
        'aria-label': label,
        value: setting(name),
        input: ({ target }) => {
            remember(name, target.value);
            changed();
        },
        keydown: (event) => enterResults(event, results),
    });
}

function enterResults(event, results) {
    const first = results.querySelector('[tabindex="0"]');
    if (!first || (event.key !== 'ArrowDown' && event.key !== 'Enter')) return;
    event.preventDefault();
    first.focus();
    if (event.key === 'Enter') followRow(first);
}

function cellClass(column) {
    return [column.numeric ? 'number' : 'text', column.leads && 'leads', column.opensGroup && 'opens']
        .filter(Boolean)
        .join(' ');
}

function tableCell(column, row) {
    const value = valueIn(column, row);
    const plain = typeof value === 'number' ? grouped(value) : value;
    return html('td', { class: cellClass(column) }, column.draw && value !== null ? column.draw(value, row) : plain);
}

function groupHeadings(columns) {
    return (
        columns.some((column) => column.group) &&
        html(
            'tr',
            { class: 'groups' },
            columns.map(
                (column, i) =>
                    (!column.group || column.opensGroup) &&
                    html(
                        'th',
                        {
                            class: column.group ? 'opens' : null,
                            colspan: column.group
                                ? columns.slice(i).filter(({ group }) => group === column.group).length
                                : 1,
                        },
                        column.group,
                    ),
            ),
        )
    );
}

/* Leaves out those that would be empty. */
function columnsInUse(wanted, rows) {
    return wanted
        .filter((column) => column && rows.some((row) => valueIn(column, row) !== null))
        .map((column, i, used) => ({
            ...column,
            numeric: rows.every((row) => typeof valueIn(column, row) !== 'string'),
            opensGroup: column.group && (!i || used[i - 1].group !== column.group),
        }));
}

/* `order` is a column's key, after a minus sign if the largest comes first. */
function sortRows(rows, columns, order) {
    const column = columns.find(({ key }) => key === order.replace(/^-/, ''));
    if (!column) return rows;
    const sign = order.startsWith('-') ? -1 : 1;
    return rows.sort((a, b) => sign * compareValues(valueIn(column, a), valueIn(column, b)));
}

/*
 * A column is { key, title, group, value(row), draw(value, row), leads }, and needs only its key.
 * A click on a row follows the link in the column that `leads`, or else the first. `name` opens the
 * names of the table's settings. The row that is `current` is always drawn.
 */
function table({ name, columns: wanted, rows, length = 100, filters = false, current = null }) {
    if (!rows.length) return hint('None.');
    const columns = columnsInUse(wanted, rows);
    const headings = columns.map((column) =>
        html(
            'th',
            { class: cellClass(column) },
            html(
                'button',
                { click: () => sortBy(column) },
                'title' in column ? column.title : column.key.replace(/_/g, ' '),
            ),
        ),
    );
    const body = tableBody(followRow);
    const footer = html('p', { class: 'hint', role: 'status' });
    const drawRow = (row) =>
        tableRow(
            { 'aria-current': row === current || null },
            columns.map((column) => tableCell(column, row)),
        );

    function draw() {
        const [query, order] = [setting(`${name}.filter`), setting(`${name}.sort`)];
        const found = sortRows(rowsMatching({ columns, rows }, query), columns, order);
        const most = Math.max(Number(setting(`${name}.rows`)) || 0, length);
        const index = found.indexOf(current);
        const first = index < most ? 0 : Math.min(index - Math.floor(most / 2), found.length - most);
        const shown = found.slice(first, first + most);
        replace(body, shown.map(drawRow));
        if (shown.length) makeStop(body, body.rows[Math.max(0, index - first)]);
        columns.forEach(({ key }, i) =>
            headings[i].setAttribute(
                'aria-sort',
                order === key ? 'ascending' : order === `-${key}` ? 'descending' : 'none',
            ),
        );
        const showMore = () => {
            remember(`${name}.rows`, most * 4);
            const { rows: drawn } = draw();
            drawn[Math.min(shown.length, drawn.length - 1)].focus();
        };
        replace(
            footer,
            !found.length && nothingMatches(query),
            found.length > most && [
                `Rows ${grouped(first + 1)} to ${grouped(first + shown.length)} of ${grouped(found.length)}. `,
                html('button', { click: showMore }, 'Show more'),
            ],
        );
        return body;
    }

    function sortBy({ key, numeric }) {
        const [usual, reverse] = numeric ? [`-${key}`, key] : [key, `-${key}`];
        remember(`${name}.sort`, setting(`${name}.sort`) === usual ? reverse : usual);
        drawAnew();
    }

    function drawAnew() {
        box.scrollTop = 0;
        draw();
        if (body.querySelector('[aria-current]')) reveal(body.querySelector('[aria-current]'));
    }

    const box = html(
        'div',
        { class: 'scrolls' },
        html('table', {}, html('thead', {}, groupHeadings(columns), html('tr', {}, headings)), body),
        footer,
    );
    draw();
    return html(
        'div',
        { class: `table of-${name}` },
        filters && filterBox(`${name}.filter`, 'Filter', drawAnew, body),
        box,
    );
}
