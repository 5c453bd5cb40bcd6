# SPDX-License-Identifier: LGPL-2.1-or-later
"""Reads the traces that trrecord writes, as NumPy arrays.

    for batch in trfilter.open("trace.gz").batches():
        batch["address"], batch["length"], batch["kind"], batch["taken"], batch["thread"]
"""

from __future__ import annotations

import os

from ._errors import DamagedTrace, Error, ReportError, TraceWarning
from ._native import NO_PADDR, NONE, AccessKind, InsnKind, MarkType, Mode, StepKind
from ._trace import Trace

__all__ = ["NONE", "NO_PADDR", "AccessKind", "DamagedTrace", "Error", "InsnKind", "MarkType",
           "Mode", "ReportError", "StepKind", "Trace", "TraceWarning", "open"]


def open(source: str | bytes | os.PathLike[str] | int, *, partial: bool = False,
         max_memory: int | None = None) -> Trace:
    """Opens a path, or a descriptor that must stay open meanwhile.

    Damage raises DamagedTrace, unless `partial` asks for what precedes it. The library raises
    MemoryError rather than allocate more than `max_memory` bytes.
    """
    return Trace(source, partial=partial, max_memory=max_memory)
