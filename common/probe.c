/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "probe.h"

#include <string.h>

#include "number.h"
#include "source_line.h"

enum { AX, CX, DX, BX, SP, BP, SI, DI, R8, NOLD_REGISTERS = R8 };

/* By source, and then for 8, 4, 2 and 1 bytes. */
static const char *const names[TR_SOURCES][4] = {
#define NUMBERED(n)                                                                                \
    {                                                                                              \
        "r" #n, "r" #n "d", "r" #n "w", "r" #n "b"                                                 \
    }
    /* clang-format off */
    { "rax", "eax", "ax", "al" }, { "rcx", "ecx", "cx", "cl" }, { "rdx", "edx", "dx", "dl" },
    { "rbx", "ebx", "bx", "bl" }, { "rsp", "esp" }, { "rbp", "ebp", "bp", "bpl" },
    { "rsi", "esi", "si", "sil" }, { "rdi", "edi", "di", "dil" },
    NUMBERED(8), NUMBERED(9), NUMBERED(10), NUMBERED(11),
    NUMBERED(12), NUMBERED(13), NUMBERED(14), NUMBERED(15),
    { "rip", "eip" }, { "rflags", "eflags" },
    { "arg1" }, { "arg2" }, { "arg3" }, { "arg4" }, { "arg5" }, { "arg6" },
    /* clang-format on */
};

static bool add_register(GArray *registers, const char *name, unsigned only_bits)
{
    for (unsigned source = 0; source < TR_SOURCES; source++) {
        for (unsigned width = 0; width < G_N_ELEMENTS(*names) && names[source][width]; width++) {
            if (g_ascii_strcasecmp(name, names[source][width]) != 0)
                continue;
            bool is_new = source >= NOLD_REGISTERS && source < TR_SOURCE_IP;
            struct tr_register found = { .source = source,
                                         .nbytes = 8 >> width,
                                         .is_signed = source != SP && source != TR_SOURCE_IP,
                                         .only_bits = is_new ? 64 : only_bits };
            g_strlcpy(found.name, names[source][width], sizeof found.name);
            g_array_append_val(registers, found);
            return true;
        }
    }
    return false;
}

static bool add_registers(GArray *registers, const char *list, unsigned only_bits)
{
    g_auto(GStrv) words = g_strsplit(list, ",", 0);
    for (char **word = words; *word; word++) {
        const char *name = g_strstrip(*word);
        if (!add_register(registers, name + (*name == '%' || *name == '$'), only_bits))
            return false;
    }
    return *words;
}

/* NULL if there is none. The last sign may be that of "operator==" or "operator=(int)". */
static const char *find_list(const char *text)
{
    const char *sign = strrchr(text, '=');
    if (!sign)
        return NULL;
    const char *next = sign + 1 + strspn(sign + 1, " ");
    bool is_word = g_ascii_isalnum(*next) || *next == '%' || *next == '$';
    return is_word || !g_strstr_len(text, sign - text, "operator") ? sign + 1 : NULL;
}

static void add_default_registers(struct tr_probe *probe)
{
    add_registers(probe->registers, "rdi,rsi,rdx", 64);
    add_registers(probe->registers, "arg1,arg2,arg3", 32);
    add_registers(probe->go_registers, "rax,rbx,rcx", 64);
    probe->has_default_registers = true;
}

static void add_go_registers(struct tr_probe *probe)
{
    static const uint8_t arguments[] = { AX, BX, CX, DI, SI, R8 };
    for (guint i = 0; i < probe->registers->len; i++) {
        struct tr_register reg = g_array_index(probe->registers, struct tr_register, i);
        if (reg.source >= TR_SOURCE_ARGUMENT)
            reg.source = arguments[reg.source - TR_SOURCE_ARGUMENT];
        g_array_append_val(probe->go_registers, reg);
    }
}

/* gdb puts a star before one. */
static bool parse_address(const char *place, uint64_t *address)
{
    const char *digits = place + g_str_has_prefix(place, "*0x");
    return g_ascii_isdigit(*digits) && tr_parse_address(digits, address);
}

/* As a compiler's message has it. */
static bool has_column(const char *file)
{
    uint32_t line;
    g_autofree char *shorter = tr_source_line_parse(file, &line);
    return shorter;
}

static const char *parse(struct tr_probe *probe, const char *text)
{
    const char *list = find_list(text);
    probe->place = g_strstrip(list ? g_strndup(text, list - 1 - text) : g_strdup(text));
    if (!*probe->place)
        return "expected a function, label, FILE:LINE or address";
    if ((probe->file = tr_source_line_parse(probe->place, &probe->line)))
        probe->kind = TR_PLACE_LINE;
    else if (parse_address(probe->place, &probe->address))
        probe->kind = TR_PLACE_ADDRESS;
    if (probe->file && has_column(probe->file))
        return "expected FILE:LINE, with no column";
    if (!list)
        add_default_registers(probe);
    else if (add_registers(probe->registers, list, 0))
        add_go_registers(probe);
    else
        return "after the =, expected a list of general registers, such as rax,edi,r8b, or of rip, "
               "rflags and arg1 to arg6";
    return NULL;
}

struct tr_probe *tr_probe_parse(const char *text, const char **problem)
{
    struct tr_probe *probe = g_new0(struct tr_probe, 1);
    probe->registers = g_array_new(FALSE, FALSE, sizeof(struct tr_register));
    probe->go_registers = g_array_new(FALSE, FALSE, sizeof(struct tr_register));
    if ((*problem = parse(probe, text)))
        g_clear_pointer(&probe, tr_probe_free);
    return probe;
}

void tr_probe_free(struct tr_probe *probe)
{
    if (!probe)
        return;
    g_array_unref(probe->registers);
    g_array_unref(probe->go_registers);
    g_free(probe->file);
    g_free(probe->place);
    g_free(probe);
}
