/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What costs are shown in. The data has a cost as its instructions, or as an array in the order of measures.h. */

const [IN_INSTRUCTIONS, IN_KERNEL, IN_CYCLES, IN_L1M, IN_LLM, IN_BM] = [0, 1, 2, 3, 4, 5];

/* Each is the sum of its `parts`. `unit` follows a number, and `needs` is a key that each side must have. */
const MEASURES = [
    ['instructions', 'Instructions', 'instructions', 'count', [IN_INSTRUCTIONS]],
    [
        'with-kernel',
        'With the kernel',
        'user and kernel instructions',
        'with kernel',
        [IN_INSTRUCTIONS, IN_KERNEL],
        'hasKernel',
    ],
    ['kernel', 'Kernel only', 'kernel instructions', 'kernel', [IN_KERNEL], 'hasKernel'],
    ['cycles', 'Estimated cycles', 'cycles', 'cycles', [IN_CYCLES], 'hasCycles'],
    ['L1m', 'First-level misses', 'first-level misses', 'L1m', [IN_L1M], 'hasCycles'],
    ['LLm', 'Last-level misses', 'last-level misses', 'LLm', [IN_LLM], 'hasCycles'],
    ['Bm', 'Mispredictions', 'mispredictions', 'Bm', [IN_BM], 'hasCycles'],
].map(([key, title, unit, heading, parts, needs]) => ({ key, title, unit, heading, parts, needs }));

function partOf(cost, part) {
    return (Array.isArray(cost) ? cost[part] : part === IN_INSTRUCTIONS && cost) || 0;
}

function measured(cost) {
    return sum(page.measure.parts, (part) => partOf(cost, part));
}

function isInInstructions() {
    return page.measure === MEASURES[0];
}

/* For a column in which instructions are called just that. */
function costHeading() {
    return isInInstructions() ? 'instructions' : page.measure.heading;
}

function inUnits(number) {
    const { unit } = page.measure;
    return `${grouped(number)} ${number === 1 ? unit.replace(/(ion|cycle)s|(miss)es/, '$1$2') : unit}`;
}

/* Unless the address names one, it is what the command line asked for. */
function chooseMeasure({ sides, diff }, key) {
    const offered = MEASURES.filter(({ needs }) => !needs || (sides.length && sides.every((side) => side[needs])));
    const asked =
        diff && diff.metric !== 'instructions' ? diff.metric : sides.some(({ summary }) => summary.cycles) && 'cycles';
    const named = (wanted) => offered.find((each) => each.key.toLowerCase() === wanted);
    return { measures: offered, measure: named(key.toLowerCase()) || named(asked) || offered[0] };
}

/* Leaves a plain number for each cost of a side, but for those of calls and listings. */
function applyMeasure(side) {
    side.flameThreshold *= measured(side.total) / (partOf(side.total, IN_INSTRUCTIONS) || 1);
    side.flameThreshold = Math.round(side.flameThreshold);
    side.whole = measured(side.total);
    for (const member of side.functions.filter(Boolean)) {
        Object.assign(member, {
            hasRun: partOf(member.self, IN_INSTRUCTIONS) > 0,
            kernel: partOf(member.inclusive, IN_KERNEL),
            self: measured(member.self),
            inclusive: measured(member.inclusive),
        });
    }
    for (const row of side.flame) row.splice(2, 2, measured(row[2]), measured(row[3]));
    for (const file of side.files.filter(({ lines }) => lines)) {
        file.cost = measured(file.cost);
        for (const row of file.counts) row[1] = measured(row[1]);
    }
}

function shareOfAll(cost) {
    return shareBar(cost, page.sides[0].whole);
}

/* Where the kernel's work for a system call or fault shows under the code that caused it. */
function causeHref(name) {
    return page.measures.some(({ key }) => key === 'kernel')
        ? hrefOf(['overview'], { measure: 'kernel', 'flame.find': causeName(name) })
        : null;
}

function causeName(name) {
    return `kernel: ${name}`;
}
