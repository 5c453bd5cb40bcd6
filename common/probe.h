/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The argument of --probe: PLACE[=REG,...]. */
#ifndef COMMON_PROBE_H
#define COMMON_PROBE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* The general registers come first, by their numbers in an instruction. */
enum tr_register_source {
    TR_SOURCE_IP = 16,
    TR_SOURCE_FLAGS,
    TR_SOURCE_ARGUMENT, /* a starting function's first: a register, or a word of the stack */
    TR_SOURCES = TR_SOURCE_ARGUMENT + 6
};

struct tr_register {
    char name[8];
    uint8_t source; /* enum tr_register_source */
    uint8_t nbytes; /* its low ones, of which 32-bit code has only four */
    bool is_signed;
    uint8_t only_bits; /* 0, or the only mode of code in which it is logged */
};

struct tr_probe {
    char *place; /* as typed */
    enum { TR_PLACE_NAME, TR_PLACE_ADDRESS, TR_PLACE_LINE } kind;
    char *file;
    uint32_t line;
    uint64_t address;
    GArray *registers;    /* struct tr_register */
    GArray *go_registers; /* in their place, in 64-bit Go */
    bool has_default_registers;
};

/* On failure returns NULL, and sets `problem` to a static message. */
struct tr_probe *tr_probe_parse(const char *text, const char **problem);
void tr_probe_free(struct tr_probe *probe);

#endif
