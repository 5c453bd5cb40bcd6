# shellcheck shell=bash
# SPDX-License-Identifier: LGPL-2.1-or-later

# spoil_paths TRACE N: flips a bit in each of its first N sequences, so that only a seek can read it.
spoil_paths() {
    LEFT=$2 perl -0777 -i -pe 'for (my $at = 0; $ENV{LEFT};) {
        my ($size, $role) = unpack "x16 V C", substr $_, $at, 21;
        $at += $size || die "too few chunks";
        $ENV{LEFT}--, substr($_, $at - 13, 1) ^= "\1" if $role == 2;
    }' "$1"
    run -1 trfilter "$1"
}
