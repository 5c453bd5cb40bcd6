/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kallsyms.h"

#include <string.h>

#include "elf/raw_symbols.h"

/* The list gives no sizes, so a function reaches to the next one, or at most this far. */
#define MAX_FUNCTION_NBYTES (1U << 16)

/* Such as "ffffffffc0001000 t fuse_open\t[fuse]". Code is of type T, or W if it is weak. */
static void add_line(struct tr_elf_symbols *symbols, GArray *found, const char *line)
{
    char *rest;
    uint64_t address = g_ascii_strtoull(line, &rest, 16);
    if (rest[0] != ' ' || !rest[1] || !strchr("tTwW", rest[1]) || rest[2] != ' ' ||
        address > UINT64_MAX - MAX_FUNCTION_NBYTES)
        return;
    struct tr_raw_symbol raw = {
        .address = address,
        .section_end = address + MAX_FUNCTION_NBYTES,
        .name =
            g_string_chunk_insert_len(symbols->names, rest + 3, (gssize)strcspn(rest + 3, "\t\n")),
        .kind = TR_SYMBOL_FUNCTION,
        .binding = g_ascii_isupper(rest[1]) ? STB_GLOBAL : STB_LOCAL,
        .type = STT_FUNC,
    };
    g_array_append_val(found, raw);
}

const struct tb_binary *tb_kallsyms_parse(const char *text)
{
    struct tb_binary *kernel = tb_binary_read(-1, "[kernel]", "");
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(struct tr_raw_symbol));
    for (const char *line = text, *end; (end = strchr(line, '\n')); line = end + 1)
        add_line(&kernel->symbols, found, line);
    tr_raw_symbols_finish(found, &kernel->symbols);
    return kernel;
}
