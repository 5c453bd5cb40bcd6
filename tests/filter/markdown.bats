# SPDX-License-Identifier: LGPL-2.1-or-later
# --format markdown, as GitHub's own renderer shows it.
# shellcheck disable=SC2154,SC2016 # bats's `run` sets output and stderr; backticks are Markdown's
load helpers

# Raw HTML is let through, so that any would show.
render() {
    cmark-gfm --unsafe -e table -e autolink -e strikethrough "$@"
}

# The rows of the HTML on standard input, with tabs between cells.
cells() {
    python3 -c '
import html, re, sys
for row in re.findall("<tr>(.*?)</tr>", sys.stdin.read(), re.S):
    print(*(html.unescape(re.sub("</?code>", "", cell))
            for cell in re.findall("<t[hd][^>]*>(.*?)</t[hd]>", row)), sep="\t")'
}

@test "each table has the rows and columns of its text" {
    sample calls
    for report in insns blocks labels spaces threads functions calls mix; do
        trfilter t.gz --report $report --top all | tr -s ' ' | sed 's/^ //' >text
        trfilter t.gz --report $report --top all --format markdown | render | cells >rows
        same_bytes <(tr -s '\t' ' ' <rows) text
    done
}

@test "a name is shown as it is, and is code, in which GitHub links nothing" {
    local names=('a|b' 'a\|b' 'a\\|b|' '`' '`a``b`' ' blanks ' '<img src=x>' '</code><b>' '@octocat' '#123'
        'https://example.org' '[a](b)' '*a* _b_ ~c~' '&amp;' "end\\" ':smile:' '$x$' deadbeef12)
    {
        echo 'process 1 0x1000 /prog target'
        for i in "${!names[@]}"; do
            printf "mark B$i begin '%s'\nmark E$i end '%s'\n" "${names[i]//\\/\\\\}" "${names[i]//\\/\\\\}"
            echo "do 1 B$i gap=$((99 - i)) E$i"
        done
    } | trace
    trfilter t.gz --report regions --format markdown | render >page
    same_bytes <(cells <page | cut -f6) <(printf '%s\n' region "${names[@]}")
    expect "$(grep -c '^<td><code>[^<]*</code></td>$' page)" ${#names[@]}
}

@test "line breaks, and more backticks than a span can hold, are written as escapes" {
    local ticks
    ticks=$(printf '`%.0s' {1..80})
    trace <<END
process 1 0x1000 /prog target
fact command 'one\n\n# two\r'
fact env '$ticks@x'
do 1 gap=1234
END
    trfilter t.gz --report summary --format md | render >page
    contains "$(cells <page)" 'one\x0a\x0a# two\x0d'
    contains "$(<page)" "<code>'${ticks//\`/\\x60}@x'</code>"
    contains "$(cells <page)" $'total\t1,234'
}

@test "the overview is three tables, and the note on further rows is in none" {
    sample loop
    expect "$(trfilter t.gz --format markdown | render | grep -c '<table>')" 3
    trfilter t.gz --report insns --top 1 --format markdown | render >page
    expect "$(cells <page | wc -l)" 2
    contains "$(tail -n1 page)" '<p>('
}

@test "the summary holds its warnings" {
    trace <<<$'process 1 0x1000 /prog target\ndo 1 gap=5\nend 0 incomplete'
    run -0 --separate-stderr trfilter t.gz --report summary --format markdown
    contains "$output" '| warning | `'
    said_nothing
}

@test "a listing is its text in a block" {
    sample calls
    trfilter t.gz --annotate main --format markdown | render -t plaintext >shown
    same_bytes shown <(trfilter t.gz --annotate main)
    run -1 --separate-stderr trfilter t.gz --annotate absent --format markdown
    expect_empty "$output"
}
