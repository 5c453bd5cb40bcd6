# SPDX-License-Identifier: LGPL-2.1-or-later
# Windows and regions: which instructions the recorder logs, and when it stops.

load common
load recording/helpers

totals() {
    query summary '[.instructions, .total, .complete]' 2>/dev/null
}

@test "a window holds exactly its instructions, and the run stops after it" {
    assemble choices
    trrecord ./choices >/dev/null
    show insns >all
    for window in '0 1' '3 1' '5 1000' '3003 3'; do
        read -r first count <<<"$window"
        trrecord --skip "$first" --limit "$count" ./choices >output
        show insns | same_bytes - <(sed -n "$((first + 1)),$((first + count))p" all)
        expect "$(totals)" "[$count,$((first + count)),false]"
        expect "$(show facts | grep ^window | xargs)" "window=$first,$count windows_done=1"
        [ ! -s output ]
    done
}

@test "a program that ends within or before a window is complete" {
    assemble choices
    trrecord --skip 3000 --limit 21 ./choices >/dev/null
    expect "$(totals)" '[21,3021,true]'
    trrecord --skip 5000 ./choices 2>errors >/dev/null
    grep -q 'ended before the window at instruction 5000' errors
    expect "$(totals)" '[0,3021,true]'
}

@test "windows may overlap and come in any order" {
    assemble choices
    printf '%s\n' '20 0' '3 1' '4 2' >points
    trrecord --simpoints points --interval 100 --warmup 7 ./choices
    show insns | cut -d' ' -f1 | same_bytes - <(seq 293 499; seq 1993 2099)
}

@test "each process has its own window" {
    assemble choices
    trrecord --children --skip 2000 --limit 10 --range all sh -c './choices; ./choices' >/dev/null
    expect "$(query spaces '[.[].instructions]')" '[10,10,10]'
}

@test "only regions are logged, by name, and without their marks" {
    assemble choices
    trrecord --only-regions ./choices >/dev/null
    show insns | cut -d' ' -f1 | same_bytes - <(seq 4 3003; echo 3006)
    expect "$(totals)" '[3001,3021,true]'
}

@test "a program with no region is warned of" {
    trrecord --only-regions true 2>errors
    grep -q 'entered no region' errors
}

@test "what is recorded changes no tick, and clock reads count even when unlogged" {
    assemble choices
    trrecord ./choices >ticks
    for option in --mem --only-regions --skip=3019; do
        trrecord "$option" ./choices | same_bytes - ticks
        expect "$(show facts | grep ^clock_reads)" clock_reads=3
    done
}
