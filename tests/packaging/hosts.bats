#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# With the portable build and one root, another host writes the same trace.

load chroot
load ../e2e/systems

@test "one root gives one trace from this host and from Debian 13" {
    make_chroot trixie
    make_system system
    tar -czf root/system.tgz -C system .
    cp -a "$PORTABLE" root/portable
    gcc -O2 "$ROOT/guest/examples/quicksort.c" -o root/work/quicksort
    mkdir here
    cp root/work/quicksort here
    local job=(--range all --children sh -c './quicksort; ls -l /usr/bin /etc')
    (cd here && TRFILTER_CACHE=$BATS_TEST_TMPDIR/cache "$PORTABLE/bin/trrecord" --root ../system "${job[@]}") \
        </dev/null >host.out
    inside /portable/bin/trrecord --root /system.tgz "${job[@]}" </dev/null >chroot.out
    same_bytes {host,chroot}.out
    same_bytes {here,root/work}/trace.gz

    # Without the root, Debian 13's libraries show.
    inside /portable/bin/trrecord -o own.gz "${job[@]}" </dev/null >/dev/null
    total() {
        "$PORTABLE/bin/trfilter" "$1" --cr3 all --format json | jq .total
    }
    (($(total root/work/own.gz) != $(total here/trace.gz)))
}
