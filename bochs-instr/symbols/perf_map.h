/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Names generated code from the text of perf maps: lines of START SIZE NAME, in hexadecimal. */
#ifndef BOCHS_INSTR_SYMBOLS_PERF_MAP_H
#define BOCHS_INSTR_SYMBOLS_PERF_MAP_H

#include "libtrace/write/writer.h"

struct tb_perf_map;

/* Borrows `writer`, which has all its instructions. Only lines that cover one become symbols. */
struct tb_perf_map *tb_perf_map_new(struct tr_writer *writer);
/* More of the map of process `pid`, cut anywhere. Lines that make no sense are passed over. */
void tb_perf_map_add(struct tb_perf_map *map, uint32_t pid, const char *text, size_t nbytes);
/* Takes a last line that has no newline, and frees the map. */
void tb_perf_map_finish(struct tb_perf_map *map);

#endif
