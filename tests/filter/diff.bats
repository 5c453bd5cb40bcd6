#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2154 # bats's `run` sets output and stderr
load helpers

# version FILE ADDRESS PASSES [LINE...]: `work` runs PASSES instructions, `same` 100, unlogged 400.
version() {
    {
        printf '%s\n' 'process 1 0x1000 /prog target' 'module /prog 0' 'fact cpu tigerlake' \
            "function work $2 1" "code work $2 c3:return" "do $3 enter work:return" \
            'function same 0x10 1' 'code same 0x10 c3:return' 'do 100 enter same:return gap=4'
        printf '%s\n' "${@:4}"
    } | mktrace >"$1"
}

# A total of 1,000, and one of 1,020 from a rebuild.
pair() {
    version old.gz 0x100 500
    version t.gz 0x200 520 "$@"
}

@test "functions are matched by name, in every format" {
    pair
    gives '{"old":1000,"new":1020,"change":20,"percent":2}' .totals.total --diff old.gz
    gives 'work 500 520 20; same 100 100 0; (unlogged) 400 400 0' \
        '.functions | sort_by(-.change, .old) | map("\(.function) \(.old) \(.new) \(.change)") | join("; ")' \
        --diff old.gz
    run -0 trfilter t.gz --diff old.gz --format csv --top 1
    expect "${lines[1]}" 'summary,total,1000,1020,20,2.0,,,,'
    expect "${lines[-1]}" 'function,work,500,520,20,4.0,500,520,500,520'
    run -0 trfilter t.gz --diff old.gz
    contains "$output" '1,000  1,020     +20   +2.00%  total'
    expect "${lines[-1]}" '500  520     +20   +4.00%  work'
}

@test "--fail-above passes exactly the limit, and keeps the report" {
    pair
    local limit
    for limit in 2% ' 2.0 % ' 20 2e1 1k; do
        run -0 trfilter t.gz --diff old.gz --fail-above "$limit"
    done
    for limit in 1.999% 0% 19 0; do
        run -3 --separate-stderr trfilter t.gz --diff old.gz --fail-above "$limit"
        said 'the total grew by 20 (2.00%)'
    done
    run -3 trfilter t.gz --diff old.gz --fail-above 1% --format json -o report.json
    expect "$(jq .over_limit report.json)" true
    run -0 trfilter old.gz --diff t.gz --fail-above 0
    for limit in 0.5 -1% 2,5% nan% % ''; do
        fails 2 'expected a percentage' t.gz --diff old.gz --fail-above "$limit"
    done
}

@test "the gate judges the selection, and unlogged work" {
    pair
    run -3 trfilter t.gz --diff old.gz --fail-above 3% --function work
    run -0 trfilter t.gz --diff old.gz --fail-above 0 --function same
    version t.gz 0x100 400 'do 1 gap=101'
    run -3 trfilter t.gz --diff old.gz --fail-above 0
}

@test "OLD may be a saved summary, as an editor or a pipe delivers it" {
    pair
    trfilter old.gz --report summary --format json -o old.json
    gives '20 null' '"\(.totals.total.change) \(.functions)"' --diff old.json
    { printf '\xef\xbb\xbf\r\n' && sed 's/$/\r/' old.json; } >edited.json
    run -3 trfilter t.gz --diff edited.json --fail-above 19
    run -3 trfilter t.gz --diff <(cat old.json) --fail-above 19
    run -3 trfilter t.gz --diff - --fail-above 19 < <(cat old.gz)
    fails 1 'selections differ (old none, new --function work)' t.gz --diff old.json --function work
    head -c 40 old.json >cut.json
    fails 1 'cut.json: line' t.gz --diff cut.json
    trfilter old.gz --report functions --format json -o rows.json
    fails 1 'not a summary' t.gz --diff rows.json
    fails 1 'absent: No such file' t.gz --diff absent
    fails 2 'would overwrite an input' t.gz --diff old.json -o old.json
}

@test "runs that cannot be compared are refused unless forced" {
    local line cause
    while IFS='|' read -r line cause; do
        pair "$line"
        fails 1 "$cause" t.gz --diff old.gz --fail-above 50%
        fails 1 --force old.gz --diff t.gz
        gives 20 .totals.total.change --diff old.gz --force
        said "$cause"
    done <<'EOF'
end 124 incomplete|the new run is incomplete
end 139 signal=11|the new run crashed with signal 11
fact cpu haswell|CPU models differ (old tigerlake, new haswell)
fact range all|ranges differ
fact seed 3|seeds differ
EOF
}

@test "ranges agree in any order and spelling" {
    version old.gz 0x100 500 'fact range text' 'fact range 0x10-0x20'
    version t.gz 0x100 500 'fact range 10..20' 'fact range .TEXT'
    gives_empty '[]' .warnings --diff old.gz
}

@test "changed inputs are named" {
    version old.gz 0x100 500 "fact input 'aa /lib/c'" "fact input 'bb /kept'" "fact input 'cc /gone'"
    version t.gz 0x100 500 "fact input 'ab /lib/c'" "fact input 'bb /kept'" "fact input 'dd /a b'"
    gives 'changed /lib/c; removed /gone; added /a b' \
        '.inputs | map("\(.change) \(.path)") | join("; ")' --diff old.gz
}

@test "what a total hides is a warning" {
    pair 'do 1 reps=5000' 'fact fast_clock 255,1' 'end 1'
    gives 3 '.warnings | length' --diff old.gz
    said 'REP iterations went from 0 to 5,000'
    said 'new: the clock steered the run'
    said 'exit statuses differ (old 0, new 1)'
    pair 'do 1 reps=50'
    gives_empty '[]' .warnings --diff old.gz
}

@test "options that need --diff, or cannot go with it, are refused" {
    pair
    fails 2 '--fail-above needs --diff' t.gz --fail-above 1%
    fails 2 'not insns' t.gz --diff old.gz --report insns
    fails 2 'not several' t.gz t.gz --diff old.gz --report summary
}

@test "several traces give one summary row each" {
    pair 'end 124 incomplete'
    rows 't.gz 1020 false; old.gz 1000 true' .trace,.total,.complete --report summary old.gz
    said 't.gz: warning: the trace is incomplete'
    run -0 --separate-stderr trfilter t.gz old.gz --report summary --format csv --function work
    expect "$(cut -d, -f1,4 <<<"$output" | xargs)" 'trace,total t.gz,520 old.gz,500'
    fails 1 'absent: No such file' old.gz absent --report summary
    fails 2 'only --report summary takes several' t.gz old.gz --report insns
}

@test "a trace of regions alone says so, and is not compared with a whole one" {
    pair 'fact only_regions 1'
    run -1 trfilter t.gz --diff old.gz
    contains "$output" 'only one side was recorded with --only-regions'
    run -0 trfilter t.gz --report functions
    contains "$output" 'only regions were logged'
}
