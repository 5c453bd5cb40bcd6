# SPDX-License-Identifier: LGPL-2.1-or-later
"""For `pip install .`: builds libtrfilter into the package. It needs a C compiler and zlib."""

import os
import re
from glob import glob
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

# Not build/ itself, where make has its own lib/trfilter.
BUILD_DIR = "build/pip"
FOLDERS = ("format", "format1", "codec", "read")


class BuildLibrary(build_ext):
    """ctypes loads it, so its name has no Python version."""

    def get_ext_filename(self, name: str) -> str:
        return name.replace(".", "/") + ".so"


# mk/library.mk has the same sources and flags.
library = Extension(
    "trfilter.libtrfilter",
    sources=[*sorted(path for folder in FOLDERS for path in glob(f"libtrace/{folder}/*.c")),
             "common/heap.c", "common/io.c", "common/pair_index.c"],
    depends=glob("libtrace/*/*.h") + glob("common/*.h"),
    include_dirs=["."],
    define_macros=[("_GNU_SOURCE", None), ("TR_STATIC", None)],
    extra_compile_args=["-std=gnu11", "-fvisibility=hidden", "-fno-semantic-interposition",
                        "-ffunction-sections", "-fdata-sections"],
    extra_link_args=["-pthread", "-Wl,--gc-sections,-z,defs",
                     "-Wl,--version-script,libtrace/read/libtrfilter.map"],
    libraries=["z"],
)

os.makedirs(BUILD_DIR, exist_ok=True)
setup(
    version=re.findall(r"^VERSION = (.*)", Path("Makefile").read_text(), re.MULTILINE)[0],
    package_dir={"": "python"},
    packages=["trfilter"],
    package_data={"trfilter": ["py.typed"]},
    ext_modules=[library],
    cmdclass={"build_ext": BuildLibrary},
    options={"build": {"build_base": BUILD_DIR}, "egg_info": {"egg_base": BUILD_DIR}},
)
