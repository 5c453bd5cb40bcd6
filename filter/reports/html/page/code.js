/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The Code tab: one function, with its callers, its callees and its instructions. */

/* Such a caller has no cost of its own to show. */
function isOnlyRecursive(call) {
    return call.calls.some(Boolean) && !call.isOutermost;
}

function callsOf(name, calls, key, end, whole) {
    const columns = isComparison()
        ? figureColumns(key, null, { isNeutral: (call) => isOneSided(call[end]) })
        : [
              { key: 'cost', title: costHeading(), value: (call) => call[key][0] },
              { key: 'share', value: (call) => call[key][0], draw: (value) => shareBar(value, whole[0]) },
          ];
    const isRecursive = (call) => isOnlyRecursive(call) && (end === 'caller' || call.caller === call.callee);
    const draw = (_, call) => [functionLink(call[end]), isRecursive(call) && tag('recursive')];
    return table({
        name,
        columns: [...columns, briefColumn('calls', 'calls'), { ...functionColumn(end), draw }],
        rows: rankedBy(key, [...calls]),
    });
}

function neighbours(fn) {
    const isRecursive = fn.callers.some(isOnlyRecursive) || fn.callees.some((call) => call.leadsBack);
    return html(
        'div',
        { class: 'columns neighbours' },
        html(
            'div',
            {},
            html('h3', {}, 'Callers', isRecursive && html('small', {}, 'The outermost call has the cost')),
            callsOf('callers', fn.callers, 'ofCallee', 'caller', fn.inclusive),
        ),
        html(
            'div',
            {},
            html(
                'h3',
                {},
                'Callees',
                isRecursive && html('small', {}, 'Each up to where it calls this function again'),
            ),
            callsOf('callees', fn.callees, 'ofCaller', 'callee', fn.inclusive),
        ),
    );
}

/* Each is [name, title, draw], and draws { content, follow(pair) }. */
function panesOf(fn, picked) {
    const graph = (side) => [
        side.role === 'old' ? 'old-graph' : 'graph',
        isComparison() ? `Graph, ${side.role}` : 'Control flow',
        () => graphPane(fn.members[side.index], picked),
    ];
    const flame = (name, title, grow) => [name, title, () => ({ content: functionFlameGraph(name, fn, grow) })];
    return [
        ...(pairedInstructions(fn).length
            ? [['source', 'Source', () => sourcePane(fn, picked)], ...page.sides.map(graph)]
            : []),
        flame('below', 'Stacks below', treeOfCallees),
        flame('above', 'Stacks above', treeOfCallers),
    ];
}

function usualPane(fn) {
    const insns = pairedInstructions(fn).flat().filter(Boolean);
    if (!insns.length) return 'above';
    if (insns.some(({ source, line }) => source && textOfLine(source, line))) return 'source';
    return last(fn.members).length ? 'graph' : 'old-graph';
}

function whyUnlisted(fn) {
    if (fn.name === '(unlogged)') return 'This code was counted, but not logged. trrecord --range all logs it.';
    if (!fn.members.flat().some(({ hasRun }) => hasRun)) return 'No instruction of its own was logged and selected.';
    return 'Only the costliest functions are listed here; trfilter --annotate lists any.';
}

function listingNotes(fn) {
    const members = fn.members.flat();
    const unlisted = page.sides.find(({ index }) => absentCounts(fn)[index] === null);
    return [
        members.some(({ listing }) => listing && !listing.whole) && 'Only instructions that ran are listed. ',
        unlisted && `The ${unlisted.role} side is among the cheapest, and is not listed.`,
    ];
}

/* The listing and the pane beside it follow each other's selection. */
function codeAndPane(fn) {
    const pairs = pairedInstructions(fn);
    const at = setting('at')
        .toLowerCase()
        .replace(/^(old:)?(?:0x)?0*(?=.)/, (_, old = '') => `${old}0x`);
    let chosen = findPair(pairs, 'address', at);
    let pane = null;
    const choose = (pair) => {
        chosen = pair;
        remember('at', sideMark(pair) + newest(pair).address);
    };
    const follow = () => chosen && pane.follow && pane.follow(chosen);
    const listing =
        pairs.length > 0 &&
        instructionListing(fn, (pair) => {
            choose(pair);
            follow();
        });
    const panes = panesOf(fn, (insns) => {
        if (insns.length) choose(busiestOf(insns).pair);
        listing.select((pair) => pair.some((insn) => insns.includes(insn)));
    });
    const drawPane = (name) => {
        pane = panes.find(([each]) => each === name)[2]();
        whenShown(follow);
        return pane.content;
    };
    const first = panes.some(([name]) => name === setting('pane')) ? setting('pane') : usualPane(fn);
    const holder = html('div', { class: 'pane' }, drawPane(first));
    const beside = html(
        'div',
        {},
        choices('pane', panes, first, (name) => show(holder, drawPane(name))),
        holder,
    );
    if (chosen) whenShown(() => listing.select((pair) => pair === chosen));
    return [
        !chosen && at !== '' && notice(`The page has no instruction of this function at ${at}.`),
        !listing && hint(whyUnlisted(fn)),
        html(
            'div',
            { class: 'columns code' },
            listing &&
                html('div', {}, html('h3', {}, 'Instructions', html('small', {}, listingNotes(fn))), listing.box),
            beside,
        ),
    ];
}

function functionHeading(fn) {
    const members = fn.members.flat();
    const formerName = members[0].name !== fn.name && members[0].name;
    const isNameless = last(members).address === null && fn.name !== '(unlogged)';
    return html(
        'h2',
        {},
        html('code', {}, codeName(fn.name)),
        fn.module && html('small', {}, link(moduleHref(fn.module), fn.module)),
        formerName && html('small', {}, 'was ', codeName(formerName)),
        isNameless && html('small', {}, 'code with no name that no call led to, as where a thread starts'),
        remarkTag(fn),
    );
}

function codeTab(parts) {
    const fn = parts.length
        ? findFunction(parts) || findFunction([parts.join('/')])
        : page.functions.find((each) => each.members.flat().some(({ listing }) => listing)) || page.functions[0];
    if (!fn && parts.length) return unknownAddress(`No function named ${parts.join(' in ')} ran.`, parts[0]);
    if (!fn) return section('Code', hint('No code ran.'));
    const list = {
        columns: [
            listColumn('self', 'self', remarkOn),
            listColumn('inclusive', 'incl.', isOneSided),
            {
                key: 'function',
                value: ({ name }) => name,
                draw: (name, each) =>
                    link(
                        functionHref(each),
                        html(
                            'span',
                            { title: name, class: 'parts' },
                            stemAndOffset(shortName(name)).map((part) => html('span', {}, part)),
                        ),
                    ),
            },
        ],
        rows: page.functions.filter((each) => each.shown || each === fn),
        current: fn,
    };
    return picker(
        list,
        functionHeading(fn),
        html(
            'p',
            { class: 'facts' },
            fact(fn.self, page.measure.unit, true, remarkOn(fn)),
            fact(fn.inclusive, 'with callees', true, isOneSided(fn)),
            fact(fn.calls, last(fn.calls) === 1 ? 'call' : 'calls', false, true),
            showsKernelApart() && fn.kernel.some(Boolean) && fact(fn.kernel, 'in the kernel', false, isOneSided(fn)),
        ),
        neighbours(fn),
        codeAndPane(fn),
    );
}
