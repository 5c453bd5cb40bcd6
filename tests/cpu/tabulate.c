/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Usage: tabulate PROBES HASHES
 *        tabulate PROBES HASHES OTHER_HASHES
 * The first prints "MNEMONIC/FEATURES TRIALS PROBES OUTCOMES", the last two as hashes, for each
 * such group that was run. The second writes, for each group, the first few probes that both ran with different outcomes. */
#include <glib.h>
#include <inttypes.h>
#include <stdio.h>

#include "extensions.h"
#include "probe.h"
#include "random.h"

#define MAX_EXAMPLES 8

struct group {
    uint64_t features;
    unsigned mnemonic;
    uint64_t ntrials, probes_hash, hash;
    unsigned nexamples;
};

static guint hash_group(gconstpointer key)
{
    const struct group *group = key;
    return hash_add(group->features, group->mnemonic);
}

static gboolean is_same_group(gconstpointer a, gconstpointer b)
{
    const struct group *one = a, *other = b;
    return one->features == other->features && one->mnemonic == other->mnemonic;
}

static struct group *group_of(GHashTable *groups, const struct probe *probe)
{
    struct group key = { .features = probe->features, .mnemonic = probe->mnemonic };
    struct group *group = g_hash_table_lookup(groups, &key);
    if (!group)
        g_hash_table_add(groups, group = g_memdup2(&key, sizeof key));
    return group;
}

static void print_group(gpointer key, G_GNUC_UNUSED gpointer value, G_GNUC_UNUSED gpointer data)
{
    const struct group *group = key;
    g_autofree char *features = features_text(group->features);
    printf("%s/%s %" PRIu64 " %06" PRIx64 " %012" PRIx64 "\n", ZydisMnemonicGetString(group->mnemonic), features,
           group->ntrials, group->probes_hash >> 40, group->hash >> 16);
}

static uint64_t next_hash(FILE *hashes)
{
    uint64_t hash;
    if (fread(&hash, sizeof hash, 1, hashes) != 1)
        g_error("a run ended before its last probe");
    return hash;
}

int main(int argc, char **argv)
{
    FILE *files[3] = { 0 };
    for (int i = 1; i < MIN(argc, 4); i++)
        files[i - 1] = fopen(argv[i], "r");
    if (!files[0] || !files[1] || (argc > 3 && !files[2])) {
        fputs("usage: tabulate PROBES HASHES [OTHER_HASHES]\n", stderr);
        return 2;
    }
    g_autoptr(GHashTable) groups = g_hash_table_new_full(hash_group, is_same_group, g_free, NULL);
    for (struct probe probe; fread(&probe, sizeof probe, 1, files[0]) == 1;) {
        uint64_t hash = next_hash(files[1]), other = files[2] ? next_hash(files[2]) : hash;
        if (!hash || !other)
            continue;
        struct group *group = group_of(groups, &probe);
        group->hash = hash_add(group->hash, hash);
        group->probes_hash = hash_add(group->probes_hash, probe.seed);
        group->ntrials += probe.ntrials;
        if (hash != other && group->nexamples++ < MAX_EXAMPLES)
            fwrite(&probe, sizeof probe, 1, stdout);
    }
    if (!files[2])
        g_hash_table_foreach(groups, print_group, NULL);
    return fclose(stdout) != 0;
}
