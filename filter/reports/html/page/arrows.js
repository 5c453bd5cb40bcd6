/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Arrows beside a listing, for the jumps that were taken most. */

const ARROW_LANES = 6;
const ARROW_LANE_WIDTH = 6;
const MAX_ARROWS = 400;

/* Gives each jump, { top, bottom }, the first lane that is free. Those that find none are left out. */
function assignLanes(jumps) {
    const lanes = Array.from({ length: ARROW_LANES }, () => []);
    for (const jump of jumps) {
        const lane = lanes.find((others) => others.every(({ top, bottom }) => bottom < jump.top || top > jump.bottom));
        if (lane) lane.push(jump);
    }
    return lanes;
}

/* A jump is { from, to, count }, between a code box's items. `gutter` is their column's heading. */
function drawArrows(box, gutter, jumps) {
    const width = (ARROW_LANES + 1) * ARROW_LANE_WIDTH;
    const drawing = svg('svg', { class: 'arrows', width, height: 1, 'aria-hidden': true });
    const middle = ({ row }) => row.offsetTop + row.offsetHeight / 2;
    const hottest = largest(jumps, ({ count }) => count);
    const arrow = ({ from, to, count }, lane) =>
        svg('path', {
            style: heat(count, hottest),
            d: `M${width} ${from}H${width - (lane + 1.5) * ARROW_LANE_WIDTH}V${to}H${width}m-4 -3l4 3l-4 3`,
        });
    const draw = () => {
        const placed = jumps
            .filter(({ from, to }) => from.row && to.row)
            .sort((a, b) => b.count - a.count)
            .slice(0, MAX_ARROWS)
            .map(({ from, to, count }) => ({ from: middle(from) + 2, to: middle(to) - 1, count }))
            .map((jump) => ({
                ...jump,
                top: Math.min(jump.from, jump.to) - 3,
                bottom: Math.max(jump.from, jump.to) + 3,
            }));
        drawing.style.left = `${gutter.offsetLeft}px`;
        replace(
            drawing,
            assignLanes(placed).map((lane, number) => lane.map((jump) => arrow(jump, number))),
        );
    };
    gutter.style.minWidth = `${width}px`;
    box.prepend(drawing);
    box.addEventListener('unfolded', draw);
    whenShown(draw);
}
