#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# The suite recipe for GNU parallel. tests/slurm.sh tries the one for Slurm.

load common

with_parallel() {
    PARALLEL_HOME=$BATS_TEST_TMPDIR "$ROOT/guest/examples/suite/with-parallel" "$@"
}

# Root can renew the stamp of a snapshot that it has checked, whatever the modes say.
cached_files() {
    find "$TRFILTER_CACHE" -type f ! -name .checked -printf '%p %s %T@\n' | sort
}

@test "the example suite gives the traces of lone runs, and only reads the cache" {
    trrecord -o alone.gz gzip -9 </bin/sh >/dev/null
    cp -a "$TRFILTER_CACHE" ../cache
    chmod -R a-w ../cache
    TRFILTER_CACHE=$PWD/../cache
    before=$(cached_files)
    run with_parallel "$ROOT/guest/examples/suite/suite.txt" 'my {} results' -j 2
    chmod -R u+w ../cache
    expect "$status:$output" 0:
    expect "$(cached_files)" "$before"
    cd 'my {} results'
    expect "$(echo ./*.done)" './gzip-1.done ./gzip-9.done ./sha256.done ./sort.done'
    same_bytes ../alone.gz gzip-9.gz
    gzip -d <gzip-9.out | same_bytes - /bin/sh
}

@test "a failed job is named and spares the rest, and a second pass runs only what is left" {
    printf '%s\r\n' $'\xef\xbb\xbf# two jobs' '' "good sh -c 'echo >>passes'" 'bad cat needed' >suite
    run -1 with_parallel suite results
    expect "$output" 'bad: exit status 1; see results/bad.err'
    echo here >needed
    with_parallel suite results
    expect "$(cat results/bad.out) $(wc -l <passes)" 'here 1'
}

@test "a wrong suite runs nothing" {
    for line in 'a true' '../b true' 'b'; do
        printf '%s\n' 'a true' "$line" >suite
        run -2 with_parallel suite results
        [[ ${#lines[@]} = 1 && $output == suite:2:* ]]
    done
    [ ! -e results ]
}
