# SPDX-License-Identifier: LGPL-2.1-or-later
"""as_text.py TRACE MODE SKIP LIMIT: `--export text`, less the disassembly and the fetch."""

import sys

import trfilter

path, mode, skip, limit = sys.argv[1:]
trace = trfilter.open(path)
for insns, accesses in trace.batches_with_accesses(mode=mode, skip=int(skip), limit=int(limit)):
    left = iter(accesses[["kind", "address", "size", "count", "descends"]].tolist())
    for number, thread, address, naccesses in insns[["number", "thread", "address",
                                                     "naccesses"]].tolist():
        words = [str(number), str(thread + 1), hex(address)]
        for _ in range(naccesses):
            kind, start, size, count, descends = next(left)
            repeats = f" x{-count if descends else count}" if count > 1 else ""
            words.append(f"{'prwm'[kind]} {start:#x} {size}{repeats}")
        print(*words, sep="\t")
