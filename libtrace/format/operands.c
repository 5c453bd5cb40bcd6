/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "operands.h"

#include <string.h>

enum { NUMBER, TEXT_STATUS, TEXT };

const char *tr_operand_put(struct tr_columns_out *out, enum tr_mark_type type,
                           const struct tr_mark_operand *operand)
{
    if (!tr_mark_has_operand(type))
        return "an operand is given to a mark that takes none";
    if (type != TR_MARK_EVENT) {
        tr_put_delta(out, NUMBER, operand->number);
        return NULL;
    }
    if ((unsigned)operand->text_status >= TR_TEXT_STATUSES || !operand->text ||
        strlen(operand->text) > TR_MARK_MAX_TEXT_NBYTES)
        return "an event has an impossible text";
    tr_put_number(out, TEXT_STATUS, operand->text_status);
    tr_put_string(out, TEXT, operand->text);
    return NULL;
}

struct tr_mark_operand tr_operand_get(struct tr_columns_in *in, enum tr_mark_type type)
{
    if (type != TR_MARK_EVENT)
        return (struct tr_mark_operand){ .number = tr_get_delta(in, NUMBER, UINT64_MAX) };
    struct tr_mark_operand operand = { .text_status =
                                           tr_get_number(in, TEXT_STATUS, TR_TEXT_STATUSES - 1),
                                       .text = tr_get_string(in, TEXT) };
    in->malformed |= strlen(operand.text) > TR_MARK_MAX_TEXT_NBYTES;
    return operand;
}
