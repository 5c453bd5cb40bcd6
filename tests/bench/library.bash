# shellcheck shell=bash disable=SC2154
# SPDX-License-Identifier: LGPL-2.1-or-later
# The part that reads whole traces through the library that lies beside the programs.

check_library() {
    python=(env PYTHONPATH="$bin/../lib/python3/dist-packages" /usr/bin/python3 -B)
    "${python[@]}" -c 'import trfilter' || fail "the part library needs make library, and Debian's python3-numpy"
}

make_reader() {
    $CC -O2 "$root/tests/bench/read_all.c" -I"$bin/../include" -L"$bin/../lib" -ltrfilter \
        -Wl,-rpath,"$bin/../lib" -o read_all
}

# reading_row TITLE NAME
reading_row() {
    local kind count speeds=() sizes=()
    count=$(total "$2.gz")
    for kind in read read-mem read-python; do
        speeds+=("$(calculate %.0f "$count / 1e6 / $(median "$2.$kind" wall)")")
        sizes+=("$(mib "$2.$kind")")
    done
    row "$1" "${speeds[@]}" "${sizes[@]}"
}

part_library() {
    local name passes columns=(C 'With accesses' Python 'C, MiB' 'With accesses, MiB' 'Python, MiB')
    heading 'The library, in millions of instructions a second' Workload "${columns[@]}"
    for name in $(workloads_of library); do
        reading_row "$name" "$name"
    done | with_means 2 3 4 | sed 's/\. |/ |/g'

    head -c 50000 text >page
    heading 'The library, on a longer run' 'Instructions, millions' "${columns[@]}"
    for passes in 20 242; do
        take_turns "read$passes" "${kinds_of[library]}" perl words.pl page "$passes"
        reading_row "$(grouped "$(total "read$passes.gz") / 1e6")" "read$passes"
    done
}
