/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Columns that several tables have. */

/*
 * For a figure: its number and perhaps its share, or in a comparison both numbers and the change.
 * A share is of the run's cost, or else of `whole`. `isNeutral(row)` says that a change is neither good nor bad.
 */
function figureColumns(key, title, { shares = false, whole = null, percent = false, isNeutral = () => false } = {}) {
    const of = (index) => (row) => (row[key] ? row[key][index] : null);
    const derived = (measure) => (row) => (row[key] ? measure(row[key]) : null);
    if (!isComparison()) {
        const bar = (value) => shareBar(value, whole === null ? page.sides[0].whole : whole);
        return [
            { key, title, value: of(0) },
            shares && { key: `${key}-share`, title: 'share', value: of(0), draw: bar },
        ];
    }
    return [
        { title: 'old', value: of(0) },
        { title: 'new', value: of(1) },
        { title: 'change', value: derived(changeOf), draw: (value, row) => signed(value, isNeutral(row)) },
        percent && {
            title: 'percent',
            value: derived(percentOf),
            draw: (value, row) => signedPercent(value, isNeutral(row)),
        },
    ].map((column) => column && { ...column, key: `${key}-${column.title}`, group: title });
}

function oldToNew([before, after], format = grouped) {
    const [left, right] = [before, after].map((value) => (value === null ? '–' : format(value)));
    return left === right ? right : `${left} → ${right}`;
}

/* The same in one column, for a lesser figure. */
function briefColumn(key, title, format = grouped) {
    const draw = (_, row) => (isComparison() ? oldToNew(row[key], format) : format(row[key][0]));
    return {
        key,
        title,
        value: (row) => (row[key] ? (last(row[key]) === null ? row[key][0] : last(row[key])) : null),
        draw,
    };
}

function functionColumn(key, of = (row) => row[key]) {
    return { key, value: (row) => of(row).name, draw: (_, row) => functionLink(of(row)) };
}

/* Why a change in a function's own cost is no gain or loss by itself, or null. */
function remarkOn(fn) {
    if (!isComparison()) return null;
    if (isOneSided(fn)) return fn.members[0].length ? 'only in old' : 'only in new';
    const own = changeOf(fn.self);
    const ofCallees = changeOf(fn.inclusive) - own;
    if (!own || ofCallees / own > -0.5) return null;
    return own < 0 ? 'moved to callees' : 'moved from callees';
}

function isOneSided(fn) {
    return fn.members.some((members) => !members.length);
}

function remarkTag(fn) {
    return remarkOn(fn) && tag(remarkOn(fn));
}

function showsKernelApart() {
    return isInInstructions() && page.sides.every((side) => side.hasKernel);
}

/* The kernel's instructions for a function and its callees. */
function kernelColumn() {
    return isComparison()
        ? { key: 'kernel', value: (fn) => changeOf(fn.kernel), draw: (change, fn) => signed(change, isOneSided(fn)) }
        : { key: 'kernel', value: (fn) => fn.kernel[0] };
}

function functionsTable() {
    return {
        columns: [
            ...figureColumns('self', 'self', { shares: true, isNeutral: remarkOn }),
            ...figureColumns('inclusive', 'inclusive', { shares: true, percent: true, isNeutral: isOneSided }),
            briefColumn('calls', 'calls'),
            showsKernelApart() && kernelColumn(),
            { key: 'module' },
            { key: 'function', value: (fn) => fn.name, draw: (_, fn) => [functionLink(fn), remarkTag(fn)] },
        ],
        rows: page.functions.filter((fn) => fn.shown),
    };
}
