/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Control-flow graphs, which dot has placed with y upwards. The sizes are those of dot.c. */

const NODE_HEADING_HEIGHT = 26;
const NODE_LINE_HEIGHT = 14;
const NODE_COLUMNS = 37;
const ARROW_LENGTH = 8;
const GRAPH_MARGIN = 10;
const LEAST_SCALE = 0.75;

function clip(text, length) {
    return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}

function nodeLines(insns, room) {
    const lines = insns.map(({ text, more }) =>
        more.target ? text.replace(/\S+$/, () => shortName(more.target)) : text,
    );
    return lines.length <= room
        ? lines
        : [...lines.slice(0, room - 2), `… ${lines.length - room + 1} more`, last(lines)];
}

function blockCost({ insns }) {
    return sum(insns, ({ cost }) => cost);
}

function graphNode(block, hottest, picked) {
    const [x, y, width, height] = block.box;
    const [{ address, count, more }] = block.insns;
    const lines = nodeLines(block.insns, Math.round((height - NODE_HEADING_HEIGHT) / NODE_LINE_HEIGHT));
    return svg(
        'g',
        {
            class: 'node',
            transform: `translate(${x - width / 2} ${-y - height / 2})`,
            style: heat(blockCost(block), hottest),
            click: () => picked(block),
        },
        svg('rect', { class: 'body', width, height, rx: 4 }),
        svg('rect', { class: 'heading', x: 0.5, y: 0.5, width: width - 1, height: 19, rx: 3.5 }),
        svg('text', { class: 'name', x: 7, y: 14 }, clip(shortName(more.label || address), 20)),
        svg('text', { class: 'name', x: width - 7, y: 14, 'text-anchor': 'end' }, `×${grouped(count)}`),
        lines.map((line, i) =>
            svg('text', { x: 7, y: NODE_HEADING_HEIGHT + 7 + i * NODE_LINE_HEIGHT }, clip(line, NODE_COLUMNS)),
        ),
    );
}

/* dot's curve stops short of its node by the length of an arrowhead. */
function graphEdge({ from, to, count, path, label }, hottest) {
    const points = path.map((value, i) => (i % 2 ? -value : value));
    const [beforeX, beforeY, endX, endY] = points.slice(-4);
    const degrees = (Math.atan2(endY - beforeY, endX - beforeX) * 180) / Math.PI;
    return svg(
        'g',
        { class: 'edge', style: heat(count, hottest), 'data-from': from, 'data-to': to },
        svg('path', { class: 'curve', d: `M${points.slice(0, 2)}C${points.slice(2)}` }),
        svg('path', {
            class: 'head',
            d: `M-1 -4.5L${ARROW_LENGTH} 0L-1 4.5Z`,
            transform: `translate(${endX} ${endY}) rotate(${degrees})`,
        }),
        svg('text', { x: label[0], y: 4 - label[1], 'text-anchor': 'middle' }, grouped(count)),
    );
}

/* An edge is { count, from, to }, between instructions. */
function edgeTable(edges) {
    const end = (key) => ({
        key,
        value: (edge) => edge[key].address,
        draw: (address, edge) => link(instructionHref(edge[key]), address),
        leads: key === 'to',
    });
    return table({ name: 'edges', columns: [{ key: 'count' }, end('from'), end('to')], rows: edges });
}

function centre(box, node) {
    const [inner, outer] = [node, box].map((each) => each.getBoundingClientRect());
    if (inner.left < outer.left || inner.right > outer.right || inner.top < outer.top || inner.bottom > outer.bottom)
        box.scrollBy(
            inner.x + inner.width / 2 - outer.x - outer.width / 2,
            inner.y + inner.height / 2 - outer.y - outer.height / 2,
        );
}

function drawnGraph({ edges, size }, blocks, note, picked) {
    const [width, height] = size.map((length) => length + 2 * GRAPH_MARGIN);
    const hottestBlock = foremost(blocks, blockCost);
    const hottestEdge = largest(edges, (edge) => edge.count);
    const mark = (block) => blocks.forEach((each, i) => nodes[i].classList.toggle('selected', each === block));
    const nodes = blocks.map((block) =>
        graphNode(block, blockCost(hottestBlock), () => {
            mark(block);
            picked(block.insns);
        }),
    );
    const box = html(
        'div',
        { class: `graph scrolls ${setting('graph') === 'fitted' ? 'fitted' : ''}` },
        svg(
            'svg',
            {
                width,
                height,
                viewBox: [-GRAPH_MARGIN, GRAPH_MARGIN - height, width, height].join(' '),
                style: `--least:${width * LEAST_SCALE}px`,
                role: 'img',
                'aria-label': 'Control-flow graph',
            },
            edges.filter((edge) => edge.path).map((edge) => graphEdge(edge, hottestEdge)),
            nodes,
        ),
    );
    const centreOn = (block) => centre(box, nodes[blocks.indexOf(block)]);
    const fit = () => {
        remember('graph', box.classList.toggle('fitted') && 'fitted');
        centre(box, box.querySelector('.selected') || nodes[blocks.indexOf(hottestBlock)]);
    };
    const follow = (pair) => {
        const block = blocks.find(({ insns }) => insns.some((insn) => insn.pair === pair));
        mark(block);
        if (block) centreOn(block);
    };
    whenShown(() => centreOn(hottestBlock));
    return {
        follow,
        content: [
            box,
            hint(note, 'Click a block to find it in the listing. ', html('button', { click: fit }, 'Fit / full size')),
        ],
    };
}

/* Of one side. `picked` is given the instructions of a block that is clicked. */
function graphPane(members, picked) {
    const member = foremost(
        members.filter(({ listing }) => listing),
        ({ self }) => self,
    );
    if (!member) return { content: hint('None of its instructions are listed on this side.') };
    const insns = instructionsOf(member);
    const { graph } = member.listing;
    if (!graph) {
        const jumps = insns.flatMap((from) => from.jumps.map((jump) => ({ ...jump, from })));
        return {
            content: [
                hint(
                    'Only the costliest functions have a graph; a page made with --function draws this one. ',
                    'These are the jumps that it took.',
                ),
                edgeTable(jumps.sort((a, b) => b.count - a.count)),
            ],
        };
    }
    const blocks = graph.nodes.map(({ row, length, box }) => ({ box, insns: insns.slice(row, row + length) }));
    const note =
        graph.blocks > blocks.length && `The ${blocks.length} costliest of ${grouped(graph.blocks)} blocks that ran. `;
    if (graph.size) return drawnGraph(graph, blocks, note, picked);
    const edges = graph.edges.map(({ from, to, count }) => ({
        count,
        from: blocks[from].insns[0],
        to: blocks[to].insns[0],
    }));
    return { content: [hint(note, 'Graphviz did not draw the graph, so these are its edges.'), edgeTable(edges)] };
}
