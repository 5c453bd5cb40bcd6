/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The Suite tab: each benchmark of a comparison, and the functions that explain it. Rows are those of --format json. */

const KERNEL_UNDER = /^\(kernel\) under /;
const TOTAL_TITLES = new Map([
    ['total', 'instructions'],
    ['kernel_instructions', 'kernel instructions'],
    ['with_kernel', 'with the kernel'],
    ['rep_iterations', 'REP iterations'],
]);

function isSuite() {
    return Boolean(page.diff && page.diff.benchmarks);
}

/* What the gate measured. */
function gateMeasure() {
    return MEASURES.find(({ key }) => key === page.diff.metric);
}

function gatedChange() {
    const { totals, metric } = page.diff;
    return totals[metric === 'instructions' ? 'total' : metric.replace('-', '_')].change;
}

function changeColumns(group) {
    return [
        { key: 'old', group },
        { key: 'new', group },
        { key: 'change', group, draw: (change) => signed(change) },
        { key: 'percent', group, draw: (percent) => signedPercent(percent) },
    ];
}

function statusTag(status) {
    return tag(status === 'over' ? 'over the limit' : status, `is-${status}`);
}

function benchmarkColumn() {
    return { key: 'name', title: 'benchmark', draw: (name) => link(hrefOf(['suite', name]), codeName(name)) };
}

function benchmarksTable() {
    const rows = page.diff.benchmarks;
    const kernelChange = ({ totals }) => totals.kernel_instructions && totals.kernel_instructions.change;
    return {
        name: 'benchmarks',
        columns: [
            ...changeColumns(gateMeasure().unit),
            rows.some(kernelChange) && { key: 'kernel', value: kernelChange, draw: (change) => signed(change) },
            { key: 'limit' },
            { key: 'status', draw: statusTag },
            benchmarkColumn(),
        ],
        rows,
    };
}

/*
 * `rows` are those of a diff's `functions`, and `overall` is the change that they explain. One that
 * goes the other way has no colour, as its work may just have moved.
 */
function changedFunctions(rows, overall, length) {
    const byName = new Map(page.functions.flatMap((fn) => [fn, ...fn.members.flat()].map(({ name }) => [name, fn])));
    const hrefOfName = (name) => {
        const fn = byName.get(name.replace(KERNEL_UNDER, ''));
        return fn && functionHref(fn, KERNEL_UNDER.test(name) ? { measure: 'kernel' } : {});
    };
    const draw = (name, { old_function: former }) => [
        link(hrefOfName(name), codeName(name)),
        former && former !== name && html('small', {}, ' was ', codeName(former)),
    ];
    const group = `own ${gateMeasure().unit}`;
    const columns = [
        { key: 'old', group },
        { key: 'new', group },
        { key: 'change', group, draw: (change) => signed(change, change * overall <= 0) },
        { key: 'function', draw },
    ];
    return table({ name: 'changed', columns, rows, length });
}

function benchmarkExplanation({ status, functions, change }) {
    if (status === 'added' || status === 'removed')
        return hint(`Only the ${status === 'added' ? 'new' : 'old'} side has it, so it is neither compared nor gated.`);
    if (!functions) return hint('The old side was saved without its functions; --export baseline saves them.');
    return functions.length ? changedFunctions(functions, change) : hint('No function’s cost changed.');
}

function benchmarkHint() {
    if (!page.sides.length) return 'A page made from one pair of these traces has their code.';
    const option = page.diff.suite === 'regions' ? '--region' : 'only its --function';
    return `The other tabs are not narrowed to this benchmark; those of a page made with ${option} are.`;
}

function suiteTab(parts) {
    const rows = page.diff.benchmarks;
    const row = parts.length ? rows.find(({ name }) => name === parts.join('/')) : rows[0];
    if (!row && parts.length) return unknownAddress(`There is no benchmark named ${parts.join('/')}.`, parts.join('/'));
    if (!row) return section('Suite', hint('Neither side has a benchmark.'));
    const percent = {
        key: 'percent',
        title: 'change',
        draw: (value, { status }) => fill(signedPercent(value), { 'data-status': status }, []),
    };
    const totals = Object.entries(row.totals)
        .filter(([, total]) => total.old || total.new)
        .map(([key, total]) => ({ ...total, figure: TOTAL_TITLES.get(key) || key.replace(/_/g, ' ') }));
    return picker(
        { columns: [percent, benchmarkColumn()], rows, current: row },
        html('h2', {}, html('code', {}, codeName(row.name)), statusTag(row.status)),
        html(
            'p',
            { class: 'facts' },
            html('span', {}, html('b', {}, oldToNew([row.old, row.new])), ` ${gateMeasure().unit}`),
            row.limit && html('span', {}, 'limit ', html('b', {}, row.limit)),
        ),
        totals.length > 0 && table({ name: 'totals', columns: [...changeColumns(), { key: 'figure' }], rows: totals }),
        html('h3', {}, 'Functions that changed'),
        benchmarkExplanation(row),
        hint(benchmarkHint()),
    );
}
