/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "code_map.h"

#include <string.h>

#include "common/range.h"
#include "filter/base/ranking.h"
#include "filter/names/traits.h"

uint64_t *tf_count_taken(const struct tf_counts *counts)
{
    const struct tr_tables *tables = counts->tables;
    uint64_t *taken = g_new0(uint64_t, tables->insns->len);
    for (uint32_t number = 0; number < tables->blocks->len; number++) {
        const struct tr_block *block = tr_block_at(tables, number);
        taken[tr_block_insns(tables, block)[block->length - 1]] += counts->blocks[number].taken;
    }
    return taken;
}

static int compare_place(const struct tf_site *site, uint32_t module, uint64_t address)
{
    return site->module != module ? tf_compare(site->module, module)
                                  : tf_compare(site->address, address);
}

static int by_identity(const void *left, const void *right)
{
    const struct tf_site *a = left, *b = right;
    int order = compare_place(a, b->module, b->address);
    if (order || (order = a->insn.bits - b->insn.bits) || (order = a->insn.nbytes - b->insn.nbytes))
        return order;
    return memcmp(a->insn.bytes, b->insn.bytes, a->insn.nbytes);
}

static void list_insns(tf_sites *sites)
{
    const struct tr_tables *tables = sites->profile->tables;
    g_autofree uint64_t *taken = tf_count_taken(sites->profile->counts);
    for (uint32_t row = 0; row < tables->insns->len; row++) {
        const struct tr_insn *insn = tr_insn_at(tables, row);
        struct tf_site site = { .address = tf_insn_address(tables, insn),
                                .count = sites->profile->counts->insns[row],
                                .taken = taken[row],
                                .module = tf_first_module(sites->profile->functions, insn->module),
                                .row = row,
                                .insn = *insn };
        g_array_append_val(sites->list, site);
    }
    g_array_sort(sites->list, by_identity);
}

static void merge_twins(tf_sites *sites)
{
    struct tf_site *last = NULL;
    guint nkept = 0;
    for (guint i = 0; i < sites->list->len; i++) {
        struct tf_site site = *tf_site_at(sites->list, i);
        if (last && by_identity(last, &site) == 0) {
            last->count += site.count;
            last->taken += site.taken;
        } else {
            last = tf_site_at(sites->list, nkept++);
            *last = site;
        }
        sites->of_insn[site.row] = nkept - 1;
    }
    g_array_set_size(sites->list, nkept);
}

static void list_modules(tf_sites *sites)
{
    uint32_t last = TR_NONE;
    for (guint i = 0; i < sites->list->len; i++) {
        const struct tf_site *site = tf_site_at(sites->list, i);
        if (site->count && site->module != last && site->module != TR_NONE) {
            last = site->module;
            g_array_append_val(sites->modules, last);
        }
    }
}

tf_sites *tf_sites_new(const tf_profile *profile, GError **error)
{
    tf_sources *sources = tf_sources_new(profile, error);
    if (!sources)
        return NULL;
    tf_sites *sites = g_new(tf_sites, 1);
    *sites = (tf_sites){ .profile = profile,
                         .sources = sources,
                         .list = g_array_new(FALSE, FALSE, sizeof(struct tf_site)),
                         .of_insn = g_new(uint32_t, profile->tables->insns->len),
                         .modules = g_array_new(FALSE, FALSE, sizeof(uint32_t)) };
    list_insns(sites);
    merge_twins(sites);
    list_modules(sites);
    return sites;
}

void tf_sites_free(tf_sites *sites)
{
    if (!sites)
        return;
    g_array_unref(sites->modules);
    g_free(sites->of_insn);
    g_array_unref(sites->list);
    tf_sources_free(sites->sources);
    g_free(sites);
}

static guint first_from(const GArray *list, uint32_t module, uint64_t address)
{
    guint low = 0, high = list->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (compare_place(tf_site_at(list, middle), module, address) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Stops short of what ran, so that data among the code cannot put decoding out of step for long. */
static void read_from_file(const tf_elf_file *code, struct tf_extent gap, GArray *out)
{
    const uint8_t *bytes;
    size_t nbytes;
    while (code && gap.low < gap.high && (bytes = tf_elf_file_bytes(code, gap.low, &nbytes))) {
        struct tf_site site = {
            .address = gap.low,
            .module = gap.module,
            .row = TR_NONE,
            .insn = tf_insn_from_bytes(bytes, MIN(nbytes, gap.high - gap.low), code->bits),
        };
        g_array_append_val(out, site);
        gap.low += site.insn.nbytes;
    }
}

void tf_sites_read(tf_sites *sites, struct tf_extent extent, GArray *out)
{
    const tf_elf_file *code = tf_sources_build(sites->sources, extent.module)->code;
    g_array_set_size(out, 0);
    guint end = first_from(sites->list, extent.module, extent.high);
    for (guint i = first_from(sites->list, extent.module, extent.low); i < end; i++) {
        const struct tf_site *site = tf_site_at(sites->list, i);
        read_from_file(code, (struct tf_extent){ extent.module, extent.low, site->address }, out);
        g_array_append_vals(out, site, 1);
        extent.low = MAX(extent.low, site->address + site->insn.nbytes);
    }
    read_from_file(code, extent, out);
}

struct tf_line tf_site_line(tf_sites *sites, const struct tf_site *site)
{
    return site->row == TR_NONE ? tf_sources_line_at(sites->sources, site->module, site->address)
                                : tf_sources_line(sites->sources, site->row);
}

static bool narrows_logging(const struct tr_metadata *item)
{
    struct tr_range range;
    if (g_str_equal(item->key, "range"))
        return !tr_range_parse(item->value, &range) && range.kind == TR_RANGE_ADDRESSES;
    return g_str_equal(item->key, "window") || g_str_equal(item->key, "only_regions");
}

void tf_sites_doubt_zeros(tf_sites *sites)
{
    const struct tr_tables *tables = sites->profile->tables;
    for (uint32_t i = 0; i < tables->metadata->len; i++)
        if (narrows_logging(tr_metadata_at(tables, i)))
            tf_sources_warn(sites->sources, "only a part of the program was logged, "
                                            "so code that shows 0 may have run");
}
