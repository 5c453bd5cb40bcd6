#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# trrecord's options, what the program is given, and the snapshot cache.

load common

# wrong TEXT ARG...
wrong() {
    run -125 trrecord "${@:2}"
    [[ ${#lines[@]} = 1 && $output == *"$1"* ]]
    [ ! -e trace.gz ]
}

@test "--help names the options of the manual, and --version a version" {
    manual=$(grep -oP '^\.It .*Fl -\K[a-z-]+' "$BATS_TEST_DIRNAME/../../docs/man/trrecord.1")
    expect "$(trrecord --help | grep -oP '^  (-., |    )--\K[a-z-]+')" "$manual"
    [[ $(trrecord --version) == 'trrecord '[0-9]* ]]
}

@test "a wrong command line gets one line" {
    wrong 'no program given'
    wrong '--frob: no such option' --frob true
    wrong '--seed: needs a value' --seed
    wrong '--cpu list' --cpu z80 true
    wrong '128M' --memory 2 true
    wrong '64K' --stack 8 true
    wrong 'above zero' --timeout soon true
    wrong 'above zero' --max-instructions 0 true
    wrong 'above its start' --range 0x20-0x10 true
    wrong 'NAME=VALUE' --env =1 true
    wrong 'no such directory' --writable absent true
    wrong 'name a file' -o - true
    wrong 'above zero' --limit 0 true
    wrong 'needs --interval' --simpoints points true
    wrong 'go with --simpoints' --warmup 5 true
    wrong 'leave out --skip' --simpoints points --interval 5 --skip 1 true
    wrong 'points: No such file' --simpoints points --interval 5 true
    wrong 'counts nothing' --no-trace --limit 5 true
}

@test "--no-trace writes nothing, and the guest cannot tell what is recorded" {
    probe='ls -A; cat /proc/self/stat /proc/self/schedstat; date +%N'
    expected=$(trrecord sh -c "$probe" 2>/dev/null)
    cp trace.gz ../first.gz
    expect "$(trrecord --no-trace sh -c "$probe" 2>/dev/null)" "$expected"
    same_bytes trace.gz ../first.gz
    for options in '--mem --range all' --only-regions '--skip 1000' '--bundle run.tar'; do
        # shellcheck disable=SC2086
        expect "$(trrecord $options sh -c "$probe" 2>/dev/null)" "$expected"
    done
}

# 1 + 2 * 5000 + 3 instructions
build_loop() {
    # shellcheck disable=SC2016
    echo '.globl _start; _start: mov $5000, %ecx; 1: dec %ecx; jnz 1b
        mov $60, %eax; mov $9, %edi; syscall' | gcc -nostdlib -static -x assembler - -o loop
}

@test "--skip and --limit log a window, then stop with status 0" {
    build_loop
    run -0 trrecord --skip 1,001 --limit 2k ./loop
    expect_empty "$output"
    expect "$(query insns '[.[].count]')" '[1000,1000]'
    run -9 trrecord --skip 1e4 ./loop
    expect "$output $(query summary '[.instructions, .total]')" ' [4,10004]'
    run -9 trrecord --skip 1M --limit 5 ./loop
    [[ ${#lines[@]} = 1 && $output == *warning*window* ]]
}

@test "--simpoints logs each interval with its warm-up" {
    build_loop
    printf '%s\r\n' '7 0' '0 1' '' '3 3' '4 4' >points
    run -0 trrecord --simpoints points --interval 1000 --warmup 100 ./loop
    # 0-1000, 2900-5000 and 6900-8000
    expect "${#lines[@]} $(query summary '[.instructions, .total]')" '1 [4200,8000]'
    contains "$output" 'this one with --replay'
    echo '11 5' >>points
    run -9 trrecord --simpoints points --interval 1000 ./loop
    [[ ${#lines[@]} = 2 && ${lines[1]} == *warning*window* ]]
}

@test "arguments arrive as they are, and the status comes back" {
    long=$(printf '%0100000d' 7)
    expect "$(trrecord -- printf '[%s]' --help '' $'a b\n\xff' "$long")" $'[--help][][a b\n\xff]'"[$long]"
    run -42 trrecord sh -c 'exit 42'
    [ -z "$output" ]
    run -143 trrecord sh -c 'kill $$'
}

@test "the environment is fixed but for --env" {
    SECRET=1 PASSED='a=b c' run -0 trrecord --env PASSED --env NEW=1 --env TZ=CET --env NEW=2 env
    expect "$(cut -d = -f 1 <<<"$output" | xargs)" 'PATH HOME PWD TZ PYTHONDONTWRITEBYTECODE PASSED NEW'
    [[ $output == *$'\nTZ=CET\n'*$'\nPASSED=a=b c\nNEW=2' ]]
}

@test "the process starts the same way whatever trrecord inherits" {
    umask 077
    trap '' PIPE
    # shellcheck disable=SC2016
    run -0 trrecord --children sh -c 'echo $$; id -u; uname -n; umask; ulimit -s; date +%FT%R
        ls /proc/self/fd | xargs; grep -E "^Sig(Blk|Ign)" /proc/self/status | tr -d "0\t"'
    expect "$(xargs <<<"$output")" '1000 0 trfilter 0022 8192 2024-01-01T00:00 0 1 2 3 SigBlk: SigIgn:'
}

@test "--stack sets the limit" {
    expect "$(trrecord --stack 1GiB sh -c 'ulimit -s')" 1048576
    expect "$(trrecord --stack unlimited sh -c 'ulimit -s')" unlimited
}

@test "a link found on the host's PATH keeps its own path, and the PATH's order leaves no mark" {
    mkdir bin
    ln -s /bin/sh bin/sh
    # shellcheck disable=SC2016
    expect "$(PATH=$PWD/bin:$PATH trrecord sh -c 'echo $0')" "$PWD/bin/sh"
    PATH=/bin:$PATH trrecord -o one.gz true
    PATH=/usr/bin:$PATH trrecord -o other.gz true
    same_bytes one.gz other.gz
}

@test "--seed changes the randomness, and nothing else does" {
    first=$(trrecord od -N 16 /dev/urandom)
    expect "$(trrecord --seed 0 --range all --children -o other.gz od -N 16 /dev/urandom)" "$first"
    [ "$(trrecord --seed 1 od -N 16 /dev/urandom)" != "$first" ]
}

@test "-o follows a link, writes to a pipe, and is hidden from the program" {
    mkdir work
    cd work
    ln -s ../real.gz link.gz
    trrecord -o link.gz true
    [ -L link.gz ]
    trrecord -o /dev/fd/4 true 4>&1 | same_bytes - ../real.gz
    rm link.gz
    echo earlier >trace.gz
    expect_empty "$(trrecord ls -A)"
}

@test "--cpu takes a model's name as people write it" {
    trrecord --cpu 'Tiger Lake' -o friendly.gz true
    trrecord -o default.gz true
    same_bytes friendly.gz default.gz
    for name in Skylake_X corei7_skylake_x SANDY-BRIDGE; do
        run -127 trrecord --cpu "$name" ./absent
    done
}

@test "the cache: made once by two runs, mended, pruned, and done without" {
    export TRFILTER_CACHE="$PWD/odd, \"cache\" #1"
    mkdir -p "$TRFILTER_CACHE/"{snapshot-00000000000000000000000000000000,foreign}
    touch -d '1 year ago' "$TRFILTER_CACHE/"*
    trrecord --memory 128M -o one.gz true &
    trrecord --memory 128M -o two.gz true
    wait $!
    same_bytes one.gz two.gz
    snapshots=("$TRFILTER_CACHE"/snapshot-*/)
    [[ ${#snapshots[@]} = 1 && -d $TRFILTER_CACHE/foreign ]]

    # One byte changes, and neither the size nor the time shows it.
    ram=${snapshots[0]}/ram
    cp -p "$ram" sound
    perl -e 'open F, "+<", shift; seek F, -5, 2; $c = ~getc F; seek F, -5, 2; print F $c' "$ram"
    touch -r sound "$ram"
    run -1 cmp -s sound "$ram"
    run -0 trrecord --memory 128M -o mended.gz true
    expect_empty "$output"
    same_bytes sound "$ram"
    same_bytes one.gz mended.gz

    # A copy is checked, and used as it is.
    cp -r "$TRFILTER_CACHE" copy
    touch -d 2001-02-03 copy/snapshot-*/ram
    TRFILTER_CACHE=$PWD/copy trrecord --memory 128M true
    expect "$(date -r copy/snapshot-*/ram +%F)" 2001-02-03

    # A path too long to remove keeps a damaged snapshot from being replaced, even by root.
    mkdir -p "${snapshots[0]}$(printf '%0200d/' {1..25})"
    run -0 trrecord --memory 128M true
    [[ ${#lines[@]} = 1 && $output == *"${snapshots[0]%/} is damaged and cannot be replaced"* ]]

    mkdir tmp
    TRFILTER_CACHE=/dev/null/cache TMPDIR=$PWD/tmp trrecord --memory 128M -o uncached.gz true
    same_bytes one.gz uncached.gz
    rmdir tmp
}

@test "every model of --cpu list boots and counts right" {
    build_case rep_pages
    cpus=$(trrecord --cpu list | cut -d ' ' -f 1)
    contains "$cpus" tigerlake
    for cpu in $cpus; do
        run "-$(case_header rep_pages exit)" trrecord --cpu "$cpu" --memory 128M ./rep_pages
        expect "$cpu $(query summary .total)" "$cpu $(case_header rep_pages instructions)"
    done
}
