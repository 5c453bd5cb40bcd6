#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later

load helpers

@test "rows sort by count, then by the address that objdump shows" {
    sample loop
    rows '1001 0x101f main+0x1f; 1001 0x1026 main+0x26; 1000 0x1016 main+0x16' \
        .count,.address,.symbol --report insns --top 3
    gives '[14,5011]' '[length, (map(.count) | add)]' --report insns
    gives '{"count":1,"address":"0x1000","module":"loop","symbol":"main","bytes":"55","disassembly":"pushl %ebp"}' \
        '.[5]' --report insns
}

@test "both syntaxes, with targets at objdump's addresses" {
    sample loop
    rows 'cmpl $''0x3e8, -8(%ebp); jl 0x1016' .disassembly --report insns --top 2
    rows 'cmp dword ptr [ebp - 8], 0x3e8; jl 0x1016' .disassembly --report insns --top 2 --syntax intel
}

@test "the same bytes in another mode, and other bytes at the same address, are other rows" {
    trace <<'END'
process 1 0x1000 p target
code long 0x10 50
code rewritten 0x10 51
bits 32
code short 0x10 50
do 3 long
do 2 short
do 1 rewritten
END
    rows '3 pushq %rax null null; 2 pushl %eax null null; 1 pushq %rcx null null' \
        .count,.disassembly,.module,.symbol --report insns
}

@test "what Capstone cannot decode, or decodes to another length, is counted and shows its bytes" {
    trace <<<$'process 1 0x1000 p target\ncode a 0x10 0f04 9090\ndo 4 a'
    rows '4 0f04 .byte 0x0f, 0x04; 4 9090 .byte 0x90, 0x90' .count,.bytes,.disassembly --report insns
}

@test "text shows the top rows and says how many it left out" {
    trace <<<"process 1 0x1000 p target
code a 0x10 $(printf '90 %.0s' {1..25})
do 1000 a"
    run -0 trfilter t.gz --report insns
    expect "${#lines[@]}" 22
    expect "${lines[0]}" 'count  share  address  module  symbol  disassembly'
    expect "${lines[1]}" '1,000   4.0%     0x10  -       -       nop'
    contains "${lines[21]}" '5 more'
    run -0 trfilter t.gz --report insns --top all
    expect "${#lines[@]}" 26
    run -0 trfilter t.gz --report insns --format csv
    expect "${#lines[@]}" 26
    expect "${lines[0]} ${lines[1]}" 'count,address,module,symbol,bytes,disassembly 1000,0x10,,,90,nop'
}

@test "a table longer than a page of text loses no row" {
    nops=$(printf '90 %.0s' {1..64})
    {
        echo 'process 1 0x1000 p target'
        for i in {1..70}; do printf 'code a %d %s\ndo 1 a\n' $((i * 64)) "$nops"; done
    } | trace
    expect "$(trfilter t.gz --report insns --top all | sort -u | grep -c nop)" $((70 * 64))
}
