# shellcheck shell=bash
# SPDX-License-Identifier: LGPL-2.1-or-later
# Reads the engine's report, which docs/engines.md describes.

# The flags of x86-64-v3.
host_can_translate() {
    local flag
    for flag in avx2 bmi1 bmi2 f16c fma abm movbe xsave; do
        grep -qw "$flag" /proc/cpuinfo || return
    done
}

# report_sum FILE KEY: over all the runs in it
report_sum() {
    awk -F = -v key="$2" '$1 == key { sum += $2 } END { printf "%.0f\n", sum }' "$1"
}

# translated_percent FILE
translated_percent() {
    local nticks
    nticks=$(report_sum "$1" ticks)
    echo $((nticks ? 100 * $(report_sum "$1" translated_ticks) / nticks : 0))
}

# translated_enough FILE NTRANSLATIONS: a comparison of the engines is idle if one did not run.
# REP strings, which are never translated, take a tick for each byte.
translated_enough() {
    host_can_translate || return 0
    (($(translated_percent "$1") >= 25 && $(report_sum "$1" translations) >= $2)) && return
    echo "too little ran translated: $(paste -s -d ' ' "$1")" >&2
    return 1
}
