/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Trees of call stacks, for flame graphs. A tree is an array of nodes, each after its parent. A
 * node's `subject` is a function, or else just has a name.
 */

function newTree(subject) {
    return [{ number: 0, subject, parent: null, children: new Map(), total: zeros(), self: zeros() }];
}

function childOf(tree, parent, subject) {
    return getOrAdd(parent.children, subject, () => {
        tree.push({ ...newTree(subject)[0], number: tree.length, parent });
        return last(tree);
    });
}

function addTo(figure, more) {
    more.forEach((number, index) => {
        figure[index] += number;
    });
}

function subjectOf(side, frame) {
    if (typeof frame === 'number') return side.functions[frame].fn;
    if (typeof frame === 'string')
        return getOrAdd(page.subjects, frame, () => ({ name: causeName(frame), isKernel: true }));
    const [thread, title] = frame || [];
    const name = frame ? `thread ${thread}${title ? ` (${title})` : ''}` : '(pruned)';
    return getOrAdd(page.subjects, thread, () => ({ name, isThread: Boolean(frame) }));
}

function growWholeTree() {
    const tree = newTree({ name: 'all' });
    tree[0].total = page.sides.map((side) => side.whole);
    /* If either side has threads, the other's one thread pairs with the first. */
    const threaded = page.sides.map((side) => side.flame.some(([, frame]) => Array.isArray(frame)));
    for (const side of page.sides) {
        const nodes = [];
        let [root] = tree;
        if (threaded.includes(true) && !threaded[side.index] && side.flame.length) {
            const { thread, name } = side.tables.threads[0];
            root = childOf(tree, root, subjectOf(side, [thread, name]));
            root.total[side.index] = side.whole;
        }
        for (const [parent, frame, total, self] of side.flame) {
            const [above, subject] = [nodes[parent] || root, subjectOf(side, frame)];
            /* A function and its clones are one, when they are compared. */
            const isPart = above.subject === subject && side.flame[parent][1] !== frame;
            const node = isPart ? above : childOf(tree, above, subject);
            node.total[side.index] += isPart ? 0 : total;
            node.self[side.index] += self;
            nodes.push(node);
        }
    }
    return tree;
}

function wholeTree() {
    if (!page.tree) page.tree = growWholeTree();
    return page.tree;
}

function hasThreads() {
    return wholeTree().some(({ subject }) => subject.isThread);
}

function treeWithoutThreads() {
    const [root, ...nodes] = wholeTree();
    const tree = newTree(root.subject);
    const copies = [tree[0]];
    tree[0].total = root.total;
    for (const { subject, parent, total, self } of nodes) {
        copies.push(subject.isThread ? tree[0] : childOf(tree, copies[parent.number], subject));
        if (subject.isThread) continue;
        addTo(last(copies).total, total);
        addTo(last(copies).self, self);
    }
    return tree;
}

/* All that ran under a function. Its recursive calls join the root, as in its table of callees. */
function treeOfCallees(fn) {
    const tree = newTree(fn);
    const copies = [];
    for (const { subject, parent, self } of wholeTree()) {
        const above = parent && copies[parent.number];
        copies.push(subject === fn ? tree[0] : above && childOf(tree, above, subject));
        if (last(copies)) addTo(last(copies).self, self);
    }
    for (const node of [...tree].reverse()) {
        addTo(node.total, node.self);
        if (node.parent) addTo(node.parent.total, node.total);
    }
    return tree;
}

/* The stacks that lead to a function's outermost calls, upside down. */
function treeOfCallers(fn) {
    const tree = newTree(fn);
    const isWithin = [];
    for (const node of wholeTree()) {
        const isNested = Boolean(node.parent) && isWithin[node.parent.number];
        isWithin.push(isNested || node.subject === fn);
        if (isNested || node.subject !== fn) continue;
        for (let from = node, [to] = tree; ; to = childOf(tree, to, from.subject)) {
            addTo(to.total, node.total);
            from = from.parent;
            if (!from.parent) break;
        }
    }
    return tree;
}
