# SPDX-License-Identifier: LGPL-2.1-or-later
# trrecord --probe. fib(15) makes 2 * 987 - 1 = 1973 calls of fib and 986 of add.

load common
load recording/helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    compile probed -g -fPIE -pie
}

setup() {
    keep_failures
    cd "$BATS_TEST_TMPDIR" && cp "$BATS_FILE_TMPDIR/probed" .
}

# events [TRFILTER_OPTION...]: NAME=VALUE on each line
events() {
    query events '.[] | "\(.name)=\(.value)"' "$@"
}

# line_of COMMENT
line_of() {
    echo "probed.c:$(grep -n "/\* $1 \*/" "$SOURCES/probed.c" | cut -d: -f1)"
}

@test "a function logs its first arguments, in each thread, with the number of its first instruction" {
    trrecord --probe add ./probed
    expect "$(events | sed -n '1,3p' | xargs)" "add:rdi=1 add:rsi=$((2 ** 32 - 2)) add:rdx=3"
    expect "$(events --thread 2 | xargs)" 'add:rdi=7 add:rsi=8 add:rdx=9'
    expect "$(query summary .events)" $((3 * (1 + 986 + 1)))
    same_bytes <(query events '.[].at' | uniq) \
        <(trfilter trace.gz --export text 2>/dev/null | awk -F'\t' '$4 == "add" { print $1 }')
    expect "$(events --region work | wc -l)" $((3 * 986))
    expect "$(events --function add | wc -l)" $((3 * 988))
    expect "$(events --skip "$(query events '.[3].at')" --limit 1 | xargs)" 'add:rdi=1 add:rsi=0 add:rdx=0'
}

@test "the run, its ticks and its reports are the same with probes, and each engine writes one trace" {
    local setting report probes=(--probe 'fib=edi,rsp,rflags' --probe "$(line_of 'in bump')=eax" --probe calloc)
    TRFILTER_ENGINE_REPORT=plain trrecord --range all --mem -o plain.gz ./probed
    TRFILTER_ENGINE_REPORT=probed.txt trrecord --range all --mem "${probes[@]}" ./probed
    expect "$(grep ^ticks= probed.txt)" "$(grep ^ticks= plain)"
    expect "$(query summary .execution)" "$(trfilter plain.gz --report summary --format json | jq -r .execution)"
    for report in --report={blocks,functions,calls,regions,branches} --export=din; do
        same_bytes <(trfilter trace.gz "$report") <(trfilter plain.gz "$report")
    done
    for setting in TRFILTER_ENGINE=interpreter TRFILTER_ENGINE=eager TRFILTER_STRESS=3; do
        env "$setting" trrecord --range all --mem "${probes[@]}" -o other.gz ./probed
        same_bytes other.gz trace.gz
    done
}

@test "registers are named as in a debugger, and a narrow one is signed" {
    trrecord --probe "add = %ESI, \$sil,arg3" ./probed
    expect "$(events | sed -n '1,3p' | xargs)" 'add:esi=-2 add:sil=-2 add:arg3=3'
    run -125 trrecord --probe add=xmm0 ./probed
    contains "$output" "--probe 'add=xmm0': after the =, expected a list of general registers"
    run -125 trrecord --probe =rdi ./probed
    contains "$output" 'expected a function, label, FILE:LINE or address'
    run -125 trrecord --probe probed.c:20:5 ./probed
    contains "$output" 'with no column'
    run -125 trrecord --probe add --no-trace ./probed
    contains "$output" 'needs a trace'
}

@test "32-bit code has its arguments on the stack" {
    compile probed -m32 -static
    run -0 trrecord --probe add --probe unused=r8 --probe count=r9,arg1 ./probed
    contains "$output" "--probe 'count' ran in 32-bit code that had no r9"
    expect "$(events | sed -n '1,3p' | xargs)" 'add:arg1=1 add:arg2=-2 add:arg3=3'
    expect "$(events | grep count)" count:arg1=1001
}

@test "an address is that of objdump or of the run, alone or after a symbol or module" {
    local address bias
    address=0x$(nm probed | awk '$3 == "count" { print $1 }')
    trrecord --probe "$address=edi" --probe "probed+$address=edi" --probe count+0=edi --probe count=rip ./probed
    expect "$(events | grep -c ':edi=1001$')" 3
    bias=$(($(query events '.[3].value') - address))
    trrecord --probe "*$(printf %#x $((bias + address)))=edi" ./probed
    expect "$(query events '[.[].value]')" '[1001]'
    compile probed -no-pie
    trrecord --probe "$(nm probed | awk '$3 == "count" { print $1 }')=edi" ./probed
    expect "$(query events '[.[].value]')" '[1001]'
}

@test "a line is reached once in each round, even if its code is unrolled and inlined" {
    local level
    for level in -O2 -O0; do
        compile probed -g "$level"
        trrecord --probe "$(line_of 'in the loop')=eax" --probe "recording/$(line_of 'in bump')=ebx" ./probed
        expect "$(events | grep -c :eax)" 1001
        expect "$(events | grep -c :ebx)" 1002
    done
}

@test "a library's function is probed though it is unlogged, and though a child ran it first" {
    trrecord --probe getpgid=edi sh -c './probed; exec ./probed'
    expect "$(events)" getpgid:edi=-12345
    trrecord --children --probe add=edi --probe getpgid=edi sh -c './probed fork; ./probed'
    expect "$(events --cr3 all | grep -c getpgid)" 2
    expect "$(events --space 3)" add:edi=4
}

@test "an instruction that faults or is interrupted is reached once, even if it never retires" {
    local engine
    for engine in interpreter eager; do
        TRFILTER_ENGINE=$engine run -139 trrecord --probe filling=rcx --probe poking=rax ./probed fault
        expect "$(events | xargs)" \
            "filling:rcx=$((1 << 20)) poking:rax=$((0x10000000)) poking:rax=1 poking:rax=1 poking:rax=2"
    done
}

@test "C++ names are typed as for --function, and rows say which function it was" {
    g++ -O2 "$SOURCES/probed.cc" -o probed
    trrecord --probe app::twice=di --probe 'app::Box::operator===esi' --probe 'app::Box::operator=(int)' ./probed
    expect "$(events | grep -v ':rd[ix]=')" 'int app::twice<int>(int):di=3
app::Box::operator=(int):rsi=6
short app::twice<short>(short):di=3
app::Box::operator==(int) const:esi=6'
}

@test "Go's arguments are in its own registers, and a call that grows the stack is logged once" {
    export GOCACHE=$BATS_FILE_TMPDIR/go
    go build -o probed "$SOURCES/probed.go"
    trrecord --probe main.deep --probe main.wide=arg1,arg2,arg3,arg4,arg5,arg6 ./probed
    same_bytes <(events | grep deep:rax) <(seq -f main.deep:rax=%g 1000 -1 0)
    expect "$(events | sed -n '1,3p' | xargs)" 'main.deep:rax=1000 main.deep:rbx=5 main.deep:rcx=7'
    expect "$(events | grep wide | cut -d= -f2 | xargs)" '1 2 3 4 5 6'
    GOARCH=386 go build -o probed "$SOURCES/probed.go"
    trrecord --probe main.deep=arg1 --probe main.wide=arg6 ./probed
    same_bytes <(events) <(seq -f main.deep:arg1=%g 1000 -1 0 && echo main.wide:arg6=6)
}

@test "the vDSO's functions have names of their own, and an IFUNC warns only if it shares its routine" {
    run -0 trrecord --probe clock_gettime=edi --probe memmove=edx --probe strchr=sil ./probed libc
    expect "$output" "trrecord: warning: --probe 'memmove' also logs the calls of memcpy, since one routine serves both"
    expect "$(events | tail -5 | xargs)" 'clock_gettime:edi=1 __vdso_clock_gettime:edi=1 memmove:edx=2 memmove:edx=3 strchr:sil=98'
}

@test "a probe that logs nothing, or misses inlined calls, says why" {
    local line
    line=$(line_of 'no code')
    run -0 trrecord --probe nonesuch --probe unused --probe bump --probe "$line" --probe other.c:3 --probe add+1 \
        --probe add+0x100000 ./probed
    expect "$output" "trrecord: warning: --probe 'nonesuch' matches no symbol in the program or its libraries; in a stripped file, give MODULE+ADDRESS
trrecord: warning: --probe 'unused' was never reached
trrecord: warning: --probe 'bump' misses its calls, which were inlined; probe a line of the function
trrecord: warning: --probe '$line' matches no code; the next line that has any is $((${line#*:} + 1))
trrecord: warning: --probe 'other.c:3' matches no line in the program or its libraries; that needs a build with -g
trrecord: warning: --probe 'add+1' was never reached
trrecord: warning: --probe 'add+0x100000' lies past the end of the code"
    run -0 trfilter trace.gz --report events
    contains "$output" "'unused' was never reached"
}

@test "a replay takes probes, and a bundle keeps its own" {
    trrecord --probe 'count = edi' --bundle run.tar ./probed
    rm probed
    run -0 trrecord --replay run.tar
    contains "$output" identical
    run -0 trrecord --replay run.tar --probe fib=edi --probe "$(line_of 'in the loop')=eax" --skip 1M
    contains "$output" 'ran the same instructions'
    expect "$(events | cut -d: -f1 | uniq -c | xargs)" '1973 fib 1001 probed.c'
}

@test "a function's probe passes over its own loop to its start, and an offset's does not" {
    cat >spin.s <<'END'
    .globl _start
    .type down, @function
    .type next, @function
_start:
    mov $3, %edi
    call down
    mov $2, %edi
    call down
    mov $1, %eax
    xor %ebx, %ebx
    int $0x80
down:
    dec %edi
    jnz down
    .size down, . - down
next:
    ret
    .size next, . - next
END
    for bits in 64 32; do
        gcc -m$bits -nostdlib -static spin.s -o spin
        trrecord --probe down=edi --probe next=edi ./spin
        expect "$(events | xargs)" 'down:edi=3 next:edi=0 down:edi=2 next:edi=0'
    done
    trrecord --probe down+0=edi ./spin
    expect "$(query events 'map(.value)')" '[3,2,1,2,1]'
}

@test "signals that come in such a loop add no calls" {
    cat >alarms.c <<'END'
#include <signal.h>
#include <sys/time.h>
void down(int);
__asm__(".type down, @function; down: dec %edi; jnz down; ret; .size down, . - down");
static void handler(int number) { down(number); }
int main(void)
{
    signal(SIGALRM, handler);
    setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 100 }, { 0, 100 } }, 0);
    for (int i = 0; i < 20; i++)
        down(20000);
    signal(SIGALRM, SIG_IGN);
}
END
    gcc alarms.c -o alarms
    trrecord --probe down=edi ./alarms
    expect "$(query events 'map(.value) | unique')" '[14,20000]'
}

@test "text shows a register that may be a pointer in hexadecimal" {
    trrecord --probe main=rsp --probe add=rsi,esi ./probed
    run -0 trfilter trace.gz --report events --top 3
    expect "$(tr -s ' ' <<<"$output" | cut -d: -s -f2 | paste -sd';')" \
        "rsp $(printf 0x%x "$(query events '.[0].value')");rsi $((2 ** 32 - 2)) (0xfffffffe);esi -2"
    run -0 trfilter trace.gz --report events --limit 1
    contains "$output" "the selection holds none of the trace's events"
}
