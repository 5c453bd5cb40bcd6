/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The address after # is a tab, what to show in it, and settings such as filters. A view is one
 * entry of the browser's history. It also keeps what an address should not: scrolling and focus.
 */

/* Browsers refuse to rewrite the address as often as a held key would. */
const REWRITE_DELAY_MS = 150;
/* These settings go along to the next view of the same tab. */
const LASTING_SETTINGS = /^(list\.|pane$)/;

let view = null;
let pendingRewrite = 0;
const views = new Map();
const latestViews = new Map(); /* by tab */

function hrefOf(parts, settings = {}) {
    const query = String(new URLSearchParams(settings));
    return `#${parts.map(encodeURIComponent).join('/')}${query && '?'}${query}`;
}

function decodePart(part) {
    try {
        return decodeURIComponent(part);
    } catch (error) {
        return part; /* typed by hand, as operator% may be */
    }
}

function addView(parts, settings) {
    const added = { id: Math.random(), parts, settings, unfolded: new Set() };
    views.set(added.id, added);
    return added;
}

function viewOfAddress() {
    const [, path, query] = location.hash.match(/^#?([^?]*)(.*)$/s);
    const parts = (path.replace(/\/+$/, '') || 'overview').split('/').map(decodePart);
    const settings = new URLSearchParams(query);
    for (const [name, value] of latestViews.has(parts[0]) ? latestViews.get(parts[0]).settings : []) {
        if (LASTING_SETTINGS.test(name) && !settings.has(name)) settings.set(name, value);
    }
    if (view && setting('measure') && !settings.has('measure')) settings.set('measure', setting('measure'));
    return addView(parts, settings);
}

function setting(name) {
    return view.settings.get(name) || '';
}

function writeAddress(method) {
    clearTimeout(pendingRewrite);
    history[method](view.id, '', hrefOf(view.parts, view.settings));
}

/* Changes a setting of this view. Nothing is drawn. */
function remember(name, value) {
    if (value) view.settings.set(name, value);
    else view.settings.delete(name);
    clearTimeout(pendingRewrite);
    pendingRewrite = setTimeout(() => history.state === view.id && writeAddress('replaceState'), REWRITE_DELAY_MS);
}

/* The same view is always drawn alike, so an element can be found again by its position. */
function keepPlace() {
    view.focus = [];
    for (let node = document.activeElement; node && node !== document.body; node = node.parentNode)
        view.focus.unshift([...node.parentNode.children].indexOf(node));
    view.scrolling = scrollingBoxes().map((box) => [box.scrollLeft, box.scrollTop]);
}

function scrollingBoxes() {
    return [document.documentElement, ...document.querySelectorAll('.scrolls')];
}

function restorePlace() {
    const focus = view.focus.reduce((node, index) => node && node.children[index], document.body);
    if (focus) focus.focus({ preventScroll: true });
    scrollingBoxes().forEach((box, i) => box.scrollTo(...(view.scrolling[i] || [0, 0])));
}

/* As remember(), but as a step that Back undoes. */
function advance(name, value) {
    keepPlace();
    const { unfolded } = view;
    view = addView(view.parts, new URLSearchParams(view.settings));
    view.unfolded = new Set(unfolded);
    latestViews.set(view.parts[0], view);
    remember(name, value);
    writeAddress('pushState');
}

function go(href) {
    location.hash = href;
}

/* `draw` is called for each view that is entered. */
function followHistory(draw) {
    const arrive = () => {
        if (view && view.id === history.state) return;
        if (view) keepPlace();
        view = views.get(history.state) || viewOfAddress();
        latestViews.set(view.parts[0], view);
        writeAddress('replaceState');
        draw();
        if (view.focus) restorePlace();
    };
    history.scrollRestoration = 'manual';
    window.addEventListener('popstate', arrive);
    arrive();
}

/* Buttons that set a setting. A choice is [value, text], and `chosen` is the value in force. */
function choices(name, options, chosen, changed) {
    const buttons = options.map(([value, text]) =>
        html(
            'button',
            {
                'aria-pressed': value === chosen,
                click: (event) => {
                    buttons.forEach((button) => button.setAttribute('aria-pressed', button === event.currentTarget));
                    remember(name, value);
                    changed(value);
                },
            },
            text,
        ),
    );
    return html('span', { class: 'pills' }, buttons);
}
