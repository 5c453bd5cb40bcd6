/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The Overview tab. */

const OVERVIEW_ROWS = 10;

function card(title, value, note) {
    return html('div', { class: 'card' }, html('span', {}, title), html('b', {}, value), html('small', {}, note));
}

function kernelCard({ kernel_instructions: ninsns, system_calls: ncalls }, isApart) {
    const calls = ncalls === null ? '' : `; ${counted(ncalls, 'system call')}`;
    return ninsns !== null && card('In the kernel', grouped(ninsns), `${isApart ? 'beside' : 'of'} the total${calls}`);
}

function cyclesCard(total) {
    const [l1, ll, bm] = [IN_L1M, IN_LLM, IN_BM].map((part) => grouped(partOf(total, part)));
    return card('Estimated cycles', grouped(partOf(total, IN_CYCLES)), `L1m ${l1}, LLm ${ll}, Bm ${bm}`);
}

function summaryCards({ summary, total, hasKernel, hasCycles }) {
    const ending = summary.signal
        ? `signal ${summary.signal}`
        : `exit ${summary.exit_status === null ? 'unknown' : summary.exit_status}`;
    const logged = page.functions.filter(({ members, name }) => members[0][0].hasRun && name !== '(unlogged)');
    return [
        card('Total instructions', grouped(summary.total), 'logged and unlogged'),
        card('Logged', grouped(summary.instructions), `in ${counted(logged.length, 'function')}`),
        card('Unlogged', grouped(summary.unlogged), `${share(summary.unlogged, summary.total)} of the total`),
        card('REP iterations', grouped(summary.rep_iterations), 'each REP is one instruction'),
        kernelCard(summary, hasKernel),
        hasCycles && cyclesCard(total),
        card('Run', summary.complete ? ending : 'incomplete', summary.complete ? summary.cpu : summary.stopped),
    ];
}

function changeCard(title, row) {
    return row && card(title, signed(row.change), `${grouped(row.old)} to ${grouped(row.new)}`);
}

function limitCard({ limit, over_limit: isOver, benchmarks, metric }) {
    const nover = (benchmarks || []).filter(({ status }) => status === 'over').length;
    const note = benchmarks ? `${nover} of ${counted(benchmarks.length, 'benchmark')} over` : limit;
    const verdict = html('span', { class: isOver ? 'more' : 'less' }, isOver ? 'exceeded' : 'kept');
    return (
        isOver !== null && card(metric === 'instructions' ? 'Limit' : `Limit on ${gateMeasure().unit}`, verdict, note)
    );
}

function diffCards(diff) {
    const { total, ...others } = diff.totals;
    return [
        card('Old total', grouped(total.old), commandOf(diff.old)),
        card('New total', grouped(total.new), commandOf(diff.new)),
        card('Change', signed(total.change), signedPercent(total.percent)),
        changeCard('REP iterations', others.rep_iterations),
        changeCard('In the kernel', others.kernel_instructions),
        changeCard('With the kernel', others.with_kernel),
        changeCard('Estimated cycles', others.cycles),
        limitCard(diff),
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
        [`1 to ${tabNames().length}`, 'tabs'],
        ['Tab', 'next list'],
        ['↑ ↓ ← →', 'within it'],
        ['Enter', 'open'],
    ];
    return hint(keys.map(([key, meaning]) => [html('kbd', {}, key), ` ${meaning} `]));
}

function overviewTab() {
    const { sides, diff } = page;
    const isAgainstSaved = diff && sides.length === 1;
    const hasChanged = ({ self, inclusive, kernel }) => [self, inclusive, kernel].some(changeOf);
    return [
        html('div', { class: 'cards' }, diff ? diffCards(diff) : summaryCards(sides[0])),
        isAgainstSaved && hint('The old side is a saved summary, which has no code. The code shown is the new run’s.'),
        isSuite() && section('Benchmarks', table({ ...benchmarksTable(), length: 2 * OVERVIEW_ROWS })),
        isAgainstSaved &&
            diff.functions &&
            section('Changes by function', changedFunctions(diff.functions, gatedChange(), OVERVIEW_ROWS)),
        !(diff && diff.suite === 'regions') && tableSection('Regions', 'regions'),
        isComparison() && tableSection('Changes by function', 'functions', hasChanged),
        sides.length > 0 && wholeFlameGraph(),
        !isComparison() && tableSection('Functions', 'functions'),
        tableSection('System calls and faults', 'syscalls'),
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
