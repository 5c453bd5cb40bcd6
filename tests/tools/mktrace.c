/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * mktrace < DESCRIPTION > TRACE: makes a trace without an emulator. Lines are split into words as
 * a shell would, and then C escapes such as \033 are expanded.
 *
 *   process PID CR3 PROGRAM [target] [parent=PROCESS]   and its first thread, whose tid is PID
 *   exec CR3 PROGRAM
 *   thread TID                  switch to it; a new one joins the current process
 *   module PATH BIAS [dots] [build-id=HEX] [sha256=HEX]   for what follows; `module -` for none
 *   function|label|stub NAME ADDRESS [NBYTES [pid=N]]   without NBYTES, in an earlier symbol
 *   bits 16|32|64 [kernel]
 *   cause ID call|call32|fault NAME [number=N]   the step ID=N is a call with N instructions;
 *                               ID+=N has more
 *   lane user|kernel            of the current thread
 *   code NAME ADDRESS HEX[:KIND]...   a block of the current process; KIND is in `insn_kinds`
 *   mark ID TYPE [NAME] [null|cut]    a mark of the current process; TYPE is in `mark_types`
 *   access NAME INDEX p|r|w|m NBYTES ADDRESS [stride=N] [count=N] [down]   each later execution of
 *                               that block by the current process makes it, `stride` further on;
 *                               `count` is for a REP
 *   do TIMES STEP...            a STEP is NAME[:taken|:call|:return], WORD[=N] of `step_kinds`, or
 *                               ID[:NAME][=OPERAND]: a mark, then that block or else a gap of 1.
 *                               An event's OPERAND may be (null), or start with (cut).
 *                               WORD[=N] of `switch_kinds` is a switch between call stacks.
 *   chunk                       ends one here
 *   fact KEY VALUE              `fact mem 1`, before the first process, allows accesses
 *   end STATUS [signal=N] [incomplete]   the default is `end 0`
 *
 * Addresses are as objdump shows them. PROCESS counts from 1. A gap has no instructions to hash, so
 * the threads' digests leave it out.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/text.h"
#include "libtrace/include/digest.h"
#include "libtrace/write/writer.h"

static const char *const symbol_kinds[TR_SYMBOL_KINDS] = { "function", "label", "stub" };
static const char *const insn_kinds[TR_INSN_KINDS] = {
    "plain", "rep",           "mark",   "branch", "jump",   "jump-indirect",
    "call",  "call-indirect", "return", "far",    "system",
};
static const char *const step_kinds[TR_STEP_KINDS] = {
    "run",   "taken", "call",   "return",    "gap",    "reps", "thread",
    "enter", "leave", "signal", "sigreturn", "divert", "exec", "mark",
};
static const char *const switch_kinds[] = { "suspend", "resume", "keep", "lost" };

static const char *const mark_types[TR_MARK_TYPES] = {
    "begin", "end",  "event", "value", "unsigned-value", "ir",   "toggle",
    "start", "stop", "zero",  "ssc",   "preamble",       "dump", "probe",
};
static const char *const access_kinds[] = { "p", "r", "w", "m" };

struct strided_access {
    uint32_t process, block;
    struct tr_access next;
    uint64_t stride;
};

struct action {
    tr_step step;
    const char *operand;   /* NULL but for a mark that has one */
    uint64_t factor, term; /* by which a block extends the digest */
};

static struct {
    struct tr_writer *writer;
    GArray *threads, *symbols, *strided_accesses, *digests;
    GHashTable *blocks, *marks, *causes; /* name to number */
    uint32_t process, thread, module;
    uint64_t bias;
    uint8_t bits;
    bool is_kernel_code;
    struct tr_ending ending;
    unsigned line;
} made = { .module = TR_NONE, .bits = 64, .ending.complete = true };

static _Noreturn void die(const char *problem, const char *word)
{
    tr_say("line %u: %s: %s", made.line, problem, word);
    _exit(1);
}

static uint64_t number(const char *word)
{
    char *end;
    uint64_t value = strtoull(word, &end, 0);
    if (end == word || *end)
        die("not a number", word);
    return value;
}

static int index_of(const char *word, const char *const *names, int nnames)
{
    for (int i = 0; i < nnames; i++)
        if (g_strcmp0(names[i], word) == 0)
            return i;
    die("unknown word", word);
}

static bool has(char **words, const char *flag)
{
    return g_strv_contains((const char *const *)words, flag);
}

static const char *setting(char **words, const char *prefix, const char *otherwise)
{
    for (; *words; words++)
        if (g_str_has_prefix(*words, prefix))
            return *words + strlen(prefix);
    return otherwise;
}

/* Ends `word` at `separator`, and returns what came after it. */
static const char *split(char *word, char separator, const char *otherwise)
{
    char *at = strchr(word, separator);
    if (!at)
        return otherwise;
    *at = '\0';
    return at + 1;
}

static void step(enum tr_step_kind kind, uint32_t operand)
{
    tr_writer_steps(made.writer, &(tr_step){ tr_step_make(kind, operand) }, 1);
}

static void add_thread(uint32_t tid)
{
    struct tr_thread thread = { .process = made.process, .tid = tid };
    g_array_append_val(made.threads, thread);
    g_array_set_size(made.digests, made.threads->len);
    step(TR_STEP_THREAD, made.thread = tr_writer_thread(made.writer, &thread));
}

static void on_process(char **words)
{
    struct tr_process process = { .pid = number(words[1]),
                                  .parent = number(setting(words, "parent=", "0")) - 1,
                                  .target = has(words + 4, "target") };
    made.process = tr_writer_process(made.writer, &process);
    tr_writer_exec(made.writer, &(struct tr_exec){ made.process, number(words[2]), words[3] });
    add_thread(process.pid);
}

static void on_exec(char **words)
{
    tr_writer_exec(made.writer, &(struct tr_exec){ made.process, number(words[1]), words[2] });
    step(TR_STEP_EXEC, 0);
}

static void on_thread(char **words)
{
    for (guint i = 0; i < made.threads->len; i++) {
        const struct tr_thread *thread = &g_array_index(made.threads, struct tr_thread, i);
        if (thread->tid == number(words[1])) {
            made.process = thread->process;
            step(TR_STEP_THREAD, made.thread = i);
            return;
        }
    }
    add_thread(number(words[1]));
}

static void on_module(char **words)
{
    struct tr_module module = { .path = words[1],
                                .build_id = setting(words, "build-id=", ""),
                                .sha256 = setting(words, "sha256=", ""),
                                .bias = words[2] ? number(words[2]) : 0,
                                .has_dot_labels = has(words, "dots") };
    made.module = g_str_equal(words[1], "-") ? TR_NONE : tr_writer_module(made.writer, &module);
    made.bias = module.bias;
}

static uint32_t owner_of(uint64_t address)
{
    for (guint i = made.symbols->len; i-- > 0;) {
        const struct tr_symbol *symbol = &g_array_index(made.symbols, struct tr_symbol, i);
        if (symbol->module == made.module && address - symbol->address < symbol->nbytes)
            return i;
    }
    return TR_NONE;
}

static void on_symbol(char **words)
{
    struct tr_symbol symbol = { .module = made.module,
                                .owner = words[3] ? TR_NONE : owner_of(number(words[2])),
                                .address = number(words[2]),
                                .nbytes = words[3] ? number(words[3]) : 0,
                                .kind = index_of(words[0], symbol_kinds, TR_SYMBOL_KINDS),
                                .name = words[1],
                                .pid = number(setting(words, "pid=", "0")) };
    tr_writer_symbol(made.writer, &symbol);
    g_array_append_val(made.symbols, symbol);
}

static void on_bits(char **words)
{
    made.bits = number(words[1]);
    made.is_kernel_code = has(words, "kernel");
}

static void on_lane(char **words)
{
    step(TR_STEP_THREAD, made.thread + (has(words, "kernel") ? TR_KERNEL_LANE : 0));
}

static void on_cause(char **words)
{
    static const char *const kinds[TR_CAUSE_KINDS] = { "call", "call32", "fault" };
    struct tr_cause cause = { index_of(words[2], kinds, TR_CAUSE_KINDS),
                              number(setting(words, "number=", "0")), words[3] };
    g_hash_table_insert(made.causes, g_strdup(words[1]),
                        GUINT_TO_POINTER(tr_writer_cause(made.writer, &cause)));
}

static struct tr_insn parse_insn(char *word, uint64_t address)
{
    struct tr_insn insn = { .vaddr = address + made.bias,
                            .process = made.process,
                            .module = made.module,
                            .symbol = made.module == TR_NONE ? TR_NONE : owner_of(address),
                            .bits = made.bits,
                            .is_kernel = made.is_kernel_code,
                            .kind =
                                index_of(split(word, ':', "plain"), insn_kinds, TR_INSN_KINDS) };
    for (const char *hex = word; *hex; hex += 2) {
        if (!g_ascii_isxdigit(hex[0]) || !g_ascii_isxdigit(hex[1]) ||
            insn.nbytes == TR_INSN_MAX_NBYTES)
            die("not an instruction", word);
        insn.bytes[insn.nbytes++] =
            g_ascii_xdigit_value(hex[0]) << 4 | g_ascii_xdigit_value(hex[1]);
    }
    return insn;
}

static void on_code(char **words)
{
    uint32_t insns[TR_BLOCK_MAX_LENGTH], length = 0;
    uint64_t address = number(words[2]);
    for (char **word = words + 3; *word; word++) {
        if (length == TR_BLOCK_MAX_LENGTH)
            die("too long", words[1]);
        struct tr_insn insn = parse_insn(*word, address);
        insns[length++] = tr_writer_insn(made.writer, &insn);
        address += insn.nbytes;
    }
    uint32_t block = tr_writer_block(made.writer, insns, length);
    g_hash_table_insert(made.blocks, g_strdup(words[1]), GUINT_TO_POINTER(block));
}

static void on_mark(char **words)
{
    struct tr_mark mark = { .process = made.process,
                            .type = index_of(words[2], mark_types, TR_MARK_TYPES),
                            .name = words[3] ? words[3] : "" };
    if (words[3] && words[4])
        mark.text_status = has(words + 4, "null") ? TR_TEXT_NULL : TR_TEXT_CUT;
    uint32_t row = tr_writer_mark(made.writer, &mark);
    g_hash_table_insert(made.marks, g_strdup(words[1]), GUINT_TO_POINTER(row));
}

static uint32_t block_named(const char *name)
{
    void *block;
    if (!g_hash_table_lookup_extended(made.blocks, name, NULL, &block))
        die("no such run", name);
    return GPOINTER_TO_UINT(block);
}

static void on_access(char **words)
{
    struct tr_access access = { .insn = number(words[2]),
                                .kind =
                                    index_of(words[3], access_kinds, G_N_ELEMENTS(access_kinds)),
                                .nbytes = number(words[4]),
                                .vaddr = number(words[5]),
                                .count = number(setting(words, "count=", "1")),
                                .descends = has(words + 6, "down") };
    struct strided_access strided = { made.process, block_named(words[1]), access,
                                      number(setting(words, "stride=", "0")) };
    g_array_append_val(made.strided_accesses, strided);
}

static tr_step parse_step(char *word)
{
    const char *ending = split(word, ':', "run");
    void *block;
    if (g_hash_table_lookup_extended(made.blocks, word, NULL, &block))
        return tr_step_make(index_of(ending, step_kinds, TR_STEP_GAP), GPOINTER_TO_UINT(block));
    uint64_t operand = number(split(word, '=', "0"));
    if (operand > TR_STEP_MAX_OPERAND)
        die("too large", word);
    bool is_call = !split(word, '+', NULL);
    void *cause;
    if (g_hash_table_lookup_extended(made.causes, word, NULL, &cause))
        return tr_kernel_step_make(
            (struct tr_kernel_step){ GPOINTER_TO_UINT(cause), is_call, operand });
    for (unsigned kind = 0; kind < G_N_ELEMENTS(switch_kinds); kind++)
        if (g_str_equal(word, switch_kinds[kind]))
            return tr_switch_make(kind, operand);
    return tr_step_make(index_of(word, step_kinds, TR_STEP_KINDS), operand);
}

static void parse_actions(char *word, GArray *actions)
{
    g_autofree char *id = g_strndup(word, strcspn(word, ":="));
    void *row;
    if (!g_hash_table_lookup_extended(made.marks, id, NULL, &row)) {
        g_array_append_vals(actions, &(struct action){ .step = parse_step(word) }, 1);
        return;
    }
    const char *operand = split(word, '=', NULL), *block = split(word, ':', NULL);
    struct action pair[] = {
        { .step = tr_step_make(TR_STEP_MARK, GPOINTER_TO_UINT(row)), .operand = operand },
        { .step = block ? tr_step_make(TR_STEP_BLOCK, block_named(block))
                        : tr_step_make(TR_STEP_GAP, 1) },
    };
    g_array_append_vals(actions, pair, G_N_ELEMENTS(pair));
}

static void step_with_operand(uint32_t mark, const char *word)
{
    struct tr_mark_operand operand = { .text = word };
    if (tr_mark_at(tr_writer_tables(made.writer), mark)->type != TR_MARK_EVENT)
        operand = (struct tr_mark_operand){ .number = number(word) };
    else if (g_str_equal(word, "(null)"))
        operand = (struct tr_mark_operand){ .text = "", .text_status = TR_TEXT_NULL };
    else if (g_str_has_prefix(word, "(cut)"))
        operand =
            (struct tr_mark_operand){ .text = word + strlen("(cut)"), .text_status = TR_TEXT_CUT };
    tr_writer_step_with_operand(made.writer, mark, &operand);
}

static void step_with_accesses(tr_step block_step)
{
    uint32_t descriptors[TR_INSN_MAX_ACCESSES], first[2] = { 0 };
    uint64_t vaddrs[TR_INSN_MAX_ACCESSES], counts[TR_INSN_MAX_ACCESSES];
    struct tr_access_lists accesses = { descriptors, vaddrs, counts };
    for (guint i = 0; i < made.strided_accesses->len && first[1] < G_N_ELEMENTS(descriptors); i++) {
        struct strided_access *strided =
            &g_array_index(made.strided_accesses, struct strided_access, i);
        if (strided->process != made.process || strided->block != tr_step_operand(block_step))
            continue;
        tr_access_store(&accesses, first[1]++, &strided->next);
        strided->next.vaddr += strided->stride;
    }
    tr_writer_steps_with_accesses(made.writer, &block_step, 1, &accesses, first);
}

static void hash_block(struct action *action)
{
    const struct tr_tables *t = tr_writer_tables(made.writer);
    if (!tr_step_is_block(action->step) || tr_step_operand(action->step) >= t->blocks->len)
        return;
    const struct tr_block *block = tr_block_at(t, tr_step_operand(action->step));
    if (block->is_kernel)
        return;
    action->factor = 1;
    for (uint32_t i = 0; i < block->length; i++) {
        const struct tr_insn *insn = tr_insn_at(t, tr_block_insns(t, block)[i]);
        uint64_t term = tr_digest_of_insn(insn->vaddr, insn->bytes, insn->nbytes);
        action->term = tr_digest_reduce(tr_digest_extend(action->term, TR_DIGEST_BASE, term));
        action->factor = tr_digest_reduce(tr_digest_extend(action->factor, TR_DIGEST_BASE, 0));
    }
}

static void extend_digest(const struct action *action)
{
    if (tr_step_kind(action->step) == TR_STEP_THREAD)
        made.thread = tr_lane_thread(tr_step_operand(action->step));
    if (!action->factor || made.thread >= made.digests->len)
        return;
    uint64_t *digest = &g_array_index(made.digests, uint64_t, made.thread);
    *digest = tr_digest_reduce(tr_digest_extend(*digest, action->factor, action->term));
}

static void act(const struct action *action)
{
    extend_digest(action);
    if (action->operand)
        step_with_operand(tr_step_operand(action->step), action->operand);
    else if (made.strided_accesses->len && tr_step_is_block(action->step))
        step_with_accesses(action->step);
    else
        tr_writer_steps(made.writer, &action->step, 1);
}

static void on_do(char **words)
{
    g_autoptr(GArray) actions = g_array_new(FALSE, FALSE, sizeof(struct action));
    for (char **word = words + 2; *word; word++)
        parse_actions(*word, actions);
    for (guint i = 0; i < actions->len; i++)
        hash_block(&g_array_index(actions, struct action, i));
    for (uint64_t left = number(words[1]); left > 0 && !tr_writer_error(made.writer); left--)
        for (guint i = 0; i < actions->len; i++)
            act(&g_array_index(actions, struct action, i));
}

static void on_metadata(char **words)
{
    if (g_str_equal(words[1], "mem"))
        tr_writer_want_accesses(made.writer);
    else
        tr_writer_metadata(made.writer, words[1], words[2]);
}

static void on_chunk(char **words G_GNUC_UNUSED)
{
    tr_writer_close_chunk(made.writer);
}

static void on_end(char **words)
{
    made.ending = (struct tr_ending){ .complete = !has(words, "incomplete"),
                                      .exit_status = (int)number(words[1]),
                                      .signal = (int)number(setting(words, "signal=", "0")) };
}

static const struct command {
    const char *name;
    guint min_nargs;
    void (*run)(char **words);
} commands[] = {
    { "process", 3, on_process }, { "exec", 2, on_exec },       { "thread", 1, on_thread },
    { "module", 1, on_module },   { "function", 2, on_symbol }, { "label", 2, on_symbol },
    { "stub", 2, on_symbol },     { "bits", 1, on_bits },       { "code", 3, on_code },
    { "do", 2, on_do },           { "fact", 2, on_metadata },   { "end", 1, on_end },
    { "mark", 2, on_mark },       { "access", 5, on_access },   { "chunk", 0, on_chunk },
    { "cause", 3, on_cause },     { "lane", 1, on_lane },
};

static void run_line(const char *line)
{
    g_auto(GStrv) words = NULL;
    if (!*line || *line == '#')
        return;
    if (!g_shell_parse_argv(line, NULL, &words, NULL))
        die("bad quoting", line);
    for (guint i = 0; i < g_strv_length(words); i++) {
        g_autofree char *raw = words[i];
        words[i] = g_strcompress(raw);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (g_str_equal(words[0], commands[i].name) &&
            g_strv_length(words) > commands[i].min_nargs) {
            commands[i].run(words);
            return;
        }
    }
    die("not understood", line);
}

int main(void)
{
    g_set_prgname("mktrace");
    made.writer = tr_writer_new(STDOUT_FILENO);
    made.threads = g_array_new(FALSE, FALSE, sizeof(struct tr_thread));
    made.symbols = g_array_new(FALSE, FALSE, sizeof(struct tr_symbol));
    made.strided_accesses = g_array_new(FALSE, FALSE, sizeof(struct strided_access));
    made.digests = g_array_new(FALSE, TRUE, sizeof(uint64_t));
    made.marks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    made.causes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    made.blocks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    g_autofree char *line = NULL;
    size_t capacity = 0;
    for (made.line = 1; getline(&line, &capacity, stdin) >= 0; made.line++)
        run_line(g_strstrip(line));
    if (!tr_writer_finish(made.writer, &made.ending, made.digests))
        die("cannot write", tr_writer_error(made.writer));

    g_hash_table_unref(made.blocks);
    g_hash_table_unref(made.marks);
    g_hash_table_unref(made.causes);
    g_array_unref(made.strided_accesses);
    g_array_unref(made.digests);
    g_array_unref(made.symbols);
    g_array_unref(made.threads);
    tr_writer_free(made.writer);
    return 0;
}
