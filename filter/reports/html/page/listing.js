/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A function's instructions, with their source lines, callees and jumps. */

/* More would be slow to draw, so the cheapest of a larger function are folded too. */
const MAX_UNFOLDED = 800;

/* Where a direct jump or call leads, as { href, name }. Both are unknown for code that never ran. */
function destinationOf(insn, address) {
    const { member, more } = insn;
    const callee = directCallee(insn);
    if (callee) return { href: functionHref(callee.fn), name: callee.name };
    const own = instructionAt(member, address);
    return { href: own && instructionHref(own), name: more.target };
}

function instructionText(insn) {
    const [, verb, address] = insn.text.match(DIRECT_TRANSFER) || [];
    if (!address) return insn.text;
    const { href, name } = destinationOf(insn, address);
    return [verb, link(href, address, name && html('span', { class: 'target' }, ' <', codeName(name), '>'))];
}

/* Only the table of branches knows them, and it has the busiest. */
function mispredictionsOf({ member: { side, listing }, address }) {
    if (!side.mispredictions) {
        side.mispredictions = new Map();
        for (const { place, mispredicted } of side.tables.branches)
            side.mispredictions.set(`${place}`, mispredicted + (side.mispredictions.get(`${place}`) || 0));
    }
    return side.mispredictions.get(`${[listing.function, address]}`);
}

function branchNote(pair) {
    const branches = pair.filter((insn) => insn && 'taken' in insn.more);
    const ratios = branches.map(({ more, count }) => share(more.taken, count));
    if (new Set(ratios).size > 1) return tag(`taken ${ratios.join(' → ')}`, 'taken');
    const insn = last(branches);
    return insn && takenNote(insn.more.taken, insn.count, mispredictionsOf(insn) || undefined);
}

function instructionRow(pair, hottest) {
    const insn = newest(pair);
    const counts = countsOf(pair).map((count, index) => (pair[index] || count === null ? count : undefined));
    const former = pair[0] && steadyText(pair[0]) !== steadyText(insn) && pair[0].text;
    return tableRow(
        { ...heatOfRow(pair, counts, hottest), 'data-address': insn.address },
        countCells(counts),
        html('td', { class: 'number place' }, insn.address),
        html('td'),
        html(
            'td',
            { class: 'instruction' },
            instructionText(insn),
            branchNote(pair),
            former && html('span', { class: 'former' }, `was ${former}`),
        ),
    );
}

function quoteRow(insn, ncolumns) {
    const { source, line, member } = insn;
    if (!source) return remarkRow('quote', ncolumns, html('span', { class: 'place' }, 'no line'));
    const href = source.file.isWhole
        ? sourceHref(source.file, lineAt(source, line))
        : functionHref(member.fn, { at: sideMark(insn.pair) + insn.address, pane: 'source' });
    return remarkRow(
        'quote',
        ncolumns,
        html('a', { href, class: 'place', title: source.path }, `${source.file.name}:${line}`),
        textOfLine(source, line).trimStart(),
    );
}

function indirectJumpItems(insn, ncolumns) {
    const jumps = DIRECT_TRANSFER.test(insn.text) ? [] : [...insn.jumps].sort((a, b) => b.count - a.count);
    return jumps.map(({ to, count }, rank) => ({
        pair: insn.pair,
        idle: rank >= CALLEES_SHOWN && 'more targets',
        draw: () =>
            remarkRow(
                'callee',
                ncolumns,
                '↳ ',
                link(instructionHref(to), to.address),
                html('span', { class: 'place' }, ` ${counted(count, 'time')}`),
            ),
    }));
}

/* For each pair, what to call it if it may be folded. */
function idleness(pairs) {
    const hasRun = pairs.map((pair) => pair.some((insn) => insn && insn.count));
    if (hasRun.filter(Boolean).length <= MAX_UNFOLDED)
        return hasRun.map((ran) => !ran && 'instructions that never ran');
    const weights = pairs.map(
        (pair) => weightOf(countsOf(pair)) + sum(calleesOf(pair.filter(Boolean)), ({ cost }) => weightOf(cost)),
    );
    const most = [...weights].sort((a, b) => b - a)[MAX_UNFOLDED];
    const amount = most ? `${grouped(most)} or less` : 0;
    const text = `instructions that each ${isComparison() ? 'changed by' : 'cost'} ${amount}`;
    return weights.map((weight) => weight <= most && text);
}

/* `previous` is the instruction that is shown before it. */
function instructionItems(pair, previous, idle, hottest, ncolumns) {
    const insn = newest(pair);
    const remark = (draw) => ({ pair, idle, isRemark: true, draw });
    const lineOf = ({ source, line }) => source && lineAt(source, line);
    return [
        insn.followsGap && remark(() => remarkRow('quote', ncolumns, '…')),
        insn.more.label && remark(() => remarkRow('label', ncolumns, codeName(insn.more.label), ':')),
        lineOf(insn) !== lineOf(previous) && remark(() => quoteRow(insn, ncolumns)),
        {
            pair,
            idle,
            isInstruction: true,
            weight: weightOf(countsOf(pair)),
            draw: () => instructionRow(pair, hottest),
        },
        ...[...calleeItems(pair.filter(Boolean), ncolumns, { pair }), ...indirectJumpItems(insn, ncolumns)].map(
            (item) => (idle ? { ...item, idle, isRemark: true } : item),
        ),
    ].filter(Boolean);
}

/* `picked` is given the pair of instructions that the user chooses; select() takes a test of pairs. */
function instructionListing(fn, picked) {
    const pairs = pairedInstructions(fn);
    const headings = [...countHeadings(page.measure.heading), 'address', '', 'instruction'];
    const hottest = largest(pairs, (pair) => weightOf(countsOf(pair)));
    const idle = idleness(pairs);
    const items = pairs.flatMap((pair, i) =>
        instructionItems(pair, i ? newest(pairs[i - 1]) : {}, idle[i], hottest, headings.length),
    );
    const { box, select } = codeBox('instructions', headings, items, (item) => picked(item.pair));
    const own = items.filter((item) => item.isInstruction);
    const jumps = own.flatMap((from) =>
        (last(fn.members).length && !last(from.pair) ? [] : newest(from.pair).jumps).map(({ to, count }) => ({
            from,
            to: own[to.pair.index],
            count,
        })),
    );
    drawArrows(box, box.querySelector('th:nth-last-child(2)'), jumps);
    return { box, select: (test) => select((item) => item.isInstruction && test(item.pair)) };
}
