# SPDX-License-Identifier: LGPL-2.1-or-later
"""The library's failures, as exceptions."""

from __future__ import annotations

import ctypes
from typing import Any, Callable

from . import _native


class Error(Exception):
    """The base of this package's own exceptions."""


class DamagedTrace(Error):
    """The file is no trace, or one that is corrupt, cut short or too new."""

    offset: int  # in the gunzipped trace


class ReportError(Error):
    """The program trfilter failed, or is missing."""


class TraceWarning(UserWarning):
    """What whoever reads a trace or a report should know."""


def text_of(raw: bytes) -> str:
    """Bytes that are not UTF-8 become \\xNN, as in trfilter's reports."""
    return raw.decode(errors="backslashreplace")


def exception_of(error: _native.tr_error, name: str) -> Exception:
    text = text_of(error.text)
    if error.code == _native.ERROR_SYSTEM:
        return OSError(error.system_error, text, name)
    if error.code == _native.ERROR_MEMORY:
        return MemoryError(f"{name}: {text}")
    if error.code == _native.ERROR_USAGE:
        return ValueError(f"{name}: {text}")
    damage = DamagedTrace(f"{name}: offset {error.offset}: {text}")
    damage.offset = error.offset
    return damage


def call(name: str, function: Callable[..., Any], *arguments: Any) -> Any:
    """Calls a function whose last parameter is the error. `name` is the trace's."""
    error = _native.tr_error()
    result = function(*arguments, ctypes.byref(error))
    if error.code:
        raise exception_of(error, name)
    return result


def in_range(name: str, value: int, limit: int = 2**64) -> int:
    """ctypes would wrap a number that does not fit."""
    if not 0 <= value < limit or value != int(value):
        raise ValueError(f"{name} must be a whole number from 0 to {limit - 1}, not {value}")
    return int(value)
