#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later

load helpers

# named NAME...: one function of one instruction for each.
named() {
    local address=16
    {
        printf 'process 1 0x1000 p target\nmodule p 0 dots\n'
        for name; do
            printf "function '%s' %d 1\ncode a %d 90\ndo 1 a\n" "$name" $address $address
            address=$((address + 16))
        done
    } | trace
}

@test "C++ and Rust names are demangled, and C names are left alone" {
    named _ZN3foo3barEi _Znwm@plt _ZN4core3fmt5write17h0123456789abcdefE i _Zbad
    rows 'foo::bar(int); operator new(unsigned long)@plt; core::fmt::write; i; _Zbad' \
        .symbol --report insns
}

@test "a name that would expand without end stays mangled" {
    name=_Z1f1pIiiE
    for id in {0..9} {A..Z}; do name+="S_IS${id}_S${id}_E"; done
    named "$name"
    rows "$name" .symbol --report insns
}

@test "JSON is valid whatever the bytes of a name" {
    named 'a"b\\c' 'bad\377' 'tab\there' 'café'
    gives '["a\"b\\c","bad\\xff","tab\there","café"]' 'map(.symbol)' --report insns
}

@test "CSV quotes, and disarms formulas" {
    named 'a,b' 'say "hi"' '=1+1' '+x' '-x' '@x' 'two\nlines'
    run -0 trfilter t.gz --report insns --format csv
    expect "$(sed -E '1d; s/^1,0x..,p,//; s/,90,nop$//' <<<"$output" | paste -sd ' ')" \
        "\"a,b\" \"say \"\"hi\"\"\" '=1+1 '+x '-x '@x two\\x0alines"
}

@test "no control character reaches a terminal" {
    trace <<'END'
fact command '\033[1m'
fact warning '\033[2m'
fact input 'ab \033[3m'
process 1 0x1000 '\033[4m' target
module '\033[4m' 0 dots
function '\033[5m' 0x10 1
code a 0x10 90
do 1 a
process 2 0x2000 other
END
    for report in summary insns blocks labels spaces; do
        for format in text csv json; do
            trfilter t.gz --report $report --format $format >>all 2>&1
        done
    done
    contains "$(<all)" '\x1b[5m'
    run -1 grep $'\033' all
}

@test "the default view cuts a long name and keeps its offset" {
    long=$(printf 'x%.0s' {1..200})
    trace <<<"process 1 0x1000 p target
module p 0
function $long 0x10 8
code a 0x11 90
do 1 a"
    run -0 trfilter t.gz
    contains "$output" 'x...xxxxxxxx+0x1'
    run -0 trfilter t.gz --report insns
    contains "$output" "$long+0x1"
}

@test "text folds a long name, and CSV and JSON keep it whole" {
    symbol=_ZNSt3mapISsSt6vectorISsSaISsEESt4lessISsESaISt4pairIKSsS2_EEE2atERS6_
    named $symbol
    for report in insns blocks functions; do
        contains "$(trfilter t.gz --report $report)" ' std::map<...>::at(std::string const&)'
        for format in csv json; do
            contains "$(trfilter t.gz --report $report --format $format)" "$(c++filt -i $symbol)"
        done
    done
    gives 1 .total --function 'std::map<...>::at(std::string const&)'
    contains "$(trfilter t.gz --annotate std::map::at)" 'std::map<...>::at(std::string const&) in p'
    fails 1 'did you mean std::map<...>::at(std::string const&)?' t.gz --function ::at
}

@test "generated code takes its name by address, and the later name wins" {
    trace <<'END'
process 1 0x1000 p target
code a 0x10 90 90 90 90 90 90
do 1 a
function stale 0x12 1
function outer 0x11 4
function inner 0x12 2
END
    rows 'null; outer; inner; inner+0x1; outer+0x3; null' .symbol --report insns
}

@test "a perf map names the code of its own process only" {
    trace <<'END'
process 1 0x1000 p target
code a 0x10 90
do 3 a
process 2 0x2000 p parent=1
code b 0x10 90
do 2 b
process 3 0x3000 p parent=1
code c 0x10 90
do 1 c
function anyone 0x10 1
function second 0x10 1 pid=2
function first 0x10 1 pid=1
END
    rows '1 first; 2 second; 3 anyone' .space,.symbol --report insns --cr3 all
}
