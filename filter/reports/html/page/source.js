/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Source text with counts: a whole file in the Source tab, or one function's lines beside its code. */

/* So many lines before and after one that ran are never folded. */
const FILE_CONTEXT = 12;
const FUNCTION_CONTEXT = 3;

function sourceRow({ pair, counts, insns, executions, branches }, hottest) {
    const { number, text } = newest(pair);
    const busiest = busiestOf(insns);
    return tableRow(
        { ...heatOfRow(pair, counts, hottest), 'data-line': number },
        countCells(counts),
        executions !== null && html('td', { class: 'number' }, executions !== undefined && grouped(executions)),
        html('td', { class: 'number place' }, link(busiest && instructionHref(busiest), number)),
        html('td', { class: 'instruction' }, text, branches[1] > 0 && takenNote(...branches)),
    );
}

/* A line is { pair, counts, insns, executions, branches }. Its `executions` is null for no column. */
function sourceItems(lines, context, hottest, ncolumns) {
    const isNear = lines.map(() => false);
    lines.forEach(
        ({ counts }, i) => counts.some(Boolean) && isNear.fill(true, Math.max(0, i - context), i + context + 1),
    );
    return lines.flatMap((line, i) => [
        {
            line,
            isLine: true,
            idle: !isNear[i] && 'more lines',
            weight: weightOf(zeroIfAbsent(line.counts)),
            draw: () => sourceRow(line, hottest),
        },
        ...calleeItems(line.insns, ncolumns, { line }),
    ]);
}

function hottestLine(lines) {
    return largest(lines, ({ counts }) => weightOf(zeroIfAbsent(counts)));
}

/* With only this function's instructions counted. */
function linesOfFunction(file, byLine, absent) {
    return linesOf(file)
        .filter((pair) => file.isWhole || byLine.has(pair))
        .map((pair) => {
            const insns = byLine.get(pair) || [];
            const branches = insns.filter(({ more, member }) => 'taken' in more && member.side === last(page.sides));
            const counts = page.sides.map((side) => {
                const own = insns.filter(({ member }) => member.side === side);
                return own.length
                    ? sum(own, ({ cost }) => cost)
                    : insns.length && absent[side.index] === null
                      ? null
                      : undefined;
            });
            return {
                pair,
                counts,
                insns,
                executions: null,
                branches: [sum(branches, ({ more }) => more.taken), sum(branches, ({ count }) => count)],
            };
        });
}

function fileHeading(file, ncolumns) {
    const text = html('span', { title: file.path }, file.name);
    return remarkRow(
        'label',
        ncolumns,
        link(file.isWhole && sourceHref(file), text),
        !file.members.some((member) => member && (member.lines || Object.values(member.quotes).some(Boolean))) &&
            tag('not found; see --source-dir'),
    );
}

/* `picked` is given the instructions of a line that the user chooses. */
function sourcePane(fn, picked) {
    const insns = pairedInstructions(fn)
        .flat()
        .filter((insn) => insn && insn.source);
    if (!insns.length)
        return { content: hint('This code has no source lines. They need the recorded build, made with -g.') };
    const byLine = groupByLine(insns);
    const files = [...new Set(insns.map(({ source }) => source.file))].map((file) => ({
        file,
        lines: linesOfFunction(file, byLine, absentCounts(fn)),
    }));
    const headings = [...countHeadings(costHeading()), 'line', 'source'];
    const hottest = largest(files, ({ lines }) => hottestLine(lines));
    const items = files.flatMap(({ file, lines }) => [
        { isRemark: true, draw: () => fileHeading(file, headings.length) },
        ...sourceItems(lines, FUNCTION_CONTEXT, hottest, headings.length),
    ]);
    const { box, select } = codeBox('source', headings, items, ({ line }) => line && picked(line.insns));
    return {
        content: box,
        follow: (pair) => select(({ isLine, line }) => isLine && line.insns.includes(newest(pair))),
    };
}

/* By side: a line's cost, undefined if it has no code, or null if that is not known. */
function countsOfLine(file, pair) {
    return pair.map((line, index) => {
        if (file.cost[index] === null) return newest(pair).row ? null : undefined;
        return line && line.row ? line.row[1] : undefined;
    });
}

function fileListing(file) {
    const byLine = groupByLine(allInstructions().filter(({ source }) => source && source.file === file));
    const lines = linesOf(file).map((pair) => {
        const [, , executions, taken = 0, notTaken = 0] = newest(pair).row || [];
        return {
            pair,
            counts: countsOfLine(file, pair),
            insns: byLine.get(pair) || [],
            executions: isComparison() ? null : executions,
            branches: [taken, taken + notTaken],
        };
    });
    const headings = [...countHeadings(costHeading()), ...(isComparison() ? [] : ['executions']), 'line', 'source'];
    const items = sourceItems(lines, FILE_CONTEXT, hottestLine(lines), headings.length);
    const picked = ({ line: { pair } }) => remember('line', sideMark(pair) + newest(pair).number);
    const { box, select } = codeBox('file', headings, items, picked);
    const chosen = findPair(linesOf(file), 'number', setting('line'));
    if (chosen) whenShown(() => select(({ isLine, line }) => isLine && line.pair === chosen));
    return [!chosen && setting('line') !== '' && notice(`The file has no line ${setting('line')}.`), box];
}

function wholeFiles() {
    return rankedBy(
        'cost',
        page.files.filter((file) => file.isWhole),
    );
}

function fileColumn(key) {
    return {
        key: 'file',
        value: (file) => file.path,
        draw: (path, file) => link(sourceHref(file), html('span', { title: path }, file[key])),
    };
}

function filesTable() {
    return {
        columns: [...figureColumns('cost', costHeading(), { shares: true, percent: true }), fileColumn('path')],
        rows: wholeFiles(),
    };
}

function sourceTab(parts) {
    const files = wholeFiles();
    const path = parts.join('/');
    const file = path
        ? foremost(
              files.filter((each) => commonTail(each.path, path) > 0),
              (each) => commonTail(each.path, path),
          )
        : files[0];
    if (!file && path) return unknownAddress(`The page has no source file named ${path}.`, baseName(path));
    if (!file) return section('Source', hint('This needs the recorded build, made with -g, and its source files.'));
    const paths = [...new Set(file.members.filter(Boolean).map((member) => member.path))];
    return picker(
        { columns: [listColumn('cost', 'self'), fileColumn('name')], rows: files, current: file },
        html('h2', {}, html('code', {}, paths.join(' → '))),
        html('p', { class: 'facts' }, fact(file.cost, page.measure.unit, true)),
        fileListing(file),
    );
}
