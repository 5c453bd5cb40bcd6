#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# The emulator's thread and the recorder's, and the reader's two, under ThreadSanitizer.

load common

setup_file() {
    gcc -O1 -I"$ROOT/guest/include" "$ROOT/tests/e2e/races/scatter.c" -o "$BATS_FILE_TMPDIR/scatter"
}

# has_no_race STATUS TRRECORD_OPTION...: and the threads' other pace leaves no mark on the trace.
has_no_race() {
    local arguments=("${@:2}" --children "$BATS_FILE_TMPDIR/scatter") launch=(env TRFILTER_DEBUG=1)
    # GCC 12's sanitizer cannot start under some kernels' ASLR, and some containers forbid this.
    if setarch -R true; then launch+=(setarch -R); fi
    run "-$1" trrecord -o plain.gz "${arguments[@]}"
    run "-$1" "${launch[@]}" "$ROOT/build/tsan/bin/trrecord" "${arguments[@]}"
    [[ $output != *ThreadSanitizer* ]]
    same_bytes trace.gz plain.gz
}

@test "no race with marks and two processes" { has_no_race 0 --range all; }
@test "no race with --mem" { has_no_race 0 --range all --mem; }
@test "no race when only regions are logged" { has_no_race 0 --only-regions --mem; }
@test "no race when a window ends the run" { has_no_race 0 --skip 500k --limit 1M --mem; }
@test "no race when a limit ends the run" { has_no_race 124 --max-instructions 3M; }

@test "the reader's threads do not race, in a trace of many chunks" {
    local launch=(env)
    if setarch -R true; then launch=(setarch -R); fi
    {
        perl "$ROOT/tests/tools/wander.pl" 4
        for _ in {1..600}; do printf 'do 9 f0 g1\nchunk\n'; done
    } | "$ROOT/build/san/tools/mktrace" >t.gz
    run -0 "$ROOT/build/san/tools/showtrace" insns <t.gz
    local steps=$output
    run -0 "${launch[@]}" "$ROOT/build/tsan/tools/showtrace" insns <t.gz
    expect "$output" "$steps"
}
