/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What the page shows, from what the C side gathered. There is one side, or an old and a new. So a
 * figure is an array with a number for each side, and a function or a file has `members` on each.
 */

/* Made anew for each measure, with all that is derived from it. */
let page = null;

function isComparison() {
    return page.sides.length > 1;
}

function zeros() {
    return page.sides.map(() => 0);
}

/* Null where a side's number is not known. */
function changeOf([before, after]) {
    return before === null || after === null ? null : after - before;
}

function percentOf(figure) {
    return figure[0] && figure[1] !== null ? (100 * changeOf(figure)) / figure[0] : null;
}

/* What rows are ranked by: the cost, or in a comparison the size of its change. */
function weightOf(figure) {
    return isComparison() ? Math.abs(changeOf(figure)) : figure[0];
}

function rankedBy(key, rows) {
    return rows.sort((a, b) => weightOf(b[key]) - weightOf(a[key]) || last(b[key]) - last(a[key]));
}

/* Of an array by side: the new side's item, if it has one. */
function newest(items) {
    return last(items) || items[0];
}

function linkFunctions() {
    const byKey = new Map();
    for (const side of page.sides) {
        side.byAddress = new Map();
        for (const member of side.functions.filter(Boolean)) {
            const fn = getOrAdd(byKey, isComparison() ? member.pair : member, () => ({
                members: page.sides.map(() => []),
                self: zeros(),
                inclusive: zeros(),
                calls: zeros(),
                kernel: zeros(),
                callers: [],
                callees: [],
            }));
            const { name, pair = name, module, shown, isKernel } = member;
            Object.assign(fn, { name: pair, module, shown: fn.shown || shown, isKernel });
            Object.assign(member, { fn, side });
            fn.members[side.index].push(member);
            for (const key of ['self', 'inclusive', 'calls', 'kernel']) fn[key][side.index] += member[key];
            side.byAddress.set(`${member.module} ${member.address}`, member);
        }
        for (const listing of side.listings) side.functions[listing.function].listing = listing;
    }
    page.functions = rankedBy('self', [...byKey.values()]);
}

/* A function's address has its module, and then its own address, only where the name is not enough. */
function nameFunctions() {
    const byName = new Map();
    for (const fn of page.functions) getOrAdd(byName, fn.name, () => []).push(fn);
    for (const namesakes of byName.values()) {
        for (const fn of namesakes) {
            const twins = namesakes.filter(({ module }) => module === fn.module);
            const parts = [fn.name, fn.module || '-', last(fn.members.flat()).address || '-'];
            fn.parts = parts.slice(0, 1 + (namesakes.length > 1) + (twins.length > 1));
        }
    }
}

function findFunction([name, module, address]) {
    const fits = (member) =>
        (member.name === name || member.pair === name) &&
        (!module || (member.module || '-') === module) &&
        (!address || (member.address || '-') === address);
    return (
        page.functions.find((fn) => fn.name === name && fn.members.flat().some(fits)) ||
        page.functions.find((fn) => fn.members.flat().some(fits))
    );
}

function functionHref(fn, settings) {
    return hrefOf(['code', ...fn.parts], settings);
}

function functionLink(fn) {
    return link(functionHref(fn), codeName(fn.name));
}

function linkCalls() {
    const byCaller = new Map();
    for (const { calls, functions, index } of page.sides) {
        for (const [from, to, count, ofCallee, ofCaller] of calls) {
            if (!functions[from] || !functions[to]) continue;
            const [caller, callee] = [functions[from].fn, functions[to].fn];
            if (caller === callee && functions[from].name !== functions[to].name) {
                /* When f goes on in f.part.0, that is no second call, and f's inclusive cost holds it already. */
                callee.inclusive[index] -= measured(ofCallee);
                callee.kernel[index] -= partOf(ofCallee, IN_KERNEL);
                callee.calls[index] -= functions[to].name.length > functions[from].name.length ? count : 0;
                continue;
            }
            const call = getOrAdd(
                getOrAdd(byCaller, caller, () => new Map()),
                callee,
                () => {
                    const added = { caller, callee, calls: zeros(), ofCallee: zeros(), ofCaller: zeros() };
                    [page.calls, caller.callees, callee.callers].forEach((list) => list.push(added));
                    return added;
                },
            );
            call.calls[index] += count;
            call.ofCallee[index] += measured(ofCallee);
            call.ofCaller[index] += measured(ofCaller);
            const [asCallee, asCaller] = [ofCallee, ofCaller].map((cost) => partOf(cost, IN_INSTRUCTIONS));
            call.isOutermost = call.isOutermost || asCallee > 0;
            call.leadsBack = call.leadsBack || asCaller < asCallee;
        }
    }
}

/* How many names two paths have in common at their ends. */
function commonTail(a, b) {
    const [left, right] = [a, b].map((path) => path.split('/').reverse());
    const length = left.findIndex((name, i) => name !== right[i]);
    return length < 0 ? Infinity : length;
}

function baseName(path) {
    return last(path.split('/'));
}

/* Two versions are often built in two folders, so files pair by how their paths end. */
function pairFiles(olds, news) {
    const byName = new Map();
    for (const old of olds) getOrAdd(byName, baseName(old.path), () => []).push(old);
    const candidates = news.flatMap((member) =>
        (byName.get(baseName(member.path)) || []).map((old) => ({
            pair: [old, member],
            tail: commonTail(old.path, member.path),
        })),
    );
    const taken = new Set();
    const pairs = [];
    const take = (pair) => {
        if (pair.some((member) => member && taken.has(member))) return;
        pair.forEach((member) => taken.add(member));
        pairs.push(pair);
    };
    candidates.sort((a, b) => compareValues(b.tail, a.tail) || 0).forEach(({ pair }) => take(pair));
    news.forEach((member) => take([null, member]));
    olds.forEach((old) => take([old, null]));
    return pairs;
}

/* A member has all its `lines` and their `counts`, or only the `quotes` that listings need. */
function linkFiles() {
    const lists = page.sides.map((side) => side.files);
    page.files = (isComparison() ? pairFiles(...lists) : lists.flat().map((member) => [member])).map((members) => {
        const { path } = newest(members);
        const file = {
            path,
            members,
            name: baseName(path),
            isWhole: members.some((member) => member && member.lines),
            cost: members.map((member) => (member ? (member.lines ? member.cost : null) : 0)),
        };
        members.filter(Boolean).forEach((member) => Object.assign(member, { file }));
        return file;
    });
    for (const side of page.sides) side.byPath = new Map(side.files.map((member) => [member.path, member]));
}

function textOfLine(member, number) {
    return (member.lines ? member.lines[number - 1] : member.quotes[number]) || '';
}

/* [old, new] of { number, text, row }, where `row` is that of `counts`. */
function linesOf(file) {
    const list = (member) => {
        const counts = new Map((member.counts || []).map((row) => [row[0], row]));
        const length =
            member.lines &&
            Math.max(
                member.lines.length,
                largest(member.counts, (row) => row[0]),
            );
        const numbers = member.lines ? Array.from({ length }, (_, i) => i + 1) : Object.keys(member.quotes).map(Number);
        return numbers.map((number) => ({ member, number, text: textOfLine(member, number), row: counts.get(number) }));
    };
    if (!file.lines) {
        const lists = file.members.map((member) => (member ? list(member) : []));
        const hasText = lists.every((lines) => lines.some(({ text }) => text));
        file.lines = align(lists, [hasText ? ({ text }) => text.trim() : ({ number }) => number]);
        file.byNumber = page.sides.map(
            ({ index }) => new Map(file.lines.filter((pair) => pair[index]).map((pair) => [pair[index].number, pair])),
        );
    }
    return file.lines;
}

function lineAt(member, number) {
    linesOf(member.file);
    return member.file.byNumber[member.file.members.indexOf(member)].get(number);
}

/* A line or an instruction is named on the new side, unless only the old one has it. */
function sideMark(pair) {
    return last(pair) ? '' : 'old:';
}

function sourceHref(file, pair) {
    return hrefOf(['source', file.path], pair ? { line: sideMark(pair) + newest(pair).number } : {});
}

/* The pair that a setting names, whose `key` is a number or an address. */
function findPair(pairs, key, text) {
    const [, old, value] = text.match(/^(old:)?(.*)$/s);
    const index = old ? 0 : page.sides.length - 1;
    return pairs.find((pair) => pair[index] && String(pair[index][key]) === value);
}

function loadPage(measure) {
    const data = JSON.parse(document.getElementById('data').textContent);
    page = { ...data, ...chooseMeasure(data, measure), calls: [], tables: new Map(), subjects: new Map() };
    page.sides.forEach(applyMeasure);
    for (const [whole, short] of Object.entries(data.short_names)) shortNames.set(whole, short);
    page.sides.forEach((side, index) => Object.assign(side, { index }));
    linkFunctions();
    nameFunctions();
    linkCalls();
    linkFiles();
}
