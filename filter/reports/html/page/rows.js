/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Rows for the keyboard. A table is one stop for Tab, and the arrows move within it. */

const ROW_STEPS = new Map([
    ['ArrowUp', -1],
    ['ArrowDown', 1],
    ['PageUp', -20],
    ['PageDown', 20],
    ['Home', -Infinity],
    ['End', Infinity],
]);

function hasModifier(event) {
    return event.altKey || event.ctrlKey || event.metaKey;
}

/* Makes `node` the one within `group` at which Tab stops. */
function makeStop(group, node) {
    group.querySelectorAll('[tabindex="0"]').forEach((other) => other.setAttribute('tabindex', -1));
    node.setAttribute('tabindex', 0);
}

function controlsOf(row) {
    return [...row.querySelectorAll('a, button')];
}

function tableRow(attributes, ...cells) {
    const row = html('tr', { tabindex: -1, ...attributes }, cells);
    controlsOf(row).forEach((control) => control.setAttribute('tabindex', -1));
    return row;
}

function followRow(row) {
    const control = row.querySelector('.leads a') || controlsOf(row)[0];
    if (control) control.click();
}

function onRowKey(event) {
    const {
        key,
        target,
        currentTarget: { rows },
    } = event;
    const row = target.closest('tr');
    if (hasModifier(event)) return;
    if (ROW_STEPS.has(key)) {
        const next = rows[Math.max(0, Math.min(rows.length - 1, row.sectionRowIndex + ROW_STEPS.get(key)))];
        next.focus({ preventScroll: true });
        next.cells[0].scrollIntoView({ block: 'nearest' });
    } else if (key === 'ArrowLeft' || key === 'ArrowRight') {
        const stops = [row, ...controlsOf(row)];
        const next = stops[stops.indexOf(target) + (key === 'ArrowLeft' ? -1 : 1)];
        if (!next) return;
        next.focus();
    } else if (key === 'Enter' && target === row) {
        followRow(row);
    } else {
        return;
    }
    event.preventDefault();
}

/* For rows from tableRow(). `choose` is given one that is clicked beside its links. */
function tableBody(choose) {
    const body = html('tbody', {
        keydown: onRowKey,
        focusin: ({ target }) => makeStop(body, target.closest('tr')),
        click: ({ target }) => {
            if (!target.closest('a, button') && getSelection().isCollapsed) choose(target.closest('tr'));
        },
    });
    return body;
}
