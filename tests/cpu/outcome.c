/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "outcome.h"

#include <glib.h>
#include <signal.h>

#include "random.h"
#include "show.h"

/* Comparing these with memcmp first is what makes a trial quick in the guest. */
#define BLOCK_NBYTES 512

static void ignore_bits(uint64_t *after, uint64_t before, uint64_t bits)
{
    *after = (*after & ~bits) | (before & bits);
}

static void ignore_data(const struct trial *trial, uint64_t address, unsigned nbytes)
{
    unsigned offset;
    nbytes = data_overlap(address, nbytes, &offset);
    memcpy(DATA + offset, trial->data_before + offset, nbytes);
}

/* The x87's last opcode and pointers, and MXCSR_MASK, differ between processors. */
static void ignore_pointers(const struct trial *trial)
{
    uint64_t image = trial->addresses[0];
    if (trial->probe->traits & STORES_IMAGE) {
        ignore_data(trial, image + 6, 18);
        ignore_data(trial, image + 28, 4);
    }
    if (trial->probe->traits & STORES_ENVIRONMENT) {
        unsigned nbytes = trial->probe->addresses[0].nbytes;
        unsigned word_nbytes = nbytes == 14 || nbytes == 94 ? 2 : 4;
        ignore_data(trial, image + 3 * word_nbytes, 4 * word_nbytes);
    }
}

/* Of an approximation only the sign counts, and that it is a new, finite number. */
static void blur_vector(struct trial *trial)
{
    const struct input *result = &trial->probe->inputs[0];
    unsigned nbytes = result->type == FLOAT16 ? 2 : 4;
    uint32_t infinity = nbytes == 2 ? 0x7c00 : 0x7f800000, sign = 1U << (8 * nbytes - 1);
    char *after = (char *)trial->after.vectors[result->number];
    for (unsigned at = 0; at < sizeof *trial->after.vectors; at += nbytes) {
        uint32_t lane = 0;
        memcpy(&lane, after + at, nbytes);
        if ((lane & ~sign) && (lane & infinity) != infinity)
            lane = (lane & sign) | 1;
        memcpy(after + at, &lane, nbytes);
    }
}

static void blur_nans(struct trial *trial)
{
    const struct input *result = &trial->probe->inputs[0];
    unsigned nbytes = result->type == FLOAT32 ? 4 : 8;
    uint64_t infinity = nbytes == 4 ? 0x7f800000 : UINT64_C(0x7ff) << 52;
    char *after = (char *)trial->after.vectors[result->number];
    for (unsigned at = 0; at < (nbytes == 4 ? 32 : 16); at += nbytes) {
        uint64_t lane = 0;
        memcpy(&lane, after + at, nbytes);
        if ((lane & low_bits(8 * nbytes - 1)) > infinity)
            memset(after + at, 0xff, nbytes);
    }
}

static void blur_x87(struct state *after)
{
    for (unsigned i = 0; i < 2; i++)
        if ((after->x87[i][1] & 0x7fff) != 0x7fff || !(after->x87[i][0] << 1)) {
            after->x87[i][0] = 0;
            after->x87[i][1] &= 0x8000;
        }
}

static void ignore_open_results(struct trial *trial)
{
    const struct probe *probe = trial->probe;
    const struct state *before = &trial->before;
    struct state *after = &trial->after;
    if ((probe->traits & STOPS_MIDWAY) && after->rip == before->rip) {
        uint64_t signal = after->signal == SIGBUS ? SIGSEGV : after->signal;
        *after = *before;
        after->signal = signal;
        ignore_data(trial, DATA_START, DATA_NBYTES);
    }
    /* Of two absent pages, either may be named. */
    bool is_beside_data = after->fault_page == DATA_START - PAGE_NBYTES ||
                          after->fault_page == DATA_START + DATA_NBYTES;
    if (!is_beside_data || probe->naddresses > 1)
        after->fault_page = 0;
    ignore_bits(&after->flags, before->flags, probe->ignored_flags);
    ignore_bits(&after->x87_status, before->x87_status, probe->ignored_x87_status);
    ignore_bits(&after->mxcsr, before->mxcsr, probe->ignored_mxcsr);
    for (unsigned i = 0; probe->mode_nbits == 32 && i < 16; i++)
        ignore_bits(&after->gpr[i], before->gpr[i], i < 8 ? ~low_bits(32) : UINT64_MAX);
    /* When underflow traps, Intel's VCVTPS2PH judges the denormal inexact, and AMD's the result
     * with an unbounded exponent. The manual does not say which the other FP16 instructions do. */
    unsigned unmasked = after->mxcsr & ~after->mxcsr >> MXCSR_MASKS_SHIFT;
    if ((probe->traits & ROUNDS_TO_FP16) && after->trap == TRAP_SIMD && (unmasked & FLAG_UNDERFLOW))
        ignore_bits(&after->mxcsr, before->mxcsr, FLAG_INEXACT);
    if (probe->traits & MIXES_NANS)
        blur_nans(trial);
    ignore_pointers(trial);
    if (probe->traits & PUSHES_SELECTOR)
        ignore_data(trial, trial->addresses[0] - 2, 2);
    if ((probe->traits & APPROXIMATES) && (probe->traits & USES_X87))
        blur_x87(after);
    else if (probe->traits & APPROXIMATES)
        blur_vector(trial);
}

static uint64_t hash_changes(uint64_t hash, const uint8_t *before, const uint8_t *after,
                             size_t nbytes)
{
    if (memcmp(before, after, nbytes) == 0)
        return hash;
    for (size_t block = 0; block < nbytes; block += BLOCK_NBYTES) {
        size_t end = MIN(block + BLOCK_NBYTES, nbytes);
        if (memcmp(before + block, after + block, end - block) == 0)
            continue;
        for (size_t at = block; at < end; at += 8) {
            uint64_t old, new;
            memcpy(&old, before + at, 8);
            memcpy(&new, after + at, 8);
            if (old != new)
                hash = hash_add(hash_add(hash, at), new);
        }
    }
    return hash;
}

uint64_t outcome_take(struct trial *trial, FILE *text)
{
    ignore_open_results(trial);
    if (text)
        show_trial(trial, text);
    /* A store by a probe with no address would show in the next that has one. */
    size_t data_nbytes = trial->probe->naddresses ? DATA_NBYTES : 0;
    uint64_t data_hash = hash_changes(0, trial->data_before, DATA, data_nbytes);
    if (data_hash)
        ignore_data(trial, DATA_START, DATA_NBYTES);
    return hash_changes(data_hash, (const uint8_t *)&trial->before, (const uint8_t *)&trial->after,
                        sizeof trial->after);
}
