/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "pages.h"

struct used_page {
    uint64_t vaddr, paddr;
};

struct tb_pages *tb_pages_new(struct tb_step_buffer *out)
{
    struct tb_pages *pages = g_new0(struct tb_pages, 1);
    pages->out = out;
    tr_page_map_init(&pages->map);
    tr_writer_want_pages(out->writer, &pages->map);
    return pages;
}

void tb_pages_free(struct tb_pages *pages)
{
    if (!pages)
        return;
    g_clear_pointer(&pages->resumed, g_array_unref);
    tr_page_map_clear(&pages->map);
    g_free(pages);
}

/* Returns where the page lay. The steps that wait were made while it did. */
static uint64_t move(struct tb_pages *pages, uint64_t vaddr, uint64_t paddr)
{
    uint64_t old = tr_page_map_paddr(&pages->map, vaddr);
    if (old != paddr) {
        tb_step_buffer_send(pages->out);
        tr_page_map_set(&pages->map, vaddr, paddr);
    }
    return old;
}

void tb_pages_take(struct tb_pages *pages, enum tb_number_kind kind, unsigned index, uint64_t value)
{
    if (kind == TB_NUMBER_PAGE)
        pages->told_vaddr = value;
    else if (kind == TB_NUMBER_PAGE_PADDR)
        move(pages, pages->told_vaddr, value);
    else
        pages->told_code.paddrs[index] = value;
}

void tb_pages_define(struct tb_pages *pages, uint64_t vaddr, const struct tb_superblock_insn *insns,
                     unsigned length)
{
    pages->told_code.vaddr = vaddr - vaddr % TR_PAGE_NBYTES;
    for (unsigned i = 0; i < length; i++)
        pages->code[insns[i].slot] = pages->told_code;
}

void tb_pages_enter_code(struct tb_pages *pages, uint32_t slot)
{
    const struct tb_code_pages *code = &pages->code[slot];
    move(pages, code->vaddr, code->paddrs[0]);
    if (code->paddrs[1] != TR_NO_PADDR)
        move(pages, code->vaddr + TR_PAGE_NBYTES, code->paddrs[1]);
}

static GArray *add_used(const struct tb_pages *pages, GArray *used,
                        const struct tr_access *accesses, size_t naccesses)
{
    for (const struct tr_access *access = accesses; access < accesses + naccesses; access++) {
        if (!access->count)
            continue;
        struct tr_page_span span =
            tr_page_span(tr_access_lowest_vaddr(access), access->count * access->nbytes);
        for (uint64_t vaddr = span.vaddr; span.npages--; vaddr += TR_PAGE_NBYTES)
            g_array_append_vals(
                used, &(struct used_page){ vaddr, tr_page_map_paddr(&pages->map, vaddr) }, 1);
    }
    return used;
}

GArray *tb_pages_interrupt(struct tb_pages *pages, const struct tr_access *accesses,
                           size_t naccesses)
{
    if (pages->resumed)
        return g_steal_pointer(&pages->resumed);
    return add_used(pages, g_array_new(FALSE, FALSE, sizeof(struct used_page)), accesses,
                    naccesses);
}

void tb_pages_resume(struct tb_pages *pages, GArray *used)
{
    g_clear_pointer(&pages->resumed, g_array_unref);
    pages->resumed = add_used(pages, used, pages->out->staged, pages->out->nstaged);
}

static void exchange(struct tb_pages *pages, guint index)
{
    struct used_page *page = &g_array_index(pages->resumed, struct used_page, index);
    page->paddr = move(pages, page->vaddr, page->paddr);
}

void tb_pages_recall(struct tb_pages *pages)
{
    for (guint i = 0; i < pages->resumed->len; i++)
        exchange(pages, i);
}

/* The emulator does not tell twice of a page that it has in a TLB, so the map must be as it was. */
void tb_pages_finish_resumed(struct tb_pages *pages)
{
    for (guint i = pages->resumed->len; i-- > 0;)
        exchange(pages, i);
    g_clear_pointer(&pages->resumed, g_array_unref);
}
