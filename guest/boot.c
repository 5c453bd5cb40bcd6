/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The boot sector: it has the module load Linux, then enters it by the 16-bit boot protocol. */
#include "guest/protocol/hypercall.h"

/* Never called. Only in a function can assembly be given the hypercall's constants. */
__attribute__((used)) static void define_boot_sector(void)
{
    __asm__(".pushsection .boot, \"ax\"\n"
            ".code16\n"
            "    cli\n"
            "    mov %[port], %%dx\n"
            "    mov %[op], %%al\n"
            "    out %%al, %%dx\n"
            "    mov %[segment], %%ax\n"
            "    mov %%ax, %%ds\n"
            "    mov %%ax, %%es\n"
            "    mov %%ax, %%fs\n"
            "    mov %%ax, %%gs\n"
            "    mov %%ax, %%ss\n"
            "    mov %[stack], %%sp\n"
            "    ljmp %[entry], $0\n"
            ".org 510\n"
            ".word 0xaa55\n"
            ".code64\n"
            ".popsection"
            :
            : [port] "i"(TR_HYPERCALL_PORT), [op] "i"(TR_OP_BOOT), [segment] "i"(TR_BOOT_SEGMENT),
              [stack] "i"(TR_BOOT_STACK), [entry] "i"(TR_BOOT_SEGMENT + 0x20));
}
