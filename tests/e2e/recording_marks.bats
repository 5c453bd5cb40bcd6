# SPDX-License-Identifier: LGPL-2.1-or-later
# What the recorder makes of marks, read straight from the trace.

load common
load recording/helpers

# Each mark, with the instructions since the one before in place of its number and thread.
distances() {
    show marks | awk '{ gap = $1 - last - 1; last = $1; $1 = $2 = ""; print gap substr($0, 2) }'
}

@test "regions hold only their own code, whatever the compiler and its options" {
    local compiler bits options programs=()
    for compiler in gcc clang 'g++ -xc++' 'clang++ -xc++'; do
        for bits in -m64 -m32; do
            for options in '-O0 -fPIE' '-O1 -fno-pic -masm=intel' '-O2 -fPIC' \
                '-O3 -fPIC -masm=intel' -Os; do
                programs+=("./regions${#programs[@]}")
                # shellcheck disable=SC2086 # these are lists of words
                $compiler $bits $options -Wall -Wextra -pedantic -Werror -fno-exceptions \
                    -I"$ROOT/guest/include" -c "$SOURCES/regions.c" -o regions.o
                gcc "$bits" -no-pie regions.o -o "${programs[-1]}"
                "${programs[-1]}"
            done
        done
    done
    # shellcheck disable=SC2016 # the guest's shell expands it
    trrecord --children sh -ec 'for program; do $program; done' sh "${programs[@]}"
    expect "$(distances | sed -E '/ end /!s/^-?[0-9]+ //' | LC_ALL=C sort | uniq -c | sed 's/^ *//')" \
        "$(printf '40 %s\n' '0 end empty' '1000 end 100% {a|b}' 'begin 100% {a|b}' 'begin empty' \
            'event text' 'unsigned wide 18446744073709551614' 'value signed -1')"
}

@test "strings may be untouched, null, too long or changing, and the code unlogged" {
    compile strings
    { head -c 4092 /dev/zero; printf 'two pages\0'; } >file
    for range in text libc; do
        trrecord --range "$range" ./strings file
        expect "$(show marks | cut -d' ' -f3-)" "$(printf '%s\n' 'event two pages' 'event (null)' \
            'event (null)' 'event xx' 'event 1048576 bytes' 'event 1048576 bytes (cut)' \
            'ir long name' 'ir long name' 'ir long game' 'ir lo' 'ir l')"
    done
}

@test "no event is lost over several chunks" {
    compile strings
    trrecord ./strings
    show marks | cut -d' ' -f4- | same_bytes - <(seq -f 'event number %.0f' 0 299999)
}

@test "Callgrind's requests are five marks each, and the program is not on Valgrind" {
    for bits in -m64 -m32; do
        compile requests "$bits"
        trrecord ./requests
        expect "$(show marks | cut -d' ' -f3 | uniq -c | xargs)" \
            '4 preamble 1 start 4 preamble 1 zero 4 preamble 1 toggle 4 preamble 1 dump 4 preamble 1 stop'
        expect "$(distances | grep -c '^0 ')" 20
    done
}

@test "other tools' marks are found across the end of a page" {
    assemble boundaries
    trrecord ./boundaries
    expect "$(distances | LC_ALL=C sort | uniq -c | xargs)" \
        '57 0 preamble 8 0 ssc 273 19 0 toggle 27 1 preamble'
    expect "$(query summary .total)" $((1 + 19 * 6 + 8 * 3 + 3 * 2 + 3))
}

@test "a perf map names only the code that ran, however it is spelled" {
    cat >jit.c <<'END'
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>
int main(void)
{
    char path[64], *code = mmap(0, 4096, 7, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    code[0] = code[16] = code[32] = 0xc3;
    ((void (*)(void))code)();
    ((void (*)(void))code + 32)();
    sprintf(path, "/tmp/perf-%d.map", getpid());
    fprintf(fopen(path, "w"), "\nnonsense\n%p 0x10 first one\r\n%lx 10 idle\n%lx zz bad\n%lX\t1  last",
            code, (long)code + 16, (long)code, (long)code + 32);
}
END
    gcc jit.c -o jit
    trrecord --range all ./jit
    expect "$(show facts | grep ^generated=)" $'generated=first one\ngenerated=last'
}
