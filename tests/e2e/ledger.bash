# shellcheck shell=bash
# SPDX-License-Identifier: LGPL-2.1-or-later
# For tests/engines/suite: lists in $TRACE_LEDGER each trace that a test reads or leaves behind.

# note_traces WORD...: those that name traces
note_traces() {
    local word
    [ -n "$TRACE_LEDGER" ] || return 0
    for word; do
        [[ $word = *.gz && -f $word && -r $word ]] || continue
        [[ $(gzip -dc <"$word" 2>/dev/null | od -An -N4 -tx1 || true) = ' 89 54 52 46' ]] || continue
        echo "$(sha256sum <"$word" | cut -c 1-64) ${BATS_TEST_FILENAME##*/}: ${BATS_TEST_DESCRIPTION-}"
    done >>"$TRACE_LEDGER"
}

trfilter() {
    note_traces trace.gz "$@"
    command trfilter "$@"
}

# A program made from assembly holds its object file's name, which is otherwise random.
gcc() {
    local keep=()
    [[ ! " $* " =~ \.[sS]\  ]] || keep=(-save-temps -dumpdir "${BATS_TEST_TMPDIR:-$BATS_FILE_TMPDIR}/")
    command gcc "${keep[@]}" "$@"
}

teardown() {
    local files
    mapfile -t files < <(find "$BATS_TEST_TMPDIR" -name '*.gz' 2>/dev/null || true)
    note_traces "${files[@]}"
    nothing_failed
}
