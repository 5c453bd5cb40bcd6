/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Reads trfilter's traces. See libtrfilter(3), and build with `pkg-config --cflags --libs
 * trfilter`.
 *
 * A later release may add functions, flags, values to an enum, and members to the end of any
 * structure but tr_error and tr_buffer. Pass over the kinds that you do not know.
 */
#ifndef TRFILTER_H
#define TRFILTER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define TR_NONE UINT32_MAX /* in place of a row's number */
#define TR_INSN_MAX_NBYTES 15
#define TR_NO_PADDR UINT64_MAX /* in place of a physical address */

/* ---- Errors ---- */

enum tr_error_code {
    TR_ERROR_DAMAGE = 1, /* the bytes are no trace, or one that is corrupt, cut short or too new */
    TR_ERROR_SYSTEM,     /* the file cannot be opened or read */
    TR_ERROR_MEMORY,     /* the limit is reached, or the system has no more */
    TR_ERROR_USAGE,      /* an argument is wrong, or asks for what the trace does not hold */
};

/* A function that fails fills one in, unless it is given NULL. */
struct tr_error {
    uint64_t offset; /* in the gunzipped trace; 0 where the failure has no place */
    enum tr_error_code code;
    int system_error; /* errno, for TR_ERROR_SYSTEM */
    char text[160];
};

/* ---- Opening ---- */

/* Many threads may use one at once. All that it gives is read-only, and lasts as it does. */
struct tr_trace;

enum tr_open_flags {
    TR_OPEN_PARTIAL = 1, /* keep what precedes any damage */
    TR_OPEN_LAZY = 2,    /* quicker: check the order of execution only as a cursor reaches it */
};

/*
 * Checks the file, and reads its tables and counts. NULL on failure. The trace and its cursors
 * together will allocate at most `max_nbytes`, unless that is 0.
 */
struct tr_trace *tr_trace_open(const char *path, unsigned flags, uint64_t max_nbytes,
                               struct tr_error *error);
/* Borrows `fd`, and starts at its position. A pipe is copied to an unnamed file in $TMPDIR. */
struct tr_trace *tr_trace_open_fd(int fd, unsigned flags, uint64_t max_nbytes,
                                  struct tr_error *error);
/* Free its cursors first. NULL is harmless. */
void tr_trace_free(struct tr_trace *trace);

struct tr_ending {
    bool complete;   /* the program ran to its end, be that an exit or a signal of its own */
    int exit_status; /* as a shell reports it; -1 when unknown */
    int signal;      /* that killed it, or 0 */
};

const struct tr_ending *tr_trace_ending(const struct tr_trace *trace);
/* NULL, or where TR_OPEN_PARTIAL stopped. The ending is then incomplete. */
const struct tr_error *tr_trace_damage(const struct tr_trace *trace);
/* Of the file's format. */
uint32_t tr_trace_version(const struct tr_trace *trace);
/* A hash of the thread's instructions. False when there is none, as in format 1 or after damage. */
bool tr_trace_digest(const struct tr_trace *trace, uint32_t thread, uint64_t *digest);

/* ---- Tables. Rows are numbered from 0, and each number in them is in range or TR_NONE. ---- */

/* Text about the run. A key may repeat. trace-format.md lists them. */
struct tr_metadata {
    const char *key, *value;
};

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
    uint32_t module;  /* TR_NONE for generated code */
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
    uint8_t bits;     /* 16, 32 or 64 */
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
    uint32_t first;   /* for tr_block_insns() */
    uint32_t process; /* the only one that may run it, or TR_NONE */
    uint8_t length;   /* 1 to 64 instructions */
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

enum tr_mark_type {
    TR_MARK_BEGIN,          /* name: the region's */
    TR_MARK_END,            /* name: the region's */
    TR_MARK_EVENT,          /* operand: text */
    TR_MARK_VALUE,          /* name; operand: a number, to be read as int64_t */
    TR_MARK_UNSIGNED_VALUE, /* name; operand: a number */
    TR_MARK_IR,             /* name: describes the LLVM IR instructions that follow */
    TR_MARK_TOGGLE,         /* Callgrind's client requests; the next two are Cachegrind's too */
    TR_MARK_START,
    TR_MARK_STOP,
    TR_MARK_ZERO,
    TR_MARK_SSC,      /* operand: a number, the tag */
    TR_MARK_PREAMBLE, /* a client request's rotations, an SSC mark's move, or TR_FIXED_WORK */
    TR_MARK_DUMP,     /* Callgrind's; name: the dump's, or "" */
    TR_MARK_PROBE,    /* name: PLACE:REGISTER; operand: a number, to be read as int64_t */
    TR_MARK_TYPES
};

enum tr_text_status {
    TR_TEXT_WHOLE,
    TR_TEXT_NULL, /* the pointer was NULL or no user address; the text is "" */
    TR_TEXT_CUT,  /* this is only its first MiB */
    TR_TEXT_STATUSES
};

/* No two rows are equal, so a region's TR_BEGINs in one process all share a row. */
struct tr_mark {
    uint32_t process;
    enum tr_mark_type type;
    enum tr_text_status text_status; /* of the name */
    const char *name;                /* any bytes; "" for a type that has none */
};

/* Rows may grow, so reach them by the functions below and never by indexing. */
struct tr_array {
    char *data;
    uint32_t len, row_nbytes;
};

struct tr_tables {
    struct tr_strings *strings; /* private */
    const struct tr_array *metadata, *processes, *execs, *threads, *modules, *symbols;
    const struct tr_array *insns, *blocks, *block_insns, *marks, *causes;
};

const struct tr_tables *tr_trace_tables(const struct tr_trace *trace);
/* The last value of `key`, or NULL. */
const char *tr_tables_metadata(const struct tr_tables *tables, const char *key);

#define TR_ROW_(type, array, number)                                                               \
    ((const type *)(const void *)((array)->data + (size_t)(number) * (array)->row_nbytes))

/* Who links the static library may define TR_STATIC, which saves a multiplication. */
#ifdef TR_STATIC
#define TR_TABLE_ROW_(type, array, number) ((const type *)(const void *)(array)->data + (number))
#else
#define TR_TABLE_ROW_ TR_ROW_
#endif

/* tr_insn_at(tables, number), and so on. The number is below the array's `len`. */
#define TR_DEFINE_AT_(row, rows)                                                                   \
    static inline const struct tr_##row *tr_##row##_at(const struct tr_tables *t, uint32_t number) \
    {                                                                                              \
        return TR_TABLE_ROW_(struct tr_##row, t->rows, number);                                    \
    }
TR_DEFINE_AT_(metadata, metadata)
TR_DEFINE_AT_(process, processes)
TR_DEFINE_AT_(exec, execs)
TR_DEFINE_AT_(thread, threads)
TR_DEFINE_AT_(module, modules)
TR_DEFINE_AT_(symbol, symbols)
TR_DEFINE_AT_(insn, insns)
TR_DEFINE_AT_(block, blocks)
TR_DEFINE_AT_(mark, marks)
TR_DEFINE_AT_(cause, causes)

/* The numbers of its instructions, `block->length` of them. */
static inline const uint32_t *tr_block_insns(const struct tr_tables *t,
                                             const struct tr_block *block)
{
    return TR_TABLE_ROW_(uint32_t, t->block_insns, block->first);
}

/* ---- Stored counts, which need no decoding ---- */

/* Whose instructions: a set. */
enum tr_mode { TR_MODE_USER = 1, TR_MODE_KERNEL, TR_MODE_BOTH };

struct tr_totals {
    uint64_t logged, unlogged, rep_iterations;
};

struct tr_block_count {
    uint64_t executions;
    uint64_t taken; /* those that ended in a conditional branch that was taken */
};

/*
 * A fall-through edge: block `from` ends in no branch, jump, call or return, and its thread's next
 * instruction was the first of block `to`. Other threads, and handlers that resumed in place, do
 * not come between; a gap, a diversion, an exec or an abandoned handler does.
 */
struct tr_fallthrough {
    uint32_t from, to;
    uint64_t count;
};

/* The kernel's work for one thread and cause, whether or not it was logged. */
struct tr_kernel_count {
    uint32_t thread, cause;
    uint64_t ncalls, ninsns;
};

/* Over all processes. */
struct tr_tally {
    const struct tr_totals *totals; /* of both modes; the kernel's only with trrecord --kernel */
    /* Each has a row for each thread, block or mark. */
    const struct tr_array *user_threads, *kernel_threads, *blocks, *marks;
    const struct tr_array *fallthroughs, *kernel_counts; /* in no order */
};

const struct tr_tally *tr_trace_tally(const struct tr_trace *trace);

static inline struct tr_totals tr_tally_totals(const struct tr_tally *tally)
{
    return *tally->totals;
}

static inline struct tr_totals tr_tally_in_mode(const struct tr_tally *tally, uint32_t thread,
                                                enum tr_mode mode)
{
    const struct tr_array *arrays[] = { tally->user_threads, tally->kernel_threads };
    struct tr_totals sum = { 0, 0, 0 };
    for (int i = mode == TR_MODE_KERNEL; i <= (mode != TR_MODE_USER); i++) {
        const struct tr_totals *part = TR_ROW_(struct tr_totals, arrays[i], thread);
        sum.logged += part->logged;
        sum.unlogged += part->unlogged;
        sum.rep_iterations += part->rep_iterations;
    }
    return sum;
}

static inline struct tr_block_count tr_tally_block(const struct tr_tally *tally, uint32_t block)
{
    return *TR_ROW_(struct tr_block_count, tally->blocks, block);
}

static inline uint64_t tr_tally_mark(const struct tr_tally *tally, uint32_t mark)
{
    return *TR_ROW_(uint64_t, tally->marks, mark);
}

static inline struct tr_fallthrough tr_tally_fallthrough(const struct tr_tally *tally, uint32_t n)
{
    return *TR_ROW_(struct tr_fallthrough, tally->fallthroughs, n);
}

static inline struct tr_kernel_count tr_tally_kernel_count(const struct tr_tally *tally, uint32_t n)
{
    return *TR_ROW_(struct tr_kernel_count, tally->kernel_counts, n);
}

struct tr_block_sum {
    uint32_t process, block, executions, taken;
};

/* Of a fall-through edge. */
struct tr_edge_sum {
    uint32_t process, from, to, count;
};

/*
 * One process's part of the tally, which is read from the file again. A block or an edge may come
 * many times, and its sums add up. `edge` may be NULL. False on failure.
 */
bool tr_trace_visit_sums(struct tr_trace *trace, uint32_t process,
                         void (*block)(const struct tr_block_sum *sum, void *data),
                         void (*edge)(const struct tr_edge_sum *sum, void *data), void *data,
                         struct tr_error *error);

/* ---- The order of execution ---- */

/*
 * Each thread has a stack of frames, which the recorder keeps right by watching the stack pointer.
 * Only these steps change it: never infer frames from the kinds of instructions. Each comment
 * starts with the step's operand.
 */
enum tr_step_kind {
    TR_STEP_BLOCK,        /* block number. A conditional branch at its end was not taken. */
    TR_STEP_BLOCK_TAKEN,  /* block number. It ends in a conditional branch that was taken. */
    TR_STEP_BLOCK_CALL,   /* block number. A frame is pushed after it. */
    TR_STEP_BLOCK_RETURN, /* block number. A frame is popped after it. */
    TR_STEP_GAP,          /* this many unlogged instructions retired */
    TR_STEP_REPS,         /* this many REP iterations, logged or not, since the last such step */
    TR_STEP_THREAD,       /* thread number. A cursor gives none, as every row names its thread. */
    TR_STEP_ENTER,        /* unlogged code called the next block: push a frame */
    TR_STEP_LEAVE,        /* pop this many frames: a return from unlogged code, longjmp, a throw */
    TR_STEP_SIGNAL,    /* a handler starts: set the interrupted stack aside, start an empty one */
    TR_STEP_SIGRETURN, /* back to the stack set aside; 1 if at the very address it was left */
    TR_STEP_DIVERT,    /* the kernel moved the thread elsewhere, on the same stack */
    TR_STEP_EXEC,      /* execve: all the thread's stacks are gone */
    TR_STEP_MARK,      /* mark number */
    TR_STEP_SWITCH,    /* to another call stack: a value times 4, plus an enum tr_switch_kind */
    TR_STEP_KERNEL,    /* cause number: the kernel worked for the thread */
    TR_STEP_KINDS
};

/* A call stack is suspended with any handlers in progress on it, and any thread may resume it. */
enum tr_switch_kind {
    TR_SWITCH_SUSPEND, /* set the stack aside under this number, ending any that had it */
    TR_SWITCH_RESUME,  /* end the stack, and take the one that has this number */
    TR_SWITCH_KEEP,    /* the next suspension leaves the thread this many of its top frames */
    TR_SWITCH_LOST,    /* the callers of the top frame may be wrong, for as long as it lasts */
};

/* A set: a read-modify-write is one access, with both bits. A software prefetch has neither. */
enum tr_access_kind { TR_ACCESS_PREFETCH, TR_ACCESS_READ, TR_ACCESS_WRITE, TR_ACCESS_MODIFY };

/*
 * In the rows of a batch, `number` is how many instructions the process had retired before, logged
 * or not. The kernel's count too, unless the cursor's mode is TR_MODE_USER. Addresses are linear.
 */

/* A logged instruction that retired. A REP is one, however often it iterated. */
struct tr_batch_insn {
    uint64_t address;
    /*
     * Of a branch, jump, call or return, taken or not. 0 for any other, and for an indirect one
     * that was followed by unlogged code, a handler, another thread or another mode.
     */
    uint64_t target;
    uint64_t number;
    uint32_t thread;
    uint32_t insn; /* its row in the tables */
    uint8_t length;
    uint8_t bytes[TR_INSN_MAX_NBYTES];
    uint8_t kind; /* enum tr_insn_kind */
    uint8_t mode; /* TR_MODE_USER or TR_MODE_KERNEL */
    uint8_t bits;
    bool taken;         /* so is every jump, call and return */
    uint16_t naccesses; /* how many of the batch's accesses it made */
};

/* A block, or anything else that happened. Only blocks and gaps retire instructions. */
struct tr_batch_step {
    uint64_t address; /* of a block's first instruction; else 0 */
    uint64_t number;
    uint32_t thread;
    uint32_t operand;
    uint32_t count;        /* of instructions */
    uint32_t kernel_count; /* of a TR_STEP_KERNEL: the instructions that it stands for */
    bool starts_cause;     /* of the same: it is the first step of its system call or fault */
    uint8_t kind;          /* enum tr_step_kind */
    uint8_t mode;
    /* The window or a full batch may cut a block. So many of its instructions precede this part. */
    uint8_t offset;
};

/*
 * An instruction's accesses come in the order in which it made them. One may cross a page.
 * A REP has one for each of its operands, all with the same `count`: its first iteration made
 * each of them in turn, then its second, and so on. A REP that did not iterate has none.
 */
struct tr_batch_access {
    uint64_t address;  /* of the first iteration */
    uint64_t count;    /* 1 but for a REP */
    uint64_t physical; /* of the byte at `address`, with trrecord --physical; or TR_NO_PADDR */
    uint64_t number;   /* of its instruction */
    uint32_t thread;
    uint32_t insn; /* that instruction's row in the tables */
    uint16_t size; /* in bytes, of one iteration */
    uint8_t kind;  /* enum tr_access_kind */
    bool descends; /* each iteration lies below the last */
};

struct tr_batch_mark {
    uint64_t number;
    uint64_t value;   /* its operand, if that is a number */
    const char *text; /* its operand, if that is text; else NULL. It lasts until the next read. */
    uint32_t thread;
    uint32_t mark;       /* its row in the tables */
    uint8_t text_status; /* enum tr_text_status */
};

#define TR_MIN_CAPACITY 256

/* The caller's array for one kind of row. Leave it zeroed if those are not wanted. */
struct tr_buffer {
    void *rows;
    size_t row_nbytes; /* the caller's sizeof. Members that the library lacks are zeroed. */
    size_t capacity;   /* at least TR_MIN_CAPACITY rows */
    size_t count;      /* how many the last read filled */
};

/* An initializer, for an array whose size the compiler knows. */
/* clang-format off */
#define TR_BUFFER(array) { (array), sizeof *(array), sizeof(array) / sizeof *(array), 0 }
/* clang-format on */

/* Its buffers hold the same stretch of the run. */
struct tr_batch {
    struct tr_buffer insns, accesses, marks, steps;
};

/* One thread at a time may use a cursor, and a trace may have any number. */
struct tr_cursor;

enum tr_cursor_flags {
    TR_CURSOR_ACCESSES = 1, /* without it, a batch may have no buffer for them */
};

/* Starts at the beginning of `process`, or of all for TR_NONE. NULL on failure. */
struct tr_cursor *tr_cursor_new(struct tr_trace *trace, uint32_t process, enum tr_mode mode,
                                unsigned flags, struct tr_error *error);
/* Starts again, on each process's `count` instructions from number `first`. UINT64_MAX is all. */
bool tr_cursor_seek(struct tr_cursor *cursor, uint64_t first, uint64_t count,
                    struct tr_error *error);
/*
 * 1 if it filled any row, 0 at the end, and -1 on failure, when every `count` is 0. `batch_nbytes`
 * is the caller's sizeof. After any failure but TR_ERROR_USAGE, a cursor can only be freed.
 */
int tr_cursor_read(struct tr_cursor *cursor, struct tr_batch *batch, size_t batch_nbytes,
                   struct tr_error *error);
/* NULL is harmless. */
void tr_cursor_free(struct tr_cursor *cursor);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
