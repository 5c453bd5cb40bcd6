#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# Files that other processes on the host use while a program is recorded.

load common

await_pause() {
    timeout 120 sh -c 'until [ -e paused ]; do sleep 0.02; done'
}

# with_pause HOST_COMMAND GUEST_SCRIPT: the command runs while the script is in `pause`. The run
# leaves ../output, and must replay.
with_pause() {
    rm -f paused
    {
        await_pause
        sh -ec "$1"
        echo
    } | trrecord --bundle ../run.tar --children \
        sh -c "pause() { : >paused; read -r _; }; $2" >../output 2>../messages
    trrecord --replay ../run.tar -o /dev/null >../replayed
    same_bytes ../output ../replayed
}

steady() {
    run -1 grep 'changed while open' ../messages
}

@test "appends to the file that is also standard output and error" {
    script='echo one; echo two >>log; echo three >&2; echo four >>log; echo five; cat log >seen'
    # shellcheck disable=SC2094
    trrecord sh -c "exec 3>>log; $script; echo six >&3" >>log 2>&1
    expect "$(grep -v ^trrecord: log | xargs)" 'one two three four five six'
    expect "$(xargs <seen)" 'one two three four five'
    rm log
    trrecord --bundle ../run.tar sh -c "$script; cat seen" >>log
    expect "$(trrecord --replay ../run.tar | xargs)" 'one five one two four five'
}

@test "an append that ends a page comes before the output that follows it" {
    head -c 4092 /dev/zero >log
    # shellcheck disable=SC2094
    trrecord sh -c 'exec 3>>log; echo one >&3; echo two' >>log
    expect "$(tail -c 8 log)" $'one\ntwo'
}

@test "two runs that append at once lose no line and split none" {
    leave_out_of_ledger
    # shellcheck disable=SC2016
    script=': >ready-$1; until [ -e ready-$2 ]; do :; done
        for i in $(seq 300); do printf "%s %0999d\n" $1 $i >>log; done'
    trrecord --timeout 120 -o a.gz sh -c "$script" sh a b &
    trrecord --timeout 120 -o b.gz sh -c "$script" sh b a
    wait $!
    for name in a b; do
        seq -f "$name %0999g" 300 | same_bytes - <(grep "^$name" log)
    done
    expect "$(wc -l <log)" 600
}

@test "O_APPEND from fcntl, and reading back on the same descriptor" {
    cc -x c -o appender - <<'END'
#include <fcntl.h>
#include <unistd.h>
int main(void)
{
    char text[32];
    int fd = open("log", O_RDWR);
    close(creat("paused", 0644));
    read(0, text, 1);
    fcntl(fd, F_SETFL, O_APPEND);
    write(fd, "mine\n", 5);
    fcntl(fd, F_SETFL, 0);
    pwrite(fd, "M", 1, lseek(fd, 0, SEEK_CUR) - 5);
    write(1, text, pread(fd, text, sizeof text, 0));
}
END
    echo old >log
    with_pause 'echo theirs >>log' './appender; cat log'
    expect "$(xargs <log)" 'old theirs Mine'
    expect "$(xargs <../output)" 'old Mine old theirs Mine'
}

@test "what others append does not reach a program that only appends" {
    echo old >log
    with_pause true 'echo one >>log; pause; echo two >>log; date +%N'
    mv trace.gz ../alone.gz
    echo old >log
    with_pause 'echo theirs >>log' 'echo one >>log; pause; echo two >>log; date +%N'
    expect "$(xargs <log)" 'old one theirs two'
    same_bytes trace.gz ../alone.gz
}

@test "a file that changes after stat, or after it was read, is read as it is now" {
    names='replaced rewritten grown shrunk same-size removed retyped linked'
    mkdir ../data
    for dir in . ../data; do
        for name in $names; do
            echo old | tee "$dir/$name" >"$dir/$name-read"
        done
        ln "$dir/linked" "$dir/twin"
    done
    # shellcheck disable=SC2016
    with_pause 'for dir in . ../data; do for end in "" -read; do
            echo a longer text >$dir/new; mv $dir/new $dir/replaced$end
            echo a longer text >$dir/rewritten$end
            echo more >>$dir/grown$end
            echo n >$dir/shrunk$end
            echo new >$dir/same-size$end
            rm $dir/removed$end $dir/retyped$end $dir/linked$end
            ln -s grown $dir/retyped$end
            echo apart >$dir/linked$end
        done; done' 'cat *-read ../data/*-read >/dev/null; pause
        for dir in . ../data; do for end in "" -read; do for name in '"$names"' twin; do
            cat $dir/$name$end 2>/dev/null || echo none
        done; done; done'
    texts='a longer text a longer text old more n new none old more apart'
    expect "$(xargs <../output)" "$texts old $texts none $texts old $texts none"
    steady
    hash=$(echo a longer text | sha256sum | cut -c 1-64)
    expect "$(query summary '[.inputs[] | select(.path == "replaced") | .sha256]')" "[\"$hash\"]"
}

@test "a file that was removed after stat can be made again, and a replaced program runs" {
    echo old | tee log >result
    cp /bin/true program
    with_pause 'rm log result program; cp /bin/echo program' \
        './program; test -e log -a -e result; pause; echo one >>log; echo two >result; ./program new'
    expect "$(cat log result ../output)" $'one\ntwo\nnew'
}

@test "a descriptor keeps the old file while its name opens the new one" {
    echo old | tee read log >result
    # shellcheck disable=SC2016
    with_pause 'rm result; for name in read log; do echo newer >new; mv new $name; done' \
        'exec 3<read 4>>log 5<result; pause
        echo more >>log; echo made >result; cat read /dev/fd/3 - <&5'
    expect "$(cat log result ../output | xargs)" 'newer more made newer old old'
}

@test "a file that is replaced again and again is always whole" {
    seq 3 >short
    seq 3000 >long
    cp short shared
    (while [ ! -e stop ] && cp long new && mv new shared && cp short new; do mv new shared; done) &
    run --separate-stderr trrecord --bundle ../run.tar sh -c 'yes shared | head -n 200 | xargs -n 50 -P 4 cksum'
    touch stop
    wait $!
    expect "$status ${#lines[@]}" '0 200'
    expect "$(grep -cFx -e "$(cksum <short) shared" -e "$(cksum <long) shared" <<<"$output")" 200
    trrecord --replay ../run.tar
}

@test "a change of times or of inode alone leaves no mark" {
    echo text | tee touched >copied
    script='cat touched copied; pause; cat touched copied; date +%N'
    with_pause true "$script"
    mv trace.gz ../alone.gz
    with_pause 'touch -d 2001-01-01 touched; cp copied new; mv new copied' "$script"
    same_bytes trace.gz ../alone.gz
    steady
}

@test "a file that is rewritten while open gets a warning" {
    echo old >text
    { await_pause; echo a longer text >text; echo; } |
        trrecord sh -c 'exec 3<text; : >paused; read -r _; read -r line <&3; true' 2>../messages
    grep -q '^trrecord: warning: text changed while open' ../messages
}
