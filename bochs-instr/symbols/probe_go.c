/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "probe_go.h"

#include <string.h>

#include "elf/layout.h"

#define MAX_CHECK_NBYTES 40

/* The file's own table is read, since the end of the text lies in no function. */
struct tb_go_text tb_go_text_find(Elf *elf)
{
    GElf_Shdr header;
    GElf_Sym symbol;
    uint64_t low = 0, high = 0;
    Elf_Scn *table = tr_elf_section_of_type(elf, SHT_SYMTAB, &header);
    Elf_Data *data = table ? elf_getdata(table, NULL) : NULL;
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
        if (g_strcmp0(name, "runtime.text") == 0)
            low = symbol.st_value;
        else if (g_strcmp0(name, "runtime.etext") == 0)
            high = symbol.st_value;
    }
    return (struct tb_go_text){ low, low && high > low ? high - low : 0 };
}

/* A CMP with the goroutine's stack guard: 16(%r14), or in 32-bit code 8(%ecx). */
static bool compares_guard(const uint8_t *bytes, bool is_64)
{
    enum { CMP = 0x3b, BASE_AND_MODE = 0xc7, AT_R14 = 0x46, AT_ECX = 0x41 };
    return bytes[0] == CMP && (bytes[1] & BASE_AND_MODE) == (is_64 ? AT_R14 : AT_ECX) &&
           bytes[2] == (is_64 ? 16 : 8);
}

uint64_t tb_go_past_stack_check(Elf *elf, const struct tr_symbol *function)
{
    enum { CMP_NBYTES = 3, SHORT_NBYTES = 2, NEAR_NBYTES = 6, SHORT_JBE = 0x76 };
    uint64_t nbytes = MIN(function->nbytes, MAX_CHECK_NBYTES);
    const uint8_t *bytes = tr_elf_bytes(elf, function->address, nbytes);
    for (uint64_t at = CMP_NBYTES; bytes && at + NEAR_NBYTES <= nbytes; at++) {
        if (!compares_guard(bytes + at - CMP_NBYTES, gelf_getclass(elf) == ELFCLASS64))
            continue;
        if (bytes[at] == SHORT_JBE)
            return function->address + at + SHORT_NBYTES;
        if (memcmp(bytes + at, "\x0f\x86", 2) == 0)
            return function->address + at + NEAR_NBYTES;
    }
    return function->address;
}
