#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# The kernel's work: its counts by cause, and its lanes under --mode.
load helpers

# lanes [LINE]: the counts are worked out in traces/kernel.txt
lanes() {
    { echo "${1-}" && cat "$BATS_TEST_DIRNAME/../traces/kernel.txt"; } | trace
}

@test "the summary and --report syscalls add up the kernel's steps, by sums or by a walk" {
    lanes
    for option in '' --verify; do
        gives '[67,52,10]' '[.total, .kernel_instructions, .system_calls]' $option
        rows 'write call 10 50; page fault fault 1 2' .name,.kind,.calls,.kernel_instructions \
            --report syscalls $option
    done
    run -0 trfilter t.gz
    contains "$output" $'\nin the kernel   52\n'
}

@test "selections take the kernel's work where it ends" {
    lanes
    gives 0 .kernel_instructions --thread 2
    gives 50 .kernel_instructions --region r
    gives 50 .kernel_instructions --function put
    gives 50 .kernel_instructions --range 0x200-0x220
    gives 2 .kernel_instructions --range 0x100-0x101
    gives 0 .kernel_instructions --limit 1
    gives 2 .kernel_instructions --skip 1 --limit 1
    gives 45 .kernel_instructions --skip 9
}

@test "functions and regions show the work that they caused" {
    lanes
    rows 'put 50; other 0; main 52; (unlogged) 0' .function,.kernel_instructions --report functions
    rows 'r 40 50' .region,.instructions,.kernel_instructions --report regions
    run -0 --separate-stderr trfilter t.gz --report regions --format csv
    contains "${lines[0]}" ',region,kernel_instructions'
}

@test "--mode takes the kernel's code, with its frames above the thread's" {
    lanes
    for option in '' --verify; do
        gives '[52,52,10]' '[.total, .kernel_instructions, .system_calls]' --mode KERNEL $option
        gives '[119,52]' '[.total, .kernel_instructions]' --mode both $option
        # The fault does not split main's first basic block.
        rows '2' 'select(.address == "0x100").length' --report blocks --mode both --limit 4 --top 1 $option
    done
    rows 'entry 30 10; work 20 10; handler 2 1; main 0 0; put 0 0' .function,.self,.calls \
        --report functions --mode kernel
    run -0 trfilter t.gz --mode both --export folded --thread 1
    expect "$(sort <<<"$output" | tr '\n' '|')" \
        'main 12|main;(unlogged) 5|main;handler 2|main;put 30|main;put;entry 30|main;put;entry;work 20|'
    gives 80 .total --mode both --function put
    rows 'r 50' .region,.instructions --report regions --mode kernel
}

@test "instruction numbers count the kernel's only when it is shown" {
    lanes
    gives 3 .total --skip 64
    gives 55 .total --skip 64 --mode both
    gives 2 .total --limit 4 --mode kernel
    expect "$(trfilter t.gz --export text --limit 2 2>/dev/null | cut -f 1,3 | tr '\t\n' '  ')" '0 0x100 1 0x101 '
    expect "$(trfilter t.gz --export text --limit 4 --mode both 2>/dev/null | cut -f 1,3 | tr '\t\n' '  ')" \
        '0 0x100 1 0xfd00 2 0xfd01 3 0x101 '
}

@test "what a trace lacks of the kernel is said" {
    sample loop
    gives_empty null .kernel_instructions
    fails 1 'no counts of system calls' t.gz --report syscalls
    fails 1 'trrecord --kernel' t.gz --mode both
    fails 2 'expected one of user, kernel, both' t.gz --mode ring0
    lanes
    gives 0 .total --function work
    contains "$output" 'needs --mode kernel or both'
}

@test "where --mode takes the kernel, the rows of syscalls hold just its selected instructions" {
    lanes
    # Before the first write come 6 user instructions and the fault's 2.
    rows 'page fault 1 2; write 0 1' .name,.calls,.kernel_instructions --report syscalls --mode both --limit 9
    rows 'write 0 20' .name,.calls,.kernel_instructions --report syscalls --mode kernel \
        --function work
}

@test "a message names the mode that hides something" {
    lanes
    fails 1 "never reached; the kernel's code needs --mode" t.gz --from work
    run -0 --separate-stderr trfilter t.gz --annotate work
    said "work is not counted; the kernel's code needs --mode"
    run -0 --separate-stderr trfilter t.gz --annotate put --mode kernel
    said 'put is not counted; user code needs --mode'
    run -0 --separate-stderr trfilter t.gz --report regions --limit 1
    said 'no region was entered in the selection'
}

@test "intervals count what --mode takes, but user code where trrecord chose them" {
    lanes
    run -0 --separate-stderr trfilter t.gz --export bbv --interval 10 --mode kernel
    said 'trrecord --simpoints does not'
    echo '2 0' >points
    rows 10 .records --simpoints points --interval 10 --mode kernel -o part
    expect "$(trfilter t.gz --simpoints points --interval 10 --mode kernel -o part 2>&1 >table)" \
        "trfilter: warning: the trace holds no data accesses; record with trrecord --mem"
    # User instructions 24 to 29 are a round of the loop, with its write.
    lanes 'fact window 24,6'
    echo '4 0' >points
    rows $((6 + 5)) .records --simpoints points --interval 6 --mode both -o part
}
