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

@test "each engine logs a prefetch's address, which the caches and the working set pass over" {
    for ((n = 1000; n > 0; n--)); do
        printf 'p 1 %x\np 1 10000040\nr 4 10000000\np 1 2fffffc0\n' $((0x30000000 + 8 * n))
    done >wanted
    for bits in -m32 -m64; do
        assemble prefetches "$bits"
        for engine in interpreter eager translator; do
            TRFILTER_ENGINE=$engine trrecord --mem ./prefetches
            show accesses | cut -d' ' -f2- | same_bytes - wanted
        done
    done
    expect "$(query cache '.[0] | [.Dr, .D1mr, .Dw]' --cache-by total)" '[1000,1,0]'
    expect "$(query working-set '.[0].data_bytes' --interval 1M)" 64
    expect "$(trfilter trace.gz --export din | grep -v ^i | uniq -c | xargs)" '1000 r 10000000 4'
    expect "$(trfilter trace.gz --export text --skip 3 --limit 1 | cut -f6)" 'p 0x10000040 1'
    # A record ends in two written addresses and four read ones.
    expect "$(trfilter trace.gz --export champsim --skip 3 --limit 1 | od -An -j16 -N48 -tu8 | xargs)" \
        "0 0 $((0x10000040)) 0 0 0"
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
