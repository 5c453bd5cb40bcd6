#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# `make demo` from a fresh copy of the source, on each release of Debian.

load chroot

# demo_on SUITE
demo_on() {
    make_chroot "$1"
    git -C "$ROOT" ls-files -z | tar -C "$ROOT" --null -T - -c | tar -C root/work -x
    inside make demo
    contains "$(inside build/bin/trfilter build/demo/trace.gz --report functions)" quicksort
    run -1 inside dpkg-query --show 'libllvm*' bats
}

@test "Debian 12" {
    demo_on bookworm
}

@test "Debian 13" {
    demo_on trixie
}

@test "Debian testing" {
    demo_on testing
}
