/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "end.h"

#include "columns.h"
#include "libtrace/include/digest.h"

enum end_column { HEAD, DIGESTS /* format 1 ends before this */, END_COLUMNS };

struct tr_bytes *tr_end_encode(const struct tr_end *end, const uint64_t *digests, uint32_t ndigests)
{
    struct tr_columns_out out = { 0 };
    tr_put_number(&out, HEAD, end->ending.complete);
    tr_put_number(&out, HEAD, end->ending.exit_status + 1);
    tr_put_number(&out, HEAD, end->ending.signal);
    tr_put_number(&out, HEAD, end->nchunks);
    tr_put_number(&out, HEAD, end->totals.logged);
    tr_put_number(&out, HEAD, end->totals.unlogged);
    tr_put_number(&out, HEAD, end->totals.rep_iterations);
    for (uint32_t i = 0; i < ndigests; i++)
        tr_put_number(&out, DIGESTS, digests[i]);
    return tr_columns_join(&out, END_COLUMNS);
}

const char *tr_end_decode(struct tr_end *end, struct tr_array *digests,
                          const struct tr_bytes *payload, uint32_t version, uint32_t nthreads)
{
    struct tr_columns_in in;
    tr_columns_split(&in, payload, version > 1 ? END_COLUMNS : DIGESTS);
    end->ending.complete = tr_get_number(&in, HEAD, 1);
    end->ending.exit_status = (int)tr_get_number(&in, HEAD, TR_MAX_EXIT_STATUS + 1) - 1;
    end->ending.signal = (int)tr_get_number(&in, HEAD, TR_MAX_EXIT_STATUS);
    end->nchunks = tr_get_number(&in, HEAD, UINT64_MAX);
    end->totals.logged = tr_get_number(&in, HEAD, UINT64_MAX);
    end->totals.unlogged = tr_get_number(&in, HEAD, UINT64_MAX);
    end->totals.rep_iterations = tr_get_number(&in, HEAD, UINT64_MAX);
    for (uint32_t left = tr_columns_more(&in, DIGESTS) ? nthreads : 0; left > 0; left--) {
        uint64_t digest = tr_get_number(&in, DIGESTS, TR_DIGEST_MODULUS - 1);
        TR_ARRAY_PUSH(digests, digest);
    }
    return tr_columns_done(&in) ? NULL : "malformed end record";
}
