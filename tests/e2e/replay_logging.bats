#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# A replay that logs otherwise than its bundle's run did.

load common

# Makes ../run.tar of a run of gzip.
bundle_gzip() {
    seq 5000 >in
    trrecord --bundle ../run.tar "$@" gzip -c in >/dev/null 2>&1 </dev/null
}

@test "other ranges and --mem give the trace that a recording with them does" {
    bundle_gzip
    trrecord -o direct.gz --range all --mem gzip -c in >/dev/null </dev/null
    rm in
    trrecord --replay ../run.tar --range all --mem >/dev/null 2>messages
    same_bytes trace.gz direct.gz
    expect "$(cat messages)" \
        "trrecord: each thread ran the same instructions as in the bundle (execution $(query summary .execution))"
}

@test "SimPoint's intervals come from the first run, whose input has changed since" {
    bundle_gzip --range all --mem
    mv trace.gz whole.gz
    seq 9000 | rev >in
    echo '3 0' >points
    local options=(--simpoints points --interval 100K)
    trrecord --replay ../run.tar "${options[@]}" >/dev/null
    expect "$(query summary '[.instructions, .complete, .warnings]')" '[100000,true,[]]'
    trfilter trace.gz "${options[@]}" -o replayed
    trfilter whole.gz "${options[@]}" -o whole
    same_bytes {replayed,whole}-3
    contains "$(trrecord "${options[@]}" gzip -c in 2>&1 >/dev/null)" 'warning: nothing shows that this is the run'
}

@test "a replay with windows is checked past the last of them" {
    bundle_gzip
    mkdir ../tree
    tar -xf ../run.tar -C ../tree
    sed -i '$s/5000/1234/' "../tree/files$PWD/in"
    sed -i "s|^member .* \(files$PWD/in\)\$|member $(sha256sum <"../tree/files$PWD/in" | cut -c 1-64) \1|" \
        ../tree/manifest
    tar -cf ../run.tar -C ../tree .
    trrecord --replay ../run.tar --limit 1000 >/dev/null 2>messages || echo "status $?" >>messages
    [[ $(cat messages) == *'digest differs'*'status 1' && $(cat messages) != *altered* ]]
}

@test "--children adds the processes that the bundle's run left out" {
    trrecord --bundle ../run.tar sh -c 'ls /usr | cat' >/dev/null 2>&1 </dev/null
    trrecord -o direct.gz --children sh -c 'ls /usr | cat' >/dev/null </dev/null
    run -0 trrecord --replay ../run.tar --children
    contains "$output" 'each thread of the first process ran the same instructions'
    same_bytes trace.gz direct.gz
}

@test "a replay warns of a choice that logs nothing" {
    bundle_gzip --only-regions --limit 1G
    contains "$(trrecord --replay ../run.tar --range nosuch 2>&1 >/dev/null)" 'no code ran in --range'
    contains "$(trrecord --replay ../run.tar --skip 1G 2>&1 >/dev/null)" 'ended before the window'
    trrecord --replay ../run.tar --range all --children >/dev/null
    expect "$(query summary .unlogged)" 0
}

@test "a run that was stopped takes nothing that would move its end" {
    bundle_gzip --limit 1000
    trrecord --replay ../run.tar --range all
    run -125 trrecord --replay ../run.tar --skip 5
    contains "$output" 'stopped after its windows'
    run -124 bundle_gzip --max-instructions 1000
    trrecord --replay ../run.tar --range all --skip 5 --limit 10
    expect "$(query summary '[.instructions, .total]')" '[10,1000]'
    run -125 trrecord --replay ../run.tar --children
    contains "$output" 'stopped at --max-instructions'
}
