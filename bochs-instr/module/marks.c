/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "marks.h"

#include <glib.h>
#include <string.h>

#include "bochs-instr/machine/emulator.h"
#include "guest_kind.h"
#include "mark_operands.h"

#define OWN_NBYTES 8
#define OWN_FIRST_SIB 0xe0
#define ANY (-1)
#define DUMP_STATS_AT 0x43540003 /* its first argument points to a name */
/* The ring bounds the number of waiting events, but not the text that they point to. */
#define TEXT_NBYTES_PER_FLUSH (1U << 18)

enum text_place {
    NO_TEXT,
    AT_DISPLACEMENT,
    AT_AX,
    AT_CX, /* at most DI bytes, for languages whose strings have no NUL */
};

/* By the last byte before the displacement, from OWN_FIRST_SIB. */
static const struct form {
    enum tr_mark_type type;
    enum text_place text;
    enum tb_mark_duty duty;
} forms[] = {
    { TR_MARK_BEGIN, AT_DISPLACEMENT, TB_MARK_ONLY },
    { TR_MARK_END, AT_DISPLACEMENT, TB_MARK_ONLY },
    { TR_MARK_EVENT, AT_AX, TB_MARK_ONLY },
    { TR_MARK_VALUE, AT_DISPLACEMENT, TB_MARK_ONLY },
    { TR_MARK_UNSIGNED_VALUE, AT_DISPLACEMENT, TB_MARK_ONLY },
    { TR_MARK_IR, AT_DISPLACEMENT, TB_MARK_ONLY },
    { TR_MARK_BEGIN, AT_CX, TB_MARK_PUSHES },
    { TR_MARK_END, NO_TEXT, TB_MARK_POPS },
    { TR_MARK_EVENT, AT_CX, TB_MARK_ONLY },
    { TR_MARK_VALUE, AT_CX, TB_MARK_ONLY },
    { TR_MARK_UNSIGNED_VALUE, AT_CX, TB_MARK_ONLY },
    { TR_MARK_PREAMBLE, NO_TEXT, TB_MARK_FIXES_WORK },
};

static const struct sequence {
    unsigned bits;   /* 0 for either mode */
    bool is_request; /* Valgrind's; otherwise an SSC mark */
    unsigned nbytes, ninsns;
    uint8_t starts[6]; /* of each instruction, and the end */
    int16_t bytes[19];
} sequences[] = {
    /* clang-format off */
    { 64, true, 19, 5, { 0, 4, 8, 12, 16, 19 },
      { 0x48, 0xc1, 0xc7, 3, 0x48, 0xc1, 0xc7, 13, 0x48, 0xc1, 0xc7, 61, 0x48, 0xc1, 0xc7, 51,
        0x48, 0x87, 0xdb } },
    { 32, true, 14, 5, { 0, 3, 6, 9, 12, 14 },
      { 0xc1, 0xc7, 3, 0xc1, 0xc7, 13, 0xc1, 0xc7, 29, 0xc1, 0xc7, 19, 0x87, 0xdb } },
    { 0, false, 3, 1, { 0, 3 }, { 0x64, 0x67, 0x90 } },
    { 0, false, 8, 2, { 0, 5, 8 }, { 0xbb, ANY, ANY, ANY, ANY, 0x64, 0x67, 0x90 } },
    /* clang-format on */
};

static const struct request {
    uint64_t code;
    enum tr_mark_type type;
} requests[] = {
    { 0x43540000, TR_MARK_DUMP },    { 0x43540001, TR_MARK_ZERO },  { 0x43540002, TR_MARK_TOGGLE },
    { DUMP_STATS_AT, TR_MARK_DUMP }, { 0x43540004, TR_MARK_START }, { 0x43540005, TR_MARK_STOP },
    { 0x43470000, TR_MARK_START },   { 0x43470001, TR_MARK_STOP },
};

static uint64_t as_address(const struct tb_mark_insn *insn, uint64_t value)
{
    return insn->bits == 64 ? value : (uint32_t)value;
}

static void put_mark(uint32_t detail, struct tb_mark_name *name)
{
    tb_ring_put(TB_EVENT_HEAD(TB_EVENT_MARK, detail), (uintptr_t)name);
}

static void note_text(size_t nbytes)
{
    static size_t unflushed_nbytes;
    unflushed_nbytes += nbytes;
    if (unflushed_nbytes >= TEXT_NBYTES_PER_FLUSH) {
        tb_ring_flush();
        unflushed_nbytes = 0;
    }
}

static void put_event_mark(struct tr_mark_operand operand)
{
    tb_ring_put(TB_EVENT_HEAD(TB_EVENT_TEXT, operand.text_status),
                (uintptr_t)g_strdup(operand.text));
    put_mark(TR_MARK_EVENT, tb_mark_no_name());
    note_text(strlen(operand.text));
}

bool tb_marks_decode_own(const uint8_t *bytes, unsigned nbytes, unsigned *form,
                         int32_t *displacement)
{
    if (nbytes != OWN_NBYTES || memcmp(bytes, "\x0f\x1f\x84", 3) != 0 || bytes[3] < OWN_FIRST_SIB ||
        bytes[3] >= OWN_FIRST_SIB + G_N_ELEMENTS(forms))
        return false;
    *form = bytes[3] - OWN_FIRST_SIB;
    memcpy(displacement, bytes + 4, sizeof *displacement);
    return true;
}

static struct tb_mark_text locate(const struct tb_mark_insn *insn, enum text_place place,
                                  int32_t displacement)
{
    if (place == AT_CX)
        return (struct tb_mark_text){ as_address(insn, insn->cx), as_address(insn, insn->di) };
    uint64_t vaddr = place == AT_AX ? insn->ax : insn->vaddr + OWN_NBYTES + displacement;
    return (struct tb_mark_text){ as_address(insn, vaddr), place == NO_TEXT ? 0 : UINT64_MAX };
}

void tb_marks_run_own(const struct tb_mark_insn *insn, unsigned form, int32_t displacement)
{
    enum tr_mark_type type = forms[form].type;
    struct tb_mark_text text = locate(insn, forms[form].text, displacement);
    /* Only the trace's limits bound the names that are kept, so none is kept that it will lack. */
    bool is_kept = insn->is_recorded && !tb_recorder_has_stopped(tb_recording());
    if (type == TR_MARK_EVENT || !is_kept) {
        struct tr_mark_operand operand = tb_mark_read_text(text);
        if (is_kept)
            put_event_mark(operand);
        return;
    }
    struct tb_mark_name *name = tb_mark_read_name(text);
    if (tr_mark_has_operand(type))
        tb_ring_put(TB_EVENT_NUMBER,
                    insn->bits == 64 ? insn->ax : insn->dx << 32 | (uint32_t)insn->ax);
    put_mark(TB_MARK_DETAIL(type, forms[form].duty), name);
    if (forms[form].text == AT_CX)
        note_text(name->length);
}

/* Whether the instruction has the mode and length to be the nth of this sequence. */
static bool fits(const struct sequence *s, unsigned nth, const struct tb_mark_insn *insn)
{
    return (s->bits ? s->bits == insn->bits : insn->bits != 16) &&
           s->starts[nth] + insn->nbytes == s->starts[nth + 1];
}

/* `first` is the sequence's byte number `from`. */
static bool matches(const struct sequence *s, int from, int to, const uint8_t *first)
{
    for (int i = from; i < to; i++)
        if (!first || (s->bytes[i] != ANY && s->bytes[i] != first[i - from]))
            return false;
    return true;
}

static bool may_be_nth(const struct sequence *s, unsigned nth, const uint8_t *bytes,
                       const struct tb_mark_insn *insn)
{
    int start = s->starts[nth], offset = (int)(insn->vaddr % TB_PAGE_NBYTES);
    if (!fits(s, nth, insn) || !matches(s, start, s->starts[nth + 1], bytes))
        return false;
    if (offset + insn->nbytes > TB_PAGE_NBYTES)
        return true;
    int before = MIN(start, offset);
    int end = MIN((int)s->nbytes, start + (int)TB_PAGE_NBYTES - offset);
    return matches(s, start - before, end, bytes - before);
}

bool tb_marks_may_be_foreign(const uint8_t *bytes, const struct tb_mark_insn *insn)
{
    for (const struct sequence *s = sequences; s < sequences + G_N_ELEMENTS(sequences); s++)
        for (unsigned nth = 0; nth < s->ninsns; nth++)
            if (may_be_nth(s, nth, bytes, insn))
                return true;
    return false;
}

/* A later page is fetched, as running on would do. An earlier one may not even exist. */
static bool is_nth(const struct sequence *s, unsigned nth, const struct tb_mark_insn *insn)
{
    uint64_t vaddr = insn->vaddr - s->starts[nth];
    int split = (int)MIN(s->nbytes, TB_PAGE_NBYTES - vaddr % TB_PAGE_NBYTES);
    enum tb_touch first = split <= s->starts[nth] ? TB_TOUCH_PEEK : TB_TOUCH_FETCH;
    return fits(s, nth, insn) && matches(s, 0, split, tb_emulator_touch(vaddr, first)) &&
           (split == (int)s->nbytes ||
            matches(s, split, (int)s->nbytes, tb_emulator_touch(vaddr + split, TB_TOUCH_FETCH)));
}

/* A request is an array of words: its code, then its arguments. */
static bool read_request_word(const struct tb_mark_insn *insn, uint64_t nth, uint64_t *word)
{
    unsigned nbytes = insn->bits / 8;
    return tb_mark_read_word(as_address(insn, insn->ax + nth * nbytes), nbytes, word);
}

static const struct request *find_request(const struct tb_mark_insn *insn)
{
    uint64_t code;
    if (!read_request_word(insn, 0, &code))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(requests); i++)
        if (requests[i].code == code)
            return &requests[i];
    return NULL;
}

static bool run_nth(const struct sequence *s, unsigned nth, const struct tb_mark_insn *insn)
{
    const struct request *request = s->is_request ? find_request(insn) : NULL;
    if (s->is_request && !request)
        return false;
    bool is_last = nth + 1 == s->ninsns;
    enum tr_mark_type type = request ? request->type : TR_MARK_SSC;
    struct tb_mark_name *name = tb_mark_no_name();
    uint64_t name_vaddr;
    if (is_last && request && request->code == DUMP_STATS_AT &&
        read_request_word(insn, 1, &name_vaddr))
        name = tb_mark_read_name((struct tb_mark_text){ name_vaddr, UINT64_MAX });
    if (insn->is_recorded && is_last && !request)
        tb_ring_put(TB_EVENT_NUMBER, (uint32_t)insn->bx);
    if (insn->is_recorded)
        put_mark(is_last ? type : TR_MARK_PREAMBLE, name);
    return true;
}

bool tb_marks_run_foreign(const struct tb_mark_insn *insn)
{
    for (const struct sequence *s = sequences; s < sequences + G_N_ELEMENTS(sequences); s++)
        for (unsigned nth = 0; nth < s->ninsns; nth++)
            if (is_nth(s, nth, insn))
                return run_nth(s, nth, insn);
    return false;
}
