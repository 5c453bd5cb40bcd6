#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# libtrfilter and its Python package, in an installed tree that has been moved.

load common

HELPERS=$BATS_TEST_DIRNAME/library

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    make -s -C "$ROOT" -o all install DESTDIR="$PWD/stage" PREFIX=/opt/tr
    mv stage/opt/tr tree
    export TREE=$PWD/tree TRACES=$PWD STORED=$ROOT/tests/traces
    export PKG_CONFIG_PATH=$TREE/lib/pkgconfig PYTHONPATH=$TREE/lib/python3/dist-packages
    seq 300 >numbers
    trrecord --range all --kernel --physical -o sort.gz sort -r numbers >/dev/null
}

# Debian's own, for which its NumPy is installed.
python3() {
    MPLCONFIGDIR=$BATS_FILE_TMPDIR /usr/bin/python3 -B "$@"
}

# from_manual START: runs the command of library.md that starts so
from_manual() {
    cp "$TREE"/share/doc/trfilter/docs/examples/{gshare.c,reuse.py} .
    cp "$TRACES/sort.gz" trace.gz
    eval "$(grep -oP "^    [$] \K$1.*" "$ROOT/docs/library.md")"
}

@test "the manual's gshare predicts as the report does, with the shared library or the static one" {
    local wanted
    from_manual 'cc .* gshare.c'
    wanted=$(query branches '"\(map(.count) | add) branches, \(map(.mispredicted) | add) mispredicted"')
    expect "$(LD_LIBRARY_PATH=$TREE/lib ./gshare trace.gz)" "$wanted"
    contains "$(readelf -d gshare)" '[libtrfilter.so.0]'
    # shellcheck disable=SC2046
    cc -static gshare.c $(pkg-config --static --cflags --libs trfilter) -o static
    expect "$(./static <(cat trace.gz))" "$wanted"
    run -1 ./static <(head -c 5000 trace.gz)
    contains "$output" 'gshare: offset '
}

@test "the manual's reuse distances give the misses of fully associative caches, and the working set" {
    from_manual 'python3 reuse.py' >printed
    {
        query working-set '"\(.[0].data_bytes / 64) lines"' --virtual --interval 1G
        for kib in 4 32 256; do
            query cache "\"\(.[0] | .D1mr + .D1mw) misses in $kib KiB\"" --virtual --cache-by total \
                --D1 "${kib}K,$((kib * 16)),64"
        done
    } | same_bytes printed -
    expect "$(head -c 4 reuse.png | tail -c 3)" PNG
}

@test "both libraries export just what the header and the man page declare, and cannot print or exit" {
    cc -E -P "$TREE/include/trfilter.h" | grep -v '^static inline' | grep -oP '^\w[^(]*[ *]\Ktr_\w+(?=\()' |
        sort >declared
    nm -D --defined-only "$TREE/lib/libtrfilter.so" | grep -oP ' [^A] \K\w+' | sort | same_bytes - declared
    nm -g --defined-only "$TREE/lib/libtrfilter.a" | grep -oP ' \w \K\w+' | sort | same_bytes - declared
    sed -n '/^.Sh SYNOPSIS/,/^.Sh DESC/p' "$TREE/share/man/man3/libtrfilter.3" | grep -oP '^\.F[no] \K\w+' |
        sort | same_bytes - declared
    nm -D --undefined-only "$TREE/lib/libtrfilter.so" >imports
    contains "$(<imports)" inflate
    run -1 grep -E ' (g_|_*(abort|exit|assert|raise|v?[fd]?printf|f?puts|perror|stderr|stdout|errx?\b))' imports
}

@test "the header is strict C and C++, and the package's structures are its own" {
    local flags=(-I"$TREE/include" -Wall -Wextra -Werror -pedantic)
    python3 "$HELPERS/layout.py" >layout.c
    contains "$(<layout.c)" 'offsetof(struct tr_batch_insn, taken)'
    cc -std=c11 "${flags[@]}" -fsyntax-only layout.c
    printf '#include <trfilter.h>\nint main() { return !!tr_trace_open("", 0, 0, nullptr); }\n' >open.cc
    c++ -std=c++11 "${flags[@]}" open.cc "$TREE/lib/libtrfilter.a" -lz -o open
    ./open
}

@test "windows in each mode hold what the text export does" {
    local mode
    for mode in user kernel both; do
        python3 "$HELPERS/as_text.py" "$TRACES/sort.gz" $mode 70001 20000 |
            same_bytes - <(trfilter "$TRACES/sort.gz" --export text --virtual --mode $mode --skip 70001 \
                --limit 20000 | cut -f 1-3,6-)
    done
}

@test "the package agrees with the reports, and raises what it should" {
    python3 "$HELPERS/package.py"
}

@test "threads share a trace without a race" {
    gcc -nostdlib -static -DPASSES=3000000 "$ROOT/tests/programs/counted.S" -o counted
    run -7 trrecord ./counted
    expect "$(setarch -R "$ROOT/build/tsan/tools/cursors" trace.gz)" '6000004 6000004'
}

@test "pip builds the package from a checkout" {
    cp -r "$ROOT"/{Makefile,setup.py,pyproject.toml,common,libtrace,python} .
    CFLAGS='-O0 -g0' python3 -m pip install -q --no-index --no-deps --no-build-isolation --no-cache-dir \
        --target site .
    [ -e site/trfilter/py.typed ]
    PYTHONPATH=site python3 "$ROOT/tests/bench/read_all.py" "$TRACES/sort.gz" >counts
    expect "$(cut -d ' ' -f 1 counts)" "$(trfilter "$TRACES/sort.gz" --format json | jq .total)"
}
