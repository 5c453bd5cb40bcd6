/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The Tables tab. Each function here gives { columns, rows }, with one row for both sides. */

/* Numbers that name something, and so are neither grouped nor compared. */
const LABEL_KEYS = ['thread', 'space', 'tid', 'line'];

function moduleHref(module) {
    return hrefOf(['tables', 'functions'], { 'functions.filter': module });
}

function modulesTable() {
    const byModule = new Map();
    for (const { module, name, self, side } of page.functions.flatMap((fn) => fn.members.flat())) {
        const title = module || (name === '(unlogged)' ? name : '(generated code)');
        const row = getOrAdd(byModule, title, () => ({ module: title, self: zeros(), functions: zeros() }));
        row.self[side.index] += self;
        row.functions[side.index] += self > 0;
    }
    const draw = (module) => link(module !== '(generated code)' && moduleHref(module), module);
    return {
        columns: [
            ...figureColumns('self', 'self', { shares: true, percent: true }),
            briefColumn('functions', 'functions'),
            { key: 'module', draw },
        ],
        rows: rankedBy('self', [...byModule.values()]),
    };
}

function callsTable() {
    const isNeutral = ({ caller, callee }) => isOneSided(caller) || isOneSided(callee);
    return {
        columns: [
            ...figureColumns('ofCallee', 'inclusive', { shares: true, percent: true, isNeutral }),
            briefColumn('calls', 'calls'),
            functionColumn('caller'),
            { ...functionColumn('callee'), leads: true },
        ],
        rows: rankedBy(
            'ofCallee',
            page.calls.filter(({ callee }) => callee.shown),
        ),
    };
}

function isCut(side, name) {
    return (side.tables[name] || []).length >= side.top;
}

/*
 * A report's rows, with a figure for each of its counts. Those of one `keyOf(row, side)` become one,
 * whose `origins` are theirs by side. A side that has only its top rows may not know a figure.
 */
function joinedRows(name, keyOf) {
    const byKey = new Map();
    for (const side of page.sides) {
        for (const origin of side.tables[name] || []) {
            const row = getOrAdd(byKey, isComparison() ? keyOf(origin, side) : origin, () => ({
                origins: page.sides.map(() => null),
            }));
            const isFirst = !row.origins[side.index];
            row.origins[side.index] = origin;
            row.side = side;
            for (const [key, value] of Object.entries(origin)) {
                if (typeof value !== 'number' || LABEL_KEYS.includes(key)) {
                    if (value !== null || !(key in row)) row[key] = value;
                    continue;
                }
                if (!row[key]) row[key] = page.sides.map((each) => (isCut(each, name) ? null : 0));
                row[key][side.index] = value + (isFirst ? 0 : row[key][side.index]);
            }
        }
    }
    return [...byKey.values()];
}

/* The report's own columns, with that of `cost` first. `special` has those that differ, by key. */
function reportTable(rows, cost, special = {}, total = 'total') {
    const whole = page.sides[0].summary[total];
    const columnOf = (key) => {
        if (key in special) return special[key] && { key, ...special[key] };
        if (LABEL_KEYS.includes(key)) return { key, draw: String };
        return rows.some((row) => Array.isArray(row[key])) ? briefColumn(key, key.replace(/_/g, ' ')) : { key };
    };
    const keys = [...new Set(rows.flatMap(Object.keys))].filter(
        (key) => ![cost, 'origins', 'side', 'place', 'bytes', 'href', 'share'].includes(key),
    );
    const [figures, labels] = [true, false].map((wanted) =>
        keys.filter((key) => rows.some((row) => Array.isArray(row[key])) === wanted),
    );
    return {
        columns: [
            ...figureColumns(cost, cost.replace(/_/g, ' '), { shares: true, whole, percent: true }),
            ...[...figures, ...labels].map(columnOf),
        ].filter(Boolean),
        rows: isComparison() ? rankedBy(cost, rows) : rows,
    };
}

function memberOf({ place }, side) {
    return side.functions[place[0]];
}

/* Rows of code are about the same thing if their listings pair their first instructions. */
function rowsOfCode(name) {
    const pairOf = (origin, side) => (instructionAt(memberOf(origin, side), origin.place[1]) || { pair: origin }).pair;
    const rows = joinedRows(name, (origin, side) => (origin.place ? pairOf(origin, side) : origin));
    for (const row of rows.filter(({ place }) => place)) {
        row.href = placeHref(memberOf(row, row.side), row.place[1]);
        row.symbol = row.symbol || memberOf(row, row.side).name;
    }
    return rows;
}

/* Fills in, from the listings, a side on which a row was not among the top. `measure` takes an instruction. */
function completeRows(rows, key, measure) {
    for (const row of isComparison() ? rows.filter(({ place }) => place) : []) {
        const { pair } = instructionAt(memberOf(row, row.side), row.place[1]);
        const counts = countsOf(pair, 'count');
        row[key] = row[key].map((known, index) =>
            row.origins[index] ? known : counts[index] && measure(pair[index], row),
        );
    }
}

const CODE_COLUMNS = {
    address: { draw: (address, { href }) => link(href, address) },
    symbol: { draw: (symbol, { href }) => link(href, codeName(symbol)) },
};

function instructionsTable() {
    if (!isInInstructions()) return costliestInstructions();
    const rows = rowsOfCode('insns');
    completeRows(rows, 'count', ({ count }) => count);
    return reportTable(rows, 'count', CODE_COLUMNS);
}

/* Where the other side's code is cut into other blocks, it has those of its instructions that pair. */
function blocksTable() {
    const rows = rowsOfCode('blocks');
    const pairedCost = (insn, row) => {
        const own = instructionsOf(memberOf(row, row.side));
        const first = own.indexOf(insn.pair[row.side.index]);
        return sum(
            own.slice(first, first + row.length[row.side.index]),
            ({ pair }) => countsOf(pair, 'count')[insn.member.side.index],
        );
    };
    completeRows(rows, 'count', ({ count }) => count);
    completeRows(rows, 'instructions', pairedCost);
    return reportTable(rows, 'instructions', CODE_COLUMNS);
}

function branchesTable() {
    const rows = rowsOfCode('branches');
    completeRows(rows, 'count', ({ count }) => count);
    completeRows(rows, 'taken', ({ more }) => more.taken || 0);
    const withRatios = rows.map(({ count, taken, not_taken: notTaken, ...rest }) => ({
        count,
        taken,
        not_taken: notTaken,
        ratio: count.map((all, index) => (all ? taken[index] / all : null)),
        ...rest,
    }));
    const onlyAlone = isComparison() ? { taken: null, not_taken: null } : {};
    return reportTable(withRatios, 'count', {
        ...CODE_COLUMNS,
        ...onlyAlone,
        ratio: briefColumn('ratio', 'ratio', (ratio) => share(ratio, 1)),
    });
}

function linesTable() {
    if (!isInInstructions()) return costliestLines();
    const pairOf = ({ file, line }, side) => side.byPath.has(file) && lineAt(side.byPath.get(file), line);
    const rows = joinedRows(
        'lines',
        (origin, side) => pairOf(origin, side) || `${[origin.file, origin.line, origin.file ? '' : origin.module]}`,
    );
    for (const row of rows) {
        const pair = pairOf(row, row.side);
        const file = pair && newest(pair).member.file;
        if (pair && file.isWhole) {
            const counts = zeroIfAbsent(countsOfLine(file, pair));
            row.instructions = row.instructions.map((known, index) => (known === null ? counts[index] : known));
            row.href = sourceHref(file, pair);
        } else if (row.place) {
            row.href = placeHref(memberOf(row, row.side), row.place[1]);
        } else if (row.file || row.module) {
            row.href = row.module ? moduleHref(row.module) : hrefOf(['code', row.file]);
        }
        row.source = (pair && newest(pair).text.trim()) || null;
    }
    const place = ({ file, line }) => (file ? file + (line ? `:${line}` : '') : 'no line');
    const draw = (text, { href }) => link(href, html('span', { title: text }, baseName(text)));
    return reportTable(rows, 'instructions', { line: null, file: { title: 'line', value: place, draw } });
}

function namedTable(name, cost, key, special) {
    return () =>
        reportTable(
            joinedRows(name, (row) => row[key]),
            cost,
            special,
        );
}

function syscallsTable() {
    const rows = joinedRows('syscalls', ({ kind, name }) => `${kind} ${name}`);
    const special = { name: { draw: (name) => link(causeHref(name), name) } };
    return reportTable(rows, 'kernel_instructions', special, 'kernel_instructions');
}

/* They are in order of time, and two runs' do not pair. */
function eventsTable() {
    const rows = page.sides.flatMap(({ role, tables }) => (tables.events || []).map((row) => ({ run: role, ...row })));
    return { columns: Object.keys(rows[0] || {}).map((key) => ({ key, draw: key !== 'at' && String })), rows };
}

const TABLES = new Map([
    ['functions', functionsTable],
    ['calls', callsTable],
    ['modules', modulesTable],
    ['lines', linesTable],
    ['branches', branchesTable],
    ['blocks', blocksTable],
    ['insns', instructionsTable],
    [
        'mnemonic',
        namedTable('mnemonic', 'count', 'mnemonic', { mnemonic: { draw: (name) => link(searchHref(name), name) } }),
    ],
    ['class', namedTable('class', 'count', 'class')],
    ['extension', namedTable('extension', 'count', 'extension')],
    ['threads', namedTable('threads', 'total', 'thread')],
    ['syscalls', syscallsTable],
    ['regions', namedTable('regions', 'instructions', 'region')],
    ['events', eventsTable],
]);

function hasTable(name) {
    const isDerived = ['functions', 'calls', 'modules'].includes(name);
    return TABLES.has(name) && page.sides.some(({ tables }) => isDerived || name in tables);
}

function tableNamed(name) {
    return { name, ...getOrAdd(page.tables, name, TABLES.get(name)) };
}

function tablesTab([name = 'functions']) {
    if (!hasTable(name)) return unknownAddress(`There is no table named ${name}.`, name);
    const pill = (each) =>
        fill(link(hrefOf(['tables', each]), each), { 'aria-current': each === name ? 'page' : null }, []);
    const content = tableNamed(name);
    const ofWhat = isComparison() ? ' of each side' : '';
    const cut = page.sides.find((side) => isCut(side, name));
    return html(
        'section',
        { class: 'fills' },
        html('nav', { class: 'pills' }, [...TABLES.keys()].filter(hasTable).map(pill)),
        table({ ...content, filters: true }),
        hint(content.note || (cut && `These are the first ${grouped(cut.top)} rows${ofWhat}; --top keeps more.`)),
    );
}
