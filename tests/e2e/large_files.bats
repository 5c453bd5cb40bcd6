#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# More files than the host allows descriptors, and files that take too long to read.

load common

# These need more files than descriptors; a low limit keeps them quick.
NFILES=200
limited() {
    (ulimit -n 128 && exec trrecord "$@")
}

@test "many files that stay in the guest" {
    # shellcheck disable=SC2016
    run -0 --separate-stderr limited sh -ec 'for pass in first second; do
            for i in $(seq $0); do echo $pass $i >>../$i.txt; done
        done; cat $(seq -f ../%g.txt $0)' $NFILES
    expect "$output" "$(seq $NFILES | sed 's/.*/first &\nsecond &/')"
}

@test "a bundle of many files replays under another limit" {
    seq $NFILES | split -l 1 -a 3 - part-
    # shellcheck disable=SC2016
    script='for name in part-*; do echo more >>$name; echo new >$name.new; done; cat part-*'
    limited --bundle ../limited.tar sh -ec "$script" >../output 2>/dev/null
    seq $NFILES | sed 's/$/\nmore\nnew/' | same_bytes - ../output
    trrecord --replay ../limited.tar | same_bytes - ../output
    limited --replay ../limited.tar >../replayed
    same_bytes ../replayed ../output
}

# shellcheck disable=SC2030
@test "many files that are closed but mapped, some of them renamed or removed" {
    cc -x c -o mapper - <<'END'
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
int main(int argc, char **argv)
{
    int count = atoi(argv[1]), *numbers[count];
    char name[32], other[32];
    for (int i = 0; i < count; i++) {
        sprintf(name, i % 2 ? "%d" : "../%d", i);
        int fd = open(name, O_RDWR | O_CREAT, 0644);
        if (write(fd, &i, sizeof i) < 0)
            return 1;
        numbers[i] = mmap(0, sizeof i, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_SHARED, fd, 0);
        close(fd);
    }
    long sum = 0;
    for (int i = 0; i < count; i++) {
        sprintf(name, i % 2 ? "%d" : "../%d", i);
        sprintf(other, "%s.moved", name);
        if (i % 3 ? unlink(name) : rename(name, other))
            return 2;
    }
    for (int i = 0; i < count; i++)
        sum += (*numbers[i])++;
    printf("%ld\n", sum);
}
END
    run -0 --separate-stderr limited --bundle ../run.tar ./mapper $NFILES
    expect "$output" $((NFILES * (NFILES - 1) / 2))
    expect "$(od -An -i 3.moved | xargs)" 4
    limited --replay ../run.tar
}

# stops_in_time ARGUMENT...: going through `huge` would take most of an hour.
stops_in_time() {
    trrecord true
    truncate -s 4T ../huge
    run -124 timeout --preserve-status -s KILL 60 trrecord --timeout 2 "$@" <"${input:-/dev/null}"
    # shellcheck disable=SC2031
    [[ $output == *'stopped at the --timeout'* ]]
}

@test "--timeout does not wait for an input's hash, and lists none" {
    stops_in_time head -c 10 ../huge
    query summary '.inputs[].path' >../inputs
    grep -q libc ../inputs
    run -1 grep huge ../inputs
}

@test "--timeout does not wait for a bundle's copy of a file or of standard input" {
    stops_in_time --bundle run.tar head -c 10 ../huge
    input=../huge stops_in_time --bundle run.tar head -c 10
    [ ! -e run.tar ]
}
