/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "scanner.h"

/* A batch ends with the record that fills it. Each record counts for a little, even if empty. */
#define BATCH_NBYTES (1U << 17)
#define RECORD_NBYTES 128

struct batch {
    struct tr_array *records; /* struct tr_scanned */
    bool is_last;
    struct tr_error error; /* what follows the last, unless that is END */
};

struct tr_scanner {
    struct batch current;
    uint32_t ntaken;
    struct tr_task *thread; /* or NULL. While it runs, the rest is its own. */
    struct batch next;
    struct tr_records *records;
    bool skims, is_in_chunk;
};

static struct batch new_batch(void)
{
    return (struct batch){ .records = TR_ARRAY_NEW(struct tr_scanned) };
}

static void clear_batch(struct batch *batch)
{
    for (uint32_t i = 0; i < batch->records->len; i++)
        tr_bytes_free(TR_ARRAY_AT(batch->records, struct tr_scanned, i).payload);
    tr_array_free(batch->records);
}

struct tr_scanner *tr_scanner_new(struct tr_records *records, bool skims)
{
    struct tr_scanner scanner = { new_batch(), .next = new_batch(), records, skims };
    return tr_duplicate(&scanner, sizeof scanner);
}

void tr_scanner_free(struct tr_scanner *scanner)
{
    if (scanner->thread)
        tr_task_join(scanner->thread);
    clear_batch(&scanner->current);
    clear_batch(&scanner->next);
    tr_free(scanner);
}

static bool scan(struct tr_scanner *scanner, struct tr_scanned *record, struct tr_error *err)
{
    const unsigned bulk =
        TR_ROLE(TR_MEMBER_PATHS) | TR_ROLE(TR_MEMBER_SIDE) | TR_ROLE(TR_MEMBER_SEQUENCE);
    struct tr_records *records = scanner->records;
    enum tr_member_role role;
    *record = (struct tr_scanned){ .type = TR_RECORD_SEQUENCE };
    while (scanner->is_in_chunk && tr_records_skip_member(records, bulk, !scanner->skims, &role))
        if (role == TR_MEMBER_SEQUENCE)
            return true;
    if (!tr_records_next(records, err))
        return false;
    *record = (struct tr_scanned){ records->type, records->offset, .payload = records->payload };
    records->payload = tr_bytes_new();
    return true;
}

static void fill_next(void *data)
{
    struct tr_scanner *scanner = data;
    struct batch *batch = &scanner->next;
    struct tr_scanned record;
    for (size_t nbytes = 0; nbytes < BATCH_NBYTES && !batch->is_last;) {
        if ((batch->is_last = !scan(scanner, &record, &batch->error)))
            break;
        if (record.type == TR_RECORD_SEQUENCE)
            record.can_seek = tr_records_tell(scanner->records, &record.end);
        if (record.type == TR_RECORD_SUMS || record.type == TR_RECORD_SEQUENCE)
            scanner->is_in_chunk = record.type == TR_RECORD_SUMS;
        TR_ARRAY_PUSH(batch->records, record);
        batch->is_last = record.type == TR_RECORD_END;
        nbytes += RECORD_NBYTES + (record.payload ? record.payload->len : 0);
    }
}

static void take_next(struct tr_scanner *scanner)
{
    if (scanner->thread)
        tr_task_join(TR_STEAL(&scanner->thread));
    else
        fill_next(scanner);
    clear_batch(&scanner->current);
    scanner->current = scanner->next;
    scanner->next = new_batch();
    scanner->ntaken = 0;
    if (!scanner->current.is_last)
        scanner->thread = tr_task_start(fill_next, scanner);
}

const struct tr_scanned *tr_scanner_next(struct tr_scanner *scanner, struct tr_error *err)
{
    const struct batch *batch = &scanner->current;
    if (scanner->ntaken == batch->records->len && !batch->is_last)
        take_next(scanner);
    if (scanner->ntaken < batch->records->len)
        return &TR_ARRAY_AT(batch->records, struct tr_scanned, scanner->ntaken++);
    *err = batch->error;
    return NULL;
}
