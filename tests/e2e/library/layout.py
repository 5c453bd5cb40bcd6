# SPDX-License-Identifier: LGPL-2.1-or-later
"""Prints C that compiles only if the package's structures and constants are the header's."""

import ctypes
import enum

from trfilter import _native

PREFIXES = {"InsnKind": "INSN", "AccessKind": "ACCESS", "StepKind": "STEP", "MarkType": "MARK",
            "Mode": "MODE"}
ENDS = {"InsnKind": "TR_INSN_KINDS", "StepKind": "TR_STEP_KINDS", "MarkType": "TR_MARK_TYPES"}


def expect(expression: str, value: int) -> None:
    print(f'_Static_assert({expression} == {value}U, "{expression}");')


print("#include <trfilter.h>")
for name, value in vars(_native).items():
    if isinstance(value, int) and name.isupper():
        expect(f"TR_{name}", value)
    elif isinstance(value, enum.EnumMeta):
        for member in value:
            expect(f"TR_{PREFIXES[name]}_{member.name}", member.value)
        if name in ENDS:
            expect(ENDS[name], len(value))
    elif name.startswith("tr_"):
        expect(f"sizeof(struct {name})", ctypes.sizeof(value))
        for field, ctype in value._fields_:
            expect(f"offsetof(struct {name}, {field})", getattr(value, field).offset)
            expect(f"sizeof ((struct {name} *)0)->{field}", ctypes.sizeof(ctype))
