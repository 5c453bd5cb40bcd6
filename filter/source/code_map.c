/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "code_map.h"

#include <string.h>

#include "common/range.h"
#include "common/search.h"
#include "filter/base/ranking.h"
#include "filter/names/traits.h"

static int compare_address(const struct tf_merged_insn *merged, uint32_t module, uint64_t address)
{
    return merged->module != module ? tf_compare(merged->module, module)
                                    : tf_compare(merged->address, address);
}

static int by_identity(const void *left, const void *right)
{
    const struct tf_merged_insn *a = left, *b = right;
    int order = compare_address(a, b->module, b->address);
    if (order || (order = a->insn.bits - b->insn.bits) || (order = a->insn.nbytes - b->insn.nbytes))
        return order;
    return memcmp(a->insn.bytes, b->insn.bytes, a->insn.nbytes);
}

static void list_insns(tf_code_map *map)
{
    const struct tr_tables *tables = map->profile->tables;
    for (uint32_t row = 0; row < tables->insns->len; row++) {
        const struct tr_insn *insn = tr_insn_at(tables, row);
        struct tf_merged_insn merged = { .address = tf_insn_address(tables, insn),
                                         .count = map->profile->counts->insns[row],
                                         .taken = map->profile->counts->taken[row],
                                         .module =
                                             tf_first_module(map->profile->functions, insn->module),
                                         .row = row,
                                         .insn = *insn };
        g_array_append_val(map->list, merged);
    }
    g_array_sort(map->list, by_identity);
}

static void merge_twins(tf_code_map *map)
{
    struct tf_merged_insn *last = NULL;
    guint nkept = 0;
    for (guint i = 0; i < map->list->len; i++) {
        struct tf_merged_insn merged = *tf_merged_at(map->list, i);
        if (last && by_identity(last, &merged) == 0) {
            last->count += merged.count;
            last->taken += merged.taken;
        } else {
            last = tf_merged_at(map->list, nkept++);
            *last = merged;
        }
        map->of_insn[merged.row] = nkept - 1;
    }
    g_array_set_size(map->list, nkept);
}

static void list_modules(tf_code_map *map)
{
    uint32_t last = TR_NONE;
    for (guint i = 0; i < map->list->len; i++) {
        const struct tf_merged_insn *merged = tf_merged_at(map->list, i);
        if (merged->count && merged->module != last && merged->module != TR_NONE) {
            last = merged->module;
            g_array_append_val(map->modules, last);
        }
    }
}

tf_code_map *tf_code_map_new(const tf_profile *profile, GError **error)
{
    tf_sources *sources = tf_sources_new(profile, error);
    if (!sources)
        return NULL;
    tf_code_map *map = g_new(tf_code_map, 1);
    *map = (tf_code_map){ .profile = profile,
                          .sources = sources,
                          .list = g_array_new(FALSE, FALSE, sizeof(struct tf_merged_insn)),
                          .of_insn = g_new(uint32_t, profile->tables->insns->len),
                          .modules = g_array_new(FALSE, FALSE, sizeof(uint32_t)) };
    list_insns(map);
    merge_twins(map);
    list_modules(map);
    return map;
}

void tf_code_map_free(tf_code_map *map)
{
    if (!map)
        return;
    g_array_unref(map->modules);
    g_free(map->of_insn);
    g_array_unref(map->list);
    tf_sources_free(map->sources);
    g_free(map);
}

static guint first_from(const GArray *list, uint32_t module, uint64_t address)
{
    return TR_PARTITION_POINT(list->len,
                              compare_address(tf_merged_at(list, middle), module, address) < 0);
}

/* Stops at the next instruction that ran, so data among the code cannot mislead it for long. */
static void read_from_file(const tf_elf_file *code, struct tf_extent gap, GArray *out)
{
    const uint8_t *bytes;
    size_t nbytes;
    while (code && gap.low < gap.high && (bytes = tf_elf_file_bytes(code, gap.low, &nbytes))) {
        struct tf_merged_insn merged = {
            .address = gap.low,
            .module = gap.module,
            .row = TR_NONE,
            .insn = tf_insn_from_bytes(bytes, MIN(nbytes, gap.high - gap.low), code->bits),
        };
        g_array_append_val(out, merged);
        gap.low += merged.insn.nbytes;
    }
}

void tf_code_map_read(tf_code_map *map, struct tf_extent extent, GArray *out)
{
    const tf_elf_file *code = tf_sources_build(map->sources, extent.module)->code;
    g_array_set_size(out, 0);
    guint end = first_from(map->list, extent.module, extent.high);
    for (guint i = first_from(map->list, extent.module, extent.low); i < end; i++) {
        const struct tf_merged_insn *merged = tf_merged_at(map->list, i);
        read_from_file(code, (struct tf_extent){ extent.module, extent.low, merged->address }, out);
        g_array_append_vals(out, merged, 1);
        extent.low = MAX(extent.low, merged->address + merged->insn.nbytes);
    }
    read_from_file(code, extent, out);
}

struct tf_line tf_merged_line(tf_code_map *map, const struct tf_merged_insn *merged)
{
    return merged->row == TR_NONE
               ? tf_sources_line_at(map->sources, merged->module, merged->address)
               : tf_sources_line(map->sources, merged->row);
}

static bool narrows_logging(const struct tr_metadata *item)
{
    struct tr_range range;
    if (g_str_equal(item->key, "range"))
        return !tr_range_parse(item->value, &range) && range.kind == TR_RANGE_ADDRESSES;
    return g_str_equal(item->key, "window") || g_str_equal(item->key, "only_regions");
}

void tf_warn_of_zeros(tf_code_map *map)
{
    const struct tr_tables *tables = map->profile->tables;
    for (uint32_t i = 0; i < tables->metadata->len; i++)
        if (narrows_logging(tr_metadata_at(tables, i)))
            tf_sources_warn(map->sources, "only a part of the program was logged, "
                                          "so code that shows 0 may have run");
}
