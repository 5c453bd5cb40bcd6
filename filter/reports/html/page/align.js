/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Pairs the lines or instructions of two builds, by Myers's algorithm for the shortest edit. */

/* After so many edits it keeps the best start found, and goes on from there. That bounds the time. */
const MAX_EDITS = 400;

/* By number of edits: for each diagonal from -edits up in twos, how far into `a` it gets. */
function searchEdits(a, b, [firstA, firstB]) {
    const reaches = [];
    for (let edits = 0; ; edits++) {
        const before = last(reaches);
        const reach = new Int32Array(edits + 1);
        let best = null;
        reaches.push(reach);
        for (let i = 0; i <= edits; i++) {
            let x = edits ? Math.max(i ? before[i - 1] + 1 : 0, i < edits ? before[i] : 0) : firstA;
            let y = x - firstA + firstB + edits - 2 * i;
            for (; x < a.length && y < b.length && a[x] === b[y]; x++) y++;
            reach[i] = x;
            if (x <= a.length && y <= b.length && (!best || x + y > best.end[0] + best.end[1]))
                best = { i, end: [x, y] };
        }
        if (edits === MAX_EDITS || best.end[0] === a.length || best.end[1] === b.length) return { reaches, ...best };
    }
}

/* [i, j] for the equal items of a longest common subsequence, or nearly so. */
function commonItems(a, b) {
    const parts = [];
    for (let start = [0, 0]; start[0] < a.length && start[1] < b.length;) {
        const found = searchEdits(a, b, start);
        const pairs = [];
        for (let edits = found.reaches.length - 1, { i } = found; edits >= 0; edits--) {
            const before = found.reaches[edits - 1];
            const removes = edits > 0 && i > 0 && (i === edits || before[i - 1] + 1 > before[i]);
            const from = edits ? (removes ? before[i - 1] + 1 : before[i]) : start[0];
            for (let x = found.reaches[edits][i] - 1; x >= from; x--)
                pairs.push([x, x - start[0] + start[1] + edits - 2 * i]);
            i -= removes ? 1 : 0;
        }
        parts.push(pairs.reverse());
        start = found.end;
    }
    return parts.flat();
}

/*
 * From a list for each side, one list of [old, new], with null where a side has nothing. Items pair
 * by the first of `keys`, and those between such pairs by the next. One side gives lists of one.
 */
function align(lists, [key, ...laterKeys]) {
    const [a, b] = lists;
    if (!b) return a.map((item) => [item]);
    if (!key) return [...a.map((item) => [item, null]), ...b.map((item) => [null, item])];
    const parts = [];
    let [x, y] = [0, 0];
    for (const [i, j] of [...commonItems(a.map(key), b.map(key)), [a.length, b.length]]) {
        if (i > x || j > y) parts.push(align([a.slice(x, i), b.slice(y, j)], laterKeys));
        if (i < a.length) parts.push([[a[i], b[j]]]);
        [x, y] = [i + 1, j + 1];
    }
    return parts.flat();
}
