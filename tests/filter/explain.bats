#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# Pairing the functions, lines and instructions of two builds.
# shellcheck disable=SC2154 # bats's `run` sets output and stderr
# shellcheck disable=SC2016 # dollars and backticks are the output's
load helpers
load elf

# named FILE NAME=N...: main calls each of these functions N times, and each call is 1 instruction.
named() {
    local word address=4096
    {
        printf '%s\n' 'process 1 0x1000 /prog target' 'module /prog 0' 'function main 0x100 0x20' \
            'code call 0x100 ffd0:call-indirect'
        for word in "${@:2}"; do
            address=$((address + 16))
            printf "function '%s' 0x%x 1\ncode c%d 0x%x c3:return\ndo %d call:call c%d:return\n" \
                "${word%=*}" $address $address $address "${word##*=}" $address
        done
    } | mktrace >"$1"
}

PAIRS='.functions | map(select(.function != "main") | "\(.function) \(.old) \(.new)") | sort | join("; ")'

@test "functions are paired across the suffixes of clones" {
    named old.gz a.part.0=1 b.llvm.123=2 c=3 _Z1di.isra.0=4 e.constprop.0=5 e=6 main.init.0=7 \
        _ZN1r1f17h0123456789abcdefE.llvm.77=8
    named t.gz a.part.1=11 b.llvm.456=12 c.constprop.2.isra.0=13 c.5=1 _Z1di=14 e.constprop.0=15 \
        e=16 main.init.1=17 _ZN1r1f17hfedcba9876543210E=18
    gives 'a.part.1 1 11; b.llvm.456 2 12; c.5 3 14; d(int) 4 14; e 6 16; e.constprop.0 5 15; main.init.0 7 0; main.init.1 0 17; r::f 8 18' \
        "$PAIRS" --diff old.gz
    gives a.part.0 '.functions[] | select(.function == "a.part.1") | .old_function' --diff old.gz
}

@test "a part that a function goes on in is neither a second call nor counted twice" {
    named old.gz f=10
    named t.gz
    trace <<'EOF'
process 1 0x1000 /prog target
module /prog 0
function main 0x100 0x20
code call 0x100 ffd0:call-indirect
function f 0x200 3
function f.part.0 0x300 1
code f 0x200 ffd0:call-indirect
code back 0x202 c3:return
code part 0x300 c3:return
do 10 call:call f:call part:return back:return
EOF
    gives '[10,30,30,10]' '.functions[0] | [.old, .new, .new_inclusive, .new_calls]' --diff old.gz
    gives 'main f 10 30' '.rows | map("\(.caller) \(.callee) \(.old) \(.new)") | join("; ")' \
        --diff old.gz --report calls
    gives '[["f",10,30]]' '.benchmarks | map([.name, .old, .new])' --diff old.gz --report functions \
        --function f
}

@test "functions are paired across inline namespaces, but only where that is unambiguous" {
    named old.gz _ZN3fmt2v95printEi=1 _ZN3fmt2v94fillEc=2 _ZN3api2v11gEv=3 _ZN3api2v21gEv=4 \
        _ZN3api2v11hEv=5 _Z1ki=6 _ZNSt3__14swapB8ne150000Ev=7
    named t.gz _ZN3fmt3v125printEi=11 _ZN3fmt3v124fillEi=12 _ZN3api2v31gEv=13 _ZN3api2v11hEv=15 \
        _ZN3api2v21hEv=1 _Z1kc=16 _ZNSt3__14swapB8ne180100Ev=17
    gives 'api::v1::g() 3 0; api::v1::h() 5 15; api::v2::g() 4 0; api::v2::h() 0 1; api::v3::g() 0 13; fmt::v12::fill(int) 2 12; fmt::v12::print(int) 1 11; k(char) 0 16; k(int) 6 0; std::__1::swap[abi:ne180100]() 7 17' \
        "$PAIRS" --diff old.gz
}

@test "overloads whose types changed with the version pair by their number of parameters" {
    named old.gz _ZN3fmt2v95writeEi=1 _ZN3fmt2v95writeEii=2
    named t.gz _ZN3fmt3v125writeEll=12 _ZN3fmt3v125writeEl=11
    gives 'fmt::v12::write(long) 1 11; fmt::v12::write(long, long) 2 12' "$PAIRS" --diff old.gz
    gives '[3,23]' '[.totals.total | .old, .new]' --diff old.gz --function fmt::v12::write
    gives '[[1,11],[2,12]]' '.rows | map([.old, .new]) | sort' --diff old.gz --annotate fmt::v12::write
    named old.gz _ZN3fmt2v95writeEi=1 _ZN3fmt2v85writeEi=2
    fails 1 "no function named 'fmt::v12::write'" t.gz --diff old.gz --function fmt::v12::write
    gives 2 .totals.total.old --diff old.gz --function fmt::v12::write --rename v8=v12
}

@test "--rename replaces whole words, in rows and in what --function selects" {
    named old.gz scan=1 scan_all=2 _ZN3old1fEi=3 'operator==(A)=4'
    named t.gz lex=11 scan_all=12 _ZN3now1fEi=13 'same(A)=14'
    gives 'lex 1 11; now::f(int) 3 13; same(A) 4 14; scan_all 2 12' "$PAIRS" --diff old.gz \
        --rename scan=lex --rename 'old = now' --rename 'operator==(A)=same(A)'
    said_nothing
    gives 10 .totals.total.change --diff old.gz --rename scan=lex --function lex
    gives 2 '.functions | map(select(.function | IN("scan", "lex"))) | length' --diff old.gz --rename sacn=lex
    said "nothing old is named 'sacn'"
    run -1 trfilter t.gz --diff old.gz --annotate lex
    contains "$output" 'old.gz (--rename OLD=NEW pairs another name): no function'
    gives 10 '.rows[0].change' --diff old.gz --annotate lex --rename scan=lex
    fails 2 'expected OLD=NEW' t.gz --diff old.gz --rename scan
}

@test "calls and the mix are subtracted row by row, in every format" {
    named old.gz f=10 g=5 gone=2
    named t.gz f=13 g=5
    gives 'f 10 13 13; gone 2 0 0; g 5 5 5' '.rows | map("\(.callee) \(.old) \(.new) \(.new_calls)") | join("; ")' \
        --diff old.gz --report calls
    run -3 --separate-stderr trfilter t.gz --diff old.gz --report calls --fail-above 1
    expect "${lines[-2]}" ' 10   13      +3   +30.00%     +3  main    f'
    run -0 trfilter t.gz --diff old.gz --report mix --format csv --top 1
    expect "$(cut -d, -f1-3,5 <<<"$output" | xargs)" 'old,new,change,mnemonic 17,18,1,callq'
    gives '[34,36]' '.rows | map(.old, .new)' --diff old.gz --mix-by extension
    run -0 trfilter t.gz --diff old.gz --report calls --format markdown
    contains "$output" '| 10 | 13 | +3 | +30.00% | +3 | `main` | `f` |'
    trfilter old.gz --format json -o old.json
    fails 1 'calls needs the old trace itself' t.gz --diff old.json --report calls
    fails 2 'a folder takes totals, regions and functions' . --diff . --report calls
}

# version DIRECTORY PROGRAM [LINE...]: builds a.c there with these lines added, two above all and
# the rest in f. Each instruction of the trace PROGRAM.gz runs once.
version() {
    mkdir -p "$1"
    printf '%s\n' "${@:3:2}" 'int f(int n)' '{' '    int s = n / 7;' "${@:5}" '    s ^= s << 3;' \
        '    s *= n;' '    return s - 1;' '}' 'int main(int n)' '{' '    return f(n) % 5;' '}' >"$1/a.c"
    gcc -g "$PWD/$1/a.c" -o "$2"
    {
        describe "$2"
        nm -S "$2" | awk '$4 ~ /^(f|main)$/ { print "function", $4, "0x" $1, "0x" $2 }'
        text_of "$2" | awk '{ print "code c" NR, $1, $2; print "do 1 c" NR }'
    } | mktrace >"$2.gz"
}

EDIT=('/* one */' '/* two */' '    s |= 64;')
LINES='[.rows[] | select(.line or .old_line) | select(.new or .old) | [.line, .old_line, .change]] | sort | map(map(tostring) | join(" ")) | join("; ")'
MOVED='4 2 0; 5 3 0; 6 null 1; 7 4 0; 8 5 0; 9 6 0; 10 7 0; 12 9 0; 13 10 0; 14 11 0'

@test "lines are paired by their text, across two source trees" {
    version one old
    version two t "${EDIT[@]}"
    gives "$MOVED" "$LINES" --diff old.gz --report lines
    said_nothing
    gives '    s |= 64;' '.rows[0].source' --diff old.gz --report lines
    gives "$MOVED" "$LINES" --diff old.gz --annotate two/a.c
    said_nothing
    run -0 trfilter t.gz --diff old.gz --annotate a.c
    contains "$output" '  0    1      +1               6  +     s |= 64;'
    run -0 trfilter old.gz --diff t.gz --annotate a.c
    expect "$(grep -A1 'n / 7' <<<"$output" | sed 1d)" '  1    0      -1         6        -     s |= 64;'
}

@test "a line that was edited a little keeps its row" {
    version one old '' '' '    s |= 64;' '    s += 1;'
    version two t '' '' '    s /= n;' '    s |= 64 * n;' '    n--;'
    gives '6 null null; 7 6 s |= 64;; 8 null null; null 7 null' \
        '[.rows[] | select(.change != 0) | "\(.line) \(.old_line) \(.old_source | values |= ltrimstr("    "))"] | sort | join("; ")' \
        --diff old.gz --report lines
    run -0 trfilter t.gz --diff old.gz --annotate a.c
    contains "$output" '6     7  ~     s |= 64 * n;'
}

@test "when the file was edited in place, its code pairs the lines and a warning says so" {
    version . old
    mkdir kept
    cp a.c kept
    version . t "${EDIT[@]}"
    local time
    for time in yesterday tomorrow; do
        touch -d $time old
        gives "$MOVED" "$LINES" --diff old.gz --report lines
        said 'the lines of a.c are paired by their code'
    done
    gives "$MOVED" "$LINES" --diff old.gz --report lines --old-source-dir kept
    said_nothing
    rm a.c
    gives "$MOVED" "$LINES" --diff old.gz --report lines
    said 'paired by their code'
    gives 0 '[.rows[].change] | add' --diff t.gz --report lines
    said_nothing
    mv old copy
    gives "$MOVED" "$LINES" --diff old.gz --report lines --elf copy
    run -1 trfilter t.gz --diff old.gz --report lines
    contains "$output" 'the old run has no source lines'
}

@test "a function that moved in its file keeps its lines" {
    version one old
    version two t
    { sed 1,7d one/a.c && sed 7q one/a.c; } >moved.c
    gcc -g -w moved.c -o t
    { describe t && text_of t | awk '{ print "code c" NR, $1, $2; print "do 1 c" NR }'; } | trace
    gives '[[3,10],[7,3],[8,4],[9,5],[10,6]]' \
        '[.rows[] | select(.source // "" | contains(";")) | [.line, .old_line]] | sort' \
        --diff old.gz --report lines
}

@test "a function's listing marks the instructions that came and went" {
    version one old
    version two t "${EDIT[@]}"
    gives 'orl $0x40, -4(%rbp)' '.rows | map(select(.change != 0) | .disassembly) | join("; ")' \
        --diff old.gz --annotate f
    gives 0 '.rows | map(select(.change != 0 or .address == .old_address)) | length' --diff old.gz \
        --annotate main
    run -0 trfilter old.gz --diff t.gz --annotate f --format markdown
    contains "$output" '# old a.c:6  s |= 64;'
    contains "$output" '-   orl $0x40'
    contains "$output" '```'
}

@test "a table's warnings name their side" {
    local program=$'process 1 0x1000 /p target\ncode a 0x10 90\ndo 1 a'
    mktrace <<<"$program" >old.gz
    trace <<<$'fact mem 1\n'"$program"
    gives '["old: the trace holds no data accesses; record with trrecord --mem"]' .warnings \
        --diff old.gz --report cache
    expect "${#stderr_lines[@]}" 1
}
