# shellcheck shell=bash disable=SC2154
# SPDX-License-Identifier: LGPL-2.1-or-later
# The parts that show how costs grow, from an empty program to a whole build.

part_start() {
    take_turns empty callgrind ./empty
    heading 'An empty program' Tool Seconds MiB
    row trrecord "$(seconds empty.record)" "$(mib empty.record)"
    row Callgrind "$(seconds empty.callgrind)" "$(mib empty.callgrind)"
}

# The same memory is touched in both, so any growth is the recorder's.
part_length() {
    local passes name
    head -c 50000 text >page
    for passes in 20 242; do
        take_turns "passes$passes" count perl words.pl page "$passes"
    done
    heading 'A longer run' Passes 'Instructions, millions' Record 'Record, MiB' 'Count, MiB'
    for passes in 20 242; do
        name=passes$passes
        row "$passes" "$(grouped "$(total "$name.gz") / 1e6")" "$(seconds "$name.record")" \
            "$(mib "$name.record")" "$(mib "$name.count")"
    done
}

part_processes() {
    local runs name
    for runs in 100 1000; do
        name=runs$runs
        echo "measuring $name" >&2
        measure "$name.record" trrecord --children --range all -o "$name.gz" \
            sh -c "for n in \$(seq $runs); do /bin/true; done"
        measure "$name.count" trfilter "$name.gz" --cr3 all
        measure "$name.functions" trfilter "$name.gz" --cr3 all --report functions
    done
    heading 'Many processes' Runs Record 'Record, MiB' 'Count, MiB' 'Functions, MiB' 'Bytes a process'
    for runs in 100 1000; do
        name=runs$runs
        row "$(grouped "$runs")" "$(seconds "$name.record")" "$(mib "$name.record")" "$(mib "$name.count")" \
            "$(mib "$name.functions")" "$(grouped "$(stat -c %s "$name.gz") / $runs")"
    done
    row '1,000 against 100' "$(ratio runs1000.record wall runs100.record wall)" \
        "$(ratio runs1000.record mib runs100.record mib)" "$(ratio runs1000.count mib runs100.count mib)" \
        "$(ratio runs1000.functions mib runs100.functions mib)" ''
}

# build_row STEP: here a failure is a result.
build_row() {
    if [ -e "make.$1.figures" ]; then
        row "$1" "$(seconds "make.$1")" "$(mib "make.$1")"
    else
        row "$1" fails ''
    fi
}

make_project() {
    rm -rf project && mkdir project
    cp "$root/guest/examples/sorting.h" project
    for n in $(seq "$nfiles"); do
        cp "$root/guest/examples/mergesort.c" "project/sort$n.c"
    done
    # shellcheck disable=SC2016
    printf '%s\n' 'CFLAGS = -O2' 'all: $(patsubst %.c,%.o,$(wildcard *.c))' >project/Makefile
}

# The others need marks or data accesses. The slowest come first, and two run at a time.
build_reports=(functions calls branches working-set summary insns blocks labels spaces threads lines mix
    syscalls)

measure_build_reports() {
    local report nstarted=0
    for report in "${build_reports[@]}"; do
        ((nstarted++ < 2)) || wait -n || true
        measure "make.$report" trfilter make.gz --cr3 all --report "$report" &
    done
    wait
}

part_make() {
    local report
    make_project
    echo "measuring make" >&2
    measure make.trrecord trrecord --children -o make.gz make -C project || true
    heading "A build of $nfiles files" Step Seconds MiB
    build_row trrecord
    [ -e make.trrecord.figures ] || return 0
    measure_build_reports
    for report in "${build_reports[@]}"; do
        build_row "$report"
    done
    printf '\nThe trace holds %s instructions in %s bytes.\n' "$(grouped "$(total make.gz --cr3 all)")" \
        "$(grouped "$(stat -c %s make.gz)")"
}
