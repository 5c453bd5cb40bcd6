/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "call_sites.h"

struct tb_call_sites {
    GHashTable *traits;
};

static void free_sites(void *pointer)
{
    struct tb_call_sites *sites = pointer;
    g_hash_table_unref(sites->traits);
    g_free(sites);
}

GHashTable *tb_call_sites_by_program_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_sites);
}

struct tb_call_sites *tb_call_sites_of(GHashTable *by_program, const char *path)
{
    struct tb_call_sites *sites = g_hash_table_lookup(by_program, path);
    if (!sites) {
        sites = g_new(struct tb_call_sites, 1);
        sites->traits = g_hash_table_new(NULL, NULL);
        g_hash_table_insert(by_program, (char *)path, sites);
    }
    return sites;
}

static unsigned traits_of(struct tb_call_sites *sites, uint64_t return_vaddr)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(sites->traits, GSIZE_TO_POINTER(return_vaddr)));
}

bool tb_call_site_has(struct tb_call_sites *sites, uint64_t return_vaddr, enum tb_site_trait trait)
{
    return traits_of(sites, return_vaddr) & trait;
}

void tb_call_site_note(struct tb_call_sites *sites, uint64_t return_vaddr, enum tb_site_trait trait)
{
    unsigned traits = traits_of(sites, return_vaddr);
    if (!(traits & trait))
        g_hash_table_insert(sites->traits, GSIZE_TO_POINTER(return_vaddr),
                            GUINT_TO_POINTER(traits | trait));
}
