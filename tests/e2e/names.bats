#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# The names of real programs' code, processes and threads.
load common

NAMES=$BATS_TEST_DIRNAME/names

# calls CALLER CALLEE: how many, over all such rows.
calls() {
    query calls "map(select(.caller == \"$1\" and .callee == \"$2\").calls) | add"
}

# own FUNCTION: "MODULE SELF" for each of its rows.
own() {
    query functions "map(select(.function == \"$1\") | \"\(.module) \(.self)\") | sort | join(\", \")"
}

# library_calls_are_named COMPILER OPTION...
library_calls_are_named() {
    "$@" -O2 -fno-builtin "$NAMES/calls.c" -o calls
    trrecord ./calls >comparisons
    expect "$*: $(calls sort qsort@plt) $(calls main strlen@plt)" "$*: 7 100"
    expect "$*: $(calls qsort@plt compare)" "$*: $(cat comparisons)"
    expect "$(query summary .total --function qsort)" \
        "$(query calls 'map(select(.callee == "qsort@plt").inclusive) | add')"
}

@test "calls through the GOT are named as those through a PLT are" {
    library_calls_are_named gcc -fno-plt
    expect "$(query functions 'map(select(.function == "strlen@plt").calls)[]' \
        --from strlen:41 --to printf)" 60
    library_calls_are_named gcc -fno-plt -m32
    library_calls_are_named gcc -fno-plt -m32 -fuse-ld=mold
}

@test "a GOT slot is followed into a register, but not where the register may hold another" {
    cat >registers.s <<'END'
        .globl main
        .type main, @function
main:   push %rbx
        push %rbp
        push %r12
        mov getpid@GOTPCREL(%rip), %rax
        mov %rax, %rbx
        mov $5, %ebp
1:      call *%rbx
        dec %ebp
        jnz 1b
        mov $3, %ebp
2:      call *%rbx
        mov getuid@GOTPCREL(%rip), %rbx
        dec %ebp
        jnz 2b
        pop %r12
        pop %rbp
        pop %rbx
        xor %eax, %eax
        ret
        .size main, . - main
        .section .note.GNU-stack
END
    gcc registers.s -o registers
    trrecord ./registers
    expect "$(calls main getpid@plt) $(calls main '(unlogged)')" '5 3'
}

@test "a 32-bit call through a table is not taken for one through the GOT slot at the same offset" {
    printf 'void f%d(void) {}\n' {1..50} | gcc -m32 -shared -xc - -o libmany.so
    cat >table.c <<END
$(printf 'void f%d(void);\n' {1..50})
int getpid(void), (*table[50])(void) = { [40] = getpid }, (**volatile methods)(void) = table;
int main(int argc, char **argv) { if (argc > 1) { $(printf 'f%d(); ' {1..50}) } methods[40](); }
END
    gcc -m32 -O2 table.c ./libmany.so -o table
    contains "$(objdump -d table)" 'call   *0xa0('
    trrecord ./table
    expect "$(calls main '(unlogged)')" 1
}

@test "mold's and lld's stubs are PLT stubs" {
    library_calls_are_named gcc -fuse-ld=mold
    library_calls_are_named gcc -fuse-ld=mold -m32
    library_calls_are_named gcc -fuse-ld=lld -Wl,-z,retpolineplt
    library_calls_are_named gcc -fuse-ld=lld
    library_calls_are_named gcc -fuse-ld=lld -m32
    gcc -O2 -fno-builtin -fuse-ld=mold "$NAMES/calls.c" -o calls
    trrecord --range all ./calls
    expect "$(calls sort qsort@plt) $(calls sort qsort)" '7 7'
}

@test "a function that is split into a section for each block is still one" {
    library_calls_are_named clang -fbasic-block-sections=all
    contains "$(nm calls)" main.__part.1
    objcopy --redefine-sym main.__part.1=main.warm calls
    trrecord ./calls
    expect "$(query functions 'map(.function | select(startswith("main")))')" '["main"]'
    expect "$(query functions 'map(select(.function == "main").calls)')" '[1]'
}

@test "the routine that an IFUNC chose has the function's name" {
    local options
    for options in -m64 -static -m32 '-m32 -static'; do
        # shellcheck disable=SC2086
        gcc -O2 -fno-builtin $options "$NAMES/calls.c" -o calls
        trrecord --range all ./calls
        expect "$options: $(query functions '.[0].function')" "$options: strlen"
        expect "$options: $(calls main strlen) $(calls main memcpy)" "$options: 100 30"
        # No instruction reads more than 64 of the 100 times 10,000 bytes.
        expect "$(query summary '.total > 100 * 10000 / 64' --function strlen)" true
    done
}

@test "--function warns when memcpy and memmove, which are one routine, were both called" {
    gcc -O2 -fno-builtin "$NAMES/calls.c" -o calls
    trrecord --range all ./calls both
    expect "$(calls main memcpy)" 31
    contains "$(query summary '.warnings[]' --function memmove)" 'functions (memcpy, memmove)'
    expect "$(query summary '.warnings | length' --function strlen)" 0
}

@test "an IFUNC whose routine cannot be told is warned of" {
    cat >table.c <<'END'
static int routine(void) { return 0; }
int (*table[])(void) = { routine };
static int (*choose(void))(void) { return table[0]; }
int chosen(void) __attribute__((ifunc("choose")));
int main(void) { return chosen(); }
END
    gcc table.c -o table
    trrecord ./table
    contains "$(query summary '.warnings[]' --function chosen)" 'only the stub chosen@plt'
}

@test "libc6-dbg names the C library's own functions, and changes no trace" {
    gcc -O2 -fno-builtin "$NAMES/calls.c" -o calls
    trrecord --range all ./calls
    expect "$(gzip -dc trace.gz | grep -ac _dl_relocate_object || true)" 0
    contains "$(own _dl_relocate_object)" ld-linux-x86-64.so.2
    expect "$(query summary .total --function __strlen_evex)" \
        "$(query calls 'map(select(.callee_module == "libc.so.6" and .callee == "strlen").inclusive) | add')"
}

# plugin NAME LOOPS: makes NAME.so, whose local function NAME executes 2 * LOOPS + 2 instructions.
plugin() {
    gcc -shared -nostdlib -x assembler - -o "$1.so" <<END
        .globl entry
        .type entry, @function
entry:  jmp $1
        .type $1, @function
$1:     mov \$$2, %ecx
1:      dec %ecx
        jnz 1b
        ret
        .section .note.GNU-stack
END
}

@test "code from a memfd or an unlinked file keeps its names" {
    plugin first 10
    plugin second 20
    gcc "$NAMES/loader.c" -o loader
    trrecord --range all ./loader plugins first.so second.so
    rm first.so second.so
    expect "$(own first)" 'gone.so 22, memfd:plugin 22, shared.so 22'
    expect "$(own second)" 'memfd:plugin 42'
}

@test "code keeps its names when mremap moves or replaces it, even in a program run from a memfd" {
    gcc "$NAMES/loader.c" -o loader
    trrecord ./loader replace
    expect "$(own wanderer)" 'loader 2002'
    trrecord ./loader exec
    expect "$(own wanderer)" 'memfd:program 2002'
    gcc -m32 "$NAMES/loader.c" -o loader
    trrecord ./loader move
    expect "$(own wanderer)" 'loader 2002'
}

@test "processes show their command lines, and threads their names" {
    gcc -m32 -pthread "$NAMES/titles.c" -o titles
    ln -s titles server
    local long
    long=$(printf 'x%.0s' {1..1000})
    trrecord --children sh -c "./server 'a b' ''; env true $long; :"
    expect "$(query spaces 'sort_by(.space)[1:3][] | "\(.program): \(.command)"')" \
        "titles: ./server 'a b' ''"$'\n'"titles: ./server 'a b' ''"
    expect "$(query spaces 'max_by(.space).command')" "true ${long:0:395}..."
    expect "$(query threads 'sort_by(.thread) | map(.name)' --cr3 all)" \
        '["sh","server","io, \"fast\"","server","server","true"]'
    expect "$(trfilter trace.gz --space 2 --export chrome |
        jq -c '[.traceEvents[] | select(.ph == "M" and .tid == 3).args.name]')" \
        "[\"./server 'a b' ''\",\"thread 3 (io, \\\"fast\\\")\"]"
    contains "$(trfilter trace.gz --report summary 2>&1)" "showing space 1 (sh -c "
}
