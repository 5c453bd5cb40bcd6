/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "mark_operands.h"

#include <glib.h>
#include <string.h>

#include "bochs-instr/machine/emulator.h"

#define USER_END ((UINT64_C(1) << 47) - TB_PAGE_NBYTES)
#define RECENT_BITS 16

static const uint8_t *read_page(uint64_t vaddr)
{
    return vaddr >= TB_PAGE_NBYTES && vaddr < USER_END ? tb_emulator_touch(vaddr, TB_TOUCH_READ)
                                                       : NULL;
}

static size_t within_page(uint64_t vaddr, size_t nbytes)
{
    return MIN(nbytes, TB_PAGE_NBYTES - vaddr % TB_PAGE_NBYTES);
}

bool tb_mark_read_word(uint64_t vaddr, unsigned nbytes, uint64_t *word)
{
    *word = 0;
    for (unsigned i = 0; i < nbytes; i++) {
        const uint8_t *byte = read_page(vaddr + i);
        if (!byte)
            return false;
        *word |= (uint64_t)*byte << 8 * i;
    }
    return true;
}

struct tr_mark_operand tb_mark_read_text(struct tb_mark_text where)
{
    /* Static, as a fault leaves this function by longjmp. */
    static char text[TR_MARK_MAX_TEXT_NBYTES + 1];
    size_t length = 0, room = MIN(sizeof text, where.max_nbytes);
    for (const uint8_t *page; length < room && (page = read_page(where.vaddr + length));) {
        size_t part = within_page(where.vaddr + length, room - length);
        if (memccpy(text + length, page, 0, part))
            return (struct tr_mark_operand){ .text = text };
        length += part;
    }
    text[MIN(length, TR_MARK_MAX_TEXT_NBYTES)] = '\0';
    if (length == where.max_nbytes && length < sizeof text)
        return (struct tr_mark_operand){ .text = text };
    return (struct tr_mark_operand){ .text = text,
                                     .text_status = length ? TR_TEXT_CUT : TR_TEXT_NULL };
}

static struct tb_mark_name *intern(const char *text, enum tr_text_status text_status)
{
    static GHashTable *names[TR_TEXT_STATUSES];
    if (!names[text_status])
        names[text_status] = g_hash_table_new(g_str_hash, g_str_equal);
    struct tb_mark_name *name = g_hash_table_lookup(names[text_status], text);
    if (!name) {
        name = g_new(struct tb_mark_name, 1);
        *name = (struct tb_mark_name){ g_strdup(text), strlen(text), .text_status = text_status };
        g_hash_table_insert(names[text_status], (char *)name->text, name);
    }
    return name;
}

/* It moves on to a page only when the guest's string does. */
static bool is_at(const struct tb_mark_name *name, struct tb_mark_text where)
{
    size_t nbytes = MIN(name->length + 1, where.max_nbytes);
    if (nbytes < name->length)
        return false;
    for (size_t done = 0, part; done < nbytes; done += part) {
        const uint8_t *page = read_page(where.vaddr + done);
        part = within_page(where.vaddr + done, nbytes - done);
        if (!page || memcmp(page, name->text + done, part) != 0)
            return false;
    }
    return name->text_status == TR_TEXT_WHOLE;
}

struct tb_mark_name *tb_mark_read_name(struct tb_mark_text where)
{
    /* Only a guess: comparing each time is quick, and right when the string changes. */
    static struct tb_mark_name *recent[1 << RECENT_BITS];
    struct tb_mark_name **guess = &recent[where.vaddr * 0x9e3779b97f4a7c15U >> (64 - RECENT_BITS)];
    if (!*guess || !is_at(*guess, where)) {
        struct tr_mark_operand read = tb_mark_read_text(where);
        *guess = intern(read.text, read.text_status);
    }
    return *guess;
}

struct tb_mark_name *tb_mark_no_name(void)
{
    static struct tb_mark_name none = { .text = "" };
    return &none;
}
