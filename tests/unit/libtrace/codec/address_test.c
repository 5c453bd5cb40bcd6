/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The coding of addresses, and how their record is compressed. */
#include <string.h>
#include <unistd.h>

#include "libtrace/codec/address_coder.h"
#include "libtrace/write/sink.h"
#include "tests/unit/libtrace/expect.h"

#define COUNT 11
#define FAR 0x1122334455667788

static const uint16_t sites[COUNT] = { 0, 0, 0, 0, 0, 1, 0, 1, 0, 1, 2 };
static const uint64_t vaddrs[COUNT] = { 0x1000, 0x1008, 0x1010, 0x1018, 0x1018, 0x1019,
                                        0x1400, 0x1401, 0x1200, 0x1201, FAR };

/* Worked out from docs/trace-codecs.md. */
static const char coded[] = "\x00\x00"                 /* no descriptors or counts */
                            "\x02\xf7\x05"             /* all miss but accesses 3 and 9 */
                            "\x05\x12\x08\xa9\x28\x0f" /* selectors */
                            "\x10\x00\x20\x10\x02\xce\x07\xff\x03" /* distances */
                            "\x0e\xcb\xcc\xaa\x88\x66\x44\x22";

static const struct {
    size_t at;
    char bits;
} damage[] = {
    { 4, 0x08 },  /* the padding of the misses */
    { 10, 0x10 }, /* that of the selectors */
    { 6, 0x01 },  /* a longer distance */
    { 6, 0x02 },  /* a shorter one */
};

static GString *encode(const uint16_t *at, const uint64_t *addresses, size_t n, size_t part)
{
    struct tr_address_coder *coder = tr_address_coder_new();
    struct tr_bytes *payload = tr_bytes_append(tr_bytes_new(), "\0\0", TR_FIRST_ADDRESS_COLUMN);
    tr_address_start(coder);
    for (size_t i = 0; i < n; i += part)
        tr_address_encode(coder, at + i, addresses + i, MIN(part, n - i));
    tr_address_finish_encoding(coder, payload);
    tr_address_coder_free(coder);
    return string_from(payload);
}

static bool decode(const GString *payload, const uint16_t *at, struct tr_access *accesses, size_t n)
{
    struct tr_address_coder *coder = tr_address_coder_new();
    struct tr_columns_in in;
    tr_address_start(coder);
    tr_columns_split(&in, BYTES_OF(payload), TR_ACCESS_COLUMNS);
    tr_address_decode(coder, &in, at, accesses, n);
    bool is_whole = tr_columns_done(&in) && tr_address_finish_decoding(coder);
    tr_address_coder_free(coder);
    return is_whole;
}

TEST(addresses_are_coded_as_the_format_says)
{
    g_autoptr(GString) payload = encode(sites, vaddrs, COUNT, COUNT);
    assert_int_equal(payload->len, sizeof coded - 1);
    assert_memory_equal(payload->str, coded, sizeof coded - 1);
}

TEST(missing_bytes_spare_bytes_and_set_padding_are_refused)
{
    struct tr_access accesses[COUNT];
    g_autoptr(GString) payload = g_string_new_len(coded, sizeof coded - 1);
    assert_true(decode(payload, sites, accesses, COUNT));
    assert_false(decode(payload, sites, accesses, COUNT - 1));
    for (size_t i = 0; i < G_N_ELEMENTS(damage); i++) {
        payload->str[damage[i].at] ^= damage[i].bits;
        assert_false(decode(payload, sites, accesses, COUNT));
        payload->str[damage[i].at] ^= damage[i].bits;
    }
}

TEST(distances_of_every_width_come_back)
{
    enum { N = 5000 };
    static uint64_t addresses[N];
    static struct tr_access decoded[N];
    static uint16_t at[N];
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);
    for (size_t i = 1; i < N; i++) {
        uint64_t bits = (uint64_t)g_rand_int(rand) << 32 | g_rand_int(rand);
        addresses[i] = addresses[i - 1] + tr_unzigzag(bits >> i % 64);
        at[i] = g_rand_int_range(rand, 0, 3) * (TR_SITE_COUNT - 1) / 2;
    }
    g_autoptr(GString) payload = encode(at, addresses, N, N), parts = encode(at, addresses, N, 13);
    assert_true(g_string_equal(payload, parts));
    assert_true(decode(payload, at, decoded, N));
    for (size_t i = 0; i < N; i++)
        assert_int_equal(decoded[i].vaddr, addresses[i]);
}

/* Returns the size of a file of that one record, having checked that it inflates to it. */
static size_t written_nbytes(uint8_t type, const GString *payload)
{
    struct tr_sink sink;
    tr_sink_init(&sink, file_holding("", 0));
    tr_sink_record(&sink, type, BYTES_OF(payload));
    tr_sink_flush(&sink, TR_MEMBER_SIDE);
    assert_null(sink.error);
    size_t nbytes = lseek(sink.fd, 0, SEEK_CUR), start = TR_HEADER_NBYTES + TR_RECORD_HEAD_NBYTES;
    g_autoptr(GString) file = g_string_set_size(g_string_new(NULL), nbytes);
    assert_int_equal(pread(sink.fd, file->str, nbytes, 0), nbytes);
    g_autoptr(GString) plain = gunzipped(file);
    assert_int_equal(plain->len, start + payload->len + 4);
    assert_memory_equal(plain->str + start, payload->str, payload->len);
    close(sink.fd);
    tr_sink_clear(&sink);
    return nbytes;
}

TEST(only_the_noisy_stretches_of_accesses_are_stored)
{
    const size_t part = 1 << 18;
    g_autoptr(GRand) rand = g_rand_new_with_seed(2);
    g_autoptr(GString) payload = g_string_new(NULL);
    for (size_t i = 0; i < 5 * part; i++) /* 6 bits of noise a byte, in three parts of the five */
        g_string_append_c(payload, (char)(i / part % 2 ? 0 : g_rand_int_range(rand, 0, 64)));
    assert_in_range(written_nbytes(TR_RECORD_ACCESSES, payload), 2.9 * part, 3.1 * part);
    assert_in_range(written_nbytes(TR_RECORD_OPERANDS, payload), 2.25 * part, 2.6 * part);
    for (size_t i = 0; i < payload->len; i++)
        payload->str[i] = (char)g_rand_int(rand);
    assert_in_range(written_nbytes(TR_RECORD_ACCESSES, payload), 5 * part, 5.01 * part);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(addresses_are_coded_as_the_format_says),
        cmocka_unit_test(missing_bytes_spare_bytes_and_set_padding_are_refused),
        cmocka_unit_test(distances_of_every_width_come_back),
        cmocka_unit_test(only_the_noisy_stretches_of_accesses_are_stored),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
