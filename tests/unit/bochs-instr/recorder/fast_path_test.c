/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The recorder without an emulator. slow_from = 0 keeps it out of its fast path. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bochs-instr/recorder/shortcuts.h"

#define NSUPERBLOCKS 40
#define SUPERBLOCK_LENGTH 8
#define NEXITS 120000
#define NEXITS_PER_ROTATION 70000
#define PIECE_NWORDS 400
#define NSTACKS 6

struct context {
    uint64_t sp;
    uint32_t next;       /* superblock */
    uint8_t returns[64]; /* superblocks, by the low bits of where their addresses lie */
};

struct stream {
    GRand *rand;
    GRand *noise; /* NULL, or what scatters stack pointers that must not show */
    GArray *words;
    uint64_t told_sp;
    bool has_accesses;
    bool has_habits;   /* it mostly goes the same few ways, so that paths repeat */
    uint32_t rotation; /* of slots among the superblocks */
    struct context now, others[NSTACKS];
    uint64_t interrupted_sp;
};

static const uint8_t last_kinds[] = { TR_INSN_CALL_INDIRECT, TR_INSN_BRANCH, TR_INSN_JUMP_INDIRECT,
                                      TR_INSN_RETURN, TR_INSN_JUMP };

static uint32_t below(struct stream *s, uint32_t limit)
{
    return g_rand_int_range(s->rand, 0, (int32_t)limit);
}

static void put(struct stream *s, unsigned kind, uint32_t detail, uint64_t value)
{
    struct tb_event event = { TB_EVENT_HEAD(kind, detail), value };
    g_array_append_vals(s->words, &event, TB_EVENT_NWORDS);
    if (kind == TB_EVENT_STACK)
        s->told_sp = value;
}

static void put_noise(struct stream *s)
{
    if (s->noise && !g_rand_int_range(s->noise, 0, 40))
        put(s, TB_EVENT_STACK, 0, s->told_sp + 8 * (uint64_t)g_rand_int_range(s->noise, -99, 99));
}

static void put_exit(struct stream *s, uint32_t slot, bool taken)
{
    put_noise(s);
    if (!tb_exit_can_hold(s->now.sp - s->told_sp))
        put(s, TB_EVENT_STACK, 0, s->now.sp);
    uint32_t word = tb_exit_word(slot, taken, s->now.sp - s->told_sp);
    g_array_append_val(s->words, word);
    s->told_sp = s->now.sp;
    put_noise(s);
}

static uint64_t vaddr_of(uint32_t superblock)
{
    return 0x1000 + SUPERBLOCK_LENGTH * superblock;
}

static uint32_t first_slot_of(const struct stream *s, uint32_t superblock)
{
    return (superblock + s->rotation) % NSUPERBLOCKS * SUPERBLOCK_LENGTH;
}

static void put_superblock(struct stream *s, uint32_t number)
{
    struct tb_superblock superblock = { .vaddr = vaddr_of(number),
                                        .bits = 64,
                                        .length = SUPERBLOCK_LENGTH };
    for (uint32_t i = 0; i < SUPERBLOCK_LENGTH; i++)
        superblock.insns[i] =
            (struct tb_superblock_insn){ .slot = first_slot_of(s, number) + i, .nbytes = 1 };
    superblock.insns[SUPERBLOCK_LENGTH - 1].kind = last_kinds[number % 5];
    put(s, TB_EVENT_SUPERBLOCK, TB_SUPERBLOCK_DETAIL(SUPERBLOCK_LENGTH, 64), superblock.vaddr);
    g_array_append_vals(s->words, superblock.insns, SUPERBLOCK_LENGTH * TB_SUPERBLOCK_INSN_NWORDS);
}

static void put_accesses(struct stream *s, uint32_t length)
{
    for (uint32_t insn = below(s, 4); s->has_accesses && insn < length; insn += below(s, 5))
        put(s, TB_EVENT_ACCESS,
            insn | (1 + below(s, 3)) << TB_DETAIL_KIND_SHIFT | 4 << TB_DETAIL_NBYTES_SHIFT,
            0x8000 + 4 * below(s, 4));
}

/* Loads the stack pointer: to go back to another stack, to go a little way, or to go far. */
static void put_load(struct stream *s)
{
    unsigned number = below(s, NSTACKS);
    put(s, TB_EVENT_STACK, 0, s->now.sp);
    put(s, TB_EVENT_STACK_LOAD, 0, below(s, 2) ? 8 * number : 0);
    struct context left = s->now;
    s->now = s->others[number];
    s->others[number] = left;
    s->now.sp += below(s, 4) ? 0 : (8 << below(s, 16)) - 64;
}

/* The kernel takes over, and the thread comes back in place, in a handler, or out of one. */
static void put_interruption(struct stream *s)
{
    put(s, TB_EVENT_STACK, 0, s->now.sp);
    put(s, below(s, 2) ? TB_EVENT_SYSCALL : TB_EVENT_SUSPEND, 0, vaddr_of(s->now.next));
    uint64_t choices[] = { s->now.sp, s->now.sp - 2048, s->now.sp - 8, s->interrupted_sp };
    s->interrupted_sp = s->now.sp;
    s->now.sp = choices[below(s, G_N_ELEMENTS(choices))];
    put(s, TB_EVENT_STACK, 0, s->now.sp);
    put(s, TB_EVENT_RESUME, below(s, 2), vaddr_of(s->now.next));
}

/* Three functions, of five superblocks each, that call each other and loop. */
static uint32_t habitual_next(struct stream *s, uint32_t number, uint8_t kind)
{
    if (kind == TR_INSN_CALL_INDIRECT || kind == TR_INSN_RETURN)
        return (number / 5 + 1 + !below(s, 4)) % 3 * 5 + 1;
    if (kind == TR_INSN_BRANCH && below(s, 2))
        return number - 1;
    return kind == TR_INSN_JUMP_INDIRECT && below(s, 4) ? number : (number + 1) % NSUPERBLOCKS;
}

/* Calls and returns move the stack pointer by a word, and now and then it leaps as in longjmp.
 * Most returns go back to their calls. */
static void follow(struct stream *s, uint32_t number, uint8_t kind)
{
    struct context *now = &s->now;
    now->next = below(s, NSUPERBLOCKS);
    if (s->has_habits && below(s, 100))
        now->next = habitual_next(s, number, kind);
    if (kind == TR_INSN_CALL_INDIRECT) {
        now->sp -= 8;
        now->returns[now->sp / 8 % G_N_ELEMENTS(now->returns)] = number + 1;
    } else if (kind == TR_INSN_RETURN) {
        if (below(s, s->has_habits ? 10 : 50))
            now->next = now->returns[now->sp / 8 % G_N_ELEMENTS(now->returns)];
        now->sp += 8;
    } else if (kind == TR_INSN_JUMP_INDIRECT && !below(s, 40)) {
        now->sp += 16 * (uint64_t)below(s, 2) - 8;
    }
    now->sp += below(s, 100) ? 0 : 4 * (uint64_t)below(s, 10) - 12;
}

static void put_pass(struct stream *s)
{
    static struct tb_mark_name name = { .text = "" };
    uint32_t number = s->now.next, length = below(s, s->has_habits ? 100 : 8)
                                                ? SUPERBLOCK_LENGTH
                                                : 1 + below(s, SUPERBLOCK_LENGTH - 1);
    uint8_t kind = length == SUPERBLOCK_LENGTH ? last_kinds[number % 5] : TR_INSN_PLAIN;
    if (!below(s, 100))
        put_load(s);
    put_accesses(s, length - 1);
    if (!below(s, 200))
        put(s, TB_EVENT_REPS, SUPERBLOCK_LENGTH, 5);
    name.known[TR_MARK_TOGGLE].row_plus_one = 0;
    if (kind == TR_INSN_PLAIN && !below(s, 4))
        put(s, TB_EVENT_MARK, TR_MARK_TOGGLE, (uintptr_t)&name);
    follow(s, number, kind);
    put_exit(s, first_slot_of(s, number) + length - 1,
             kind == TR_INSN_BRANCH && s->now.next != number + 1);
    if (!below(s, 300))
        put_interruption(s);
}

static void put_whole(struct stream *s, uint32_t superblock, int sp_move)
{
    s->now.sp += sp_move;
    put_exit(s, first_slot_of(s, superblock) + SUPERBLOCK_LENGTH - 1, false);
}

/* Two sites call one function, which now and then returns to the wrong one. This comes first, as
 * the recorder excuses such a return once the site's frames have ended in odd ways. */
static void put_stray_returns(struct stream *s)
{
    for (uint32_t i = 0; i < 1000; i++) {
        uint32_t site = 5 * below(s, 2);
        put_whole(s, site, -8);
        put_whole(s, 3, 8);
        put_whole(s, below(s, 20) ? site + 1 : 6 - site, 0);
    }
}

/* The same loop in other frames: one that is not shown yet, or one that a word popped will end. */
static void put_loops_in_frames(struct stream *s)
{
    for (uint32_t i = 0; i < 300; i++) {
        int nbytes_pushed = below(s, 4) ? 8 : 0;
        put_whole(s, 0, -8);
        put_whole(s, 10, -8);
        for (unsigned depth = 2; depth > 0; depth--) {
            put_whole(s, 11, -nbytes_pushed);
            for (uint32_t n = 16 + below(s, 8); n > 0; n--)
                put_whole(s, 14, n == 8 && i % 2 ? 8 : n == 7 && i % 2 ? -8 : 0);
            put_whole(s, 13, nbytes_pushed + 8);
        }
        put_whole(s, 1, 0);
    }
}

static GArray *make_events(uint32_t seed, bool has_accesses, bool is_noisy,
                           struct tb_task *tasks[3])
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(seed), noise = g_rand_new_with_seed(~seed);
    struct stream s = { rand,
                        is_noisy ? noise : NULL,
                        g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                        .has_accesses = has_accesses,
                        .now.sp = 1 << 30,
                        .interrupted_sp = 1 << 30 };
    for (uint64_t i = 0; i < NSTACKS; i++)
        s.others[i].sp = (i + 2) << 29;
    for (uint32_t i = 0; i < NEXITS; i++) {
        s.has_habits = i > NEXITS / 4;
        s.rotation = 5 * (i / NEXITS_PER_ROTATION);
        for (uint32_t number = 0; i % NEXITS_PER_ROTATION == 0 && number < NSUPERBLOCKS; number++)
            put_superblock(&s, number);
        if (i % 5000 == 0)
            put(&s, TB_EVENT_THREAD, 0, (uintptr_t)tasks[i / 5000 % 3]);
        if (!i) {
            put_stray_returns(&s);
            put_loops_in_frames(&s);
        }
        put_pass(&s);
    }
    return s.words;
}

static GBytes *record(uint32_t seed, const struct tb_settings *settings, bool slow_path_only)
{
    int fd = memfd_create("trace", 0);
    struct tb_recorder *r = tb_recorder_new(fd, settings);
    struct tb_process *process = tb_recorder_process(r, 2, NULL, true);
    struct tb_task *tasks[] = { tb_recorder_task(r, process, 2), tb_recorder_task(r, process, 3),
                                tb_recorder_task(r, tb_recorder_process(r, 4, NULL, false), 4) };
    g_autoptr(GArray) words = make_events(seed, settings->mem, !slow_path_only, tasks);
    for (size_t i = 0, nwords; i < words->len; i += nwords) {
        const uint32_t *word = &g_array_index(words, uint32_t, i);
        size_t least = slow_path_only ? 1 : MIN(PIECE_NWORDS, words->len - i);
        for (nwords = 0; nwords < least;)
            nwords += tb_event_nwords(word[nwords]);
        r->slow_from = 0;
        r->tries_debt = r->rest_nwords = 0; /* or so wild a program would seldom use shortcuts */
        tb_recorder_consume(r, word, nwords);
    }
    assert_true(tb_recorder_progress(r) >= 100000);
    if (!slow_path_only && !settings->mem && g_str_equal(settings->ranges->pdata[0], "all") &&
        !settings->windows->len)
        assert_true(r->shortcuts->nshortcuts > 100);
    assert_true(tb_recorder_finish(r, &(struct tr_ending){ 0 }));
    tb_recorder_free(r);
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(fd, FALSE, NULL);
    close(fd);
    return g_mapped_file_get_bytes(file);
}

static void both_paths_give_the_same_bytes(G_GNUC_UNUSED void **state)
{
    static const char *const choices[][4] = {
        { "range=all" },
        { "range=all", "max_instructions=900001" },
        { "range=0x1023-0x10c4" },
        { "range=0x1058-0x1140" },
        { "range=0x1023-0x10c4", "mem=1" },
        { "range=0x1023-0x10c4", "mem=1", "only_regions=1" },
        { "range=all", "mem=1", "window=90001,10000", "window=777,40000" },
        { "range=all", "window=5000,30000", "window=70000,40000" },
        { "range=0x1000-0x1080", "max_instructions=123456" },
    };
    for (uint32_t i = 0; i < G_N_ELEMENTS(choices); i++) {
        struct tb_settings settings;
        tb_settings_init(&settings);
        for (size_t n = 0; n < G_N_ELEMENTS(*choices) && choices[i][n]; n++)
            assert_null(tb_settings_set(&settings, choices[i][n]));
        g_autoptr(GBytes) fast = record(i, &settings, false), slow = record(i, &settings, true);
        if (!g_bytes_equal(fast, slow))
            fail_msg("the traces differ for choice %u", i);
        tb_settings_clear(&settings);
    }
}

static void a_perf_map_may_be_cut_anywhere_and_names_one_process(G_GNUC_UNUSED void **state)
{
    static const char text[] =
        "\r\n0X10 1 one two \r\nbad\n11 1 misses\n10 ffffffffffffffff wraps\n"
        "10 1\n f\t2\tlast";
    for (size_t cut = 0; cut < sizeof text; cut++) {
        int fd = memfd_create("trace", 0);
        struct tr_writer *w = tr_writer_new(fd);
        tr_writer_process(w, &(struct tr_process){ 7, TR_NONE, true });
        tr_writer_insn(w, &(struct tr_insn){ 16, 0, TR_NONE, TR_NONE, .bits = 64, .nbytes = 1 });
        struct tb_perf_map *map = tb_perf_map_new(w);
        tb_perf_map_add(map, 6, text, sizeof text - 1);
        tb_perf_map_add(map, 7, text, cut);
        tb_perf_map_add(map, 7, text + cut, sizeof text - 1 - cut);
        tb_perf_map_finish(map);
        const struct tr_tables *t = tr_writer_tables(w);
        assert_int_equal(t->symbols->len, 2);
        assert_string_equal(tr_symbol_at(t, 0)->name, "one two");
        assert_string_equal(tr_symbol_at(t, 1)->name, "last");
        assert_int_equal(tr_symbol_at(t, 1)->pid, 7);
        tr_writer_free(w);
        close(fd);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_paths_give_the_same_bytes),
        cmocka_unit_test(a_perf_map_may_be_cut_anywhere_and_names_one_process),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
