# SPDX-License-Identifier: LGPL-2.1-or-later
"""reuse.py TRACE PLOT: plots the reuse distances of the data of a trace's first process.

A reference's distance is how many other cache lines were used since its own last was. It hits in a
fully associative LRU cache of more lines than that.
"""

import itertools
import sys
from bisect import bisect_left
from collections import Counter
from typing import Iterator

from matplotlib.figure import Figure

import trfilter

LINE_NBYTES = 64
FIRST_USE = 99  # bits: further than any reuse


def references(trace: trfilter.Trace) -> Iterator[range]:
    """The lines of each. The accesses of a REP take turns, once for each iteration."""
    for insns, accesses in trace.batches_with_accesses(process=0):
        rows = accesses[["address", "size", "count", "descends", "kind"]].tolist()
        ends = insns["naccesses"][insns["naccesses"] > 0].cumsum().tolist()
        for first, end in zip([0] + ends, ends):
            for iteration in range(rows[first][2]):
                for start, size, _, descends, kind in rows[first:end]:
                    low = start + iteration * (-size if descends else size)
                    if kind != trfilter.AccessKind.PREFETCH:
                        yield range(low // LINE_NBYTES, (low + size - 1) // LINE_NBYTES + 1)


def count_distances(trace: trfilter.Trace) -> tuple[int, Counter[int]]:
    """How many lines there are, and how many references have a distance of each number of bits."""
    last_use: dict[int, int] = {}
    times: list[int] = []  # of each line's last use, in order
    counts: Counter[int] = Counter()
    clock = itertools.count()
    for lines in references(trace):
        nbits = 0
        for line in lines:
            if line in last_use:
                place = bisect_left(times, last_use[line])
                del times[place]
                nbits = max(nbits, (len(times) - place).bit_length())
            else:
                nbits = FIRST_USE
            last_use[line] = next(clock)
            times.append(last_use[line])
        counts[nbits] += 1
    return len(times), counts


def main(trace_path: str, plot_path: str) -> None:
    nlines, counts = count_distances(trfilter.open(trace_path))
    print(f"{nlines} lines")
    for nbits in (6, 9, 12):
        misses = sum(count for bits, count in counts.items() if bits > nbits)
        print(f"{misses} misses in {LINE_NBYTES << nbits >> 10} KiB")

    del counts[FIRST_USE]
    figure = Figure(figsize=(7, 3), layout="tight")
    axes = figure.subplots()
    widths = range(max(counts, default=0) + 1)
    axes.bar([str(2**bits) for bits in widths], [counts[bits] for bits in widths], log=True)
    axes.set(xlabel="reuse distance below, in lines", ylabel="references")
    figure.savefig(plot_path)


if __name__ == "__main__":
    main(*sys.argv[1:])
