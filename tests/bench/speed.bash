# shellcheck shell=bash disable=SC2154
# SPDX-License-Identifier: LGPL-2.1-or-later
# The parts that have a row for each workload.

# What each part measures, besides the recording itself.
declare -A kinds_of=(
    [speed]='callgrind count functions decode branches last-functions last-branches'
    [modes]='off one-core mem'
)

# workloads_of PART...
workloads_of() {
    if ((${#named_workloads[@]})); then
        echo "${named_workloads[@]}"
    elif is_among speed "$@"; then
        echo "${all_workloads[@]}"
    elif is_among modes "$@"; then
        echo "${mode_workloads[@]}"
    fi
}

first_core() {
    sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status
}

# measure_kind NAME KIND COMMAND...
measure_kind() {
    local figures=$1.$2 trace=$1.gz command=("${@:3}")
    case $2 in
    record) measure "$figures" trrecord --range all -o "$trace" "${command[@]}" ;;
    one-core) measure "$figures" taskset -c "$(first_core)" trrecord --range all -o "$trace" "${command[@]}" ;;
    off) measure "$figures" trrecord --no-trace "${command[@]}" ;;
    mem) measure "$figures" trrecord --range all --mem -o "$1.mem.gz" "${command[@]}" ;;
    count) measure "$figures" trfilter "$trace" ;;
    decode) measure "$figures" trfilter "$trace" --verify ;;
    functions | branches) measure "$figures" trfilter "$trace" --report "$2" ;;
    last-*) measure "$figures" trfilter "$trace" --report "${2#last-}" --skip $(($(total "$trace") * 99 / 100)) ;;
    callgrind)
        measure "$figures" valgrind -q --tool=callgrind --dump-instr=yes --collect-jumps=yes \
            --callgrind-out-file=callgrind.out "${command[@]}"
        ;;
    esac
}

# take_turns NAME KINDS COMMAND...
take_turns() {
    local kind
    echo "measuring $1" >&2
    for _ in $(seq "$rounds"); do
        for kind in record $2; do
            measure_kind "$1" "$kind" "${@:3}"
        done
    done
}

# All parts take turns together, so that a slow spell of the host touches both sides of each ratio.
measure_workloads() {
    local name part kinds command
    for name in $(workloads_of "$@"); do
        kinds=''
        for part; do
            ! is_among "$name" "$(workloads_of "$part")" || kinds+=" ${kinds_of[$part]-}"
        done
        read -ra command <<<"${commands[$name]}"
        take_turns "$name" "$kinds" "${command[@]}"
    done
}

# against_callgrind NAME FIELD: recording and then the call graph
against_callgrind() {
    calculate %#.3g "($(median "$1.record" "$2") + $(median "$1.functions" "$2")) / $(median "$1.callgrind" "$2")"
}

print_times() {
    heading Times Workload Callgrind Record "The recorder's thread" Count Functions Decode
    for name; do
        row "$name" "$(seconds "$name.callgrind")" "$(seconds "$name.record")" \
            "($(calculate %.3f "$(median "$name.record" recorder)"))" "$(seconds "$name.count")" \
            "$(seconds "$name.functions")" "$(seconds "$name.decode")"
    done
}

print_ratios() {
    heading "Against Callgrind's time" \
        Workload "The recorder's thread" Functions 'Record and functions' 'The same in CPU time'
    for name; do
        row "$name" "$(ratio "$name.record" recorder "$name.callgrind" wall)" \
            "$(ratio "$name.functions" wall "$name.callgrind" wall)" \
            "$(against_callgrind "$name" wall)" "$(against_callgrind "$name" cpu)"
    done | with_means 2 3 4 5
}

print_sizes() {
    local count nbytes
    heading Traces Workload 'Instructions, millions' 'Millions recorded a second' Bytes 'Bits an instruction'
    for name; do
        count=$(total "$name.gz")
        nbytes=$(stat -c %s "$name.gz")
        row "$name" "$(grouped "$count / 1e6")" "$(grouped "$count / 1e6 / $(median "$name.record" wall)")" \
            "$(grouped "$nbytes")" "$(calculate %#.3g "8 * $nbytes / $count")"
    done
}

print_skips() {
    heading 'The last 1% of a trace' Workload Functions 'Against the whole' Branches 'Against the whole'
    for name; do
        row "$name" \
            "$(seconds "$name.last-functions")" "$(ratio "$name.last-functions" wall "$name.functions" wall)" \
            "$(seconds "$name.last-branches")" "$(ratio "$name.last-branches" wall "$name.branches" wall)"
    done
}

part_speed() {
    local table names
    read -ra names <<<"$(workloads_of speed)"
    for table in times ratios sizes skips; do
        "print_$table" "${names[@]}"
    done
}

part_modes() {
    # shellcheck disable=SC2016
    heading 'Other ways to record' Workload 'Logging off' 'Record against that' 'One core' \
        "Against Record's CPU time" 'With `--mem`' 'Against Record' Bytes
    for name in $(workloads_of modes); do
        row "$name" "$(seconds "$name.off")" "$(ratio "$name.record" wall "$name.off" wall)" \
            "$(seconds "$name.one-core")" "$(ratio "$name.one-core" wall "$name.record" cpu)" \
            "$(seconds "$name.mem")" "$(ratio "$name.mem" wall "$name.record" wall)" \
            "$(grouped "$(stat -c %s "$name.mem.gz")")"
    done | with_means 3 5 7
}
