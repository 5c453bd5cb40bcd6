/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The Run tab: the whole summary, or both side by side. */

function commandOf(summary) {
    return (summary.command || []).join(' ') || 'trace';
}

/* A line for each of its items. */
function factLines(value) {
    if (value === null || value === undefined) return [];
    if (Array.isArray(value)) return value.flatMap(factLines);
    if (typeof value === 'object') return [Object.values(value).flatMap(factLines).join('  ')];
    return [typeof value === 'number' ? grouped(value) : String(value)];
}

function runTab() {
    const summaries = page.diff ? [page.diff.old, page.diff.new] : [page.sides[0].summary];
    const factRow = (key) => {
        const values = summaries.map((summary) => summary[key]);
        const lines = values.map(factLines);
        const sets = lines.map((each) => new Set(each));
        const line = (text) => html('div', { class: sets.every((set) => set.has(text)) ? null : 'differs' }, text);
        const change = page.diff && values.every((value) => typeof value === 'number') && changeOf(values);
        return (
            lines.flat().length > 0 &&
            html(
                'tr',
                {},
                html('th', {}, key.replace(/_/g, ' ')),
                lines.map((each) => html('td', {}, each.map(line))),
                page.diff &&
                    html('td', { class: 'number' }, Boolean(change) && signed(change, !(key in page.diff.totals))),
            )
        );
    };
    return section(
        'Summary',
        html(
            'table',
            { class: 'summary' },
            page.diff &&
                html(
                    'thead',
                    {},
                    html(
                        'tr',
                        {},
                        ['', 'old', 'new', 'change'].map((title) => html('th', {}, title)),
                    ),
                ),
            html('tbody', {}, [...new Set([...summaries].reverse().flatMap(Object.keys))].map(factRow)),
        ),
    );
}
