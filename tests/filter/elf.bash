# SPDX-License-Identifier: LGPL-2.1-or-later
# Traces of real ELF files, made without running them.

# build OUTPUT GCC_ARGUMENT...: in the current directory, beside a copy of programs/.
build() {
    cp -n "$BATS_TEST_DIRNAME"/programs/* .
    gcc -o "$@"
}

# describe FILE: the lines that open its trace.
describe() {
    local id
    id=$(readelf -n "$1" | sed -n 's/.*Build ID: //p')
    echo "process 100 0x5000 $1 target"
    echo "module $1 0 sha256=$(sha256sum <"$1" | cut -c-64) ${id:+build-id=$id}"
}

# text_of FILE: a line "ADDRESS BYTES" for each instruction of its .text, by objdump.
text_of() {
    objdump -d -j .text --insn-width=15 "$1" |
        awk -F'\t' 'NF >= 3 { gsub(/[ :]/, "", $1); gsub(/ /, "", $2); print "0x" $1, $2 }'
}

# run_everything FILE: makes t.gz, in which the Nth instruction runs N times and 7 are unlogged.
run_everything() {
    {
        describe "$1"
        text_of "$1" | awk '{ print "code c" NR, $1, $2; print "do", NR, "c" NR }'
        echo 'do 1 gap=7'
    } | trace
}

# Builds countdown.s, and makes the trace that running it gives.
run_countdown() {
    build countdown -g -nostdlib -static countdown.s
    trace <<END
$(describe countdown)
function _start 0x401000 0x16
label again 0x401005
label broken 0x401012
code first 0x401000 b90a000000
code loop 0x401005 ffc9 75fc:branch
code last 0x401009 7807:branch b83c000000 0f05:system
do 1 first
do 9 loop:taken
do 1 loop last
END
}
