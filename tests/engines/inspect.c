/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Usage: inspect pick FIRST COUNT | list | lessen  <PROGRAMS
 * Copies some programs; disassembles each; or writes variants that each lack some instructions,
 * those that lack the most first. */
#include <glib.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <Zydis/Zydis.h>

#include "program.h"

static void list(const struct program *p)
{
    ZydisMachineMode mode =
        p->mode_nbits == 64 ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LONG_COMPAT_32;
    printf("%u-bit code, with", p->mode_nbits);
    for (unsigned gpr = 0; gpr < 16; gpr++)
        if (p->pointers[gpr])
            printf(" %s=%" PRIx64, ZydisRegisterGetString(ZYDIS_REGISTER_RAX + gpr),
                   p->pointers[gpr]);
    putchar('\n');
    for (unsigned at = 0, length; at < p->nbytes; at += length) {
        ZydisDisassembledInstruction insn;
        uint64_t vaddr = LOW_ARENA + p->start + at;
        bool is_valid =
            ZYAN_SUCCESS(ZydisDisassembleIntel(mode, vaddr, p->code + at, p->nbytes - at, &insn));
        length = is_valid ? insn.info.length : MAX(p->lengths[at], 1);
        if (p->code[at] == NOP)
            continue;
        printf("%10" PRIx64 "  %-56s ", vaddr, is_valid ? insn.text : "(invalid)");
        for (unsigned i = 0; i < length; i++)
            printf("%02x", p->code[at + i]);
        putchar('\n');
    }
}

static void lessen(const struct program *p)
{
    unsigned starts[MAX_CODE_NBYTES + 1], count = 0;
    for (unsigned at = 0; at < p->nbytes; at++)
        if (p->lengths[at] && p->code[at] != NOP)
            starts[count++] = at;
    starts[count] = p->nbytes;
    for (unsigned width = count / 2; width; width /= 2) {
        for (unsigned first = 0; first < count; first += width) {
            struct program less = *p;
            unsigned from = starts[first], to = starts[MIN(first + width, count)];
            memset(less.code + from, NOP, to - from);
            memset(less.lengths + from, 1, to - from);
            fwrite(&less, sizeof less, 1, stdout);
        }
    }
}

int main(int argc, char **argv)
{
    bool picks = argc == 4 && g_str_equal(argv[1], "pick");
    if (!picks &&
        (argc != 2 || !(g_str_equal(argv[1], "list") || g_str_equal(argv[1], "lessen")))) {
        fputs("usage: inspect pick FIRST COUNT | list | lessen  <PROGRAMS\n", stderr);
        return 2;
    }
    struct program program;
    for (unsigned long n = 0; fread(&program, sizeof program, 1, stdin) == 1; n++) {
        if (!picks)
            (g_str_equal(argv[1], "list") ? list : lessen)(&program);
        else if (n - strtoul(argv[2], NULL, 0) < strtoul(argv[3], NULL, 0))
            fwrite(&program, sizeof program, 1, stdout);
    }
    return ferror(stdout) || fclose(stdout) != 0;
}
