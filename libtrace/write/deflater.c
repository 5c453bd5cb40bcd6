/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Deflate is slowest where it gains least, so samples decide. */
#include "deflater.h"

#include <zlib.h>

#define MEMORY_LEVEL 8

#define SECTION_NBYTES (1U << 17)
#define SECTION_OVERHEAD 64 /* more than the heads of its deflate blocks take */
#define NOISE_SAMPLE_NBYTES (1U << 11)
#define WORTHWHILE_PERCENT 30 /* of that sample, at most, is left */

#define SEQUENCE_SAMPLE_NBYTES (1U << 13)
#define MATCHING_PERCENT                                                                           \
    75                    /* of what Huffman codes alone leave of that sample, at most, is left    \
                           */
#define REGULAR_PERCENT 5 /* of the sample itself */

struct method {
    int level, strategy;
};

static const struct method unmatched = { 1, Z_HUFFMAN_ONLY }, quick = { 1, Z_DEFAULT_STRATEGY },
                           middling = { 3, Z_DEFAULT_STRATEGY },
                           thorough = { 6, Z_DEFAULT_STRATEGY };

/* Ends a deflate block, so that the level may change and `total_out` is up to date. */
static bool deflate_part(z_stream *z, size_t nbytes, int level)
{
    if (!nbytes)
        return true;
    if (deflateParams(z, level, Z_DEFAULT_STRATEGY) != Z_OK)
        return false;
    z->avail_in = nbytes;
    return deflate(z, Z_BLOCK) == Z_OK && !z->avail_in;
}

static bool deflate_if_worthwhile(z_stream *z, size_t nbytes, int level)
{
    size_t nsampled = MIN(nbytes, NOISE_SAMPLE_NBYTES), before = z->total_out;
    if (!deflate_part(z, nsampled, level))
        return false;
    bool shrinks = (z->total_out - before) * 100 <= nsampled * WORTHWHILE_PERCENT;
    return deflate_part(z, nbytes - nsampled, shrinks ? level : Z_NO_COMPRESSION);
}

static bool append_deflated(GByteArray *to, const char *bytes, size_t nbytes, size_t nnoisy,
                            struct method method)
{
    z_stream z = { .next_in = (Bytef *)bytes };
    if (deflateInit2(&z, method.level, Z_DEFLATED, -MAX_WBITS, MEMORY_LEVEL, method.strategy))
        return false;
    size_t start = to->len;
    z.avail_out = deflateBound(&z, nbytes) + (nnoisy / SECTION_NBYTES + 2) * SECTION_OVERHEAD;
    z.next_out = g_byte_array_set_size(to, start + z.avail_out)->data + start;
    bool done = !nnoisy || deflate_part(&z, nbytes - nnoisy, method.level);
    for (; nnoisy && done; nnoisy -= MIN(nnoisy, SECTION_NBYTES))
        done = deflate_if_worthwhile(&z, MIN(nnoisy, SECTION_NBYTES), method.level);
    z.avail_in = nbytes - z.total_in;
    done = done && deflate(&z, Z_FINISH) == Z_STREAM_END;
    g_byte_array_set_size(to, start + z.total_out);
    deflateEnd(&z);
    return done;
}

static size_t deflated_sample_nbytes(const struct tr_bytes *plain, struct method method)
{
    g_autoptr(GByteArray) scratch = g_byte_array_new();
    append_deflated(scratch, plain->str + (plain->len - SEQUENCE_SAMPLE_NBYTES) / 2,
                    SEQUENCE_SAMPLE_NBYTES, 0, method);
    return scratch->len;
}

/* Where branches follow the data, as in sorting, a search for repeats takes long and finds none. */
static struct method method_for_sequence(const struct tr_bytes *plain)
{
    if (plain->len < SEQUENCE_SAMPLE_NBYTES)
        return thorough;
    size_t matched = deflated_sample_nbytes(plain, quick);
    if (matched * 100 > deflated_sample_nbytes(plain, unmatched) * MATCHING_PERCENT)
        return unmatched;
    return matched * 100 > (size_t)SEQUENCE_SAMPLE_NBYTES * REGULAR_PERCENT ? middling : thorough;
}

bool tr_deflate_member(GByteArray *member, const struct tr_bytes *plain, enum tr_member_role role,
                       size_t nnoisy)
{
    struct method method = role == TR_MEMBER_SEQUENCE ? method_for_sequence(plain) : quick;
    return append_deflated(member, plain->str, plain->len, nnoisy, method);
}
