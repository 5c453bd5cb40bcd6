/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Usage: run processor|manual hashes|text PROBES
 * Writes a uint64_t for each probe, which is 0 if it cannot be run; or a line for each trial. */
#include <glib.h>
#include <stdlib.h>

#include "extensions.h"
#include "inputs.h"
#include "outcome.h"
#include "processor.h"
#include "random.h"
#include "tests/cpu/manual/manual.h"

static FILE *probes;
static bool by_manual, as_text;
static uint64_t features;

static void put_hash(uint64_t hash)
{
    if (!as_text)
        fwrite(&hash, sizeof hash, 1, stdout);
}

static bool read_runnable(struct probe *probe)
{
    while (fread(probe, sizeof *probe, 1, probes) == 1) {
        if (by_manual ? manual_knows(probe) : !(probe->features & ~features))
            return true;
        put_hash(0);
    }
    return false;
}

/* Takes the outcome of the last trial, if any, and sets up the next. */
static bool advance(struct trial *trial)
{
    /* Two, as setting up a trial clears up after the last probe. */
    static struct probe pair[2];
    static unsigned number;
    static uint64_t hash;
    const struct probe *probe = trial->probe;
    if (probe)
        hash = hash_add(hash, outcome_take(trial, as_text ? stdout : NULL));
    if (!probe || ++number == probe->ntrials) {
        if (probe)
            put_hash(hash | 1);
        struct probe *other = &pair[probe == pair];
        if (!read_runnable(other))
            return false;
        probe = other;
        hash = number = 0;
    }
    inputs_choose(trial, probe, number);
    return true;
}

int main(int argc, char **argv)
{
    static struct trial trial;
    static char in_buffer[1 << 17], out_buffer[1 << 16];
    probes = argc == 4 ? fopen(argv[3], "r") : NULL;
    if (!probes) {
        fputs("usage: run processor|manual hashes|text PROBES\n", stderr);
        return 2;
    }
    setvbuf(probes, in_buffer, _IOFBF, sizeof in_buffer);
    setvbuf(stdout, out_buffer, _IOFBF, sizeof out_buffer);
    by_manual = g_str_equal(argv[1], "manual");
    as_text = g_str_equal(argv[2], "text");
    features = features_present();
    inputs_prepare(&trial);
    if (by_manual)
        while (advance(&trial))
            manual_run(&trial);
    else
        processor_run(&trial, advance);
    return ferror(probes) || fclose(stdout) != 0;
}
