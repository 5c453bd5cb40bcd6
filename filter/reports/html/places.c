/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the instruction that each row of a table leads to. */
#include <inttypes.h>

#include "parts.h"

/* Several instructions may answer to a row, as those of a line do. It takes the busiest. */
struct place {
    uint32_t index; /* in the code map */
    uint64_t count; /* 0 until one is found */
};

struct place_search {
    GHashTable *places; /* struct place, by line_key() or insn_key() */
    GHashTable *hints;  /* the rows' addresses and line numbers, which spare most keys */
};

static char *line_key(const char *file, uint64_t number)
{
    return g_strdup_printf("%" PRIu64 " %s", number, file);
}

static char *insn_key(uint64_t address, const char *module, const char *symbol)
{
    return g_strdup_printf("0x%" PRIx64 " %s %s", address, module ? module : "",
                           symbol ? symbol : "");
}

/* NULL for a row that is about no code. */
static char *key_of_row(const json_t *row, uint64_t *hint)
{
    const char *address = tf_text_at(row, "address"), *file = tf_text_at(row, "file");
    *hint = address ? g_ascii_strtoull(address, NULL, 16) : (uint64_t)tf_number_at(row, "line");
    if (address)
        return insn_key(*hint, tf_text_at(row, "module"), tf_text_at(row, "symbol"));
    return file ? line_key(file, *hint) : NULL;
}

/* Takes `key`. A row's text has been through tf_cell_text(), so the key goes the same way. */
static void offer(const struct place_search *search, char *key, struct place candidate)
{
    g_autoptr(json_t) text = tf_cell_take(key);
    struct place *place = g_hash_table_lookup(search->places, json_string_value(text));
    if (place && candidate.count > place->count)
        *place = candidate;
}

static void offer_insn(const struct place_search *search, tf_code_map *map, uint32_t index)
{
    const struct tf_merged_insn *merged = tf_merged_at(map->list, index);
    struct place candidate = { index, merged->count };
    struct tf_line line = tf_merged_line(map, merged);
    if (line.file && g_hash_table_contains(search->hints, GSIZE_TO_POINTER(line.number)))
        offer(search, line_key(line.file, line.number), candidate);
    if (g_hash_table_contains(search->hints, GSIZE_TO_POINTER(merged->address))) {
        g_autofree char *symbol = tf_insn_location(map->profile->names, merged->row);
        offer(
            search,
            insn_key(merged->address, tf_module_name(map->profile->tables, merged->module), symbol),
            candidate);
    }
}

/* NULL for a row that is about no code. */
static const struct place *place_of_row(const struct place_search *search, const json_t *row)
{
    uint64_t hint;
    g_autofree char *key = key_of_row(row, &hint);
    if (key && !g_hash_table_contains(search->places, key)) {
        g_hash_table_insert(search->places, g_strdup(key), g_new0(struct place, 1));
        g_hash_table_add(search->hints, GSIZE_TO_POINTER(hint));
    }
    return key ? g_hash_table_lookup(search->places, key) : NULL;
}

void tf_html_place_rows(struct tf_html_side *side, const json_t *rows)
{
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) hints = g_hash_table_new(NULL, NULL);
    struct place_search search = { places, hints };
    g_autofree const struct place **by_row = g_new0(const struct place *, json_array_size(rows));
    for (size_t i = 0; i < json_array_size(rows); i++)
        by_row[i] = place_of_row(&search, json_array_get(rows, i));
    for (uint32_t i = 0; i < side->map->list->len; i++)
        if (tf_merged_at(side->map->list, i)->count)
            offer_insn(&search, side->map, i);

    g_autofree uint32_t *busiest = tf_flow_busiest(side->analysis->flow);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        if (!by_row[i] || !by_row[i]->count)
            continue;
        uint32_t index = by_row[i]->index;
        side->is_linked[busiest[index]] = true;
        json_object_set_new(
            json_array_get(rows, i), "place",
            json_pack("[i, o]", busiest[index],
                      tf_cell_address(tf_merged_at(side->map->list, index)->address)));
    }
}
