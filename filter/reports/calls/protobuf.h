/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The two wire types of Protocol Buffers that a pprof profile uses. Messages are GStrings. */
#ifndef FILTER_REPORTS_CALLS_PROTOBUF_H
#define FILTER_REPORTS_CALLS_PROTOBUF_H

#include <glib.h>
#include <stdint.h>

static inline void tf_proto_varint(GString *message, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        g_string_append_c(message, (char)(value | 0x80));
    g_string_append_c(message, (char)value);
}

static inline void tf_proto_number(GString *message, unsigned field, uint64_t value)
{
    tf_proto_varint(message, field << 3);
    tf_proto_varint(message, value);
}

/* A string, a nested message or packed numbers. */
static inline void tf_proto_bytes(GString *message, unsigned field, const GString *bytes)
{
    tf_proto_varint(message, field << 3 | 2);
    tf_proto_varint(message, bytes->len);
    g_string_append_len(message, bytes->str, (gssize)bytes->len);
}

#endif
