/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the Code and Source tabs share: a list to pick from, and the pick beside it. */

/* A figure as a share of the total, or its change. */
function listColumn(key, title, isNeutral = () => false) {
    if (!isComparison())
        return {
            key,
            title,
            value: (row) => row[key][0],
            draw: shareOfAll,
        };
    const compact = new Intl.NumberFormat('en-US', { notation: 'compact', maximumSignificantDigits: 3 }).format;
    const draw = (value, row) => fill(signed(value, isNeutral(row), compact(value)), { title: oldToNew(row[key]) }, []);
    return { key, title, value: (row) => changeOf(row[key]), draw };
}

/* `list` is as for table(). */
function picker(list, ...panel) {
    const former = document.querySelector('.of-list .scrolls');
    const top = former ? former.scrollTop : 0;
    const nav = html('nav', {}, table({ ...list, name: 'list', length: 200, filters: true }));
    whenShown(() => {
        const current = nav.querySelector('[aria-current]');
        if (current) current.closest('.scrolls').scrollTop = top;
        if (current) reveal(current);
    });
    return html('div', { class: 'picker' }, nav, html('section', { tabindex: -1 }, panel));
}

/* Such as "2,400 instructions (26.6%)", or both sides' numbers and the change. */
function fact(figure, what, withShare = false, isNeutral = false) {
    const change = isComparison() && changeOf(figure);
    return html(
        'span',
        {},
        html('b', {}, isComparison() ? oldToNew(figure) : grouped(figure[0])),
        ` ${what}`,
        withShare && !isComparison() && ` (${share(figure[0], page.sides[0].whole)})`,
        Boolean(change) && [' (', signed(change, isNeutral), ')'],
    );
}

function notice(text) {
    return html('p', { class: 'warning', role: 'alert' }, text);
}
