#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# What the patched Bochs does in bulk: REP MOVS and STOS, and masked byte loads. The programs check
# their own results, and print the accesses that the trace must hold.

load common
load recording/helpers

setup_file() {
    local name
    for name in rep_strings masked_loads; do
        gcc -O2 -D_GNU_SOURCE -static -mno-red-zone -I"$ROOT/guest/include" \
            "$ROOT/tests/programs/$name.c" -o "$BATS_FILE_TMPDIR/$name"
    done
}

# The programs' data lies at 0x1000xxxx.
data_accesses() {
    show accesses | cut -d' ' -f2- | grep -E '^. [0-9]+ 1000[0-9a-f]{4}\b'
}

# check_strings GROUP
check_strings() {
    local option
    for option in --range=text --mem; do
        trrecord --only-regions "$option" "$BATS_FILE_TMPDIR/rep_strings" "$1" >wanted
        expect "$(query summary .rep_iterations --region rep)" \
            "$(awk '$1 == "w" { sum += substr($4, 2) } END { print sum }' wanted)"
    done
    data_accesses | same_bytes - wanted
}

@test "REP MOVS and STOS of each width and direction, across pages" { check_strings pages; }
@test "REP MOVS from a segment with a base" { check_strings segment; }
@test "REP MOVS onto its own source, at each small distance" { check_strings overlaps; }
@test "a REP faults at the right element, and resumes there" { check_strings faults; }
@test "a REP overwrites code that has run" { check_strings code; }

@test "each iteration of a REP is one single step, and one tick of the guest's clock" {
    expect "$(trrecord "$BATS_FILE_TMPDIR/rep_strings" steps)" '100 traps, 9000 ticks'
}

@test "a masked load gives and reads just the bytes of its mask, and only they can fault" {
    trrecord "$BATS_FILE_TMPDIR/masked_loads" >wanted
    trrecord --only-regions --mem "$BATS_FILE_TMPDIR/masked_loads" | same_bytes - wanted
    data_accesses | same_bytes - wanted
}
