#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# The cache and working-set reports.

load helpers

# reads ADDRESS...: one instruction for each, which reads 8 bytes there
reads() {
    local n=0 address
    {
        printf 'fact mem 1\nprocess 1 0x1000 /p target\n'
        for address; do
            printf 'code r%d %#x 488b07\naccess r%d 0 r 8 %s\ndo 1 r%d\n' $n $((0x9000 + 3 * n)) $n "$address" $n
            n=$((n + 1))
        done
    } | trace
}

@test "the least recently used line goes" {
    # One set of two: the third line evicts the second, which first-in-first-out would keep.
    reads 0x0 0x40 0x0 0x80 0x0 0x40
    rows '6 1 1 6 4 3' .Ir,.I1mr,.ILmr,.Dr,.D1mr,.DLmr --D1 128,2,64 --cache-by total
    # Direct-mapped: 0x0 and 0x80 share a set.
    rows '0x9000 1; 0x9003 1; 0x9009 1; 0x900c 1; 0x9006 0; 0x900f 0' .address,.D1mr \
        --d1='0.125K, 1, 64' --cache-by instruction
}

@test "a reference across two lines is one miss that loads both" {
    reads 0x3c 0x0 0x40 0x7c
    rows '4 2' .Dr,.D1mr --cache-by total
}

@test "a modification is a read, and a REP refers once for each iteration" {
    trace <<'END'
fact mem 1
process 1 0x1000 /p target
module /p 0
function bump 0x10 3
function fill 0x100 4
code bump 0x10 ff07 c3:return
code fill 0x100 f348ab:rep c3:return
access bump 0 m 4 0x1000
access fill 0 w 8 0x10ff8 count=512 down
do 2 enter bump:return enter fill:return
END
    # 64 lines pass twice through 16.
    rows 'fill 4 0 0 1024 128 64; bump 4 2 2 0 0 0' .function,.Ir,.Dr,.D1mr,.Dw,.D1mw,.DLmw --D1 1K,2,64
    said_nothing
    rows '0 4 128 4160; 4 4 128 4160' .first,.instructions,.code_bytes,.data_bytes \
        --report working-set --interval 4
}

@test "without accesses, the data columns are empty and a warning says why" {
    sample loop
    rows '5011 1 null null' .Ir,.I1mr,.Dr,.D1mw --cache-by total
    said 'record with trrecord --mem'
    said '89 of 5,100 instructions ran unlogged'
    rows '0 2920 80 64 null; 3000 2091 9 64 null' .first,.instructions,.unlogged,.code_bytes,.data_bytes \
        --report working-set --interval 3000
    gives 51 length --report working-set
}

@test "a working set is cut within a run" {
    trace <<'END'
fact mem 1
process 1 0x1000 /p target
code a 0x3e 90 8b07 8b06
access a 1 r 4 0x103e stride=64
access a 2 r 4 0x8000
do 2 a
END
    rows '0 128 128; 2 128 64; 4 128 192' .first,.code_bytes,.data_bytes --report working-set --interval 2
    rows '2 64 64' .first,.code_bytes,.data_bytes --report working-set --interval 2 --skip 2 --limit 1
}

@test "an impossible cache is refused" {
    fails 2 'expected SIZE,ASSOC,LINE' t.gz --D1 32K
    fails 2 'number of sets' t.gz --LL 48K,8,64
    fails 2 'number of sets' t.gz --LL 0,8,64
    fails 2 'line size' t.gz --I1 32K,8,48
    fails 2 'associativity' t.gz --I1 32K,0,64
    fails 2 'more than 16,777,216 lines' t.gz --LL 64G,8,64
    fails 2 'expected one of' t.gz --cache-by line
}
