/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "cache.h"

#include <glib.h>

#include "common/number.h"

#define MAX_NLINES (1 << 24)
#define MAX_NWAYS 4096
#define MIN_LINE_NBYTES 8
#define MAX_LINE_NBYTES (1 << 30)

static bool is_power_of_two(uint64_t number)
{
    return number && !(number & (number - 1));
}

const char *tf_cache_config_parse(const char *text, struct tf_cache_config *config)
{
    g_auto(GStrv) words = g_strsplit(text, ",", 0);
    if (g_strv_length(words) != 3 || !tr_parse_size(g_strstrip(words[0]), &config->nbytes) ||
        !tr_parse_count(g_strstrip(words[1]), &config->nways) ||
        !tr_parse_size(g_strstrip(words[2]), &config->line_nbytes))
        return "expected SIZE,ASSOC,LINE, such as 32K,8,64";
    if (!is_power_of_two(config->line_nbytes) || config->line_nbytes < MIN_LINE_NBYTES ||
        config->line_nbytes > MAX_LINE_NBYTES)
        return "the line size must be a power of two from 8 to 1G";
    if (!config->nways || config->nways > MAX_NWAYS)
        return "the associativity must be from 1 to 4096";
    uint64_t set_nbytes = config->nways * config->line_nbytes;
    if (config->nbytes % set_nbytes || !is_power_of_two(config->nbytes / set_nbytes))
        return "the number of sets, SIZE / (ASSOC * LINE), must be a power of two";
    return config->nbytes / config->line_nbytes > MAX_NLINES ? "more than 16,777,216 lines" : NULL;
}

void tf_cache_init(struct tf_cache *cache, const struct tf_cache_config *config)
{
    uint64_t nlines = config->nbytes / config->line_nbytes;
    *cache = (struct tf_cache){ .tags = g_new0(uint64_t, nlines),
                                .set_mask = nlines / config->nways - 1,
                                .nways = config->nways,
                                .line_bits = g_bit_storage(config->line_nbytes) - 1 };
}

void tf_cache_clear(struct tf_cache *cache)
{
    g_free(cache->tags);
}

/* Puts the tag first, and moves the others back as far as its old way. */
static bool set_misses(uint64_t *set, unsigned nways, uint64_t tag)
{
    uint64_t moving = tag;
    for (unsigned way = 0; way < nways; way++) {
        uint64_t displaced = set[way];
        set[way] = moving;
        if (displaced == tag)
            return false;
        moving = displaced;
    }
    return true;
}

bool tf_cache_misses(struct tf_cache *cache, uint32_t process, uint64_t vaddr, unsigned nbytes)
{
    bool misses = false;
    uint64_t line = vaddr >> cache->line_bits;
    for (uint64_t left = tf_lines_spanned(vaddr, nbytes, cache->line_bits); left; left--, line++)
        misses |= set_misses(&cache->tags[(line & cache->set_mask) * cache->nways], cache->nways,
                             tf_line_tag(process, line));
    return misses;
}
