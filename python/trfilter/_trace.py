# SPDX-License-Identifier: LGPL-2.1-or-later
"""An open trace."""

from __future__ import annotations

import ctypes
import os
import warnings
import weakref
from collections import defaultdict
from functools import cached_property
from typing import Any, Iterator, Literal, Optional

import numpy as np
import numpy.typing as npt

from . import _native, _report
from ._errors import TraceWarning, call, exception_of, in_range
from ._native import NONE, library
from ._rows import Row, Rows, as_array, as_dict, as_dicts

ModeName = Optional[Literal["user", "kernel", "both"]]
Names = npt.NDArray[np.object_]

_MODES = {mode.name.lower(): mode for mode in _native.Mode}
_ROW_TYPES = {"insns": _native.tr_batch_insn, "accesses": _native.tr_batch_access,
              "marks": _native.tr_batch_mark, "steps": _native.tr_batch_step}
_BATCH_ROWS = 16384


class _Handle:
    """Frees what it points to once nothing uses it."""

    def __init__(self, pointer: int, free: Any, owner: _Handle | None = None) -> None:
        self._as_parameter_ = ctypes.c_void_p(pointer)
        # A finalizer's own hold on the owner keeps that alive, even in a cycle of garbage.
        finalizer: Any = weakref.finalize(self, lambda _: free(pointer), owner)
        finalizer.atexit = False  # a daemon thread may still be reading


class Trace:
    """See trfilter.open(). Rows are those of trfilter.h, and are numbered from 0."""

    def __init__(self, source: str | bytes | os.PathLike[str] | int, *, partial: bool = False,
                 max_memory: int | None = None) -> None:
        flags = _native.OPEN_PARTIAL if partial else 0
        limit = 0 if max_memory is None else max(in_range("max_memory", max_memory), 1)
        self._partial = partial
        self._source: str | int
        if isinstance(source, int):
            self._name = f"descriptor {source}"
            self._source = in_range("a descriptor", source, 2**31)
            pointer = call(self._name, library.tr_trace_open_fd, source, flags, limit)
        else:
            self._name = os.fsdecode(source)
            if "\0" in self._name:
                raise ValueError("embedded null byte")
            self._source = os.path.join(os.getcwd(), self._name)
            pointer = call(self._name, library.tr_trace_open, os.fsencode(source), flags, limit)
        self._handle: _Handle | None = _Handle(pointer, library.tr_trace_free)
        for text in self._warnings():
            warnings.warn(text, TraceWarning, stacklevel=3)

    def _warnings(self) -> Iterator[str]:
        damage = library.tr_trace_damage(self._open())
        if damage:
            yield f"{exception_of(damage.contents, self._name)}; only what precedes that is read"
        elif not self.ending["complete"] and "windows_done" not in self.metadata:
            reason = self.metadata.get("stopped", ["recording stopped early"])[-1]
            yield f"{self._name}: the trace is incomplete: {reason}"
        yield from (f"{self._name}: {text}" for text in self.metadata.get("warning", []))

    def _open(self) -> _Handle:
        if self._handle is None:
            raise ValueError(f"{self._name}: the trace is closed")
        return self._handle

    def close(self) -> None:
        """Frees the trace, as soon as no iterator is reading it."""
        self._handle = None

    def __enter__(self) -> Trace:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _table(self, name: str) -> Any:
        return getattr(library.tr_trace_tables(self._open()).contents, name)

    def _tally(self, name: str) -> Any:
        return getattr(library.tr_trace_tally(self._open()).contents, name)

    @cached_property
    def metadata(self) -> dict[str, list[str]]:
        """Each key's values, in order."""
        values = defaultdict(list)
        for item in as_dicts(self._table("metadata"), _native.tr_metadata):
            values[item["key"]].append(item["value"])
        return dict(values)

    @cached_property
    def ending(self) -> Row:
        return as_dict(library.tr_trace_ending(self._open()).contents)

    @cached_property
    def totals(self) -> Row:
        """Of all processes, and of both modes."""
        return as_dict(self._tally("totals").contents)

    @cached_property
    def processes(self) -> list[Row]:
        """Each with the `program` that it ran last."""
        programs = {row["process"]: row["program"]
                    for row in as_dicts(self._table("execs"), _native.tr_exec)}
        rows = as_dicts(self._table("processes"), _native.tr_process)
        return [{**row, "program": programs.get(number, "")} for number, row in enumerate(rows)]

    @cached_property
    def threads(self) -> list[Row]:
        """Each with the totals of its user code."""
        return [{**row, **totals}
                for row, totals in zip(as_dicts(self._table("threads"), _native.tr_thread),
                                       as_dicts(self._tally("user_threads"), _native.tr_totals))]

    @cached_property
    def modules(self) -> list[Row]:
        return as_dicts(self._table("modules"), _native.tr_module)

    @cached_property
    def symbols(self) -> list[Row]:
        return as_dicts(self._table("symbols"), _native.tr_symbol)

    @cached_property
    def causes(self) -> list[Row]:
        """The system calls and faults, which the `operand` of a step of kind KERNEL indexes."""
        return as_dicts(self._table("causes"), _native.tr_cause)

    @cached_property
    def insns(self) -> Rows:
        """The distinct instructions, which a batch's `insn` indexes."""
        return as_array(self._table("insns"), _native.tr_insn)

    @cached_property
    def executions(self) -> npt.NDArray[np.uint64]:
        """How often each row of `insns` ran, in all processes, from the stored counts."""
        lengths = as_array(self._table("blocks"), _native.tr_block)["length"]
        counts = as_array(self._tally("blocks"), _native.tr_block_count)["executions"]
        sums = np.zeros(len(self.insns), np.uint64)
        # The blocks' instructions lie end to end.
        np.add.at(sums, as_array(self._table("block_insns"), ctypes.c_uint32),
                  np.repeat(counts, lengths))
        return sums

    def _name_insn(self, number: int) -> str:
        address, module, symbol = self.insns[["vaddr", "module", "symbol"]][number].item()
        address = (address - (0 if module == NONE else self.modules[module]["bias"])) % 2**64
        if symbol != NONE:
            name, offset = self.symbols[symbol]["name"], address - self.symbols[symbol]["address"]
            return f"{name}+{offset:#x}" if offset else str(name)
        if module != NONE:
            return f"{os.path.basename(self.modules[module]['path'])}+{address:#x}"
        return f"{address:#x}"

    def insn_names(self, insns: npt.ArrayLike) -> Names:
        """Such as "main+0x1a", for each number of a row of `insns`."""
        distinct, places = np.unique(insns, return_inverse=True)
        names: Names = np.array([self._name_insn(number) for number in distinct], object)
        return names[places].reshape(np.shape(insns))

    @cached_property
    def _insns_by_address(self) -> dict[int, list[int]]:
        numbers = defaultdict(list)
        for number, address in enumerate(self.insns["vaddr"].tolist()):
            numbers[address].append(number)
        return dict(numbers)

    def names(self, addresses: npt.ArrayLike) -> Names:
        """The same for each address, or None if no logged instruction starts there.

        Where processes ran different code at one address, the names are joined by " or ".
        """
        distinct, places = np.unique(np.asarray(addresses, np.uint64), return_inverse=True)
        choices = ({self._name_insn(number) for number in self._insns_by_address.get(address, [])}
                   for address in distinct.tolist())
        names: Names = np.array([" or ".join(sorted(each)) or None for each in choices], object)
        return names[places].reshape(np.shape(addresses))

    def _cursor(self, skip: int, limit: int | None, process: int | None, mode: ModeName,
                flags: int = 0) -> _Handle:
        if mode is None:
            has_user_code = any(row["logged"] or row["unlogged"] for row in self.threads)
            mode = "user" if has_user_code or not self.totals["logged"] else "kernel"
        if mode not in _MODES:
            raise ValueError(f"mode must be user, kernel or both, not {mode!r}")
        trace = self._open()
        chosen = NONE if process is None else in_range("process", process, NONE)
        pointer = call(self._name, library.tr_cursor_new, trace, chosen, _MODES[mode], flags)
        cursor = _Handle(pointer, library.tr_cursor_free, trace)
        call(self._name, library.tr_cursor_seek, cursor, in_range("skip", skip),
             2**64 - 1 if limit is None else in_range("limit", limit))
        return cursor

    def _read(self, cursor: _Handle, *kinds: str) -> Iterator[list[Rows]]:
        """Each batch has arrays of its own, so the caller may keep them."""
        dtypes = [np.dtype(_ROW_TYPES[kind]) for kind in kinds]
        batch = _native.tr_batch()
        while True:
            arrays: list[Rows] = [np.empty(_BATCH_ROWS, dtype) for dtype in dtypes]
            for kind, array in zip(kinds, arrays):
                setattr(batch, kind, (array.ctypes.data, array.itemsize, len(array)))
            if not call(self._name, library.tr_cursor_read, cursor, batch, ctypes.sizeof(batch)):
                return
            counts: list[int] = [getattr(batch, kind).count for kind in kinds]
            yield [array[:count] for count, array in zip(counts, arrays)]

    def batches(self, *, skip: int = 0, limit: int | None = None, process: int | None = None,
                mode: ModeName = None) -> Iterator[Rows]:
        """The logged instructions, in order.

        `skip` and `limit` choose a window of each process, and count unlogged instructions too.
        `mode` is "user" by default, unless the trace has only a kernel's code.
        """
        return (rows for rows, in self._read(self._cursor(skip, limit, process, mode), "insns"))

    def accesses(self, *, skip: int = 0, limit: int | None = None, process: int | None = None,
                 mode: ModeName = None) -> Iterator[Rows]:
        """Their data accesses. The trace must have been recorded with --mem."""
        cursor = self._cursor(skip, limit, process, mode, _native.CURSOR_ACCESSES)
        return (rows for rows, in self._read(cursor, "accesses"))

    def batches_with_accesses(self, *, skip: int = 0, limit: int | None = None,
                              process: int | None = None,
                              mode: ModeName = None) -> Iterator[tuple[Rows, Rows]]:
        """Both together. Each instruction made the next `naccesses` of the second array."""
        cursor = self._cursor(skip, limit, process, mode, _native.CURSOR_ACCESSES)
        return ((insns, accesses) for insns, accesses in self._read(cursor, "insns", "accesses"))

    def steps(self, *, skip: int = 0, limit: int | None = None, process: int | None = None,
              mode: ModeName = None) -> Iterator[Rows]:
        """Blocks, gaps of unlogged code, and changes to the call stack."""
        return (rows for rows, in self._read(self._cursor(skip, limit, process, mode), "steps"))

    def marks(self, *, skip: int = 0, limit: int | None = None, process: int | None = None,
              mode: ModeName = None) -> Iterator[Row]:
        """Each mark that ran, with its `type` and `name`, and its `value` or `text`."""
        cursor = self._cursor(skip, limit, process, mode)
        table = as_dicts(self._table("marks"), _native.tr_mark)
        rows = (_native.tr_batch_mark * _native.MIN_CAPACITY)()
        batch = _native.tr_batch(marks=(ctypes.addressof(rows), ctypes.sizeof(rows[0]), len(rows)))
        while call(self._name, library.tr_cursor_read, cursor, batch, ctypes.sizeof(batch)):
            for row in map(as_dict, rows[:batch.marks.count]):
                mark = table[row["mark"]]
                if mark["type"] in (_native.MarkType.VALUE, _native.MarkType.PROBE):
                    row["value"] = ctypes.c_int64(row["value"]).value
                yield {**row, "type": mark["type"], "name": mark["name"]}

    def report(self, name: str | None = None, **options: Any) -> list[Row]:
        """The rows of `trfilter --report NAME --format json`, for pandas.DataFrame().

        `cache_by="total"` is `--cache-by total`, and `from_` is `--from`. True gives a flag, and a
        list repeats the option. What trfilter says on standard error becomes a TraceWarning.
        """
        self._open()
        return _report.run(self._source, {"report": name, "partial": self._partial, **options})
