# SPDX-License-Identifier: LGPL-2.1-or-later
# Regions, events, the timeline and IR counts.
# shellcheck disable=SC2154,SC2030,SC2031 # bats's `run` sets output and stderr
load helpers

# marked: makes t.gz from these definitions and standard input.
marked() {
    cat >steps
    cat - steps <<'END' | trace
process 1 0x1000 /prog target
module /prog 0x10000
function main 0x100 0x20
function f 0x200 0x20
code two 0x100 90 90
code call 0x102 ffd0:call-indirect
code nop 0x104 0f1f84e000000000:mark
code f 0x200 90 90 c3:return
mark A begin alpha
mark a end alpha
mark B begin beta
mark b end beta
mark T toggle
mark S start
mark s stop
mark Z zero
mark P preamble
mark X ssc
mark E event
mark V value v
mark U unsigned-value u
END
}

SUMS=.region,.entries,.instructions,.min,.mean,.max

@test "regions nest, repeat and hold unlogged code but no mark" {
    marked <<<'do 1 gap=9 A:nop two B gap=10 b E=x B gap=21 b:nop a two'
    rows 'alpha 1 33 33 33 33; beta 2 31 10 15.5 21' $SUMS --report regions
    said_nothing
    gives '[2,31,["--region alpha"],2,1]' '[.instructions, .unlogged, .selection, .regions, .events]' \
        --region alpha
    rows 'alpha 1 31; beta 2 31' .region,.entries,.instructions --report regions --region beta
}

@test "recursion counts each instruction once, and each entry whole" {
    marked <<<'do 1 A gap=1 A gap=10 a gap=100 a'
    rows 'alpha 2 111 10 60.5 111' $SUMS --report regions
    gives 111 .total --region alpha
}

@test "regions may overlap, and several select their union" {
    marked <<<'do 1 gap=7 A gap=1 B gap=10 a gap=100 b gap=7'
    rows 'beta 110; alpha 11' .region,.instructions --report regions
    gives 111 .total --region alpha --region beta
}

@test "a region is per thread, and unbalanced marks are named" {
    marked <<'END'
do 1 A gap=5
thread 2
do 1 gap=100 a B gap=3 b
thread 1
do 1 gap=6
END
    rows 'alpha 11; beta 3' .region,.instructions --report regions
    said "'alpha' is unbalanced: TR_BEGIN had no TR_END"
    said "'alpha' is unbalanced: TR_END had no TR_BEGIN"
    gives '[3,[]]' '[.total, .warnings]' --region beta
}

@test "execve ends a region" {
    marked <<'END'
do 1 A gap=5
exec 0x2000 /other
do 1 gap=100
END
    rows '1 5' .entries,.instructions --report regions
    said unbalanced
}

@test "an empty region is warned of, but not one that a selection empties" {
    marked <<<'do 1 A a B gap=5 b two'
    run -0 trfilter t.gz
    contains "$output" "'alpha' is empty"
    contains "$output" 'TR_KEEP(value)'
    contains "$output" 'TR_OPAQUE(variable)'
    rows 'alpha 0; beta 0' .region,.instructions --report regions --module prog
    [[ $stderr != *beta* ]]
}

@test "a region that is not there gets near names" {
    marked <<<'do 1 A two a'
    fails 1 "no region is named 'alhpa'; did you mean alpha?" t.gz --region alhpa
}

@test "a limit applies to the region alone" {
    marked <<<'do 1 gap=10 A gap=100 a'
    mv t.gz old.gz
    marked <<<'do 1 gap=999 A gap=104 a'
    run -0 trfilter t.gz --diff old.gz --region alpha --fail-above 5%
    run -3 trfilter t.gz --diff old.gz --region alpha --fail-above 3%
}

@test "Callgrind's collection is off at first, and a zero discards what came before" {
    marked <<<'do 1 gap=1000 T gap=200 T T gap=400 P Z gap=30 P P T gap=1000 T gap=50 T'
    rows 'callgrind 2 80' .region,.entries,.instructions --report regions --thread 1
    said 'about ten set-up instructions'
    gives 80 .total --region callgrind
}

@test "a start applies to every thread, even when its own is not selected" {
    marked <<'END'
do 1 gap=1000 S gap=20 S
thread 2
do 1 gap=300
thread 1
do 1 s s
thread 2
do 1 gap=1000
END
    rows 'callgrind 1 320' .region,.entries,.instructions --report regions
    gives 300 .total --region callgrind --thread 2
}

@test "only SSC tags 0x111 and 0x222 bound a region" {
    marked <<<'do 1 P X=1 gap=9 P X=273 gap=20 P X=5 gap=3 P X=546 gap=9'
    rows 'ssc 1 23' .region,.entries,.instructions --report regions
}

@test "events have their time, thread and exact value" {
    marked <<'END'
do 1 gap=10 E=hello A V=18446744073709551615 a
thread 2
do 1 two U=18446744073709551615 E=(null)
END
    rows '10 1 event hello; 12 1 v -1; 16 2 u 18446744073709551615; 17 2 event null' \
        .at,.thread,.name,.value --report events
    rows v .name --report events --region alpha
    rows 'u; event' .name --report events --thread 2
}

# timeline EXPECTED JQ_FILTER OPTION...
timeline() {
    run -0 --separate-stderr trfilter t.gz --export chrome "${@:3}"
    expect "$(jq -c "[.traceEvents[] | $2]" <<<"$output")" "$1"
}

@test "the timeline puts regions that partly overlap on tracks of their own" {
    marked <<<'do 1 enter two A call:call f:return B E=\" a two b V=5 two'
    timeline '[["alpha",2,3,6],["beta",3,8,4],["main",1,0,16],["f",1,4,3]]' \
        'select(.ph == "X") | [.name, .tid, .ts, .dur]'
    timeline '[["v",13,5]]' 'select(.ph == "C") | [.name, .ts, .args.value]'
}

@test "a timeline that is too long keeps the longest calls, and says so" {
    marked <<<$'do 1 enter two\ndo 50 call:call f:return V=1\ndo 1 two'
    timeline '["main","f","f","v","v","v"]' 'select(.ph != "M") | .name' --top 3
    said 'kept the longest 3 of 51 calls'
    said 'kept the first 3 of 50 events'
}

@test "IR counts add up from stretches, by stored sums and by replay" {
    marked <<'END'
mark I ir 'f my%20f entry a.c - add=2 call=1'
mark J ir 'c my%20f entry a.c - ret=1'
do 4 I two J
do 1 A I two a
END
    rows 'my f entry 5 19' .function,.block,.count,.instructions --report ir
    rows 'add 10; call 5; ret 4' .opcode,.instructions --report ir --ir-by Opcode --thread 1
    gives 3 .ir_instructions --region alpha
    fails 2 'needs --report ir' t.gz --ir-by block
    fails 2 'expected block, function or opcode' t.gz --report ir --ir-by line
}

@test "an IR mark that trir did not write is refused" {
    marked <<<$'mark I ir "f f b a.c - add=x"\ndo 1 I'
    fails 1 'not as trir writes' t.gz --report ir
}
