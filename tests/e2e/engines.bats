#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# The choice of an engine, which must show in nothing that is written. See docs/engines.md.

load common
load ../engines/report

BUSY=(sh -c 'seq 20000 | sort -r | cksum')

needs_translator() {
    host_can_translate || skip 'this host is below x86-64-v3'
}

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

@test "--interpret translates nothing, and the default most" {
    needs_translator
    TRFILTER_ENGINE=eager TRFILTER_ENGINE_REPORT=../interpreted trrecord --interpret --children "${BUSY[@]}"
    mv trace.gz ..
    expect "$(report_sum ../interpreted translations) $(report_sum ../interpreted translated_ticks)" '0 0'
    TRFILTER_ENGINE='' TRFILTER_ENGINE_REPORT=../translated trrecord --children "${BUSY[@]}"
    (($(translated_percent ../translated) >= 50))
    expect "$(report_sum ../translated ticks)" "$(report_sum ../interpreted ticks)"
    same_bytes trace.gz ../trace.gz
}

@test "the report has one run's counts, and none of a rehearsal" {
    TRFILTER_ENGINE_REPORT=../report trrecord --check-clock true
    expect "$(sed -n 's/=[0-9]\+$//p' ../report | sort)" \
        "$(sed -n '/^| Key of the report/,/^$/p' "$ROOT/docs/engines.md" | cut -d '|' -f 2 | grep -oP '\x60\K\w+(?=\x60)' | sort)"
}

@test "without executable memory it says so once, and writes the same trace" {
    needs_translator
    export TRFILTER_ENGINE=translator
    trrecord --check-clock -o ../translated.gz --children "${BUSY[@]}" >../wanted
    TRFILTER_HOST_LACKS='exec' run --separate-stderr -0 trrecord --check-clock --children "${BUSY[@]}"
    expect "$output" "$(<../wanted)"
    # shellcheck disable=SC2154 # bats sets it
    expect "$(grep -c '^trrecord: the host refuses memory for translated code' <<<"$stderr") ${#stderr_lines[@]}" '1 1'
    same_bytes trace.gz ../translated.gz
    TRFILTER_HOST_LACKS='exec' run -0 trrecord --interpret true
    expect_empty "$output"
}

@test "a host without AVX2 interprets in silence" {
    TRFILTER_HOST_LACKS=avx2 TRFILTER_ENGINE_REPORT=../report run -0 trrecord true
    expect_empty "$output"
    expect "$(report_sum ../report translations)" 0
}

@test "no memory of trbochs is ever both writable and executable" {
    needs_translator
    TRFILTER_ENGINE=eager TRFILTER_ENGINE_REPORT=../report \
        strace -f --seccomp-bpf -y -o ../calls -e trace=mmap,mprotect,pkey_mprotect trrecord "${BUSY[@]}"
    translated_enough ../report 1000
    expect_empty "$(grep 'PROT_WRITE|PROT_EXEC' ../calls || true)"
    # Nor has the code a second, writable mapping.
    expect "$(grep 'translated code' ../calls | grep -o 'PROT_[A-Z_|]*' | sort -u)" 'PROT_READ|PROT_EXEC'
    expect "$(readelf -lW "$(command -v trbochs)" | grep -c ' RWE ' || true)" 0
}

# That one file holds the host's time of day, which this guest never sees.
@test "a boot under each engine leaves the same snapshot" {
    for engine in interpreter translator eager; do
        TRFILTER_CACHE=$PWD/../$engine TRFILTER_ENGINE=$engine trrecord --memory 128M --no-trace true
        expect "$(grep -v ^virt_timer "../$engine"/*/manifest)" "$(grep -v ^virt_timer ../interpreter/*/manifest)"
    done
}

# A seed chooses the processor too: these have tigerlake, haswell, ryzen, sapphire-rapids and penryn.
@test "random programs, on the default processor" { "$ROOT/tests/engines/compare" -n 800 0 23; }
@test "random programs, on the others" { "$ROOT/tests/engines/compare" -n 300 1 3 4 6; }

# An engine that takes one PUSHF for a PUSH, and one that translates nothing.
@test "the comparison of random programs fails on a wrong engine, and finds the instruction" {
    mkdir wrong idle
    cat >wrong/trrecord <<END
#!/bin/sh
[ "\$TRFILTER_ENGINE" = interpreter ] || [ ! -e programs ] || perl -0777 -pi -e 's/\x9c(\x8f\x04\x25)/\x50\$1/g' programs
exec $(command -v trrecord) "\$@"
END
    printf '#!/bin/sh\nexec %s --interpret "$@"\n' "$(command -v trrecord)" >idle/trrecord
    chmod +x {wrong,idle}/trrecord
    TMPDIR=$PWD TR_BIN=$PWD/wrong run -1 "$ROOT/tests/engines/compare" -n 20 0
    [[ $output = *DIFFERENT*' pushf'*' pop '*'interpreted: '*'translated: '* ]]
    (($(grep -cE '^ +[0-9a-f]{8}  ' <<<"$output") <= 4))
    needs_translator
    TR_BIN=$PWD/idle run -1 "$ROOT/tests/engines/compare" -n 10 0
    contains "$output" 'too little ran translated'
}
