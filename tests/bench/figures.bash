# shellcheck shell=bash
# SPDX-License-Identifier: LGPL-2.1-or-later
# Takes figures, and prints them as Markdown.

declare -A field_of=([wall]=1 [cpu]=2 [mib]=3 [recorder]=4)

# measure NAME COMMAND...: adds a line of those fields to NAME.figures
measure() {
    ./measure "$1.figures" "${@:2}" >/dev/null </dev/null 2>"$1.errors" || {
        echo "bench: status $? from: ${*:2}"
        cat "$1.errors"
        return 1
    } >&2
}

# median NAME FIELD
median() {
    cut -d ' ' -f "${field_of[$2]}" "$1.figures" | sort -g |
        awk '{ sorted[NR] = $1 } END { print (sorted[int((NR + 1) / 2)] + sorted[int(NR / 2) + 1]) / 2 }'
}

# calculate FORMAT EXPRESSION
calculate() {
    awk "BEGIN { printf \"$1\", ($2) }"
}

# grouped EXPRESSION: rounded, with commas
grouped() {
    calculate '%.0f\n' "$1" | sed -E ':more; s/([0-9])([0-9]{3})\b/\1,\2/; t more'
}

# seconds NAME: by the wall clock, and of CPU time in brackets
seconds() {
    printf '%.3f (%.3f)' "$(median "$1" wall)" "$(median "$1" cpu)"
}

mib() {
    grouped "$(median "$1" mib)"
}

# ratio NAME FIELD NAME FIELD
ratio() {
    calculate %#.3g "$(median "$1" "$2") / $(median "$3" "$4")"
}

# total TRACE [OPTION...]: its instructions
total() {
    trfilter "$@" --format json 2>/dev/null | jq .total
}

row() {
    printf '| %s ' "$@"
    echo '|'
}

# heading TITLE COLUMN...
heading() {
    printf '\n### %s\n\n' "$1"
    row "${@:2}"
    printf '|---|'
    printf -- '--:|%.0s' "${@:3}"
    echo
}

# summarize TITLES COLUMN...: copies a table's rows, and adds one for each title, of those columns
summarize() {
    awk -F '|' -v titles="$1" -v wanted=" ${*:2} " '{
        print
        for (i = 2; i < NF; i++)
            if (index(wanted, " " i - 1 " ")) {
                logs[i] += log($i)
                most[i] = $i + 0 > most[i] ? $i + 0 : most[i]
            }
    } END {
        for (n = 1; n <= split(titles, title, ","); n++) {
            printf "| %s |", title[n]
            for (i = 3; i < NF; i++)
                printf "%s |", (i in logs) ? sprintf(" %#.3g", n == 1 ? exp(logs[i] / NR) : most[i]) : ""
            print ""
        }
    }'
}

with_means() {
    summarize 'Geometric mean' "$@"
}

with_means_and_worst() {
    summarize 'Geometric mean,The worst' "$@"
}
