/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The page's frame and its simpler tabs. Only the tab in view is drawn. */

function commandOf(summary) {
    return (summary.command || []).join(' ') || 'trace';
}

function card(title, value, note) {
    return html(
        'div',
        { class: 'card' },
        html('span', {}, title),
        html('b', {}, value),
        html('small', {}, note),
    );
}

function summaryCards({ summary, functions }) {
    const ending = summary.signal
        ? `signal ${summary.signal}`
        : `exit ${summary.exit_status === null ? 'unknown' : summary.exit_status}`;
    return [
        card('Total instructions', grouped(summary.total), 'logged and unlogged'),
        card(
            'Logged',
            grouped(summary.instructions),
            `in ${grouped(functions.filter((row, number) => number && row && row.self).length)} functions`,
        ),
        card(
            'Unlogged',
            grouped(summary.unlogged),
            `${share(summary.unlogged, summary.total)} of the total`,
        ),
        card('REP iterations', grouped(summary.rep_iterations), 'each REP is one instruction'),
        card(
            'Run',
            summary.complete ? ending : 'incomplete',
            summary.complete ? summary.cpu : summary.stopped,
        ),
    ];
}

function diffCards(diff) {
    const { total, rep_iterations: reps } = diff.totals;
    return [
        card('Old total', grouped(total.old), commandOf(diff.old)),
        card('New total', grouped(total.new), commandOf(diff.new)),
        card('Change', signed(total.change), signedPercent(total.percent)),
        card('REP iterations', signed(reps.change), `${grouped(reps.old)} to ${grouped(reps.new)}`),
        diff.limit && card('Limit', diff.over_limit ? 'exceeded' : 'kept', diff.limit),
    ];
}

function diffSections({ functions, inputs }) {
    return [
        section(
            'Changes by function',
            functions === null
                ? hint('A saved summary has no functions to compare.')
                : changesTable(
                      functions.filter((row) => row.change),
                      { key: 'function', draw: (name) => functionLink(name) },
                      10,
                  ),
        ),
        inputs.length > 0 &&
            section('Changed inputs', table([{ key: 'change' }, { key: 'path' }], inputs, 10)),
    ];
}

function overviewTab({ sides, diff }) {
    return [
        html('div', { class: 'cards' }, diff ? diffCards(diff) : summaryCards(sides[0])),
        diff && diffSections(diff),
        html(
            'div',
            { class: 'columns' },
            sides.map((side) => section([roleOf(side), 'Flame graph'], flameGraph(side))),
        ),
        html(
            'div',
            { class: 'columns' },
            sides.map((side) => section([roleOf(side), 'Working set'], phasePlot(side))),
        ),
        !diff && section('Functions', functionsTable(sides[0], 10)),
    ];
}

function tablesTab({ sides }, [, chosen = 'functions']) {
    const names = ['functions', 'calls', ...Object.keys(sides[0].tables)];
    const name = names.includes(chosen) ? chosen : names[0];
    const draw = (side) => {
        if (name === 'functions') return functionsTable(side);
        if (name === 'calls') return callsTable(side, side.calls, ['caller', 'callee']);
        const rows = side.tables[name];
        return [
            reportTable(rows, side.summary.total),
            rows.length >= side.top && hint('These are the top rows; --top keeps more.'),
        ];
    };
    return [
        menu(
            'pills',
            names.map((each) => [['tables', each], each, each === name]),
        ),
        sides.map((side) => section([roleOf(side), name], draw(side))),
    ];
}

function runFacts(summary) {
    const show = (value) => {
        if (Array.isArray(value)) return value.map((item) => html('div', {}, show(item)));
        if (typeof value === 'object') return Object.values(value).join('  ');
        return typeof value === 'number' ? grouped(value) : String(value);
    };
    return html(
        'dl',
        {},
        Object.entries(summary)
            .filter(([, value]) => value !== null && value.length !== 0)
            .map(([key, value]) => [
                html('dt', {}, key.replace(/_/g, ' ')),
                html('dd', {}, show(value)),
            ]),
    );
}

function runTab({ sides, diff }) {
    const runs = diff ? ['old', 'new'].map((role) => ({ role, summary: diff[role] })) : sides;
    return runs.map((run) => section([roleOf(run), 'Summary'], runFacts(run.summary)));
}

/* An item is [the parts of its link, its text, whether it is the current one]. */
function menu(kind, items) {
    return html(
        'nav',
        { class: kind },
        items.map(([parts, text, current]) =>
            fill(link(parts, text), { 'aria-current': current ? 'page' : null }, []),
        ),
    );
}

function warningsOf({ sides, diff }) {
    const notes = sides.flatMap((side) => side.notes.map((note) => [roleOf(side), note]));
    return [...(diff || sides[0].summary).warnings, ...notes].map((text) =>
        html('p', { class: 'warning' }, text),
    );
}

function addressParts() {
    try {
        return location.hash.slice(1).split('/').map(decodeURIComponent);
    } catch (error) {
        return [];
    }
}

function showPage(data, root) {
    const tabs = new Map([
        ['overview', overviewTab],
        ['code', codeTab],
        ['source', sourceTab],
        ['tables', tablesTab],
        ['run', runTab],
    ]);
    const parts = addressParts();
    const current = tabs.has(parts[0]) ? parts[0] : 'overview';
    const { summary } = data.sides[data.sides.length - 1];
    const title = data.diff
        ? `${commandOf(data.diff.old)} → ${commandOf(summary)}`
        : commandOf(summary);
    const pickerTop = (root.querySelector('.picker > nav') || {}).scrollTop;
    document.title = `${title} · trfilter`;
    replace(
        root,
        html(
            'header',
            {},
            html('b', {}, 'trfilter'),
            html(
                'h1',
                { title },
                title,
                html('small', {}, [].concat(summary.selection || []).join(' ')),
            ),
            menu(
                'tabs',
                [...tabs.keys()].map((name) => [[name], name, name === current]),
            ),
        ),
        html('main', {}, warningsOf(data), tabs.get(current)(data, parts)),
    );
    root.querySelectorAll('.picker > nav').forEach((list) => {
        list.scrollTop = pickerTop;
    });
    root.querySelectorAll('.listing').forEach(revealHottest);
    root.querySelectorAll('.graph').forEach(centreHottest);
    window.scrollTo(0, 0);
}

function openPage() {
    const data = JSON.parse(document.getElementById('data').textContent);
    for (const [whole, short] of Object.entries(data.short_names)) shortNames.set(whole, short);
    const root = document.body.appendChild(html('div', { id: 'page' }));
    window.addEventListener('hashchange', () => showPage(data, root));
    showPage(data, root);
}

openPage();
