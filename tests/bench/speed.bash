# shellcheck shell=bash disable=SC2154
# SPDX-License-Identifier: LGPL-2.1-or-later
# The parts that have a row for each workload.

# What each part measures, besides the recording itself.
declare -A kinds_of=(
    [speed]='callgrind qemu count functions decode branches last-functions last-branches'
    [modes]='callgrind interpret off one-core mem cache-sim'
    [library]='mem read read-mem read-python'
    [others]='callgrind qemu count functions'
)

# workloads_of PART...
workloads_of() {
    if ((${#named_workloads[@]})); then
        echo "${named_workloads[@]}"
        return
    fi
    if is_among speed "$@" || is_among modes "$@" || is_among library "$@"; then
        echo "${all_workloads[@]}"
    fi
    ! is_among others "$@" || echo "${other_workloads[@]}"
}

first_core() {
    sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status
}

# measure_kind NAME KIND COMMAND...
measure_kind() {
    local figures=$1.$2 trace=$1.gz command=("${@:3}")
    local callgrind=(valgrind -q --tool=callgrind --dump-instr=yes --collect-jumps=yes --callgrind-out-file=callgrind.out)
    case $2 in
    record) TRFILTER_ENGINE_REPORT=$1.report measure "$figures" trrecord --range all -o "$trace" "${command[@]}" ;;
    interpret) measure "$figures" trrecord --interpret --range all -o "$trace" "${command[@]}" ;;
    one-core) measure "$figures" taskset -c "$(first_core)" trrecord --range all -o "$trace" "${command[@]}" ;;
    off) measure "$figures" trrecord --no-trace "${command[@]}" ;;
    mem) measure "$figures" trrecord --range all --mem -o "$1.mem.gz" "${command[@]}" ;;
    count) measure "$figures" trfilter "$trace" ;;
    decode) measure "$figures" trfilter "$trace" --verify ;;
    functions | branches) measure "$figures" trfilter "$trace" --report "$2" ;;
    last-*) measure "$figures" trfilter "$trace" --report "${2#last-}" --skip $(($(total "$trace") * 99 / 100)) ;;
    read) measure "$figures" ./read_all "$trace" ;;
    read-mem) measure "$figures" ./read_all "$1.mem.gz" accesses ;;
    read-python) measure "$figures" "${python[@]}" "$root/tests/bench/read_all.py" "$trace" ;;
    callgrind) measure "$figures" "${callgrind[@]}" "${command[@]}" ;;
    cache-sim) measure "$figures" "${callgrind[@]}" --cache-sim=yes "${command[@]}" ;;
    qemu)
        measure "$figures" qemu-x86_64 -plugin ./count_plugin.so "$(command -v "$3")" "${@:4}"
        mv qemu.count "$1.qemu.count"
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
        take_turns "$name" "$(xargs -n 1 <<<"$kinds" | awk '!seen[$0]++')" "${command[@]}"
    done
}

# against NAME REPORT PEER FIELD: recording and then the report, over the peer's time
against() {
    calculate %#.3g "($(median "$1.record" "$4") + $(median "$1.$2" "$4")) / $(median "$1.$3" "$4")"
}

print_times() {
    heading Times Workload Callgrind QEMU Record "The recorder's thread" Count Functions Decode
    for name; do
        row "$name" "$(seconds "$name.callgrind")" "$(seconds "$name.qemu")" "$(seconds "$name.record")" \
            "($(calculate %.3f "$(median "$name.record" recorder)"))" "$(seconds "$name.count")" \
            "$(seconds "$name.functions")" "$(seconds "$name.decode")"
    done
}

# compare_with_peers TITLE NAME...
compare_with_peers() {
    heading "$1" Workload QEMU "The recorder's thread" Functions 'Record and count' 'Record and functions' \
        'The same in CPU time' 'The same against QEMU'
    for name in "${@:2}"; do
        row "$name" "$(ratio "$name.qemu" wall "$name.callgrind" wall)" \
            "$(ratio "$name.record" recorder "$name.callgrind" wall)" \
            "$(ratio "$name.functions" wall "$name.callgrind" wall)" \
            "$(against "$name" count callgrind wall)" "$(against "$name" functions callgrind wall)" \
            "$(against "$name" functions callgrind cpu)" "$(against "$name" functions qemu wall)"
    done | with_means_and_worst 2 3 4 5 6 7 8
}

print_ratios() {
    compare_with_peers "Against Callgrind's time" "$@"
}

# per NAME KEY SCALE: a count of the engine's report, for that many ticks
per() {
    calculate %.1f "$3 * $(report_sum "$1.report" "$2") / $(report_sum "$1.report" ticks)"
}

# describe_translation TITLE NAME...
describe_translation() {
    local cause exits
    heading "$1" Workload 'Translated, %' 'Kernel, %' Translations 'Code, KiB' Handler TLB Jump Link Budget Other
    for name in "${@:2}"; do
        exits=()
        for cause in handler tlb jump link budget other; do
            exits+=("$(per "$name" "left_for_$cause" 1e6)")
        done
        row "$name" "$(per "$name" translated_ticks 100)" "$(per "$name" kernel_ticks 100)" \
            "$(grouped "$(report_sum "$name.report" translations) / $rounds")" \
            "$(grouped "$(report_sum "$name.report" code_bytes) / $rounds / 1024")" "${exits[@]}"
    done
}

print_translation() {
    describe_translation 'What ran translated' "$@"
}

print_sizes() {
    local count nbytes
    heading Traces Workload 'Instructions, millions' 'By QEMU' 'Millions recorded a second' Bytes 'Bits an instruction'
    for name; do
        count=$(total "$name.gz")
        nbytes=$(stat -c %s "$name.gz")
        row "$name" "$(grouped "$count / 1e6")" "$(grouped "$(<"$name.qemu.count") / 1e6")" \
            "$(grouped "$count / 1e6 / $(median "$name.record" wall)")" \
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
    for table in times ratios translation sizes skips; do
        "print_$table" "${names[@]}"
    done
}

# shellcheck disable=SC2016
part_modes() {
    heading 'Other ways to record' Workload 'With `--interpret`' 'Against Record' 'Against Callgrind' \
        'Logging off' 'Record against that' 'One core' "Against Record's CPU time"
    for name in $(workloads_of modes); do
        row "$name" "$(seconds "$name.interpret")" "$(ratio "$name.interpret" wall "$name.record" wall)" \
            "$(ratio "$name.interpret" wall "$name.callgrind" wall)" \
            "$(seconds "$name.off")" "$(ratio "$name.record" wall "$name.off" wall)" \
            "$(seconds "$name.one-core")" "$(ratio "$name.one-core" wall "$name.record" cpu)"
    done | with_means 3 4 6 8

    heading 'Data accesses' Workload 'Callgrind with caches' 'With `--mem`' 'Against that' 'Against Record' Bytes
    for name in $(workloads_of modes); do
        row "$name" "$(seconds "$name.cache-sim")" "$(seconds "$name.mem")" \
            "$(ratio "$name.mem" wall "$name.cache-sim" wall)" "$(ratio "$name.mem" wall "$name.record" wall)" \
            "$(grouped "$(stat -c %s "$name.mem.gz")")"
    done | with_means_and_worst 4 5
}

part_others() {
    local names
    read -ra names <<<"$(workloads_of others)"
    compare_with_peers "Other programs, against Callgrind's time" "${names[@]}"
    describe_translation 'What ran translated in those' "${names[@]}"
}
