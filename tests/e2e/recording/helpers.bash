# SPDX-License-Identifier: LGPL-2.1-or-later

SOURCES=$ROOT/tests/e2e/recording

# compile NAME [OPTION...]
compile() {
    gcc -O2 -I"$ROOT/guest/include" "${@:2}" "$SOURCES/$1.c" -o "$1"
}

# assemble NAME [OPTION...]: its data lies at round addresses
assemble() {
    gcc -nostdlib -static -Wl,-Tbss=0x10000000,--section-start=.constants=0x20000000 \
        "${@:2}" "$SOURCES/$1.S" -o "$1"
}
