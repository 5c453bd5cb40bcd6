#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# Comparing and gating each region, function or trace of a suite.
# shellcheck disable=SC2154 # bats's `run` sets output and stderr
# shellcheck disable=SC2016 # backticks are Markdown's
load helpers

# suite FILE NAME=N... [LINE...]: in a region NAME, bench_NAME takes 2 instructions and calls work N
# times, for 2 each. One more instruction, of main, calls it.
suite() {
    local word address=4096 name
    mkdir -p "$(dirname "$1")"
    {
        printf '%s\n' 'process 1 0x1000 /prog target' 'module /prog 0' 'fact cpu tigerlake' \
            'function main 0x100 0x20' 'code call 0x100 ffd0:call-indirect' \
            'function work 0x200 1' 'code work 0x200 c3:return'
        for word in "${@:2}"; do
            [[ $word == *' '* ]] && echo "$word" && continue
            name=${word%=*} address=$((address + 16))
            printf '%s\n' "function bench_$name $(printf '0x%x' $address) 4" \
                "code in_$name $(printf '0x%x' $address) 90" \
                "code loop_$name $(printf '0x%x' $((address + 1))) ffd0:call-indirect" \
                "code out_$name $(printf '0x%x' $((address + 3))) c3:return" \
                "mark B_$name begin $name" "mark E_$name end $name" \
                "do 1 B_$name call:call in_$name" "do ${word#*=} loop_$name:call work:return" \
                "do 1 out_$name:return E_$name"
        done
    } | mktrace >"$1"
}

pair() {
    suite old.gz parse=100 print=1000 same=7 gone=5
    suite t.gz parse=110 print=1010 same=7 fresh=9
}

TABLE='.benchmarks | map("\(.name) \(.status) \(.old) \(.new)") | join("; ")'
REGIONS='parse grew 203 223; print grew 2003 2023; fresh added null 21; gone removed 13 null; same same 17 17'
FUNCTIONS='bench_parse grew 202 222; bench_print grew 2002 2022; bench_fresh added null 20; bench_gone removed 12 null; bench_same same 16 16'

@test "each region is compared, explained and gated" {
    pair
    gives "$REGIONS" "$TABLE" --diff old.gz --report regions
    gives '[["bench_parse",102,112],["work",100,110]]' \
        '.benchmarks[0].functions | map([.function, .old, .new]) | sort' --diff old.gz --report regions
    run -3 --separate-stderr trfilter t.gz --diff old.gz --report regions --fail-above 2%
    expect "$stderr" 'trfilter: over the limit: parse grew by 20 (9.85%) against 2%'
    contains "$output" '  203    223     +20   +9.85%     2%  over     parse'
    run -0 trfilter t.gz --diff old.gz --report regions --fail-above 20
    run -3 trfilter t.gz --diff old.gz --report regions --fail-above 19 --format csv -o out.csv
    contains "$(cat out.csv)" 'benchmark,print,2003,2023,20,0.9985,,,,,over,19'
    run -0 trfilter t.gz --diff old.gz --fail-above 3%
}

@test "a whole name outranks a pattern, and that the limit of all" {
    pair
    local gate=(trfilter t.gz --diff old.gz --report regions)
    run -0 "${gate[@]}" --fail-above 'parse = 10%' --fail-above 1%
    run -0 "${gate[@]}" --fail-above parse=NONE --fail-above 'p*=1%' --fail-above 0
    run -3 "${gate[@]}" --fail-above parse=none --fail-above 'p*=0.9%' --fail-above 50%
    run -0 "${gate[@]}" --fail-above print=1%
    run -0 "${gate[@]}" --fail-above prase=1% --fail-above 10%
    contains "$output" "warning: --fail-above names 'prase', which is no benchmark"
    fails 1 "names 'prase'" "${gate[@]:1}" --fail-above prase=1%
    fails 2 'a limit with a name needs' t.gz --diff old.gz --fail-above parse=1%
    fails 2 'expected a percentage' "${gate[@]:1}" --fail-above =1%
}

@test "each function that --function names is a benchmark" {
    pair
    local compare=(--diff old.gz --report functions)
    gives "$FUNCTIONS" "$TABLE" "${compare[@]}" --function 'bench_*'
    run -3 trfilter t.gz "${compare[@]}" --function 'bench_*' --fail-above 2%
    run -0 trfilter t.gz "${compare[@]}" --function 'bench_*' --fail-above 2% --fail-above bench_parse=20
    gives 'bench_parse grew 202 222; work grew 1112 1136; bench_gone removed 12 null' "$TABLE" \
        "${compare[@]}" --function bench_parse --function work --function bench_gone
    fails 1 "no function named 'nobody' ran" t.gz "${compare[@]}" --function work --function nobody
    fails 1 'no functions in common' t.gz "${compare[@]}" --function bench_gone --fail-above 1%
}

@test "the traces of two folders are paired by name" {
    suite old/a.gz x=100
    suite new/a.gz x=110
    suite old/deep/b.gz x=5
    suite new/deep/b.GZ x=5
    suite old/c.gz x=1
    suite new/d.gz x=2
    echo 'not a trace' >new/a.out
    compared() {
        trfilter new --diff old/ --format json "${@:2}" | jq -cr "$1"
    }
    expect "$(compared "$TABLE")" 'a grew 205 225; d added null 9; c removed 7 null; deep/b same 15 15'
    expect "$(compared '[.totals.total.old, .totals.total.new]')" '[220,240]'
    expect "$(compared '.benchmarks[0] | [.name, .old, .new]' --rename c=d)" '["d",7,9]'
    expect "$(compared '.benchmarks[0] | [.name, .old, .new]' --report regions)" '["a/x",203,223]'
    run -3 trfilter new --diff old --fail-above 5%
    run -0 trfilter new --diff old --fail-above 5% --fail-above a=10%
    run -0 trfilter new --diff old --report regions --fail-above 5% --fail-above a/x=10%
    run -0 trfilter new --diff old --report regions --fail-above 5% --fail-above x=10%
    run -3 trfilter new --diff old --report functions --function 'bench_*' --fail-above 'bench_*=5%'
    fails 2 'would overwrite an input' new --diff old -o old/a.gz
    fails 1 'is one run' new --diff old/a.gz
    fails 1 'is one trace' new/a.gz --diff old
    fails 1 "both be compared as 'a'" new --diff old --rename c=a
    suite new/a.gz x=1 'end 139 signal=11'
    suite new/d.gz x=1 'end 139 signal=11'
    fails 1 'a, d: the new run crashed' new --diff old --fail-above 5%
    mkdir empty
    fails 1 'empty holds no trace' empty --diff old
}

@test "a baseline stands for the old side of each kind of suite" {
    pair
    mkdir old new
    cp old.gz old/a.gz
    cp t.gz new/a.gz
    local new old options
    while read -r new old options; do
        read -ra options <<<"$options"
        trfilter "$old" "${options[@]}" --export baseline -o base.json
        sed -i 's/$/\r/' base.json
        expect "$(trfilter "$new" --diff base.json "${options[@]}" --format json | jq .benchmarks)" \
            "$(trfilter "$new" --diff "$old" "${options[@]}" --format json | jq .benchmarks)"
        run -3 trfilter "$new" --diff base.json "${options[@]}" --fail-above 2%
    done <<'EOF'
t.gz old.gz --report regions
t.gz old.gz --report functions --function bench_*
new old
new old --report regions
EOF
}

@test "a baseline keeps the dearest functions, and says nothing false of the others" {
    pair
    trfilter old.gz --export baseline --top 3 -o base.json
    gives 'work 1112 1136; bench_parse 102 112; bench_print 1002 1012; bench_fresh null 11' \
        '.functions | map("\(.function) \(.old) \(.new)") | join("; ")' --diff base.json
}

@test "a baseline that cannot serve is refused, or warned of" {
    pair
    trfilter old.gz --format json -o summary.json
    fails 1 'holds no regions; save them with --report regions --export baseline' t.gz \
        --diff summary.json --report regions
    trfilter old.gz --export baseline --report regions -o base.json
    gives 48 .totals.total.change --diff base.json
    said 'only totals are compared'
    jq '.cpu = "haswell"' base.json >other.json
    fails 1 'CPU models differ' t.gz --diff other.json --report regions
    jq '.benchmarks.parse.total = "many"' base.json >other.json
    fails 1 "the counts of 'parse'" t.gz --diff other.json --report regions
    trfilter old.gz --function 'bench_*' --format json -o summary.json
    run -0 trfilter t.gz --diff summary.json --report functions --function 'bench_*' --fail-above 3%
    contains "$output" 'only the sum of the selected functions'
    suite t.gz 'do 1 call'
    fails 1 'has no regions to save' t.gz --report regions --export baseline
    fails 1 'no regions in common' t.gz --diff base.json --report regions --fail-above 1%
}

@test "the JSON of a report serves as a baseline too" {
    pair
    trfilter old.gz --report regions --format json -o rows.json
    gives "$REGIONS" "$TABLE" --diff rows.json --report regions
    said 'do not say how they were recorded'
    trfilter old.gz --report functions --format json -o rows.json
    gives "$FUNCTIONS" "$TABLE" --diff rows.json --report functions --function 'bench_*'
    mkdir new
    cp t.gz new/old.gz
    trfilter "$PWD/old.gz" t.gz --report summary --format json -o rows.json
    expect "$(trfilter new --diff rows.json --format json | jq -r "$TABLE")" \
        'old grew 2244 2292; t removed 2292 null'
}

@test "a benchmark costs what it does when selected alone, with threads and overlaps" {
    printf '%s\n' 'process 1 0x1000 /prog target' 'module /prog 0' 'function main 0x100 0x20' \
        'function f 0x200 0x20' 'function g 0x300 0x20' 'code call 0x100 ffd0:call-indirect' \
        'code f 0x200 90 ffd0:call-indirect' 'code f_end 0x203 c3:return' \
        'code g 0x300 90' 'code g_end 0x301 c3:return' 'mark A begin a' 'mark a end a' \
        'mark B begin b' 'mark b end b' 'mark S start' 'mark s stop' \
        'do 9 A call:call f:call f:call g B g_end:return f_end:return a f_end:return gap=3 b' \
        'do 1 A A call:call f:call g' 'thread 2' 'do 50 call:call g g_end:return' 'do 1 B S gap=7' \
        'thread 1' 'do 1 g_end:return a gap=100 f_end:return a gap=1000' 'thread 2' \
        'do 1 gap=20 b gap=5 s' | mktrace >t.gz
    local threads name
    for threads in --top=all --with-threads; do
        trfilter t.gz --export baseline --report regions $threads -o regions.json 2>/dev/null
        for name in a b callgrind; do
            gives "$(jq .benchmarks.$name.total regions.json)" .total --region $name $threads
        done
        trfilter t.gz --export baseline --report functions --function f --function g $threads \
            -o functions.json 2>/dev/null
        for name in f g; do
            gives "$(jq .benchmarks.$name.total functions.json)" .total --function $name $threads
        done
    done
    gives 2 '.benchmarks | map(select(.name | length == 1)) | length' --diff t.gz --report regions
    said "new: other threads ran 157 instructions while region 'a' was open"
}

@test "what a benchmark's count hides is a warning that names it" {
    suite old.gz parse=100 'do 1 gap=10000000' 'do 1 B_parse gap=1 E_parse'
    suite t.gz parse=100 'do 1 gap=10000000' 'do 2 B_parse gap=1 reps=3000 E_parse'
    gives 2 '.warnings | length' --diff old.gz --report regions
    said 'parse: REP iterations went from 0 to 6,000'
    said 'parse: its entries went from 2 to 3'
}

@test "Markdown is a comment: the verdict, what moved, and why" {
    pair
    run -3 trfilter t.gz --diff old.gz --report regions --fail-above 2% --format markdown --top 1 -o out.md
    same_bytes out.md - <<'EOF'
### Failed: 1 of 3 benchmarks over the limit

In instructions: 1 over the limit, 1 grew, 1 added, 1 removed, 1 did not change.

| old | new | change | percent | limit | status | benchmark |
|--:|--:|--:|--:|--:|---|---|
| 203 | 223 | +20 | +9.85% | 2% | `over` | `parse` |
| 2,003 | 2,023 | +20 | +1.00% | 2% | `grew` | `print` |
| - | 21 | - | - | - | `added` | `fresh` |
| 13 | - | - | - | - | `removed` | `gone` |

#### `parse` grew by 20 (9.85%)

| old | new | change | percent | function |
|--:|--:|--:|--:|---|
| 102 | 112 | +10 | +9.80% | `bench_parse` |

(1 more; --top all shows every row)

#### `print` grew by 20 (1.00%)

| old | new | change | percent | function |
|--:|--:|--:|--:|---|
| 1,002 | 1,012 | +10 | +1.00% | `bench_print` |

(1 more; --top all shows every row)
EOF
    run -0 trfilter t.gz --diff old.gz --fail-above 3% --format markdown
    expect "${lines[0]}" '### Passed: the total grew by 48 (2.14%); the limit is `3%`'
}

@test "names stay text in a comment" {
    local marks=("mark X begin '@all|<img>\`#1\\\\n# x'" "mark Y end '@all|<img>\`#1\\\\n# x'")
    suite old.gz "${marks[@]}" 'do 1 X gap=5 Y'
    suite t.gz "${marks[@]}" 'do 2 X gap=5 Y'
    run -0 trfilter t.gz --diff old.gz --report regions --format markdown
    expect "$(grep -c '@all' <<<"$output")" 3
    expect "$(grep -c '``@all\\\?|<img>`#1.*# x.*``' <<<"$output")" 3
}

@test "the page takes suites, and their limits decide the status" {
    pair
    mkdir old new
    cp old.gz old/a.gz
    cp t.gz new/a.gz
    run -3 trfilter t.gz --diff old.gz --report regions --export html -o page.html --fail-above 5%
    contains "$(cat page.html)" '"name":"parse","status":"over"'
    run -3 trfilter new --diff old --export html -o page.html --fail-above 2%
    contains "$(cat page.html)" '"name":"a","status":"over"'
    fails 2 'only with --diff' t.gz --report regions --export html
}
