# SPDX-License-Identifier: LGPL-2.1-or-later
# trrecord --physical, against what the guest's own kernel says of its pages.

load common
load recording/helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    compile pages -D_GNU_SOURCE -static -mno-red-zone
}

# Fetches and accesses at 0x1000xxxx, with each run of equal ones as one.
uses() {
    trfilter trace.gz --cr3 all --export text 2>/dev/null | grep -oP '\t\K[irwp] 0x1000[0-9a-f]{4} [^\t]*' | uniq
}

@test "each page of a fetch or access has the address that /proc/self/pagemap gives, in any engine" {
    local setting program=$BATS_FILE_TMPDIR/pages
    trrecord --children --range all --mem --physical "$program" >wanted
    expect "$(wc -l <wanted)" 21
    uses | same_bytes - wanted
    for setting in TRFILTER_ENGINE=interpreter TRFILTER_ENGINE=eager TRFILTER_STRESS=5; do
        env "$setting" trrecord --children --range all --physical -o other.gz "$program" >/dev/null
        same_bytes other.gz trace.gz
    done
}

@test "32-bit code has physical addresses too" {
    compile pages -D_GNU_SOURCE -static -m32
    trrecord --children --range all --physical ./pages >wanted
    uses | same_bytes - wanted
}

@test "the kernel's image and its map of all memory lie at fixed distances from their addresses" {
    trrecord --kernel --physical "$BATS_FILE_TMPDIR/pages" >/dev/null
    trfilter trace.gz --mode kernel --limit 200K --export text >listing
    # Linux's documented layout, with no randomisation: the low digits agree, and the rest are 0.
    grep -oP '\t[irwm]+ 0xffff(ffff8|88800)\K[^\t]*' listing | awk '
        { paddr = $NF; gsub(/^@0x|,.*/, "", paddr); sub(/^0+/, "", $1); print ($1 "" == paddr "") }' >agrees
    expect "$(sort -u agrees)" 1
    contains "$(grep -m1 -oP '\t[rw] 0xffff88800' listing)" 0xffff
}

@test "a replay adds physical addresses to the same run, and --virtual leaves them out again" {
    cp "$BATS_FILE_TMPDIR/pages" .
    trrecord --children --range all --mem --bundle run.tar -o virtual.gz ./pages >wanted
    run -0 trrecord --replay run.tar --physical
    contains "$output" 'ran the same instructions'
    uses | same_bytes - wanted
    same_bytes <(trfilter trace.gz --space 1 --virtual --export din) <(trfilter virtual.gz --space 1 --export din)
    run -1 trfilter virtual.gz --physical --report cache
    contains "$output" 'no physical addresses'
    for report in --report=cache --metric=cycles; do
        run -1 trfilter trace.gz --diff virtual.gz $report
        contains "$output" "only one side's caches see physical addresses"
    done
    run -0 trfilter trace.gz --diff virtual.gz --report cache --virtual
    contains "$output" 'No row changed'
}

@test "two mappings of one page share their lines in the caches, the working set and the exports" {
    build_case aliased_page
    run -200 trrecord --range all --physical ./aliased_page
    local text jumps paddr
    text=$(trfilter trace.gz --export text)
    jumps=$(awk -F'\t' '$5 ~ /^jmp/ && !seen[$3]++ { print $6 }' <<<"$text")
    expect "$(cut -d' ' -f2 <<<"$jumps" | sort -u | wc -l)" 2
    expect "$(cut -d@ -f2 <<<"$jumps" | sort -u | wc -l)" 1
    # One round fetches five lines of code: the loop's, two for the jump, and one after each.
    local round=(--skip 52 --limit 10)
    expect "$(query working-set '.[0].code_bytes' --interval 10 "${round[@]}" --virtual)" $((5 * 64))
    expect "$(query working-set '.[0].code_bytes' --interval 10 "${round[@]}")" $((4 * 64))
    expect "$(query cache '.[0].I1mr' --cache-by total "${round[@]}" --virtual)" 5
    expect "$(query cache '.[0].I1mr' --cache-by total "${round[@]}")" 4

    paddr=$(cut -d@ -f2 <<<"$jumps" | sort -u)
    expect "$(trfilter trace.gz --export din | grep -c "^i ${paddr#0x} 5")" 200
    expect "$(trfilter trace.gz --export champsim | od -An -v -w64 -tu8 | awk -v at=$((paddr)) '$1 == at' | wc -l)" 200
}
