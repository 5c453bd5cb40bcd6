# SPDX-License-Identifier: LGPL-2.1-or-later
"""trfilter.h, for ctypes. A test compares each structure and constant with the header's."""

from __future__ import annotations

import ctypes
import enum
from ctypes import (POINTER, Structure, c_bool, c_char, c_char_p, c_int, c_size_t, c_uint, c_uint8,
                    c_uint16, c_uint32, c_uint64, c_void_p)
from pathlib import Path
from typing import Any

NONE = 2**32 - 1
NO_PADDR = 2**64 - 1
MIN_CAPACITY = 256
OPEN_PARTIAL, OPEN_LAZY = 1, 2
CURSOR_ACCESSES = 1
ERROR_DAMAGE, ERROR_SYSTEM, ERROR_MEMORY, ERROR_USAGE = range(1, 5)


class Mode(enum.IntEnum):
    USER, KERNEL, BOTH = range(1, 4)


class InsnKind(enum.IntEnum):
    (PLAIN, REP, MARK, BRANCH, JUMP, JUMP_INDIRECT, CALL, CALL_INDIRECT, RETURN, FAR,
     SYSTEM) = range(11)


class AccessKind(enum.IntEnum):
    PREFETCH, READ, WRITE, MODIFY = range(4)


class StepKind(enum.IntEnum):
    (BLOCK, BLOCK_TAKEN, BLOCK_CALL, BLOCK_RETURN, GAP, REPS, THREAD, ENTER, LEAVE, SIGNAL,
     SIGRETURN, DIVERT, EXEC, MARK, SWITCH, KERNEL) = range(16)


class MarkType(enum.IntEnum):
    (BEGIN, END, EVENT, VALUE, UNSIGNED_VALUE, IR, TOGGLE, START, STOP, ZERO, SSC, PREAMBLE,
     DUMP, PROBE) = range(14)


def _fields(ctype: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, ctype) for name in names.split()]


class tr_error(Structure):
    _fields_ = [("offset", c_uint64), *_fields(c_int, "code system_error"), ("text", c_char * 160)]


class tr_ending(Structure):
    _fields_ = [("complete", c_bool), *_fields(c_int, "exit_status signal")]


class tr_metadata(Structure):
    _fields_ = _fields(c_char_p, "key value")


class tr_process(Structure):
    _fields_ = [*_fields(c_uint32, "pid parent"), ("target", c_bool)]


class tr_exec(Structure):
    _fields_ = [("process", c_uint32), ("cr3", c_uint64), ("program", c_char_p)]


class tr_thread(Structure):
    _fields_ = _fields(c_uint32, "process tid")


class tr_module(Structure):
    _fields_ = [*_fields(c_char_p, "path build_id sha256"), ("bias", c_uint64),
                ("has_dot_labels", c_bool)]


class tr_symbol(Structure):
    _fields_ = [*_fields(c_uint32, "module owner"), *_fields(c_uint64, "address nbytes"),
                ("kind", c_int), ("name", c_char_p), ("pid", c_uint32)]


class tr_insn(Structure):
    _fields_ = [("vaddr", c_uint64), *_fields(c_uint32, "process module symbol"),
                *_fields(c_uint8, "bits kind nbytes"), ("bytes", c_uint8 * 15),
                ("is_kernel", c_bool)]


class tr_block(Structure):
    _fields_ = [*_fields(c_uint32, "first process"), ("length", c_uint8),
                *_fields(c_bool, "branches is_open is_kernel")]


class tr_mark(Structure):
    _fields_ = [("process", c_uint32), *_fields(c_int, "type text_status"), ("name", c_char_p)]


class tr_cause(Structure):
    _fields_ = [("kind", c_int), ("number", c_uint32), ("name", c_char_p)]


class tr_array(Structure):
    _fields_ = [("data", c_void_p), *_fields(c_uint32, "len row_nbytes")]


class tr_tables(Structure):
    _fields_ = [("strings", c_void_p),
                *_fields(POINTER(tr_array), "metadata processes execs threads modules symbols "
                                            "insns blocks block_insns marks causes")]


class tr_totals(Structure):
    _fields_ = _fields(c_uint64, "logged unlogged rep_iterations")


class tr_block_count(Structure):
    _fields_ = _fields(c_uint64, "executions taken")


class tr_tally(Structure):
    _fields_ = [("totals", POINTER(tr_totals)),
                *_fields(POINTER(tr_array), "user_threads kernel_threads blocks marks "
                                            "fallthroughs kernel_counts")]


class tr_batch_insn(Structure):
    _fields_ = [*_fields(c_uint64, "address target number"), *_fields(c_uint32, "thread insn"),
                ("length", c_uint8), ("bytes", c_uint8 * 15), *_fields(c_uint8, "kind mode bits"),
                ("taken", c_bool), ("naccesses", c_uint16)]


class tr_batch_step(Structure):
    _fields_ = [*_fields(c_uint64, "address number"),
                *_fields(c_uint32, "thread operand count kernel_count"), ("starts_cause", c_bool),
                *_fields(c_uint8, "kind mode offset")]


class tr_batch_access(Structure):
    _fields_ = [*_fields(c_uint64, "address count physical number"),
                *_fields(c_uint32, "thread insn"),
                ("size", c_uint16), ("kind", c_uint8), ("descends", c_bool)]


class tr_batch_mark(Structure):
    _fields_ = [*_fields(c_uint64, "number value"), ("text", c_char_p),
                *_fields(c_uint32, "thread mark"), ("text_status", c_uint8)]


class tr_buffer(Structure):
    _fields_ = [("rows", c_void_p), *_fields(c_size_t, "row_nbytes capacity count")]


class tr_batch(Structure):
    _fields_ = _fields(tr_buffer, "insns accesses marks steps")


# pip puts the library itself here, and `make install` a link to it.
PATH = Path(__file__).with_name("libtrfilter.so").resolve()
library = ctypes.CDLL(str(PATH))


def _declare(name: str, result: Any, *arguments: Any) -> None:
    function = getattr(library, name)
    function.restype = result
    function.argtypes = arguments


_ERROR = POINTER(tr_error)
_declare("tr_trace_open", c_void_p, c_char_p, c_uint, c_uint64, _ERROR)
_declare("tr_trace_open_fd", c_void_p, c_int, c_uint, c_uint64, _ERROR)
_declare("tr_trace_free", None, c_void_p)
_declare("tr_trace_ending", POINTER(tr_ending), c_void_p)
_declare("tr_trace_damage", _ERROR, c_void_p)
_declare("tr_trace_tables", POINTER(tr_tables), c_void_p)
_declare("tr_trace_tally", POINTER(tr_tally), c_void_p)
_declare("tr_cursor_new", c_void_p, c_void_p, c_uint32, c_int, c_uint, _ERROR)
_declare("tr_cursor_seek", c_bool, c_void_p, c_uint64, c_uint64, _ERROR)
_declare("tr_cursor_read", c_int, c_void_p, POINTER(tr_batch), c_size_t, _ERROR)
_declare("tr_cursor_free", None, c_void_p)
