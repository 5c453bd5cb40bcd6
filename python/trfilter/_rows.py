# SPDX-License-Identifier: LGPL-2.1-or-later
"""Copies the library's rows into Python's own memory."""

from __future__ import annotations

import ctypes
from typing import Any

import numpy as np
import numpy.typing as npt

from ._errors import text_of

Rows = npt.NDArray[np.void]
Row = dict[str, Any]


def as_array(table: Any, row_type: Any) -> npt.NDArray[Any]:
    """`table` points to a tr_array, whose rows may be longer than `row_type`."""
    array = table.contents
    memory = (ctypes.c_char * (array.len * array.row_nbytes)).from_address(array.data)
    rows: npt.NDArray[Any] = np.ndarray(array.len, np.dtype(row_type), memory, 0, array.row_nbytes)
    return rows.copy()


def as_dict(row: ctypes.Structure) -> Row:
    values = {field[0]: getattr(row, field[0]) for field in row._fields_}
    return {key: text_of(value) if isinstance(value, bytes) else value
            for key, value in values.items()}


def as_dicts(table: Any, row_type: Any) -> list[Row]:
    array = table.contents
    return [as_dict(row_type.from_address(array.data + number * array.row_nbytes))
            for number in range(array.len)]
