# SPDX-License-Identifier: LGPL-2.1-or-later
# --export bencher.
# shellcheck disable=SC2154 # bats's `run` sets output and stderr
load helpers

# with_regions NAME...: the first has 10 instructions, the next 20, and so on. 5 lie outside.
with_regions() {
    local nth=0
    {
        echo 'process 1 0x1000 /prog target'
        echo 'fact command target/deps/prog-0123456789abcdef'
        echo 'fact command --bench'
        echo 'do 1 gap=5'
        for name; do
            nth=$((nth + 1))
            printf "mark B$nth begin '%s'\nmark E$nth end '%s'\ndo 1 B$nth gap=${nth}0 E$nth\n" "$name" "$name"
        done
    } | trace
}

COUNTS='map_values(.instructions.value)'

@test "each region is a benchmark, or else the whole run under its command" {
    with_regions 'BM_Parse/10' 'a "b"'
    gives '{"BM_Parse/10":{"instructions":{"value":10}},"a \"b\"":{"instructions":{"value":20}}}' . --export bencher
    said_nothing
    gives '{"prog --bench":39}' "$COUNTS" --export bencher --report summary
    with_regions
    gives '{"prog --bench":5}' "$COUNTS" --export bencher
}

@test "in a folder, the traces' names come first" {
    mkdir -p traces/a
    with_regions b && mv t.gz traces/a.gz
    with_regions && cp t.gz traces/plain.gz
    expect "$(trfilter traces --export bencher | jq -c "$COUNTS")" '{"a/b":10,"plain":5}'
    mv t.gz traces/a/b.gz
    fails 1 "two benchmarks would be named 'a/b'" traces --export bencher
}

@test "names that Bencher would refuse are made to fit, and stay apart" {
    local long
    long=$(printf 'é%.0s' {1..1024})
    with_regions '' "$long" "${long}1" "${long}2"
    gives '[9,1024,1024,1024]' 'keys | map(length)' --export bencher
}

@test "an empty region is warned of" {
    trace <<<$'process 1 0x1000 /prog target\nmark B begin a\nmark E end a\ndo 1 B E'
    gives '{"a":0}' "$COUNTS" --export bencher
    said "region 'a' is empty"
}
