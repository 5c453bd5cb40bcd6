# SPDX-License-Identifier: LGPL-2.1-or-later
"""reuse.py TRACE PLOT: plots the reuse distances of the data of a trace's first process.

A reference's distance is how many other cache lines were used since its own last was. It hits in a
fully associative LRU cache of more lines than that.
"""

import sys
from bisect import bisect_left
from collections import Counter
from typing import Iterator

from matplotlib.figure import Figure

import trfilter

LINE_NBYTES = 64


def lines_of(trace: trfilter.Trace) -> Iterator[int]:
    """Each line of each reference. The accesses of a REP take turns, once for each iteration."""
    for insns, accesses in trace.batches_with_accesses(process=0):
        rows = accesses[["address", "size", "count", "descends"]].tolist()
        ends = insns["naccesses"][insns["naccesses"] > 0].cumsum().tolist()
        for first, end in zip([0] + ends, ends):
            for iteration in range(rows[first][2]):
                for start, size, _, descends in rows[first:end]:
                    address = start + iteration * (-size if descends else size)
                    yield from range(address // LINE_NBYTES, (address + size - 1) // LINE_NBYTES + 1)


def count_distances(lines: Iterator[int]) -> tuple[int, Counter[int]]:
    """How many lines there are, and how many reuses have a distance of each number of bits."""
    last_use: dict[int, int] = {}
    times: list[int] = []  # of each line's last use, in order
    counts: Counter[int] = Counter()
    for now, line in enumerate(lines):
        if line in last_use:
            place = bisect_left(times, last_use[line])
            del times[place]
            counts[(len(times) - place).bit_length()] += 1
        times.append(now)
        last_use[line] = now
    return len(times), counts


def main(trace_path: str, plot_path: str) -> None:
    nlines, counts = count_distances(lines_of(trfilter.open(trace_path)))
    print(f"{nlines} lines")
    for nbits in (6, 9, 12):
        misses = nlines + sum(count for bits, count in counts.items() if bits > nbits)
        print(f"{misses} misses in {LINE_NBYTES << nbits >> 10} KiB")

    figure = Figure(figsize=(7, 3), layout="tight")
    axes = figure.subplots()
    widths = range(max(counts, default=0) + 1)
    axes.bar([str(2**bits) for bits in widths], [counts[bits] for bits in widths], log=True)
    axes.set(xlabel="reuse distance below, in lines", ylabel="references")
    figure.savefig(plot_path)


if __name__ == "__main__":
    main(*sys.argv[1:])
