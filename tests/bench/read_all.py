# SPDX-License-Identifier: LGPL-2.1-or-later
"""read_all.py TRACE: as read_all.c, through the Python package."""

import sys

import numpy as np

import trfilter

ninsns = ntaken = 0
for batch in trfilter.open(sys.argv[1]).batches():
    ninsns += len(batch)
    ntaken += np.count_nonzero(batch["taken"])
print(ninsns, ntaken)
