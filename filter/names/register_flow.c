/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "register_flow.h"

#include "common/pairs.h"
#include "traits.h"

/* Keeps the time linear in the number of calls. */
#define MAX_VISITS 2048

struct tf_register_flow {
    const struct tf_functions *functions;
    tf_load_judge *judge;
    const void *data;
    GHashTable *predecessors; /* place_key() -> GSList of instructions that lead there */
};

static void *place_key(uint32_t module, uint64_t vaddr)
{
    return GSIZE_TO_POINTER(vaddr ^ (uint64_t)module << 47);
}

static const struct tr_insn *insn_at(const struct tf_register_flow *flow, uint32_t number)
{
    return tr_insn_at(flow->functions->tables, number);
}

static void add_edge(struct tf_register_flow *flow, uint32_t from, uint64_t to)
{
    void *key = place_key(insn_at(flow, from)->module, to);
    GSList *list = g_hash_table_lookup(flow->predecessors, key);
    if (list)
        list->next = g_slist_prepend(list->next, GUINT_TO_POINTER(from));
    else
        g_hash_table_insert(flow->predecessors, key, g_slist_prepend(NULL, GUINT_TO_POINTER(from)));
}

static void add_edges(struct tf_register_flow *flow, uint32_t number)
{
    const struct tr_insn *insn = insn_at(flow, number);
    uint64_t target;
    if ((insn->kind == TR_INSN_BRANCH || insn->kind == TR_INSN_JUMP) &&
        tf_insn_target(insn, insn->vaddr, &target))
        add_edge(flow, number, target);
    if (insn->kind != TR_INSN_JUMP && insn->kind != TR_INSN_JUMP_INDIRECT &&
        insn->kind != TR_INSN_RETURN)
        add_edge(flow, number, insn->vaddr + insn->nbytes);
}

struct tf_register_flow *tf_register_flow_new(const struct tf_functions *functions,
                                              const GArray *insns, tf_load_judge *judge,
                                              const void *data)
{
    struct tf_register_flow *flow = g_new(struct tf_register_flow, 1);
    *flow = (struct tf_register_flow){ functions, judge, data,
                                       g_hash_table_new_full(NULL, NULL, NULL,
                                                             (GDestroyNotify)g_slist_free) };
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL); /* processes repeat rows */
    for (guint i = 0; i < insns->len; i++) {
        uint32_t number = g_array_index(insns, uint32_t, i);
        const struct tr_insn *insn = insn_at(flow, number);
        if (g_hash_table_add(seen, place_key(insn->module, insn->vaddr)))
            add_edges(flow, number);
    }
    return flow;
}

void tf_register_flow_free(struct tf_register_flow *flow)
{
    g_hash_table_unref(flow->predecessors);
    g_free(flow);
}

/* A search backwards. Each pair is an instruction, and a register that matters as it starts. */
struct search {
    struct tr_pairs wanted;
    uint32_t loaded;
};

/* False if the instruction leaves something unknown in the register, or another load does. */
static bool pass_back(const struct tf_register_flow *flow, struct search *search, uint32_t number,
                      unsigned wanted)
{
    const struct tr_insn *insn = insn_at(flow, number);
    struct tf_register_use use = tf_insn_register_use(insn);
    if (!(use.written >> wanted & 1) || use.copied != TF_NO_REGISTER) {
        tr_pairs_number(&search->wanted, number, use.written >> wanted & 1 ? use.copied : wanted);
        return true;
    }
    uint32_t loaded = insn->kind == TR_INSN_PLAIN ? flow->judge(insn, flow->data) : TR_NONE;
    bool agrees = loaded != TR_NONE && (search->loaded == TR_NONE || search->loaded == loaded);
    search->loaded = loaded;
    return agrees;
}

static bool visit(const struct tf_register_flow *flow, struct search *search, struct tr_pair place)
{
    const struct tr_insn *insn = insn_at(flow, place.a);
    const GSList *from =
        g_hash_table_lookup(flow->predecessors, place_key(insn->module, insn->vaddr));
    if (!from || flow->functions->owners[place.a].is_start)
        return false;
    for (; from; from = from->next)
        if (!pass_back(flow, search, GPOINTER_TO_UINT(from->data), place.b))
            return false;
    return true;
}

uint32_t tf_register_flow_target(struct tf_register_flow *flow, uint32_t insn)
{
    unsigned target = tf_insn_register_use(insn_at(flow, insn)).target;
    if (target == TF_NO_REGISTER)
        return TR_NONE;
    struct search search = { .loaded = TR_NONE };
    tr_pairs_init(&search.wanted, sizeof(struct tr_pair));
    tr_pairs_number(&search.wanted, insn, target);
    bool is_known = true;
    for (uint32_t i = 0; is_known && i < search.wanted.rows->len; i++)
        is_known = i < MAX_VISITS &&
                   visit(flow, &search, *tr_pairs_row(&search.wanted, struct tr_pair, i));
    tr_pairs_clear(&search.wanted);
    return is_known ? search.loaded : TR_NONE;
}
