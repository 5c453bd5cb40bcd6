#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# Standard input, output and error, between the host and the program.

load common
load endings/helpers

# An input that is open, and never has anything to give.
idle_input() {
    mkfifo idle
    "$@" <>idle
}

# Copies its input, but only once the call that it is given says that there is some.
build_waiter() {
    gcc "$@" -static -x c -o waiter - <<'END'
#define _GNU_SOURCE
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <unistd.h>
int main(int argc, char **argv)
{
    int fd = dup(0), set = epoll_create1(0), ready = 0;
    struct epoll_event event = { EPOLLIN };
    fd_set fds;
    char bytes[64];
    FD_ZERO(&fds);
    FD_SET(fd, &fds);
    epoll_ctl(set, EPOLL_CTL_ADD, fd, &event);
    if (!strcmp(argv[1], "poll")) ready = poll(&(struct pollfd){ fd, POLLIN }, 1, 1000);
    if (!strcmp(argv[1], "select")) ready = select(fd + 1, &fds, 0, 0, &(struct timeval){ 1 });
    if (!strcmp(argv[1], "epoll")) ready = epoll_wait(set, &event, 1, 1000);
    if (!strcmp(argv[1], "splice")) return splice(fd, 0, 1, 0, 64, 0) <= 0;
    if (!strcmp(argv[1], "other"))
        return poll((struct pollfd[]){ { fd, 0 }, { 1, POLLIN } }, 2, 1000);
    return ready != 1 || write(1, bytes, read(fd, bytes, 64)) <= 0;
}
END
}

@test "every byte passes through, from a file and from a pipe" {
    perl -e 'srand 1; print map { chr rand 256 } 1 .. 300000' >bytes
    trrecord cat <bytes >from-file
    # shellcheck disable=SC2002
    cat bytes | trrecord cat >from-pipe
    same_bytes bytes from-file
    same_bytes bytes from-pipe
}

@test "output and error stay apart, and keep their order when joined" {
    script='echo 1; echo 2 >&2; echo 3; echo 4 >&2'
    run --separate-stderr -0 trrecord sh -c "$script"
    [ "$output" = $'1\n3' ]
    # shellcheck disable=SC2154
    [ "$stderr" = $'2\n4' ]
    expect "$(trrecord sh -c "$script" 2>&1)" $'1\n2\n3\n4'
}

@test "a file is read from the host's offset, which is left where the program left it" {
    printf 'one\ntwo\nthree\n' >words
    { read -r _ && trrecord head -n 1 >second && cat >rest; } <words
    expect "$(cat second)" two
    expect "$(cat rest)" three
}

@test "input is a file or a pipe, and never a terminal" {
    echo text >file
    trrecord test -f /dev/stdin <file
    trrecord test -p /dev/stdin </dev/null
    trrecord sh -c 'test -p /dev/stdout && test -p /dev/stderr' >out 2>err
}

@test "input that is not asked for is neither waited for nor taken" {
    idle_input trrecord --timeout 60 sleep 3600
    expect "$(echo kept | { trrecord true && cat; })" kept
    build_waiter
    rm idle
    idle_input trrecord --timeout 60 ./waiter other
}

@test "poll, select, epoll and splice get input, in 64-bit and 32-bit programs" {
    for bits in 64 32; do
        build_waiter "-m$bits"
        for call in poll select epoll splice; do
            expect "$(echo "$call" | trrecord --timeout 60 ./waiter "$call")" "$call"
        done
    done
}

@test "how the host's pipe splits the input leaves no mark" {
    seq 3000 | trrecord -o whole.gz sort -r >whole
    { seq 10 && sleep 0.5 && seq 11 2000 && sleep 0.1 && seq 2001 3000; } |
        trrecord -o split.gz sort -r >pieces
    seq 3000 | LC_ALL=C sort -r | same_bytes - whole
    same_bytes whole pieces
    same_bytes whole.gz split.gz
}

@test "a closed pipe gives the program SIGPIPE" {
    leave_out_of_ledger
    # shellcheck disable=SC2016
    run -0 bash -c 'trrecord --timeout 60 yes | head -n 1; echo "${PIPESTATUS[0]}"'
    [ "$output" = $'y\n141' ]
}

@test "closed standard streams do not end up in the trace" {
    trrecord echo lost <&- >&- 2>&-
    trfilter trace.gz >/dev/null
}

@test "io_uring gets input, however it asks, and only if it asks" {
    for bits in 64 32; do
        build ring "-m$bits"
        for way in read poll registered sqpoll unannounced; do
            expect "$(echo "$way" | trrecord --timeout 60 ./ring "$way")" "$way"
        done
    done
    expect "$(idle_input trrecord --timeout 60 ./ring other)" other
}

@test "--tty gives terminals that keep bytes, streams and order" {
    # shellcheck disable=SC2016
    run --separate-stderr -0 trrecord --tty --children sh -c \
        'test -t 1 && test -t 2 && test ! -t 0 && stty size <&1 && echo error >&2'
    expect "$output, $stderr" '24 80, error'
    expect "$(query summary .tty)" 80x24
    perl -e 'srand 1; print map { chr rand 256 } 1 .. 100000' >bytes
    trrecord --tty cat bytes | same_bytes - bytes
    # shellcheck disable=SC2016
    trrecord --tty perl -e 'for (1 .. 1000) { syswrite $_ % 3 ? STDOUT : STDERR, "$_\n" }' >both 2>&1
    seq 1000 | same_bytes - both
    # shellcheck disable=SC2016
    run -0 bash -c 'trrecord --tty --timeout 60 yes | head -n 1; echo "${PIPESTATUS[0]}"'
    expect "$output" $'y\n141'
}

@test "--tty shows the lines before a crash, in a replay too, and a comparison notices it" {
    build crasher
    run --separate-stderr -134 trrecord -o piped.gz ./crasher abort
    [[ -z $output && $stderr == *'try --tty' ]]
    run --separate-stderr -134 trrecord --tty --bundle run.tar ./crasher abort
    [[ $output == 'step one' && $stderr == *SIGABRT* && $stderr != *--tty* ]]
    run --separate-stderr -0 trrecord --replay run.tar
    expect "$output" 'step one'
    run -0 trfilter trace.gz --diff piped.gz --force
    [[ $output == *'terminals (--tty) differ (old none, new 80x24)'* ]]
}

@test "node's event loop reads a pipe" {
    seq 20000 | trrecord --timeout 200 node -e 'process.stdin.pipe(process.stdout)' >copy
    seq 20000 | same_bytes - copy
}

@test "the program starts alike whether its input is a pipe or a file" {
    # shellcheck disable=SC2016 # for the guest's shell
    local script='echo $$ $PPID; cd -P . && pwd; ulimit -n; ulimit -c; cd /proc/self/fd && echo *'
    local wanted=$'1000 1\n/@/@/@/@/@/@/@/@/@/@/@/@/@cwd\n1024\n0\n0 1 2 3'
    echo text >input
    expect "$(echo text | trrecord sh -c "$script")" "$wanted"
    expect "$(trrecord sh -c "$script" <input)" "$wanted"
}
