# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2154 # bats's `run` sets stderr
load common
load marks/helpers

setup_file() {
    command -v trir >/dev/null || skip 'configure found no LLVM'
}

# build CLANG_OPTIONS FILE...: marks each, and records the program
build() {
    local marked=()
    for file in "${@:2}"; do
        marked+=("marked${#marked[@]}.bc")
        trir "$file" -o "${marked[-1]}"
    done
    # shellcheck disable=SC2086 # several options
    clang -w "${marked[@]}" $1 -o program
    trrecord ./program
}

# refuses STATUS TEXT ARGUMENT...
refuses() {
    run "-$1" --separate-stderr trir "${@:3}"
    expect "${#stderr_lines[@]}" 1
    [[ $stderr == *"$2"* && ! -e out.ll ]]
}

@test "the example is counted by block, function and opcode" {
    for options in -O0 -O2 '-O3 -m32'; do
        build "$options" "$EXAMPLES/sum.ll"
        expect "$(query summary .ir_instructions)" 6006
        expect "$(rows ir .function,.block,.count,.instructions)" \
            'sum loop 1000 6000; main entry 1 3; sum done 1 2; sum entry 1 1'
    done
    expect "$(rows ir .function,.count,.instructions --ir-by function)" 'sum 1 6003; main 1 3'
    expect "$(rows ir .opcode,.instructions --ir-by opcode)" \
        'add 2000; phi 2000; br 1001; icmp 1000; ret 2; and 1; call 1; sub 1'
}

@test "exit, atexit, longjmp, a handler and unused calls are exact across modules" {
    for options in -O0 -O2 '-O2 -m32' '-O2 -flto'; do
        build "$options" "$SOURCES/exits.ll" "$SOURCES/other.ll"
        expect "$options $(rows ir .function,.count,.instructions --ir-by function)" \
            "$options main 1 19; pure 2 4; farewell 1 2; shared 1 2; twin 2 2; twin 1 2; abs 1 1; bare 1 1; copied 1 1; handler 1 1; leap 1 1"
    done
    expect "$(query ir '.[] | select(.function == "handler") | .block')" 1
}

@test "a block that a fault cuts short counts up to its next call" {
    build -O2 "$SOURCES/fault.ll"
    expect "$(rows ir .function,.instructions)" 'main 4; handler 1'
}

@test "a throw is exact, and names stay as they are" {
    for options in -O0 -O2; do
        build "$options -lstdc++" "$SOURCES/throws.ll"
        # shellcheck disable=SC2016 # the name holds a dollar
        expect "$(rows ir .function,.block,.instructions)" \
            'main caught 6; hurl() 0 2; main entry 1; odd $name {|} " 0 1'
    done
}

@test "debug intrinsics and trmark.h's marks are left out, and a region narrows the count" {
    clang -g -O0 -S -emit-llvm "$SOURCES/nested.c" -o nested.ll
    build -O2 nested.ll
    # main: alloca, store, 2 calls, ret. pass, twice: 3 calls of assembly, ret.
    expect "$(query summary .ir_instructions)" 13
    expect "$(query summary .ir_instructions --region inner)" 4
    expect "$(query summary .ir_instructions --function pass)" 8
    expect "$(query summary .total --region inner)" 82

    echo 'int main(void) { int x = 0; return x; }' | clang -g -x c - -c -emit-llvm -o local.bc
    build -O0 local.bc
    expect "$(rows ir .opcode,.instructions --ir-by opcode)" 'alloca 2; store 2; load 1; ret 1'
}

@test "a C++ program's count does not depend on how the marked IR is compiled" {
    clang++ -O1 -S -emit-llvm "$SOURCES/containers.cc" -o containers.ll
    build '-O0 -lstdc++' containers.ll
    plain=$(query ir .)
    build '-O2 -lstdc++' containers.ll
    expect "$(query ir .)" "$plain"
    expect "$(query ir '.[] | select(.function == "key[abi:cxx11](int)") | .count' --ir-by function)" 100
}

@test "trir refuses what it cannot mark, in one line" {
    trir "$EXAMPLES/sum.ll" -o once.ll
    refuses 1 'already marked' once.ll -o out.ll
    refuses 1 'missing.ll' missing.ll -o out.ll
    echo 'int main;' >c.ll
    refuses 1 'c.ll:1:1' c.ll -o out.ll
    printf 'BC\xc0\xde\1\2\3\4' >cut.bc
    refuses 1 'not IR' cut.bc -o out.ll
    : >empty.ll
    refuses 1 'is empty' empty.ll -o out.ll
    echo 'define i32 @f() { %a = add i32 %a, 1 ret i32 %a }' >invalid.ll
    refuses 1 'invalid IR' invalid.ll -o out.ll
    echo 'target triple = "aarch64-linux-gnu"' >arm.ll
    refuses 1 'not x86 Linux' arm.ll -o out.ll
    refuses 2 'must end in .ll or .bc' c.ll -o out.o
    refuses 2 'overwrite' c.ll -o ./c.ll
    refuses 2 'with -o' c.ll
    refuses 2 'one input' -o out.ll
}
