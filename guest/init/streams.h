/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The program's standard input, output and error: pipes between it and trrecord. */
#ifndef GUEST_INIT_STREAMS_H
#define GUEST_INIT_STREAMS_H

#include <stdbool.h>

/* Puts the program's ends on init's descriptors 0 to 2. A read of the input raises SIGIO. */
void init_streams_open(void);
/* Puts a terminal in place of each output pipe. */
void init_streams_use_terminals(void);
/* Passes on the last of the output, once the program is gone. */
void init_streams_drain(void);

/* Whether the input is a pipe that the program has not been seen to want. */
bool init_streams_input_is_held_back(void);
/* The program will have a file in place of the input pipe. */
void init_streams_drop_input(void);
/* From now on, gives the input pipe another block whenever it is empty. */
void init_streams_start_input(void);

#endif
