/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A flame graph with its root on top. A click zooms in, and a second opens the function. */

const FLAME_ROW_HEIGHT = 20;
const KERNEL_HUE = 130;
const FLAME_NARROWEST = 0.001;
const FLAME_NARROWEST_NAMED = 0.015;

/* One new caller makes all stacks under it new, so a stack of one side has its function's change. */
function changeStyle({ subject, total }) {
    const figure = total.includes(0) && subject.members ? subject.inclusive : total;
    const change = figure.includes(0) ? 0 : changeOf(figure);
    const direction = change ? (change > 0 ? 'grew' : 'shrank') : 'plain';
    return {
        kind: `${direction}${total.includes(0) ? ' lone' : ''}`,
        style: heat(Math.abs(change), Math.max(...figure)),
    };
}

/* A name has the same colour wherever it is. */
function nameStyle({ subject }) {
    if (subject.isThread) return { kind: 'thread', style: '' };
    if (!subject.isKernel && (!subject.members || subject.name === '(unlogged)')) return { kind: 'plain', style: '' };
    let hash = 0;
    for (const letter of subject.name) hash = (hash * 31 + letter.codePointAt(0)) % 9973;
    return {
        kind: subject.isKernel ? 'named kernel' : 'named',
        style: `--hue:${(subject.isKernel ? KERNEL_HUE : 0) + (hash % 40)};--light:${hash % 11}%`,
    };
}

function sortedChildren(node) {
    return [...node.children.values()].sort((a, b) => Math.max(...b.total) - Math.max(...a.total));
}

/* { node, depth, left, width } for the zoomed node, its callers and its callees. */
function flameFrames(zoomed, index) {
    const frames = [];
    for (let node = zoomed; node; node = node.parent) frames.push({ node, left: 0, width: 1 });
    frames.reverse().forEach((frame, depth) => Object.assign(frame, { depth }));
    for (let i = frames.length - 1; i < frames.length; i++) {
        let { left } = frames[i];
        for (const node of sortedChildren(frames[i].node)) {
            const width = node.total[index] / zoomed.total[index];
            if (width >= FLAME_NARROWEST) frames.push({ node, depth: frames[i].depth + 1, left, width });
            left += width;
        }
    }
    return frames;
}

/* A stack that one side lacks may just have been too small to keep. */
function describeNode({ total, self }) {
    if (isComparison()) {
        const [before, after] = page.sides.map(({ index, flameThreshold }) =>
            !total[index] && flameThreshold ? `at most ${grouped(flameThreshold)}` : grouped(total[index]),
        );
        return [`${before} → ${after} ${page.measure.unit}, `, signed(changeOf(total))];
    }
    return [
        `${inUnits(total[0])} (${share(total[0], page.sides[0].whole)})`,
        self[0] ? `, ${grouped(self[0])} its own` : '',
    ];
}

/* The frame that an arrow key leads to. */
function frameBeside(frames, from, key) {
    const inRow = frames.filter(({ depth }) => depth === from.depth);
    if (key === 'ArrowUp') return frames.find(({ node }) => node === from.node.parent) || from;
    if (key === 'ArrowDown') return frames.find(({ node }) => node.parent === from.node) || from;
    if (key === 'ArrowLeft') return inRow[inRow.indexOf(from) - 1] || from;
    if (key === 'ArrowRight') return inRow[inRow.indexOf(from) + 1] || from;
    return key === 'Home' ? frames[0] : null;
}

/* The nodes whose names match, and what they cost together on one side. */
function findInTree(tree, query, index) {
    const words = wordsOf(query);
    const matches = new Set(
        tree.filter(({ subject }) => words.length && words.every((word) => holdsWord(subject.name, word))),
    );
    const isWithin = [];
    let cost = 0;
    for (const node of tree) {
        const isNested = Boolean(node.parent) && isWithin[node.parent.number];
        isWithin.push(isNested || matches.has(node));
        if (!isNested && matches.has(node)) cost += node.total[index];
    }
    const text = matches.size
        ? `${inUnits(cost)} (${share(cost, tree[0].total[index])}) under what matches`
        : nothingMatches(query);
    return { matches, text: words.length ? text : '' };
}

/* `name` opens the names of its settings. */
function flameGraph(name, tree, note) {
    const canvas = html('div', { class: 'frames' });
    const status = html('p', { class: 'status' });
    const found = html('span', { class: 'hint', role: 'status' });
    const zoomed = () => tree[Number(setting(`${name}.zoom`))] || tree[0];
    const describe = (node) =>
        replace(
            status,
            node.subject.members ? functionLink(node.subject) : node.subject.name,
            ': ',
            describeNode(node),
        );
    let frames = [];

    function choose(node) {
        if (node === zoomed()) {
            if (node.subject.members) go(functionHref(node.subject));
            return;
        }
        advance(`${name}.zoom`, node.number);
        draw().focus({ preventScroll: true });
    }

    function frameButton(frame, matches) {
        const { node, depth, left, width } = frame;
        const { kind, style } = (isComparison() ? changeStyle : nameStyle)(node);
        const onKey = (event) => {
            const next = !hasModifier(event) && frameBeside(frames, frame, event.key);
            if (next) event.preventDefault();
            if (next) next.button.focus();
        };
        frame.button = html(
            'button',
            {
                class: `frame ${kind}${matches.has(node) ? ' found' : ''}`,
                style: `left:${100 * left}%;width:${100 * width}%;top:${depth * FLAME_ROW_HEIGHT}px;${style}`,
                title: `${node.subject.name}: ${html('span', {}, describeNode(node)).textContent}`,
                tabindex: node === zoomed() ? 0 : -1,
                click: () => choose(node),
                keydown: onKey,
                focus: () => {
                    makeStop(canvas, frame.button);
                    describe(node);
                },
            },
            width > FLAME_NARROWEST_NAMED && shortName(node.subject.name),
        );
        return frame.button;
    }

    /* Returns the zoomed node's button. */
    function draw() {
        const index = setting(`${name}.side`) === 'old' ? 0 : page.sides.length - 1;
        const { matches, text } = findInTree(tree, setting(`${name}.find`), index);
        frames = flameFrames(zoomed(), index);
        canvas.style.height = `${(largest(frames, ({ depth }) => depth) + 1) * FLAME_ROW_HEIGHT}px`;
        replace(
            canvas,
            frames.map((frame) => frameButton(frame, matches)),
        );
        replace(found, text);
        describe(zoomed());
        return canvas.querySelector('[tabindex="0"]');
    }

    const first = draw();
    whenShown(() => reveal(first));
    return html(
        'div',
        { class: 'flame' },
        html(
            'div',
            { class: 'tools' },
            filterBox(`${name}.find`, 'Highlight', draw, canvas),
            isComparison() &&
                choices(
                    `${name}.side`,
                    [
                        ['old', 'Old widths'],
                        ['', 'New widths'],
                    ],
                    setting(`${name}.side`),
                    draw,
                ),
            found,
        ),
        html('div', { class: 'scrolls' }, canvas),
        status,
        hint(
            isComparison() &&
                'Red grew and blue shrank. A striped stack is on this side only, and has its function’s colour. ',
            !isComparison() &&
                tree.some(({ subject, total }) => subject.isKernel && total[0]) &&
                'The kernel’s frames are green. ',
            'Click a frame to zoom, and again to open its code. ',
            note,
        ),
    );
}

function wholeFlameGraph() {
    const threshold = largest(page.sides, (side) => side.flameThreshold);
    const note = threshold > 0 && `Frames that cost ${grouped(threshold)} or less are too many to draw.`;
    const graph = (threads) =>
        threads === 'merged'
            ? flameGraph('merged', treeWithoutThreads(), note)
            : flameGraph('flame', wholeTree(), note);
    const holder = html('div', {}, graph(setting('threads')));
    const options = [
        ['', 'By thread'],
        ['merged', 'Threads merged'],
    ];
    return section(
        [
            'Flame graph',
            hasThreads() && choices('threads', options, setting('threads'), (value) => show(holder, graph(value))),
        ],
        holder,
    );
}

/* `grow` is treeOfCallees or treeOfCallers. */
function functionFlameGraph(name, fn, grow) {
    const tree = grow(fn);
    const index = page.sides.length - (last(fn.inclusive) ? 1 : page.sides.length);
    const [kept, whole] = [tree[0].total[index], fn.inclusive[index]];
    if (!whole) return hint(`It has no ${page.measure.unit}.`);
    if (!kept) return hint('Its call stacks are too small to be among those that the page keeps.');
    return flameGraph(
        name,
        tree,
        kept < whole && `This is ${share(kept, whole)} of its cost. The other stacks are too small to keep.`,
    );
}
