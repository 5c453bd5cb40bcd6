/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The digest's quick arithmetic against the plain arithmetic of docs/trace-format.md. */
#include "expect.h"
#include "libtrace/include/digest.h"

#define P 0x1fffffffffffffff
#define B 0x1b2c9e0f5a7d3c61
#define C 0x0d4f6a83b1c7e925

static uint64_t plainly(uint64_t digest, uint64_t factor, uint64_t term)
{
    return ((unsigned __int128)digest * factor + term) % P;
}

static uint64_t plain_term(const struct tr_insn *insn)
{
    uint8_t bytes[24] = { 0 };
    for (int i = 0; i < 8; i++)
        bytes[i] = (uint8_t)(insn->vaddr >> 8 * i);
    for (int i = 0; i < insn->nbytes; i++)
        bytes[8 + i] = insn->bytes[i];
    uint64_t term = insn->nbytes;
    for (int start = 0; start < 24; start += 6) {
        uint64_t number = 0;
        for (int i = 5; i >= 0; i--)
            number = 256 * number + bytes[start + i];
        term = plainly(term, C, number);
    }
    return term;
}

TEST(extremes_do_not_overflow)
{
    static const uint64_t small[] = { 0, 1, 2, B, C, P - 1, P };
    static const uint64_t digests[] = { 0, 1, P - 1, P, P + 1, 2 * P + 1 };
    for (size_t d = 0; d < G_N_ELEMENTS(digests); d++) {
        for (size_t f = 0; f < G_N_ELEMENTS(small); f++) {
            for (size_t t = 0; t < G_N_ELEMENTS(small); t++) {
                uint64_t digest = tr_digest_extend(digests[d], small[f], small[t]);
                assert_true(digest < UINT64_C(1) << 62);
                assert_int_equal(tr_digest_reduce(digest), plainly(digests[d], small[f], small[t]));
            }
        }
    }
}

TEST(stretches_of_any_length_compose_to_the_same_digest)
{
    struct sample sample;
    sample_init(&sample, 1, 400, 0, 1);
    uint32_t ninsns = sample.tables.insns->len;
    uint64_t wanted = 0;
    for (uint32_t i = 0; i < ninsns; i++)
        wanted = plainly(wanted, B, plain_term(tr_insn_at(&sample.tables, i)));
    for (uint32_t length = 1; length <= TR_BLOCK_MAX_LENGTH; length++) {
        uint64_t digest = 0;
        for (uint32_t first = 0; first < ninsns; first += length) {
            uint64_t stretch = 0, power = 1;
            for (uint32_t i = first; i < MIN(first + length, ninsns); i++) {
                const struct tr_insn *insn = tr_insn_at(&sample.tables, i);
                uint64_t term = tr_digest_of_insn(insn->vaddr, insn->bytes, insn->nbytes);
                stretch = tr_digest_extend(stretch, TR_DIGEST_BASE, term);
                power = tr_digest_extend(power, TR_DIGEST_BASE, 0);
            }
            digest = tr_digest_extend(digest, tr_digest_reduce(power), tr_digest_reduce(stretch));
        }
        assert_int_equal(tr_digest_reduce(digest), wanted);
    }
    assert_int_equal(tr_digest_add_thread(tr_digest_add_thread(0, wanted), 5),
                     plainly(wanted, C, 5));
    sample_clear(&sample);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(extremes_do_not_overflow),
        cmocka_unit_test(stretches_of_any_length_compose_to_the_same_digest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
