# shellcheck shell=bash disable=SC2034,SC2154
# SPDX-License-Identifier: LGPL-2.1-or-later
# The programs that the benchmark records, and their inputs.

all_workloads=(loop qsort gzip xz perl cc1 python sqlite float avx2)
# Nothing is tuned on these, so that they show whether the figures hold for other programs.
other_workloads=(bzip2 zstd awk jq lua)

declare -A commands=(
    [loop]='./loop' [qsort]='./qsort' [gzip]='gzip -nc text' [xz]='xz -1 -T1 -c text'
    [perl]='perl words.pl text' [cc1]="$(gcc -print-prog-name=cc1) -quiet -O2 source.i -o source.s"
    [python]='/usr/bin/python3 index.py text 600' [sqlite]='sqlite3 -bail -init orders.sql :memory: .quit'
    [float]='./nbody' [avx2]='./matrix'
    [bzip2]='bzip2 -c text' [zstd]='zstd -q -12 --single-thread --no-asyncio -c text'
    [awk]='mawk -f pairs.awk text' [jq]='jq -Rn [limit(1500;inputs)/"\u0020"|.[]]|group_by(.)|map(length)|max text'
    [lua]='lua5.4 paths.lua text'
)

# need PROGRAM PACKAGE
need() {
    command -v "$1" >/dev/null || fail "$1 is missing: install Debian's package $2"
}

check_workload() {
    case $1 in
    xz) need xz xz-utils ;;
    cc1) need "${commands[cc1]%% *}" gcc ;;
    python) need /usr/bin/python3 python3 ;;
    bzip2 | zstd) need "$1" "$1" ;;
    awk) need mawk mawk ;;
    lua) need lua5.4 lua5.4 ;;
    sqlite) need sqlite3 sqlite3 ;;
    avx2) grep -qw avx2 /proc/cpuinfo || fail "Callgrind cannot run the workload avx2 on this processor" ;;
    esac
}

make_inputs() {
    local sources=$root/tests/workloads
    $CC -O0 -static "$sources/loop.c" -o loop
    $CC -O2 -static "$sources/qsort.c" -o qsort
    $CC -O2 -fno-tree-vectorize -static "$sources/nbody.c" -lm -o nbody
    $CC -O2 -mavx2 -static "$sources/matrix.c" -o matrix
    echo 'int main(void) { return 0; }' | $CC -O2 -x c - -o empty
    $CC -O2 -shared -fPIC "$root/tests/bench/count_plugin.c" -o count_plugin.so
    gcc -E -P "$root/guest/examples/mergesort.c" -o source.i
    cp "$root"/tests/bench/{words.pl,index.py,orders.sql,pairs.awk,paths.lua} .
    perl "$root/tests/bench/text.pl" 3000000 >text
}
