#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# Whole bundles of the first release, with its own guest. `make check-released` builds that.

load ../e2e/common

# replays [OPTION...] COMMAND...: with the same output and total, when the files are gone
replays() {
    "$RELEASED_BIN/trrecord" -o ../first.gz --bundle ../run.tar "$@" >../first.out </dev/null
    rm -rf ./*
    trrecord --replay ../run.tar >../replay.out 2>../messages
    contains "$(cat ../messages)" 'exit status agree'
    contains "$(cat ../messages)" 'bytes were not compared'
    same_bytes ../{first,replay}.out
    expect "$(query summary .total --cr3 all)" \
        "$("$RELEASED_BIN/trfilter" ../first.gz --cr3 all --format json | jq .total)"
}

@test "a dynamic program" {
    seq 3000 >numbers
    replays --range all sort -r numbers
}

@test "Python, whose caches need the times under /usr" {
    # The guest's random bytes depend on when its interrupts came, which has changed since.
    replays --env PYTHONHASHSEED=0 /usr/bin/python3 -c 'import json; print(json.dumps([1]))'
}

@test "make, which that release showed no times" {
    unset MAKEFLAGS MAKELEVEL MFLAGS
    printf 'out: in\n\tcp in out\n' >Makefile
    echo text >in
    replays --children make
}

@test "a script that lists and changes files" {
    mkdir folder
    echo old >folder/file
    replays --children sh -c 'ls -lR; echo new >>folder/file; mv folder moved; cat moved/file'
}
