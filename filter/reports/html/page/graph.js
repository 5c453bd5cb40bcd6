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

function nodeLines(rows, room) {
    const lines = rows.map(([, , text, more = {}]) =>
        more.target ? text.replace(/\S+$/, () => shortName(more.target)) : text,
    );
    return lines.length <= room
        ? lines
        : [
              ...lines.slice(0, room - 2),
              `… ${lines.length - room + 1} more`,
              lines[lines.length - 1],
          ];
}

function nodeCost(rows, node) {
    return rows[node.row][1] * node.length;
}

function graphNode(listing, node, hottest, select) {
    const [x, y, width, height] = node.box;
    const [address, count, , more = {}] = listing.rows[node.row];
    const lines = nodeLines(
        listing.rows.slice(node.row, node.row + node.length),
        Math.round((height - NODE_HEADING_HEIGHT) / NODE_LINE_HEIGHT),
    );
    return svg(
        'g',
        {
            class: 'node',
            transform: `translate(${x - width / 2} ${-y - height / 2})`,
            style: heat(nodeCost(listing.rows, node), hottest),
            click: () => select(address),
        },
        svg('rect', { class: 'body', width, height, rx: 4 }),
        svg('rect', { class: 'heading', x: 0.5, y: 0.5, width: width - 1, height: 19, rx: 3.5 }),
        svg('text', { class: 'name', x: 7, y: 14 }, clip(shortName(more.label || address), 20)),
        svg(
            'text',
            { class: 'name', x: width - 7, y: 14, 'text-anchor': 'end' },
            `×${grouped(count)}`,
        ),
        lines.map((line, i) =>
            svg(
                'text',
                { x: 7, y: NODE_HEADING_HEIGHT + 7 + i * NODE_LINE_HEIGHT },
                clip(line, NODE_COLUMNS),
            ),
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

function edgeTable({ rows, graph }) {
    const address = (node) => rows[graph.nodes[node].row][0];
    return table(
        [{ key: 'count' }, { key: 'from' }, { key: 'to' }],
        graph.edges.map(({ from, to, count }) => ({ count, from: address(from), to: address(to) })),
    );
}

function centreHottest(box) {
    const node = box.querySelector('.node[style="--heat:1.000"]').getBoundingClientRect();
    const frame = box.getBoundingClientRect();
    box.scrollBy(
        node.x + node.width / 2 - frame.x - frame.width / 2,
        node.y + node.height / 2 - frame.y - frame.height / 2,
    );
}

/* `select` is given the address of a block that was clicked. */
function controlFlowGraph(listing, select) {
    const { nodes, edges, blocks, size } = listing.graph;
    const partial =
        blocks > nodes.length &&
        `The ${nodes.length} costliest of ${grouped(blocks)} blocks that ran. `;
    if (!size) return [hint(partial), edgeTable(listing)];
    const [width, height] = size.map((length) => length + 2 * GRAPH_MARGIN);
    const hottestNode = largest(nodes, (node) => nodeCost(listing.rows, node));
    const hottestEdge = largest(edges, (edge) => edge.count);
    const box = html(
        'div',
        { class: 'graph' },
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
            nodes.map((node) => graphNode(listing, node, hottestNode, select)),
        ),
    );
    const fit = () => box.classList.toggle('fitted') || centreHottest(box);
    return [
        box,
        hint([
            partial,
            'Click a block to find it in the listing. ',
            html('button', { click: fit }, 'Fit / full size'),
        ]),
    ];
}
