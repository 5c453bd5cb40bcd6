#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# The profile exports in their real readers, and our counts against Callgrind's own.
load common
load stacks

PPROF=$ROOT/build/tools/pprof

setup_file() {
    record_tails
    record all '--children --range all' gcc -g "$STACKS/kinds.c"
    record sort '' gcc -O2 -g "$ROOT/guest/examples/mergesort.c"
    # Debian ships pprof as source.
    [ -x "$PPROF" ] || GO111MODULE=off GOPATH=/usr/share/gocode GOCACHE=$BATS_FILE_TMPDIR/go \
        go build -o "$PPROF" github.com/google/pprof
}

# ours KEY [OPTION...]: "FUNCTION COST" lines, as the next two give.
ours() {
    query functions ".[] | select(.$1 > 0) | \"\(.function) \(.$1)\"" "${@:2}" | by_name
}

by_name() {
    awk '{ sum[$1] += $2 } END { for (name in sum) if (sum[name]) print name, sum[name] }' | sort
}

# annotated FILE [OPTION...]
annotated() {
    callgrind_annotate --threshold=100 --auto=no --show-percs=no "$@" 2>complaints |
        sed -n '/file:function/,$ s/^ *\([0-9,]*\)  *[^ :]*:\([^ ]*\).*/\2 \1/p' | tr -d , | by_name
    expect_empty "$(<complaints)"
}

# topped COLUMN
topped() {
    "$PPROF" -top -noinlines -nodefraction=0 profile |
        awk -v column="$1" 'started { print $6, $column } /flat%/ { started = 1 }' | by_name
}

@test "callgrind_annotate gives our self costs and total" {
    local name
    for name in all sort tails; do
        use $name
        trfilter trace.gz --export callgrind -o profile
        expect "$(annotated profile)" "$(ours self)"
        expect "$(callgrind_annotate profile | sed -n 's/ (.*PROGRAM TOTALS//p' | tr -d ,)" \
            "$(query summary .total)"
    done
}

@test "callgrind_annotate gives our inclusive costs, in a window too" {
    use tails
    local window
    for window in --skip=0 '--skip=2000'; do
        trfilter trace.gz "$window" --export callgrind -o profile
        expect "$(annotated profile --inclusive=yes | grep -v root)" "$(ours inclusive "$window")"
    done
}

@test "callgrind_annotate lists a function once in the source's folder, whichever file calls it" {
    mkdir sub
    echo 'int odd(int); int even(int n) { return n ? odd(n - 1) : 1; } int main(void) { return even(99); }' >even.c
    echo 'int even(int); int odd(int n) { return n ? even(n - 1) : 0; }' >sub/odd.c
    gcc -g even.c sub/odd.c -o parity
    trrecord ./parity
    trfilter trace.gz --export callgrind -o profile
    local folder profile=$PWD/profile wanted
    wanted=$(ours inclusive | grep -E '^(even|odd|main) ')
    for folder in . sub .. /; do
        pushd $folder
        callgrind_annotate --inclusive=yes --threshold=100 --show-percs=no "$profile" >"$profile.txt"
        popd
        expect "$(sed -En 's/^ *([0-9,]+) +[^ =]*:(even|odd|main)( .*)?$/\2 \1/p' profile.txt | tr -d , | sort)" "$wanted"
        contains "$(<profile.txt)" 'return n ? even(n - 1)'
    done
}

@test "pprof gives our self and inclusive costs" {
    local name
    for name in all sort tails; do
        use $name
        trfilter trace.gz --export pprof -o profile
        gzip -t <profile
        expect "$(topped 1)" "$(ours self)"
        [ $name = all ] || expect "$(topped 4)" "$(ours inclusive)"
    done
}

@test "both put costs on source lines, and pprof shows inlined functions" {
    use tails
    local line
    line=$(grep -n 'call deep' "$STACKS/tails.S" | tail -1 | cut -d: -f1)
    trfilter trace.gz --export pprof -o profile
    "$PPROF" -top -lines profile | grep -E "^ *99999 .*tails.S:$line\$"
    trfilter trace.gz --export callgrind -o profile
    callgrind_annotate --auto=yes profile | grep -E '^ *99,999 .* call deep$'
    use sort
    trfilter trace.gz --export pprof -o profile
    "$PPROF" -top profile | grep 'checksum (inline)'
}

@test "folded stacks sum to the total, and stay short under deep recursion" {
    use tails
    trfilter trace.gz --export folded -o stacks
    expect "$(awk '{ sum += $NF } END { print sum }' stacks)" 403112
    expect "$(awk -F';' 'NF > most { most = NF } END { print most }' stacks)" 256
}

@test "a pruned profile has the same cost on each line, and says that it is pruned" {
    use all
    trfilter trace.gz --export pprof -o profile
    by_line() {
        "$PPROF" -top -lines -nodefraction=0 profile |
            awk 'started && $1 { print $6 $7, $1 } /flat%/ { started = 1 }' | by_name
    }
    by_line >whole
    trfilter trace.gz --export pprof --max-stacks 500 -o profile
    expect "$(by_line)" "$(<whole)"
    contains "$("$PPROF" -comments profile)" 'too many call stacks'
    contains "$(topped 4)" '(pruned)'
}

@test "stacks are pruned as they are gathered, which saves their memory" {
    local kind limit
    (record fan '' gcc -g -DLEVELS=19 "$STACKS/fan.c")
    use fan
    for kind in folded html; do
        for limit in all 50K; do
            /usr/bin/time -f %M -o peak.$limit trfilter trace.gz --export $kind --max-stacks $limit -o $kind
        done
        # Each of the million stacks takes over 48 bytes.
        (($(<peak.50K) < $(<peak.all) - 30000))
    done
    expect "$(sed 's/.*;//' folded | by_name)" "$(ours self)"
}

@test "Callgrind itself counts the same in the program's functions" {
    use sort
    valgrind -q --tool=callgrind --separate-recs=1 --skip-plt=no --callgrind-out-file=theirs ./sort
    expect "$(ours self | grep -E '^(merge|split|sort|main) ')" \
        "$(annotated theirs | grep -E '^(merge|split|sort|main) ')"
}
