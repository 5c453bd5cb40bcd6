#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# The same program, options and inputs give the same bytes.

load common

setup_file() {
    gcc -O1 -mrdrnd -pthread "$ROOT/tests/programs/unpredictable.c" -o "$BATS_FILE_TMPDIR/program"
}

# record_in DIR [OPTION...]: leaves DIR.gz and DIR.out
record_in() {
    mkdir -p "$1"
    cp -n "$BATS_FILE_TMPDIR/program" "$1"
    local name=$PWD/${1%%/*}
    (cd "$1" && trrecord -o "$name.gz" --range all "${@:2}" ./program >"$name.out")
}

same_run() {
    same_bytes "$1.out" "$2.out"
    same_bytes "$1.gz" "$2.gz"
}

@test "directory, environment, file times and host load leave no mark" {
    record_in first </dev/null
    mkdir -p 'other/much deeper/dir'
    install -m "$(stat -c %a first/program)" first/program 'other/much deeper/dir'
    touch -d 2001-02-03 'other/much deeper/dir/program'
    record_in load </dev/null &
    TZ=Asia/Tokyo LANG=de_DE EXTRA=$(seq 100) record_in 'other/much deeper/dir' </dev/null
    wait $!
    same_run first other
    same_run first load
}

@test "a snapshot made afresh leaves no mark" {
    record_in first </dev/null
    TRFILTER_CACHE=$PWD/cache record_in fresh </dev/null
    same_run first fresh
}

@test "how a pipe splits the input leaves no mark" {
    seq 30000 | record_in whole
    { seq 7; sleep 0.3; seq 8 30000 | dd bs=13 status=none; } | record_in split
    same_run whole split
}

@test "what is recorded does not change what runs" {
    record_in all </dev/null
    cd all
    trrecord --children ./program </dev/null | same_bytes - ../all.out
}

@test "--seed changes each source of randomness" {
    record_in zero </dev/null
    record_in one --seed 1 </dev/null
    record_in again --seed 1 </dev/null
    same_run one again
    expect "$(head -qn 3 zero.out one.out | sort -u | wc -l)" 6
}

@test "sleeping moves only the guest's clock" {
    # shellcheck disable=SC2016
    expect "$(trrecord perl -e 'my $t = time; sleep 3600; print time - $t')" 3600
}

@test "a limit stops at the same instruction every time" {
    run -124 record_in one --max-instructions 7654321 </dev/null
    run -124 record_in two --max-instructions 7654321 </dev/null
    same_bytes one.gz two.gz
    expect "$(trfilter one.gz --format json | jq -c '[.total, .complete]')" '[7654321,false]'
}
