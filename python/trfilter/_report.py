# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs the program trfilter for a report."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import warnings
from typing import Any, Iterator, Mapping

from . import _native
from ._errors import ReportError, TraceWarning
from ._rows import Row


def _find_program() -> str:
    """The one that was installed with the library comes first."""
    beside = _native.PATH.parent.parent / "bin"
    program = shutil.which("trfilter", path=beside) or shutil.which("trfilter")
    if not program:
        raise ReportError("reports need the program trfilter, which is not on PATH")
    return program


def _arguments(options: Mapping[str, Any]) -> Iterator[str]:
    for key, given in options.items():
        option = "--" + key.rstrip("_").replace("_", "-")
        for value in given if isinstance(given, (list, tuple)) else [given]:
            if value is True:
                yield option
            elif value is not None and value is not False:
                yield f"{option}={value}"


def run(source: str | int, options: Mapping[str, Any]) -> list[Row]:
    """`source` is an absolute path, or a descriptor."""
    if isinstance(source, int) and not os.path.isfile(source):
        raise ReportError("a report reads the trace again, so it needs a file and not a pipe")
    command = [_find_program(), "-" if isinstance(source, int) else source,
               *_arguments({**options, "format": "json"})]
    done = subprocess.run(command, stdin=source if isinstance(source, int) else subprocess.DEVNULL,
                          capture_output=True, encoding="utf-8", errors="backslashreplace")
    if done.returncode:
        raise ReportError(done.stderr.strip() or f"trfilter ended with status {done.returncode}")
    for line in done.stderr.splitlines():
        warnings.warn(line, TraceWarning, stacklevel=3)
    rows = json.loads(done.stdout)
    return rows if isinstance(rows, list) else [rows]
