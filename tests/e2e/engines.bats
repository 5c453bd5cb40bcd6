#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# The choice of an engine, which must show in nothing that is written. See docs/engines.md.

load common

BUSY=(sh -c 'seq 20000 | sort -r | cksum')

@test "a wrong engine or feature is named" {
    TRFILTER_ENGINE=jit run -125 trrecord true
    contains "$output" 'engine=jit: expected translator, interpreter or eager'
    for list in sse avx2,sse 'avx2,' 'avx2 fma'; do
        TRFILTER_HOST_LACKS=$list run -125 trrecord true
        contains "$output" "host_lacks=$list: expected a list of avx512, avx2, fma, crypto, flags or exec"
    done
    TRFILTER_ENGINE=Eager TRFILTER_HOST_LACKS='AVX512, fma' trrecord true
}

@test "a bundle is the same under each engine, and replays under the other" {
    mkdir ../out
    trrecord --children -o ../out/trace.gz --bundle ../out/run.tar "${BUSY[@]}"
    mv ../out/run.tar ../out/translated.tar
    trrecord --interpret --children -o ../out/trace.gz --bundle ../out/run.tar "${BUSY[@]}"
    same_bytes ../out/{run,translated}.tar
    run -0 trrecord --interpret --replay ../out/translated.tar
    same_bytes trace.gz ../out/trace.gz
}
