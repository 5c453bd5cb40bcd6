/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The instructions of listings, unpacked when first needed. */

const DIRECT_TRANSFER = /^(.*\b(?:j\w+|call\w*|loop\w*|xbegin) )(0x[0-9a-f]+)$/;

function unpackListing(member) {
    const { listing, side } = member;
    let [address, source, line] = [null, undefined, undefined];
    const insns = listing.rows.map(([place, count, text, more = {}], index) => {
        const isStep = typeof place === 'number';
        address = BigInt(place) + (isStep ? address : BigInt(0));
        if (more.line) [source, line] = [side.files[more.line[0]], more.line[1]];
        return {
            member,
            address: `0x${address.toString(16)}`,
            count,
            cost: measured(more.cost || [count, 0, count]),
            text: side.texts[text],
            source,
            line,
            more,
            followsGap: index > 0 && !isStep,
            jumps: [],
        };
    });
    for (const [from, to, count] of listing.jumps) insns[from].jumps.push({ to: insns[to], count });
    return insns;
}

function instructionsOf(member) {
    if (!member.insns) member.insns = member.listing ? unpackListing(member) : [];
    return member.insns;
}

/* The other function that a direct call or jump leads to, if that ran. */
function directCallee({ member, text }) {
    const [, , address] = text.match(DIRECT_TRANSFER) || [];
    const callee = address && member.side.byAddress.get(`${member.module} ${address}`);
    return callee !== member && callee;
}

/* Where a rebuild moves code or data, this stays the same. */
function steadyText(insn) {
    const callee = directCallee(insn);
    return insn.text
        .replace(DIRECT_TRANSFER, (_, verb) => verb + (callee ? callee.fn.name : insn.more.target || ''))
        .replace(/-?0x[0-9a-f]+(?=\(%[re]ip\))|0x[0-9a-f]{6,}/g, '');
}

/* Calls of two functions are no pair. */
function roughText(insn) {
    return directCallee(insn) ? steadyText(insn) : insn.text.split(' ')[0];
}

/* [old, new] for each of a function's instructions. Each then knows its `pair`, and that its `index`. */
function pairedInstructions(fn) {
    if (!fn.insns) {
        const lists = fn.members.map((members) => members.flatMap(instructionsOf));
        fn.insns = align(lists, [steadyText, roughText]);
        fn.insns.forEach((pair, index) => {
            pair.index = index;
            pair.forEach((insn) => insn && Object.assign(insn, { pair }));
        });
    }
    return fn.insns;
}

function instructionAt(member, address) {
    pairedInstructions(member.fn);
    if (!member.byAddress) member.byAddress = new Map(instructionsOf(member).map((insn) => [insn.address, insn]));
    return member.byAddress.get(address);
}

/* By side: 0 where the function is listed or did not run, and null where its counts are not known. */
function absentCounts(fn) {
    return fn.members.map((members) => (members.some((member) => member.hasRun && !member.listing) ? null : 0));
}

function countsOf(pair, key = 'cost') {
    const absent = absentCounts(newest(pair).member.fn);
    return pair.map((insn, index) => (insn ? insn[key] : absent[index]));
}

function placeHref(member, address) {
    return functionHref(member.fn, { at: (member.side === last(page.sides) ? '' : 'old:') + address });
}

function instructionHref(insn) {
    return placeHref(insn.member, insn.address);
}

/* What some instructions called, costliest first: { callee, calls, cost }. */
function calleesOf(insns) {
    const byCallee = new Map();
    for (const {
        member: { side },
        more,
    } of insns) {
        for (const [number, calls, cost] of more.calls || []) {
            if (!side.functions[number]) continue;
            const callee = side.functions[number].fn;
            const row = getOrAdd(byCallee, callee, () => ({ callee, calls: zeros(), cost: zeros() }));
            row.calls[side.index] += calls;
            row.cost[side.index] += measured(cost);
        }
    }
    return rankedBy('cost', [...byCallee.values()]);
}

/* The same for the system calls and faults that followed them: { cause, calls, cost }, in the kernel's instructions. */
function causesOf(insns) {
    const byCause = new Map();
    for (const { member, more } of page.measure.needs === 'hasCycles' ? [] : insns) {
        for (const [cause, calls, cost] of more.causes || []) {
            const row = getOrAdd(byCause, cause, () => ({ cause, calls: zeros(), cost: zeros() }));
            row.calls[member.side.index] += calls;
            row.cost[member.side.index] += cost;
        }
    }
    return rankedBy('cost', [...byCause.values()]);
}

/* From the pairs of linesOf() to the instructions of each. */
function groupByLine(insns) {
    const byLine = new Map();
    for (const insn of insns) {
        if (insn.source) getOrAdd(byLine, lineAt(insn.source, insn.line), () => []).push(insn);
    }
    return byLine;
}

function allInstructions() {
    if (!page.insns) page.insns = page.sides.flatMap((side) => side.functions.filter(Boolean).flatMap(instructionsOf));
    return page.insns;
}

/* The one that a line leads to. */
function busiestOf(insns) {
    const latest = insns.filter(({ member, count }) => count && member.side === last(page.sides));
    return foremost(latest.length ? latest : insns, ({ cost }) => cost);
}
