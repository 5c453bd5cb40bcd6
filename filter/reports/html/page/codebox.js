/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The box that holds a listing or source text: heat, folds and a selection. */

const FOLDED_FROM = 12;
const CALLEES_SHOWN = 5;

function takenNote(taken, count, mispredicted) {
    const missed = mispredicted === undefined ? '' : `, ${grouped(mispredicted)} mispredicted`;
    return html(
        'span',
        { class: 'tag taken', title: `${grouped(taken)} of ${grouped(count)}` },
        `taken ${share(taken, count)}${missed}`,
    );
}

function countHeadings(title) {
    return isComparison() ? ['old', 'new', 'change'] : [title];
}

/* `counts` is a figure, in which undefined means that a side has no code there. */
function countCells(counts) {
    const cell = (kind, content) => html('td', { class: `number ${kind}` }, content);
    const text = (count) => count !== undefined && (count === null ? '?' : grouped(count));
    if (!isComparison()) return cell('count', text(counts[0]));
    const change = changeOf(zeroIfAbsent(counts));
    return [counts.map((count) => cell('', text(count))), cell('count', Boolean(change) && signed(change))];
}

function zeroIfAbsent(counts) {
    return counts.map((count) => (count === undefined ? 0 : count));
}

/* The attributes of a row that has `counts`, on the sides where `pair` has something. */
function heatOfRow(pair, counts, hottest) {
    const figure = zeroIfAbsent(counts);
    const state = counts.some(Boolean) ? 'ran' : counts.includes(0) && 'idle';
    const direction = isComparison() && changeOf(figure) < 0 && 'fell';
    const presence = isComparison() && (pair[0] ? !pair[1] && 'removed' : 'added');
    return { class: [state, direction, presence].filter(Boolean).join(' '), style: heat(weightOf(figure), hottest) };
}

/* A row with text only in the last column. */
function remarkRow(kind, ncolumns, ...children) {
    return tableRow({ class: kind }, html('td', { colspan: ncolumns - 1 }), html('td', {}, children));
}

/* The items that follow an instruction which led to a callee or to the kernel, or a line that has some. */
function calleeItems(insns, ncolumns, common) {
    const draw = ({ callee, cause, calls, cost }) => {
        const cells = [countCells(cost)].flat(Infinity);
        const ncalls = isComparison() ? `${oldToNew(calls)} calls` : counted(calls[0], 'call');
        return tableRow(
            { class: 'callee' },
            cells,
            html(
                'td',
                { colspan: ncolumns - cells.length - 1 },
                !isComparison() && (callee || page.measure.parts.includes(IN_KERNEL)) && shareOfAll(cost[0]),
            ),
            html(
                'td',
                {},
                '↳ ',
                callee ? functionLink(callee) : link(causeHref(cause), causeName(cause)),
                calls.some(Boolean) && html('span', { class: 'place' }, ` ${ncalls}`),
            ),
        );
    };
    return [...calleesOf(insns), ...causesOf(insns)].map((call, rank) => ({
        ...common,
        weight: call.callee ? weightOf(call.cost) : 0,
        idle: rank >= CALLEES_SHOWN && 'more callees',
        draw: () => draw(call),
    }));
}

function stretchesOf(items) {
    const stretches = [];
    items.forEach((item, start) => {
        const idle = item.idle || false;
        if (!start || idle !== last(stretches).idle) stretches.push({ start, idle, items: [] });
        last(stretches).items.push(item);
    });
    return stretches;
}

/*
 * An item is a row: { draw(), weight, idle, isRemark }. `idle` says what a long stretch of such
 * items is, which is drawn only on request. `picked(item)` is told of the user's choice. The box
 * opens at the item with most weight, and sends itself "unfolded" when rows have moved.
 */
function codeBox(name, headings, items, picked) {
    const itemsByRow = new WeakMap();
    const body = tableBody(() => null);
    const draw = (item) => {
        item.row = item.draw();
        itemsByRow.set(item.row, item);
        return item.row;
    };

    function fold({ start, idle, items: hidden }) {
        const key = `${name} ${start}`;
        if (!idle || hidden.length < FOLDED_FROM || view.unfolded.has(key)) return hidden.map(draw);
        const unfold = () => {
            view.unfolded.add(key);
            row.replaceWith(fill(document.createDocumentFragment(), {}, hidden.map(draw)));
            box.dispatchEvent(new Event('unfolded'));
        };
        const click = () => {
            unfold();
            hidden[0].row.focus({ preventScroll: true });
        };
        const count = hidden.filter((item) => !item.isRemark).length;
        const row = remarkRow('fold', headings.length, html('button', { click }, `${grouped(count)} ${idle}`));
        hidden.forEach((item) => Object.assign(item, { unfold }));
        return row;
    }

    function mark(marked) {
        body.querySelectorAll('.selected').forEach((row) => row.classList.remove('selected'));
        marked.forEach((item) => item.row && item.row.classList.add('selected'));
    }

    function bringUp(item) {
        if (!item.row) item.unfold();
        makeStop(body, item.row);
        reveal(item.row);
    }

    /* Marks some items, and brings the weightiest into sight. */
    function select(test) {
        const marked = items.filter((item) => !item.isRemark && test(item));
        if (marked.length) bringUp(foremost(marked, ({ weight }) => weight || 0));
        mark(marked);
    }

    body.addEventListener('focusin', ({ target }) => {
        const item = itemsByRow.get(target.closest('tr'));
        if (!item) return;
        mark([item]);
        picked(item);
    });
    const heading = (text, i) => html('th', { class: i + 1 < headings.length ? 'number' : null }, text);
    const box = html(
        'div',
        { class: `listing scrolls of-${name}` },
        html(
            'table',
            {},
            html('thead', {}, html('tr', {}, headings.map(heading))),
            fill(body, {}, stretchesOf(items).map(fold)),
        ),
    );
    whenShown(() => {
        const first = foremost(
            items.filter((item) => item.row),
            ({ weight }) => weight || 0,
        );
        if (first) bringUp(first);
        else if (body.rows.length) makeStop(body, body.rows[0]);
    });
    return { box, select };
}
