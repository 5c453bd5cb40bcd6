/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The working set over time: a bar for each interval. Code and data each have their own scale. */

function phaseBars(phases, kind) {
    const peak = largest(phases, (phase) => phase[kind]);
    const bar = (phase) =>
        html('div', {
            title: `${grouped(phase[kind])} bytes from instruction ${grouped(phase.at)}`,
            style: `--height:${peak ? (100 * phase[kind]) / peak : 0}%`,
        });
    return [
        hint(`${kind}: up to ${grouped(peak)} bytes`),
        html('div', { class: `phases of-${kind}` }, phases.map(bar)),
    ];
}

function phasePlot({ phases }) {
    if (!phases.length) return hint('No instructions are selected.');
    return [
        phaseBars(phases, 'code'),
        phases[0].data === null ? hint('Record with --mem to see data too.') : phaseBars(phases, 'data'),
        html(
            'div',
            { class: 'hint axis' },
            [
                `instruction ${grouped(phases[0].at)}`,
                `A bar is the 64-byte lines that ${grouped(phases[0].length)} instructions touched`,
                grouped(last(phases).at),
            ].map((text) => html('span', {}, text)),
        ),
    ];
}
