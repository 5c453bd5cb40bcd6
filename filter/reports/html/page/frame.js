/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The page's frame, which stays while views come and go, and its keys. */

const TABS = new Map([
    ['overview', overviewTab],
    ['suite', suiteTab],
    ['code', codeTab],
    ['source', sourceTab],
    ['tables', tablesTab],
    ['run', runTab],
]);

/* Two folders have no one trace to show. */
function tabNames() {
    return [...TABS.keys()].filter((name) => (name === 'suite' ? isSuite() : name === 'overview' || page.sides.length));
}

function measureMenu(changed) {
    const options = page.measures.map(({ key, title }) => html('option', { value: key }, title));
    const change = ({ target }) => {
        advance('measure', target.value);
        changed();
    };
    return html('select', { 'aria-label': 'Measure', change, hidden: options.length > 1 ? null : '' }, options);
}

/* Those of the run may change what its counts mean, so they are never folded away. */
function warnings() {
    const notes = page.sides.flatMap((side) =>
        side.notes.map((note) => html('p', { class: 'warning' }, roleOf(side), note)),
    );
    return html(
        'aside',
        {},
        (page.diff || page.sides[0].summary).warnings.map((text) => html('p', { class: 'warning' }, text)),
        notes.length > 1
            ? html('details', {}, html('summary', {}, `${notes.length} warnings about the code that is shown`), notes)
            : notes,
    );
}

function searchBox(main) {
    const input = ({ target }) => {
        if (view.parts[0] !== 'search') return go(searchHref(target.value));
        remember('q', target.value);
        return show(main, searchResults(target.value));
    };
    return html('input', {
        type: 'search',
        placeholder: 'Search  /',
        'aria-label': 'Search',
        input,
        keydown: (event) => enterResults(event, main),
    });
}

function contentOfView() {
    const [name, ...parts] = view.parts;
    if (name === 'search') return searchResults(setting('q'));
    return tabNames().includes(name)
        ? TABS.get(name)(parts)
        : unknownAddress(`There is no tab named ${name}.`, view.parts.join(' '));
}

/* The keyboard stays in a list that it was in, and else goes to what the view is about. */
function moveFocus(main, wasInList) {
    const selectors = [wasInList && 'nav [aria-current]', 'tr.selected', '.listing [tabindex="0"]', '[tabindex="0"]'];
    const target = selectors
        .filter(Boolean)
        .map((selector) => main.querySelector(selector))
        .find(Boolean);
    const isQuiet = target && target.closest('.listing') && !target.matches('.selected');
    (target && !isQuiet ? target : main.querySelector('.picker > section') || main).focus({ preventScroll: true });
}

/* Another tab's link leads to where the user left it. */
function updateTabs(tabs) {
    tabNames().forEach((name, i) => {
        const latest = (name !== view.parts[0] && latestViews.get(name)) || { parts: [name], settings: [] };
        const settings = [...latest.settings].filter(([key]) => key !== 'measure');
        tabs[i].setAttribute('href', hrefOf(latest.parts, settings));
        if (name === view.parts[0]) tabs[i].setAttribute('aria-current', 'page');
        else tabs[i].removeAttribute('aria-current');
    });
}

function onPageKey(event, search, tabs) {
    const isTyping = event.target.matches('input');
    if (hasModifier(event)) return;
    if (isTyping && event.key === 'Escape' && !event.target.value) event.target.blur();
    if (isTyping || !(event.key === '/' || tabs[event.key - 1])) return;
    event.preventDefault();
    if (event.key === '/') search.select();
    else go(tabs[event.key - 1].hash);
}

function openPage() {
    let measure = '';
    loadPage(measure);
    const summary = page.diff ? page.diff.new : page.sides[0].summary;
    const title = [...new Set([page.diff && page.diff.old, summary].filter(Boolean).map(commandOf))].join(' → ');
    const menu = measureMenu(draw);
    const main = html('main', { tabindex: -1 });
    const search = searchBox(main);
    const tabs = tabNames().map((name) => link(hrefOf([name]), name));
    const header = html(
        'header',
        {},
        html('b', {}, 'trfilter'),
        html('h1', { title }, title, html('small', {}, (summary.selection || []).join(' '))),
        menu,
        search,
        html('nav', { class: 'tabs' }, tabs),
    );
    document.body.append(html('div', { id: 'page' }, header, warnings(), main));
    document.addEventListener('keydown', (event) => onPageKey(event, search, tabs));
    followHistory(draw);

    function draw() {
        if (measure !== setting('measure')) loadPage((measure = setting('measure')));
        menu.value = page.measure.key;
        const focus = document.activeElement;
        const isFirst = !main.firstChild;
        const staysInTab = tabs.some((tab) => tab.matches('[aria-current]') && tab.textContent === view.parts[0]);
        const wasInList = staysInTab && Boolean(focus.closest('main nav'));
        const isSearch = view.parts[0] === 'search';
        document.title = [view.parts[1], title, 'trfilter'].filter(Boolean).join(' · ');
        if (search.value !== setting('q')) search.value = setting('q');
        updateTabs(tabs);
        show(main, contentOfView());
        window.scrollTo(0, 0);
        const staysInHeader = header.contains(focus) && (focus !== search || isSearch);
        if (!isFirst && !staysInHeader) moveFocus(main, wasInList);
    }
}

openPage();
