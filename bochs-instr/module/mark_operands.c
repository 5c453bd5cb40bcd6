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

struct tr_mark_operand tb_mark_read_text(uint64_t vaddr)
{
    /* Static, as a fault leaves this function by longjmp. */
    static char text[TR_MARK_MAX_TEXT_NBYTES + 1];
    size_t length = 0;
    for (const uint8_t *page; length < sizeof text && (page = read_page(vaddr + length));) {
        size_t part = within_page(vaddr + length, sizeof text - length);
        if (memccpy(text + length, page, 0, part))
            return (struct tr_mark_operand){ .text = text };
        length += part;
    }
    text[MIN(length, TR_MARK_MAX_TEXT_NBYTES)] = '\0';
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
static bool is_at(const struct tb_mark_name *name, uint64_t vaddr)
{
    for (size_t done = 0, part; done <= name->length; done += part) {
        const uint8_t *page = read_page(vaddr + done);
        part = within_page(vaddr + done, name->length + 1 - done);
        if (!page || memcmp(page, name->text + done, part) != 0)
            return false;
    }
    return name->text_status == TR_TEXT_WHOLE;
}

struct tb_mark_name *tb_mark_read_name(uint64_t vaddr)
{
    /* Only a guess: comparing each time is quick, and right when the string changes. */
    static struct tb_mark_name *recent[1 << RECENT_BITS];
    struct tb_mark_name **guess = &recent[vaddr * 0x9e3779b97f4a7c15U >> (64 - RECENT_BITS)];
    if (!*guess || !is_at(*guess, vaddr)) {
        struct tr_mark_operand read = tb_mark_read_text(vaddr);
        *guess = intern(read.text, read.text_status);
    }
    return *guess;
}

struct tb_mark_name *tb_mark_no_name(void)
{
    static struct tb_mark_name none = { .text = "" };
    return &none;
}
