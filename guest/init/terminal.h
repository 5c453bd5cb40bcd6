/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Pseudo-terminals for the program's output, which pass each write on before the next. */
#ifndef GUEST_INIT_TERMINAL_H
#define GUEST_INIT_TERMINAL_H

/* Opens the master end in fds[0] and the program's in fds[1]. */
void init_terminal_open(int fds[2]);
/* Call once, if there are any. */
void init_terminal_hurry(void);

#endif
