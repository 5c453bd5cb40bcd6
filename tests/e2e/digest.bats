#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# The execution digest depends on what ran, and on nothing else.
load common
load recording/helpers

# execution TRRECORD_ARGUMENT...
execution() {
    trrecord "$@" >/dev/null
    query summary .execution
}

specified() {
    python3 "$SOURCES/digest.py" "$ROOT/docs/trace-format.md" order "$1"
}

@test "the digest is the one that the manual specifies, whatever is logged" {
    assemble order
    for options in '' '--range 0x40100f-0x401020' --mem --only-regions '--skip 1234' '--only-regions --mem'; do
        # shellcheck disable=SC2086 # several options
        expect "$options: $(execution $options ./order abbab)" "$options: $(specified abbab)"
    done
}

@test "the same instructions in another order have another digest" {
    assemble order
    one=$(execution ./order ab)
    query insns 'map([.address, .count]) | sort' >counts
    other=$(execution ./order ba)
    query insns 'map([.address, .count]) | sort' | same_bytes counts -
    expect "$one $other" "$(specified ab) $(specified ba)"
    [ "$one" != "$other" ]
}

@test "with threads, signals, children and libraries too, logging changes no digest" {
    gcc "$ROOT/tests/workloads/stacks/kinds.c" -o kinds
    trrecord --children ./kinds
    show digests >expected
    [ "$(wc -l <expected)" -gt 5 ]
    for options in '--range all' '--range all --mem' '--range all --skip 50000'; do
        # shellcheck disable=SC2086 # several options
        trrecord --children $options ./kinds
        show digests | same_bytes expected -
    done
}
