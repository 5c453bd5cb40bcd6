/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The Code and Source tabs: a list to pick from, and what each side has of the pick. */

/* An entry is { parts, name, part, whole }. Those of one link are one, with the largest share. */
function picker(entries, chosenParts, panels) {
    const merged = new Map();
    for (const entry of entries.sort((a, b) => b.part / b.whole - a.part / a.whole)) {
        if (!merged.has(`${entry.parts}`)) merged.set(`${entry.parts}`, entry);
    }
    const list = [...merged.values()];
    const parts = chosenParts.length > 1 || !list.length ? chosenParts : list[0].parts;
    return html(
        'div',
        { class: 'picker' },
        html(
            'nav',
            {},
            list.map((entry) =>
                fill(
                    link(
                        entry.parts,
                        shareBar(entry.part, entry.whole),
                        html('span', {}, shortName(entry.name)),
                    ),
                    {
                        title: entry.name,
                        'aria-current': entry.parts.every((part, i) => part === parts[i])
                            ? 'true'
                            : null,
                    },
                    [],
                ),
            ),
        ),
        html('div', { class: 'picked' }, panels(parts)),
    );
}

function neighbours(side, number) {
    return html(
        'div',
        { class: 'columns' },
        html(
            'div',
            {},
            html('h3', {}, 'Callers'),
            callsTable(
                side,
                side.calls.filter((call) => call[1] === number),
                ['caller'],
                8,
            ),
        ),
        html(
            'div',
            {},
            html('h3', {}, 'Callees'),
            callsTable(
                side,
                side.calls.filter((call) => call[0] === number),
                ['callee'],
                8,
            ),
        ),
    );
}

function listingAndGraph(listing) {
    const box = instructionListing(listing.rows);
    const select = (address) => {
        box.querySelectorAll('.selected').forEach((row) => row.classList.remove('selected'));
        const row = box.querySelector(`.ran[data-address="${address}"]`);
        row.classList.add('selected');
        reveal(box, row);
    };
    return html(
        'div',
        { class: 'columns' },
        html('div', {}, box),
        listing.graph && html('div', {}, controlFlowGraph(listing, select)),
    );
}

function functionPanel(side, number) {
    const { name, module, self, inclusive, calls } = side.functions[number];
    const listing = side.listings.find((each) => each.function === number);
    const absence =
        module === null && name === '(unlogged)'
            ? 'trrecord --range all logs this code.'
            : 'Only the costliest functions are listed here; trfilter --annotate lists any.';
    return section(
        [roleOf(side), html('code', {}, codeName(name)), module && html('small', {}, module)],
        html(
            'p',
            { class: 'facts' },
            html('b', {}, grouped(self)),
            ` instructions (${share(self, side.summary.total)}) · `,
            html('b', {}, grouped(inclusive)),
            ' with callees · ',
            html('b', {}, grouped(calls)),
            calls === 1 ? ' call' : ' calls',
        ),
        listing ? listingAndGraph(listing) : hint(absence),
        neighbours(side, number),
    );
}

/* The two sides of a comparison may be programs with different names. */
function functionPanels(side, name, module) {
    const named = [...side.functions.keys()].filter(
        (number) => side.functions[number] && side.functions[number].name === name,
    );
    const inModule = named.filter((number) => side.functions[number].module === module);
    return named.length
        ? (inModule.length ? inModule : named).map((number) => functionPanel(side, number))
        : section(
              [roleOf(side), html('code', {}, codeName(name))],
              hint('No function of this name ran.'),
          );
}

function codeTab({ sides }, chosen) {
    const entries = sides.flatMap((side) =>
        side.listings.map((listing) => {
            const { name, module, self } = side.functions[listing.function];
            const parts = module && sides.length === 1 ? ['code', name, module] : ['code', name];
            return { parts, name, part: self, whole: side.summary.total };
        }),
    );
    return picker(entries, chosen, ([, name, module]) =>
        name === undefined
            ? hint('No logged code ran.')
            : html(
                  'div',
                  { class: sides.length > 1 ? 'columns' : null },
                  sides.map((side) => html('div', {}, functionPanels(side, name, module))),
              ),
    );
}

function sourceTab({ sides }, chosen) {
    const entries = sides.flatMap((side) =>
        side.sources.map(({ path, instructions }) => ({
            parts: ['source', path],
            name: path.split('/').pop(),
            part: instructions,
            whole: side.summary.total,
        })),
    );
    if (!entries.length)
        return section(
            'Source',
            hint('This needs the recorded build, made with -g, and its source files.'),
        );
    return picker(entries, chosen, ([, path]) =>
        html(
            'div',
            { class: 'columns' },
            sides.map((side) =>
                side.sources
                    .filter((source) => source.path === path)
                    .map((source) =>
                        section([roleOf(side), html('code', {}, path)], sourceListing(source)),
                    ),
            ),
        ),
    );
}
