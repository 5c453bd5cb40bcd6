/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "register_flow.h"

#include "common/pairs.h"
#include "traits.h"

/* Keeps the time linear in the number of calls. */
#define MAX_VISITS 2048

struct jump {
    uint32_t insn;
    uint32_t next; /* another jump to the same instruction, plus 1 */
};

struct tf_register_flow {
    const struct tf_functions *functions;
    tf_load_judge *judge;
    const void *data;
    uint32_t *places; /* a hash table of each address's first instruction, plus 1 */
    size_t nplaces;
    uint64_t seed;
    GArray *jumps;        /* struct jump */
    uint32_t *last_jumps; /* by instruction: a jump to it, plus 1 */
};

static const struct tr_insn *insn_at(const struct tf_register_flow *flow, uint32_t number)
{
    return tr_insn_at(flow->functions->tables, number);
}

/* Neighbours in the code are neighbours in the table, which spares most cache misses. */
static uint32_t *place_of(const struct tf_register_flow *flow, uint32_t module, uint64_t vaddr)
{
    for (size_t i = tr_hash_mix(flow->seed + module, vaddr / 64) + vaddr % 64 / 2;; i++) {
        uint32_t *place = &flow->places[i & (flow->nplaces - 1)];
        const struct tr_insn *insn = *place ? insn_at(flow, *place - 1) : NULL;
        if (!insn || (insn->vaddr == vaddr && insn->module == module))
            return place;
    }
}

static void add_jump(struct tf_register_flow *flow, uint32_t number)
{
    const struct tr_insn *insn = insn_at(flow, number);
    uint64_t target;
    if ((insn->kind != TR_INSN_BRANCH && insn->kind != TR_INSN_JUMP) ||
        *place_of(flow, insn->module, insn->vaddr) != number + 1 ||
        !tf_insn_target(insn, insn->vaddr, &target))
        return;
    uint32_t ordinal = *place_of(flow, insn->module, target);
    if (!ordinal)
        return;
    struct jump jump = { number, flow->last_jumps[ordinal - 1] };
    flow->last_jumps[ordinal - 1] = g_array_append_val(flow->jumps, jump)->len;
}

struct tf_register_flow *tf_register_flow_new(const struct tf_functions *functions,
                                              const GArray *insns, tf_load_judge *judge,
                                              const void *data)
{
    struct tf_register_flow *flow = g_new(struct tf_register_flow, 1);
    size_t nplaces = (size_t)4 << g_bit_storage(insns->len);
    *flow = (struct tf_register_flow){ functions,
                                       judge,
                                       data,
                                       g_new0(uint32_t, nplaces),
                                       nplaces,
                                       tr_hash_new_seed(),
                                       g_array_new(FALSE, FALSE, sizeof(struct jump)),
                                       g_new0(uint32_t, functions->tables->insns->len) };
    /* Backwards, so that the first stays where processes repeat rows. */
    for (guint i = insns->len; i--;) {
        uint32_t number = g_array_index(insns, uint32_t, i);
        const struct tr_insn *insn = insn_at(flow, number);
        *place_of(flow, insn->module, insn->vaddr) = number + 1;
    }
    for (guint i = 0; i < insns->len; i++)
        add_jump(flow, g_array_index(insns, uint32_t, i));
    return flow;
}

void tf_register_flow_free(struct tf_register_flow *flow)
{
    g_free(flow->last_jumps);
    g_array_unref(flow->jumps);
    g_free(flow->places);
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

static bool falls_through(const struct tr_insn *insn)
{
    return insn->kind != TR_INSN_JUMP && insn->kind != TR_INSN_JUMP_INDIRECT &&
           insn->kind != TR_INSN_RETURN;
}

static bool visit(const struct tf_register_flow *flow, struct search *search, struct tr_pair place)
{
    const struct tr_insn *insn = insn_at(flow, place.a);
    if (flow->functions->owners[place.a].is_start)
        return false;
    uint32_t ordinal = flow->last_jumps[*place_of(flow, insn->module, insn->vaddr) - 1];
    bool is_reached = ordinal;
    while (ordinal) {
        struct jump jump = g_array_index(flow->jumps, struct jump, ordinal - 1);
        if (!pass_back(flow, search, jump.insn, place.b))
            return false;
        ordinal = jump.next;
    }
    for (unsigned nbytes = 1; nbytes <= TR_INSN_MAX_NBYTES; nbytes++) {
        ordinal = *place_of(flow, insn->module, insn->vaddr - nbytes);
        const struct tr_insn *before = ordinal ? insn_at(flow, ordinal - 1) : NULL;
        if (!before || before->nbytes != nbytes || !falls_through(before))
            continue;
        if (!pass_back(flow, search, ordinal - 1, place.b))
            return false;
        is_reached = true;
    }
    return is_reached;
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
