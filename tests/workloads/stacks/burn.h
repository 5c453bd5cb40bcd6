/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* burn() executes exactly 1,000 instructions, whatever the compiler and its options. */
#ifndef BURN_H
#define BURN_H

#define KEEP __attribute__((noinline, used))

#ifdef __cplusplus
extern "C" void burn(void);
#else
void burn(void);
#endif

__asm__(".pushsection .text\n"
        ".type burn, @function\n"
        "burn: .rept 999\n"
        "nop\n"
        ".endr\n"
        "ret\n"
        ".size burn, . - burn\n"
        ".popsection");

#endif
