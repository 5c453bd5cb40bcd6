# SPDX-License-Identifier: LGPL-2.1-or-later
# The data accesses that the recorder finds, read straight from the trace.

load common
load recording/helpers

@test "each kind of instruction makes the accesses that its comment lists" {
    assemble accesses
    trrecord --mem ./accesses
    same_bytes <(show accesses | cut -d' ' -f2-) \
        <(sed -n 's/.* # = //p' "$SOURCES/accesses.S" | sed 's/; /\n/g')
    expect "$(show accesses | sed -n 1,5p | cut -d' ' -f1 | xargs)" '1 2 3 4 4'
}

@test "a window keeps only its own instructions' accesses" {
    assemble accesses
    trrecord --mem --skip 5 --limit 2 ./accesses
    expect "$(show accesses)" $'5 m 2 10000000\n6 m 16 10000010'
}

@test "a REP that a handler interrupts counts each iteration once" {
    for bits in -m64 -m32; do
        compile interrupted "$bits"
        trrecord --mem ./interrupted
        expect "$(show accesses | grep x | cut -d' ' -f2-)" $'w 1 1000200b x8192\nw 1 10000001 x5000'
    done
}

@test "a linear sweep is exact and costs under 0.1 bits an access" {
    assemble sweep
    trrecord --mem ./sweep
    [ "$(stat -c %s trace.gz)" -lt $((10000000 / 80)) ]
    trrecord --mem --skip $((1 + 5 * 4999999)) ./sweep
    expect "$(show accesses | cut -d' ' -f2- | xargs)" \
        "$(printf 'r 2 %x w 1 %x' $((0x10000000 + 2 * 4999999)) $((0x11000000 + 4999999)))"
}
