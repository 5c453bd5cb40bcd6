/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a trace says, apart from how it is stored. docs/trace-format.md has the bytes. */
#ifndef LIBTRACE_INCLUDE_MODEL_H
#define LIBTRACE_INCLUDE_MODEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Rows of each table are numbered from 0 in order of definition, and refer only to earlier rows. */
#define TR_NONE UINT32_MAX
#define TR_INSN_MAX_NBYTES 15
#define TR_BLOCK_MAX_LENGTH 64

/* A process: all its threads, before and after execve. */
struct tr_process {
    uint32_t pid;    /* 0 when unknown */
    uint32_t parent; /* a process, or TR_NONE */
    bool target;     /* the program that the user asked for */
};

/* What a process runs from now on: one at its start and one for each execve. */
struct tr_exec {
    uint32_t process;
    uint64_t cr3;        /* without the PCID and flag bits */
    const char *program; /* a path as in tr_module; "" when unknown */
};

struct tr_thread {
    uint32_t process;
    uint32_t tid; /* 0 when unknown */
};

/* A file of code at one load address. A file loaded at two addresses is two modules. */
struct tr_module {
    const char *path;     /* absolute, or from the run's working directory, or such as "[vdso]" */
    const char *build_id; /* hexadecimal, or "" */
    const char *sha256;   /* of the whole file, hexadecimal, or "" */
    uint64_t bias;        /* linear address minus the address that objdump shows */
    bool has_dot_labels;  /* its symbol table kept the assembler's .L labels */
};

enum tr_symbol_kind {
    TR_SYMBOL_FUNCTION,
    TR_SYMBOL_LABEL, /* a code symbol with no type: .L3, or an assembly programmer's own */
    TR_SYMBOL_STUB,  /* a PLT entry, named like "puts@plt"; with no extent, a GOT slot */
    TR_SYMBOL_KINDS
};

/* A trace holds the symbol that owns each instruction, and every other symbol in its extent. */
struct tr_symbol {
    uint32_t module;  /* TR_NONE for generated code, whose names may follow its instructions */
    uint32_t owner;   /* the earlier symbol in whose extent this lies; TR_NONE for an owner */
    uint64_t address; /* as objdump shows it */
    uint64_t nbytes;  /* an owner's extent; otherwise 0 */
    enum tr_symbol_kind kind;
    const char *name; /* as in the file: not demangled, and not always UTF-8 */
    uint32_t pid;     /* for generated code, the one process that it is in; 0 for any */
};

/* From the emulator's decoder, so that no count depends on a disassembler. */
enum tr_insn_kind {
    TR_INSN_PLAIN,
    TR_INSN_REP,    /* a string instruction with a REP prefix */
    TR_INSN_MARK,   /* a no-op that speaks to the recorder */
    TR_INSN_BRANCH, /* conditional. This and all later kinds end a basic block. */
    TR_INSN_JUMP,
    TR_INSN_JUMP_INDIRECT,
    TR_INSN_CALL,
    TR_INSN_CALL_INDIRECT,
    TR_INSN_RETURN,
    TR_INSN_FAR,    /* far jump, call or return, or iret */
    TR_INSN_SYSTEM, /* syscall, sysenter or int */
    TR_INSN_KINDS
};

/* No two rows are equal, so a row's number is the instruction's identity. */
struct tr_insn {
    uint64_t vaddr;   /* linear */
    uint32_t process; /* the only one that runs it; TR_NONE for a file's code, which all share */
    uint32_t module;  /* or TR_NONE */
    uint32_t symbol;  /* its owner, or TR_NONE */
    uint8_t bits;     /* CPU mode: 16, 32 or 64 */
    uint8_t kind;     /* enum tr_insn_kind */
    uint8_t nbytes;
    uint8_t bytes[TR_INSN_MAX_NBYTES];
    bool is_kernel; /* it ran in rings 0 to 2, or in real mode */
};

/*
 * An executed block: adjacent instructions that retired one after another.
 * Any but the last is plain, a REP, a mark, or a conditional branch that was not taken.
 * It is no basic block: it may stop anywhere, and executed blocks overlap.
 */
struct tr_block {
    uint32_t first;   /* where its instructions start in `block_insns` of struct tr_tables */
    uint32_t process; /* the only one that may run it, or TR_NONE */
    uint8_t length;   /* 1 to TR_BLOCK_MAX_LENGTH */
    bool branches;    /* it ends in a conditional branch */
    bool is_open;     /* it ends in an instruction that ends no basic block */
    bool is_kernel;   /* as all its instructions are */
};

enum tr_cause_kind { TR_CAUSE_CALL_64, TR_CAUSE_CALL_32, TR_CAUSE_FAULT, TR_CAUSE_KINDS };

/* Why the kernel works for a thread. */
struct tr_cause {
    enum tr_cause_kind kind;
    uint32_t number; /* of the system call, or the exception's vector */
    const char *name;
};

/* Whose instructions a reader takes: a set. */
enum tr_mode { TR_MODE_USER = 1, TR_MODE_KERNEL, TR_MODE_BOTH };

static inline bool tr_mode_takes(enum tr_mode mode, bool is_kernel)
{
    return mode & (is_kernel ? TR_MODE_KERNEL : TR_MODE_USER);
}

/* A lane is a thread's own steps or, with this added to its number, the kernel's for it. */
#define TR_KERNEL_LANE (1U << 20)

static inline uint32_t tr_lane_thread(uint32_t lane)
{
    return lane & ~TR_KERNEL_LANE;
}

static inline bool tr_lane_is_kernel(uint32_t lane)
{
    return lane & TR_KERNEL_LANE;
}

/* Numbers the lanes densely. */
static inline size_t tr_lane_index(uint32_t lane)
{
    return 2 * (size_t)tr_lane_thread(lane) + tr_lane_is_kernel(lane);
}

/*
 * The order of execution is a sequence of steps: a kind and an operand in one word.
 * Each thread has a stack of frames, which the recorder keeps right by watching the stack
 * pointer. Only the steps below change it; a reader never infers frames from instruction kinds.
 */
typedef uint32_t tr_step;

enum tr_step_kind {
    TR_STEP_BLOCK,        /* block number. A conditional branch at its end was not taken. */
    TR_STEP_BLOCK_TAKEN,  /* block number. It ends in a conditional branch that was taken. */
    TR_STEP_BLOCK_CALL,   /* block number. A frame is pushed after it. */
    TR_STEP_BLOCK_RETURN, /* block number. A frame is popped after it. */
    TR_STEP_GAP,          /* this many unlogged instructions retired */
    TR_STEP_REPS,         /* this many REP iterations, logged or not, since the last such step */
    TR_STEP_THREAD,       /* a lane: it takes the steps that follow */
    TR_STEP_ENTER,        /* unlogged code called the next block: push a frame */
    TR_STEP_LEAVE,        /* pop this many frames: a return from unlogged code, longjmp, a throw */
    TR_STEP_SIGNAL,    /* a handler starts: set the interrupted stack aside, start an empty one */
    TR_STEP_SIGRETURN, /* back to the stack set aside; 1 if at the very address it was left */
    TR_STEP_DIVERT,    /* the kernel moved the thread elsewhere, on the same stack */
    TR_STEP_EXEC,      /* execve: all the thread's stacks are gone */
    TR_STEP_MARK,      /* mark number: see marks.h */
    TR_STEP_SWITCH,    /* to another call stack: see below */
    TR_STEP_KERNEL,    /* the kernel worked for the thread: see struct tr_kernel_step */
    TR_STEP_KINDS
};

/*
 * The operand of a TR_STEP_SWITCH is a value above one of these. A call stack is suspended with any
 * handlers that are in progress on it, and any thread may resume it.
 */
enum tr_switch_kind {
    TR_SWITCH_SUSPEND, /* set the stack aside under this number, ending any that had it */
    TR_SWITCH_RESUME,  /* end the stack, and take the one that has this number */
    TR_SWITCH_KEEP,    /* the next suspension leaves the thread this many of its top frames */
    TR_SWITCH_LOST,    /* the callers of the top frame may be wrong, for as long as it lasts */
};

#define TR_SWITCH_KIND_BITS 2

#define TR_STEP_KIND_BITS 4
#define TR_STEP_MAX_OPERAND (UINT32_MAX >> TR_STEP_KIND_BITS) /* larger amounts take more steps */

static inline tr_step tr_step_make(enum tr_step_kind kind, uint32_t operand)
{
    return operand << TR_STEP_KIND_BITS | kind;
}

static inline enum tr_step_kind tr_step_kind(tr_step step)
{
    return (enum tr_step_kind)(step & ((1U << TR_STEP_KIND_BITS) - 1));
}

static inline uint32_t tr_step_operand(tr_step step)
{
    return step >> TR_STEP_KIND_BITS;
}

static inline bool tr_step_is_block(tr_step step)
{
    return tr_step_kind(step) <= TR_STEP_BLOCK_RETURN;
}

static inline tr_step tr_switch_make(enum tr_switch_kind kind, uint32_t value)
{
    return tr_step_make(TR_STEP_SWITCH, value << TR_SWITCH_KIND_BITS | kind);
}

static inline enum tr_switch_kind tr_switch_kind(tr_step step)
{
    return (enum tr_switch_kind)(tr_step_operand(step) & ((1U << TR_SWITCH_KIND_BITS) - 1));
}

static inline uint32_t tr_switch_value(tr_step step)
{
    return tr_step_operand(step) >> TR_SWITCH_KIND_BITS;
}

/* It retires nothing: the instructions that it counts are in the kernel's lane, or nowhere. */
struct tr_kernel_step {
    uint32_t cause;
    bool is_call;    /* the first step of a system call or fault */
    uint32_t ninsns; /* larger amounts take more steps */
};

#define TR_CAUSE_BITS 11
#define TR_KERNEL_STEP_MAX_NINSNS (TR_STEP_MAX_OPERAND >> (TR_CAUSE_BITS + 1))

static inline tr_step tr_kernel_step_make(struct tr_kernel_step work)
{
    return tr_step_make(TR_STEP_KERNEL,
                        (work.ninsns << TR_CAUSE_BITS | work.cause) << 1 | work.is_call);
}

static inline struct tr_kernel_step tr_kernel_step_of(tr_step step)
{
    uint32_t operand = tr_step_operand(step);
    struct tr_kernel_step work = { operand >> 1 & ((1U << TR_CAUSE_BITS) - 1), (operand & 1) != 0,
                                   operand >> (TR_CAUSE_BITS + 1) };
    return work;
}

#define TR_FIRST_RELEASE "0.1.0" /* whose traces have no key "release" */

/*
 * Text about the run. A key may repeat. Readers pass over keys that they do not know.
 *   command (one for each argument), cpu, memory, stack, seed, range, env, bochs, kernel,
 *   release, emulator, root,
 *   input ("SHA256 PATH"), uncounted_children, stopped (why the trace is incomplete), warning,
 *   window ("FIRST,COUNT"), windows_done, only_regions, mem, clock_reads,
 *   process_command (one for each process, in order), thread_name (one for each thread)
 */
struct tr_metadata {
    const char *key, *value;
};

struct tr_ending {
    bool complete;   /* the program ran to its end, be that an exit or a signal of its own */
    int exit_status; /* as a shell reports it; -1 when unknown */
    int signal;      /* that killed it, or 0 */
};

#endif
