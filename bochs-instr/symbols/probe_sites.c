/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "probe_sites.h"

#include <Zydis/Zydis.h>
#include <string.h>

#include "common/demangle.h"
#include "common/name_match.h"
#include "common/name_syntax.h"
#include "common/number.h"
#include "common/range.h"
#include "common/search.h"
#include "elf/layout.h"
#include "probe_dwarf.h"

struct search {
    const struct tb_binary *binary;
    Elf *elf;
    Dwarf *dwarf;          /* or NULL */
    GPtrArray *full_names; /* by symbol, demangled; empty until needed */
    GHashTable *resolvers; /* their symbols, by their IFUNCs' names; NULL until needed */
    struct tb_probe_sites *sites;
    uint32_t probe;
};

static bool is_code(const struct tb_binary *binary, uint64_t address)
{
    for (guint i = 0; i < binary->segments->len; i++) {
        const struct tb_segment *segment = &g_array_index(binary->segments, struct tb_segment, i);
        if (segment->executable && address - segment->address < segment->nbytes)
            return true;
    }
    return false;
}

static void add(struct search *s, struct tb_probe_site site)
{
    site.probe = s->probe;
    site.name = g_intern_string(site.name);
    if (is_code(s->binary, site.address))
        g_array_append_val(s->sites->list, site);
}

static void add_jumps_back(struct search *s, const struct tr_symbol *function, uint64_t start)
{
    const uint8_t *bytes = tr_elf_bytes(s->elf, function->address, function->nbytes);
    bool is_64 = gelf_getclass(s->elf) == ELFCLASS64;
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, is_64 ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
                     is_64 ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
    ZydisDecodedInstruction insn;
    for (uint64_t at = start - function->address; bytes && at < function->nbytes;
         at += insn.length) {
        if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, NULL, bytes + at,
                                                      function->nbytes - at, &insn)))
            return;
        uint64_t address = function->address + at;
        if (insn.raw.imm[0].is_relative && insn.mnemonic != ZYDIS_MNEMONIC_CALL &&
            address + insn.length + (uint64_t)insn.raw.imm[0].value.s == start)
            add(s, (struct tb_probe_site){ address, .role = TB_SITE_JUMP_BACK });
    }
}

/* 0 unless this is an IFUNC's name. */
static uint64_t find_resolver(struct search *s, const char *name)
{
    const struct tr_symbol *symbol;
    if (!s->resolvers) {
        s->resolvers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        for (uint32_t i = 0; (symbol = tr_elf_symbol_at(&s->binary->symbols, i)); i++)
            if (g_str_has_suffix(symbol->name, TR_RESOLVER_SUFFIX))
                g_hash_table_insert(
                    s->resolvers,
                    g_strndup(symbol->name, strlen(symbol->name) - strlen(TR_RESOLVER_SUFFIX)),
                    (void *)symbol);
    }
    symbol = g_hash_table_lookup(s->resolvers, name);
    return symbol ? symbol->address : 0;
}

/* As memmove is for memcpy. Mere aliases, such as strchr and index, have one resolver. */
static const char *find_sharer(struct search *s, const struct tr_symbol *routine, const char *typed)
{
    const struct tr_elf_symbols *symbols = &s->binary->symbols;
    uint64_t resolver = find_resolver(s, routine->name);
    const struct tr_symbol *other;
    for (uint32_t i = tr_elf_symbols_owner(symbols, routine->address);
         resolver && (other = tr_elf_symbol_at(symbols, i)) && other->address <= routine->address;
         i++) {
        uint64_t others = find_resolver(s, other->name);
        if (other->address == routine->address && others && others != resolver &&
            !g_str_has_prefix(other->name, "__") &&
            !tr_name_answers_to(other->name, other->name, typed))
            return other->name;
    }
    return NULL;
}

/* The C library's clock_gettime calls the vDSO's, so their rows must have different names. */
static char *name_site(const struct search *s, const char *full, const char *suffix)
{
    bool is_ambiguous = g_str_equal(s->binary->path, "[vdso]") && !g_str_has_prefix(full, "__");
    return g_strconcat(is_ambiguous ? "__vdso_" : "", full, suffix, NULL);
}

/* A stub leads to the function and a fragment lies in it, so either would log a call twice. */
static void add_symbols(struct search *s, const char *name, const char *suffix, uint64_t offset)
{
    const struct tr_symbol *symbol;
    for (uint32_t i = 0; (symbol = tr_elf_symbol_at(&s->binary->symbols, i)); i++) {
        if (i == s->full_names->len)
            g_ptr_array_add(s->full_names, tr_demangle(symbol->name));
        const char *full = s->full_names->pdata[i];
        bool is_call = symbol->kind != TR_SYMBOL_STUB && !tr_fragment_suffix(symbol->name);
        if (is_call ? tr_name_answers_to(symbol->name, full, name)
                    : symbol->nbytes && g_str_equal(symbol->name, name)) {
            g_autofree char *shown = name_site(s, full, suffix);
            bool is_go_call = !*suffix && tb_go_text_holds(s->sites->go_text, symbol->address);
            struct tb_probe_site site = { is_go_call ? tb_go_past_stack_check(s->elf, symbol)
                                                     : symbol->address + offset,
                                          .name = shown, .sharer = find_sharer(s, symbol, name) };
            if (!*suffix && is_call && symbol->kind == TR_SYMBOL_FUNCTION) {
                site.role = TB_SITE_START;
                add_jumps_back(s, symbol, site.address);
            }
            add(s, site);
            s->sites->findings[s->probe].is_past_code |=
                !is_code(s->binary, symbol->address + offset);
        }
    }
}

/* NAME, NAME+OFFSET or MODULE+ADDRESS. */
static void add_named(struct search *s, const char *place)
{
    const char *plus = strrchr(place, '+');
    g_autofree char *stem = plus ? g_strchomp(g_strndup(place, plus - place)) : NULL;
    uint64_t number;
    guint nbefore = s->sites->list->len;
    if (plus && tr_parse_count(plus + 1, &number)) {
        add_symbols(s, stem, plus, number);
    } else {
        add_symbols(s, place, "", 0);
        s->sites->findings[s->probe].is_inlined = s->dwarf && tb_dwarf_inlines(s->dwarf, place);
    }
    if (plus && s->sites->list->len == nbefore && tr_parse_address(plus + 1, &number) &&
        tr_library_matches(stem, s->binary->path))
        add(s, (struct tb_probe_site){ number, .name = place });
}

static void add_line(struct search *s, const struct tr_probe *probe)
{
    g_autoptr(GArray) addresses =
        tb_dwarf_line_starts(s->dwarf, &s->binary->symbols, probe->file, probe->line,
                             &s->sites->findings[s->probe].next_line);
    for (guint i = 0; i < addresses->len; i++)
        add(s,
            (struct tb_probe_site){ g_array_index(addresses, uint64_t, i), .name = probe->place });
}

static int compare_sites(const void *left, const void *right)
{
    const struct tb_probe_site *a = left, *b = right;
    if (a->address != b->address)
        return a->address > b->address ? 1 : -1;
    if (a->probe != b->probe)
        return a->probe > b->probe ? 1 : -1;
    return (a->role == TB_SITE_JUMP_BACK) - (b->role == TB_SITE_JUMP_BACK);
}

/* The sort is stable, so of a function's aliases the best known stays. */
static void sort_and_thin(GArray *list)
{
    g_array_sort(list, compare_sites);
    struct tb_probe_site *sites = (void *)list->data;
    guint nkept = 0;
    for (guint i = 0; i < list->len; i++)
        if (!nkept || compare_sites(&sites[nkept - 1], &sites[i]) != 0)
            sites[nkept++] = sites[i];
    g_array_set_size(list, nkept);
}

struct tb_probe_sites *tb_probe_sites_find(const struct tb_binary *binary, int fd,
                                           const GPtrArray *probes)
{
    struct tb_probe_sites *sites = g_new(struct tb_probe_sites, 1);
    sites->list = g_array_new(FALSE, FALSE, sizeof(struct tb_probe_site));
    sites->findings = g_new0(struct tb_probe_findings, probes->len);
    g_autoptr(GPtrArray) full_names = g_ptr_array_new_with_free_func(g_free);
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    struct search s = { binary, elf, dwarf_begin_elf(elf, DWARF_C_READ, NULL), full_names,
                        .sites = sites };
    sites->go_text = tb_go_text_find(elf);
    for (; s.probe < probes->len; s.probe++) {
        const struct tr_probe *probe = probes->pdata[s.probe];
        if (probe->kind == TR_PLACE_NAME)
            add_named(&s, probe->place);
        else if (probe->kind == TR_PLACE_LINE && s.dwarf)
            add_line(&s, probe);
        else if (probe->kind == TR_PLACE_ADDRESS && binary->is_position_independent)
            add(&s, (struct tb_probe_site){ probe->address, .name = probe->place });
    }
    g_clear_pointer(&s.resolvers, g_hash_table_unref);
    dwarf_end(s.dwarf);
    elf_end(elf);
    sort_and_thin(sites->list);
    return sites;
}

uint32_t tb_probe_sites_search(const struct tb_probe_sites *sites, uint64_t address)
{
    return TR_PARTITION_POINT(sites->list->len, tb_probe_site_at(sites, middle)->address < address);
}
