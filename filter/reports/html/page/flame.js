/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A flame graph with its root on top. A click zooms in. */

const FLAME_ROW_HEIGHT = 20;
const FLAME_NARROWEST = 0.001;
const FLAME_PRUNED = '(pruned)';

function flameTree(side) {
    const root = { name: 'all', total: side.summary.total, self: 0, children: [], parent: null };
    const nodes = [];
    for (const [parent, number, total, self] of side.flame) {
        const { name, module } = number < 0 ? { name: FLAME_PRUNED } : side.functions[number];
        const node = { name, module, total, self, children: [], parent: nodes[parent] || root };
        node.parent.children.push(node);
        nodes.push(node);
    }
    for (const node of [root, ...nodes])
        node.children.sort((a, b) => compareValues(a.name, b.name));
    return root;
}

/* A name has the same colour wherever it is, on both sides of a comparison too. */
function flameColour({ name, parent }) {
    if (!parent || name === '(unlogged)' || name === FLAME_PRUNED) return 'hsl(220 12% 82%)';
    let hash = 0;
    for (let i = 0; i < name.length; i++) hash = (hash * 31 + name.charCodeAt(i)) % 9973;
    return `hsl(${8 + (hash % 40)} 92% ${68 + (hash % 11)}%)`;
}

/* { node, depth, left, width } for the focus, its callers and its callees. */
function flameFrames(focus) {
    const frames = [];
    for (let node = focus; node; node = node.parent) frames.push({ node, left: 0, width: 1 });
    frames.reverse().forEach((frame, depth) => {
        frame.depth = depth;
    });
    for (let i = frames.length - 1; i < frames.length; i++) {
        let { left } = frames[i];
        for (const node of frames[i].node.children) {
            const width = node.total / focus.total;
            if (width >= FLAME_NARROWEST)
                frames.push({ node, depth: frames[i].depth + 1, left, width });
            left += width;
        }
    }
    return frames;
}

function flameGraph(side) {
    const root = flameTree(side);
    const canvas = html('div', { class: 'frames' });
    const status = html(
        'p',
        { class: 'hint status' },
        'Width is instructions. Click a frame to zoom in, or one above it to zoom out.',
        side.flameThreshold > 0 &&
            ` Frames that cost ${grouped(side.flameThreshold)} or less are too many to draw.`,
    );
    const describe = (node) =>
        `${grouped(node.total)} instructions (${share(node.total, root.total)}), ${grouped(node.self)} its own`;

    function zoom(focus) {
        const frames = flameFrames(focus);
        canvas.style.height = `${(largest(frames, (frame) => frame.depth) + 1) * FLAME_ROW_HEIGHT}px`;
        replace(
            canvas,
            frames.map(({ node, depth, left, width }) =>
                html(
                    'button',
                    {
                        class: 'frame',
                        style:
                            `left:${100 * left}%;width:${100 * width}%;` +
                            `top:${depth * FLAME_ROW_HEIGHT}px;background:${flameColour(node)}`,
                        title: `${node.name}: ${describe(node)}`,
                        click: () => {
                            zoom(node);
                            replace(
                                status,
                                node.parent && node.name !== FLAME_PRUNED
                                    ? functionLink(node.name, node.module)
                                    : node.name,
                                `: ${describe(node)}`,
                            );
                        },
                    },
                    width > 0.015 && shortName(node.name),
                ),
            ),
        );
    }

    zoom(root);
    return [html('div', { class: 'flame' }, canvas), status];
}
