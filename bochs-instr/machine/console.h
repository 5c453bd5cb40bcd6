/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The guest kernel's messages, which it writes to a serial port that is not there. */
#ifndef BOCHS_INSTR_MACHINE_CONSOLE_H
#define BOCHS_INSTR_MACHINE_CONSOLE_H

#define TB_CONSOLE_PORT 0x3f8

/* Copies each line to standard error. Returns the line that announces a panic, and else NULL. */
const char *tb_console_put(char byte);

#endif
