/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Elements are made here and nowhere else, and strings only ever become text nodes. */

function fill(node, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) {
        if (typeof value === 'function') node.addEventListener(name, value);
        else if (value !== null) node.setAttribute(name, value);
    }
    for (const child of children.flat(Infinity)) {
        if (child !== null && child !== undefined && child !== false) node.append(child);
    }
    return node;
}

function html(name, attributes = {}, ...children) {
    return fill(document.createElement(name), attributes, children);
}

function svg(name, attributes = {}, ...children) {
    return fill(document.createElementNS('http://www.w3.org/2000/svg', name), attributes, children);
}

function replace(node, ...children) {
    node.textContent = '';
    return fill(node, {}, children);
}

const awaitingLayout = [];

/* For what must measure elements that are still being made. show() runs it. */
function whenShown(action) {
    awaitingLayout.push(action);
}

function show(node, ...children) {
    replace(node, children);
    awaitingLayout.splice(0).forEach((action) => action());
}

/* Scrolls the box that holds `node`, and not the page, unless it is in sight already. */
function reveal(node) {
    const box = node.closest('.scrolls');
    const [inner, outer] = [node, box].map((each) => each.getBoundingClientRect());
    const headings = box.querySelector('thead');
    if (inner.top < outer.top + (headings ? headings.offsetHeight : 0) || inner.bottom > outer.top + box.clientHeight)
        box.scrollTop += inner.top - outer.top - box.clientHeight / 3;
}

const grouped = new Intl.NumberFormat('en-US', { maximumFractionDigits: 1 }).format;

function counted(number, noun) {
    return `${grouped(number)} ${noun}${number === 1 ? '' : 's'}`;
}

/* 0% and 100% are kept for none and all. */
function share(part, whole) {
    const percent = whole ? (100 * part) / whole : 0;
    if (part > 0 && percent < 0.1) return '<0.1%';
    return `${(part < whole ? Math.min(percent, 99.9) : percent).toFixed(1)}%`;
}

function shareBar(part, whole) {
    const width = whole ? Math.min(100, (100 * part) / whole) : 0;
    return html('span', { class: 'bar', style: `--width:${width}%` }, share(part, whole));
}

/* Red for more and green for less, unless that would mislead. */
function signed(number, isNeutral = false, text = grouped(number)) {
    const direction = number > 0 ? 'more' : 'less';
    return html('span', { class: number && !isNeutral ? direction : 'same' }, number > 0 ? '+' : '', text);
}

function signedPercent(percent, isNeutral) {
    if (percent === null) return '';
    const digits = { minimumFractionDigits: 2, maximumFractionDigits: 2 };
    return signed(percent, isNeutral, `${percent.toLocaleString('en-US', digits)}%`);
}

/* The square root keeps what is merely warm visible beside the hottest. */
function heat(count, hottest) {
    return `--heat:${hottest ? Math.sqrt(count / hottest).toFixed(3) : 0}`;
}

function largest(items, measure) {
    return items.reduce((most, item) => Math.max(most, measure(item)), 0);
}

/* The first of those that measure most, or undefined. */
function foremost(items, measure) {
    const most = largest(items, measure);
    return items.find((item) => measure(item) === most);
}

function sum(items, measure) {
    return items.reduce((total, item) => total + measure(item), 0);
}

function last(items) {
    return items[items.length - 1];
}

function getOrAdd(map, key, make) {
    if (!map.has(key)) map.set(key, make());
    return map.get(key);
}

function section(title, ...children) {
    return html('section', {}, html('h2', {}, title), children);
}

function hint(...children) {
    return html('p', { class: 'hint' }, children);
}

function tag(text, kind = '') {
    return html('span', { class: `tag ${kind}` }, text);
}

/* With no `href`, just the children. */
function link(href, ...children) {
    return href ? html('a', { href }, children) : children;
}

function roleOf(side) {
    return side.role && html('span', { class: `role ${side.role}` }, side.role);
}

/* From a whole name to its short one, for those that have one. */
const shortNames = new Map();

function stemAndOffset(name) {
    return name.match(/^(.*?)(\+0x[0-9a-f]+|)$/s).slice(1);
}

function shortName(name) {
    const [stem, offset] = stemAndOffset(name);
    return shortNames.has(stem) ? shortNames.get(stem) + offset : name;
}

/* The pointer shows all of a name that is shortened. */
function codeName(name) {
    return name && shortName(name) !== name ? html('span', { title: name }, shortName(name)) : name;
}
