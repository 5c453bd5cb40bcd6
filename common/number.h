/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Numbers as people type them. Each returns false unless all of `text` is one that fits. */
#ifndef COMMON_NUMBER_H
#define COMMON_NUMBER_H

#include <stdbool.h>
#include <stdint.h>

/* 1000000, 1_000_000, 1,000,000, 1e6, 1M, 0.001G or 0xf4240. The value must be whole. */
bool tr_parse_count(const char *text, uint64_t *count);
/* 2G, 2GiB, 2gb, 1.5G or 2147483648. Every unit is a power of 1024. */
bool tr_parse_size(const char *text, uint64_t *nbytes);
/* Hexadecimal, with or without 0x. */
bool tr_parse_address(const char *text, uint64_t *address);

#endif
