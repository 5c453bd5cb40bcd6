/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The Overview tab. */

const OVERVIEW_ROWS = 10;

function card(title, value, note) {
    return html('div', { class: 'card' }, html('span', {}, title), html('b', {}, value), html('small', {}, note));
}

function summaryCards({ summary }) {
    const ending = summary.signal
        ? `signal ${summary.signal}`
        : `exit ${summary.exit_status === null ? 'unknown' : summary.exit_status}`;
    const logged = page.functions.filter(({ self, name }) => self[0] && name !== '(unlogged)');
    return [
        card('Total instructions', grouped(summary.total), 'logged and unlogged'),
        card('Logged', grouped(summary.instructions), `in ${counted(logged.length, 'function')}`),
        card('Unlogged', grouped(summary.unlogged), `${share(summary.unlogged, summary.total)} of the total`),
        card('REP iterations', grouped(summary.rep_iterations), 'each REP is one instruction'),
        card('Run', summary.complete ? ending : 'incomplete', summary.complete ? summary.cpu : summary.stopped),
    ];
}

function diffCards(diff) {
    const { total, rep_iterations: reps } = diff.totals;
    return [
        card('Old total', grouped(total.old), commandOf(diff.old)),
        card('New total', grouped(total.new), commandOf(diff.new)),
        card('Change', signed(total.change), signedPercent(total.percent)),
        card('REP iterations', signed(reps.change), `${grouped(reps.old)} to ${grouped(reps.new)}`),
        diff.limit &&
            card(
                'Limit',
                html('span', { class: diff.over_limit ? 'more' : 'less' }, diff.over_limit ? 'exceeded' : 'kept'),
                diff.limit,
            ),
    ];
}

function tableSection(title, name, test = () => true) {
    if (!hasTable(name)) return null;
    const content = tableNamed(name);
    return section(
        [title, html('small', {}, link(hrefOf(['tables', name]), 'Whole table'))],
        table({ ...content, rows: content.rows.filter(test), length: OVERVIEW_ROWS }),
    );
}

function keysHint() {
    const keys = [
        ['/', 'search'],
        ['1 to 5', 'tabs'],
        ['Tab', 'next list'],
        ['↑ ↓ ← →', 'within it'],
        ['Enter', 'open'],
    ];
    return hint(keys.map(([key, meaning]) => [html('kbd', {}, key), ` ${meaning} `]));
}

function overviewTab() {
    const { sides, diff } = page;
    const hasChanged = ({ self, inclusive }) => changeOf(self) || changeOf(inclusive);
    return [
        html('div', { class: 'cards' }, diff ? diffCards(diff) : summaryCards(sides[0])),
        diff &&
            !isComparison() &&
            hint('The old side is a saved summary, which has no code. The rest of the page shows the new run.'),
        tableSection('Regions', 'regions'),
        isComparison() && tableSection('Changes by function', 'functions', hasChanged),
        wholeFlameGraph(),
        !isComparison() && tableSection('Functions', 'functions'),
        diff &&
            diff.inputs.length > 0 &&
            section(
                'Changed inputs',
                table({
                    name: 'inputs',
                    columns: [{ key: 'change' }, { key: 'path' }],
                    rows: diff.inputs,
                    length: OVERVIEW_ROWS,
                }),
            ),
        html(
            'div',
            { class: 'columns' },
            sides.map((side) => section([roleOf(side), 'Working set'], phasePlot(side))),
        ),
        keysHint(),
    ];
}
