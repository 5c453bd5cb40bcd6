# SPDX-License-Identifier: LGPL-2.1-or-later
"""digest.py SPECIFICATION PROGRAM ORDER: the digest of order.S, by the manual's own code.

The instructions come from objdump, and their order from what order.S says that it does.
"""
import re
import subprocess
import sys
from pathlib import Path
from typing import Any


def parts_of(program: str) -> dict[str, list[tuple[int, bytes]]]:
    listing = subprocess.check_output(["objdump", "-d", "--insn-width=15", program], text=True)
    parts: dict[str, list[tuple[int, bytes]]] = {}
    for name, body in re.findall(r"<(\w+)>:\n((?:.+\n)+)", listing):
        lines = re.findall(r"(\w+):\t([0-9a-f ]+)\t", body)
        parts[name] = [(int(address, 16), bytes.fromhex(code)) for address, code in lines]
    return parts


def main() -> None:
    specification, program, order = sys.argv[1:]
    manual: dict[str, Any] = {}
    for code in re.findall(r"```python\n(.*?)```", Path(specification).read_text(), re.S):
        if "def execution" in code:
            exec(code, manual)
    parts = parts_of(program)
    names = ["_start"]
    for letter in order:
        names += ["next", "choose"]
        names += ["a", "back"] if letter == "a" else ["b"] + ["b_loop"] * 1000 + ["b_end", "back"]
    names += ["next", "finish"]
    print(manual["execution"]([[insn for name in names for insn in parts[name]]]))


main()
