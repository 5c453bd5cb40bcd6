/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Names PLT entries, each after the GOT slot that it jumps through. */
#include <string.h>

#include "got.h"
#include "layout.h"
#include "raw_symbols.h"

#define MIN_ENTRY_NBYTES 8

/* An entry may open with an endbr. mold's then load their number, and lld's may save %eax. */
static size_t skip_preamble(const uint8_t *code)
{
    enum { ENDBR_NBYTES = 4, MOVE_NBYTES = 5 };
    enum { MOVE_TO_R11 = 0xbb, MOVE_TO_ECX = 0xb9, PUSH_EAX = 0x50, BND = 0xf2 };
    size_t at = code[0] == 0xf3 ? ENDBR_NBYTES : 0;
    if (code[at] == 0x41 && code[at + 1] == MOVE_TO_R11)
        return at + 1 + MOVE_NBYTES;
    if (code[at] == MOVE_TO_ECX)
        return at + MOVE_NBYTES;
    return at + (code[at] == PUSH_EAX || code[at] == BND);
}

/* An entry jumps through its slot, or loads it for a retpoline. */
static const char *entry_name(const struct tr_elf_symbols *symbols, uint8_t bits,
                              const uint8_t *code, size_t nbytes, uint64_t address)
{
    enum { INDIRECT = 0xff, JUMP_IN_MODRM = 4, TO_R11 = 0x4c, PLAIN_NBYTES = 6 };
    size_t at = skip_preamble(code);
    if (at + PLAIN_NBYTES > nbytes)
        return NULL;
    bool jumps = code[at] == INDIRECT && (code[at + 1] >> 3 & 7) == JUMP_IN_MODRM;
    struct tr_insn insn = { .bits = bits,
                            .kind = jumps ? TR_INSN_JUMP_INDIRECT : TR_INSN_PLAIN,
                            .nbytes = PLAIN_NBYTES + (code[at] == TO_R11) };
    memcpy(insn.bytes, code + at, MIN(insn.nbytes, nbytes - at));
    uint64_t slot = tr_got_slot_read_by(&insn, address + at, symbols->got_address);
    return g_hash_table_lookup(symbols->slots, GSIZE_TO_POINTER(slot));
}

static void remove_symbols_in(GArray *raw, const GElf_Shdr *section)
{
    uint32_t nkept = 0;
    for (uint32_t i = 0; i < raw->len; i++) {
        struct tr_raw_symbol symbol = g_array_index(raw, struct tr_raw_symbol, i);
        if (symbol.address - section->sh_addr >= section->sh_size)
            g_array_index(raw, struct tr_raw_symbol, nkept++) = symbol;
    }
    g_array_set_size(raw, nkept);
}

/* Entries are 8 or 16 bytes long, and the section's header does not always say which. What
 * precedes the first that can be named is the lazy binder's, and takes the section's name. */
static void add_section(struct tr_elf_symbols *symbols, GArray *raw, Elf *elf, const char *name)
{
    GElf_Shdr header;
    const Elf_Data *data = elf_getdata(tr_elf_section_named(elf, name, &header), NULL);
    if (!data || !data->d_buf)
        return;
    remove_symbols_in(raw, &header);
    uint8_t bits = gelf_getclass(elf) == ELFCLASS64 ? 64 : 32;
    for (size_t at = 0; at + MIN_ENTRY_NBYTES <= data->d_size; at += MIN_ENTRY_NBYTES) {
        struct tr_raw_symbol stub = { .address = header.sh_addr + at,
                                      .section_end = header.sh_addr + data->d_size,
                                      .kind = TR_SYMBOL_STUB };
        stub.name = entry_name(symbols, bits, (const uint8_t *)data->d_buf + at, data->d_size - at,
                               stub.address);
        if (!stub.name && at == 0)
            stub.name = name;
        if (stub.name)
            g_array_append_val(raw, stub);
    }
}

void tr_elf_add_stubs(struct tr_elf_symbols *symbols, GArray *raw, Elf *code)
{
    static const char *const sections[] = { ".plt", ".plt.sec", ".plt.got", ".iplt" };
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        add_section(symbols, raw, code, sections[i]);
}
