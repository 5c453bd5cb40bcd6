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

function html(tag, attributes = {}, ...children) {
    return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
    return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

function replace(node, ...children) {
    node.textContent = '';
    return fill(node, {}, children);
}

const grouped = new Intl.NumberFormat('en-US').format;

/* 0% and 100% are kept for none and all. */
function share(part, whole) {
    const percent = whole ? (100 * part) / whole : 0;
    if (part > 0 && percent < 0.1) return '<0.1%';
    return `${(part < whole ? Math.min(percent, 99.9) : percent).toFixed(1)}%`;
}

function signed(number, text = grouped(number)) {
    const direction = number > 0 ? 'more' : 'less';
    return html('span', { class: number ? direction : null }, number > 0 ? '+' : '', text);
}

function signedPercent(percent) {
    return percent === null
        ? ''
        : signed(
              percent,
              `${percent.toLocaleString('en-US', { minimumFractionDigits: 2, maximumFractionDigits: 2 })}%`,
          );
}

/* The square root keeps what is merely warm visible beside the hottest. */
function heat(count, hottest) {
    return `--heat:${hottest ? Math.sqrt(count / hottest).toFixed(3) : 0}`;
}

function largest(items, measure) {
    return items.reduce((most, item) => Math.max(most, measure(item)), 0);
}

function section(title, ...children) {
    return html('section', {}, html('h2', {}, title), children);
}

function hint(text) {
    return html('p', { class: 'hint' }, text);
}

/* The address after # is a tab and what to show in it. */
function link(parts, ...children) {
    return html('a', { href: `#${parts.map(encodeURIComponent).join('/')}` }, children);
}

function roleOf(side) {
    return side.role && html('span', { class: `role ${side.role}` }, side.role);
}

/* From a whole name to its short one, for those that have one. */
const shortNames = new Map();

function shortName(name) {
    const [, stem, offset] = name.match(/^(.*?)(\+0x[0-9a-f]+|)$/s);
    return shortNames.has(stem) ? shortNames.get(stem) + offset : name;
}

/* The pointer shows all of a name that is shortened. */
function codeName(name) {
    return name && shortName(name) !== name ? html('span', { title: name }, shortName(name)) : name;
}

function functionLink(name, module) {
    return link(module ? ['code', name, module] : ['code', name], codeName(name));
}
