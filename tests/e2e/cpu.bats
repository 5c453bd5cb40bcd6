#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# The guest computes what hardware computes. "make check-cpu" is the long form.

load common

compare() {
    "$ROOT/tests/cpu/compare" "$@"
}

@test "every instruction form, on the model with the most" { compare quick sapphire-rapids; }
@test "every form, with no AVX-512 and AMD's extensions" { compare quick ryzen; }
@test "the forms that only the default model has" { compare -o vp2intersect quick tigerlake; }
@test "SSE's forms, with no AVX" { compare -o '^(p|.*[ps][sd] )' quick penryn; }
@test "the manual's pseudocode, as written here, equals hardware" { compare quick manual; }

@test "the comparison fails on a processor that is wrong, and shows the trial" {
    mkdir wrong
    cat >wrong/trrecord <<END
#!/bin/sh
shift 5
case \$3 in
hashes) "\$@" | tr '\\000-\\377' '\\001-\\377\\000' ;;
text) "\$@" | sed 's/\$/ flags=0/' ;;
esac
END
    chmod +x wrong/trrecord
    TR_BIN=$PWD/wrong run -1 compare -o '^psrlq ' quick haswell
    [[ $output = *'DIFFERENT: psrlq/base'* && $output = *'haswell: flags=0'* ]]
}

@test "a signal handler and a new program start with the default MXCSR" {
    gcc -O1 "$ROOT/tests/e2e/cpu/handler_state.c" -o program
    expect "$(trrecord ./program)" '1f80 5f80 1f80'
}

@test "plain C that gcc compiles for FP16" {
    gcc -O3 -march=sapphirerapids "$ROOT/tests/e2e/cpu/halves.c" -o program
    expect "$(trrecord --cpu sapphire-rapids ./program)" '0 31 2 0'
}

@test "Node decodes Latin-1, which its simdutf does with VPCOMPRESSB" {
    script='console.log(new TextDecoder("latin1").decode(Buffer.alloc(200, 0xe9)) === "\u00e9".repeat(200))'
    expect "$(trrecord node -e "$script")" true
}
