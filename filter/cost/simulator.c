/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "simulator.h"

#include "addresses.h"
#include "predictor.h"

struct thread_state {
    const struct tr_insn *branch; /* an indirect one whose target is not known yet, or NULL */
    bool is_branch_selected, is_branch_kernel;
    uint64_t niterations; /* of logged REPs, that no TR_STEP_REPS has told of yet */
};

struct tf_simulator {
    const struct tr_tables *tables;
    const struct tf_window *windows;
    struct tf_cache caches[TF_CACHE_LEVELS];
    GPtrArray *predictors;
    struct thread_state *threads;
    struct tf_counters unselected;
    bool is_physical;
    const struct tr_page_map *pages; /* of the event in hand, if so */
};

/* Where an instruction's counts go. */
struct account {
    struct tf_counters *sum, *row;
    uint32_t process;
};

tf_simulator *tf_simulator_new(const tf_profile *profile)
{
    tf_simulator *simulator = g_new0(tf_simulator, 1);
    simulator->tables = profile->tables;
    simulator->windows = profile->selection.windows;
    simulator->is_physical = tf_addresses_are_physical(profile);
    simulator->predictors = tf_predictors_new(profile->tables->processes->len);
    simulator->threads = g_new0(struct thread_state, profile->tables->threads->len);
    for (int i = 0; i < TF_CACHE_LEVELS; i++)
        tf_cache_init(&simulator->caches[i], &tf_cost_model(profile->options)->caches[i]);
    return simulator;
}

void tf_simulator_free(tf_simulator *simulator)
{
    if (!simulator)
        return;
    for (int i = 0; i < TF_CACHE_LEVELS; i++)
        tf_cache_clear(&simulator->caches[i]);
    g_free(simulator->threads);
    g_ptr_array_unref(simulator->predictors);
    g_free(simulator);
}

bool tf_simulator_awaits_target(const tf_simulator *simulator, uint32_t thread)
{
    return simulator->threads[thread].branch && simulator->threads[thread].is_branch_selected;
}

/* A target is unknown if it is unlogged, or a signal's handler or the kernel comes first. */
bool tf_simulator_lands(tf_simulator *simulator, const struct tf_walk_event *event)
{
    struct thread_state *thread = &simulator->threads[event->thread];
    if (!thread->branch || (!event->ninsns && tr_step_kind(event->step) != TR_STEP_SIGNAL))
        return false;
    const struct tr_insn *branch = g_steal_pointer(&thread->branch);
    return event->insns && event->is_kernel == thread->is_branch_kernel &&
           tf_mispredicts_target(tf_predictor_of(simulator->predictors, event->process),
                                 branch->vaddr,
                                 tr_insn_at(simulator->tables, event->insns[0])->vaddr) &&
           thread->is_branch_selected;
}

static inline void count(struct account account, enum tf_counter counter, uint64_t times)
{
    account.sum->of[counter] += times;
    if (account.row)
        account.row->of[counter] += times;
}

/* Processes share the lines of physical memory. */
static G_GNUC_NO_INLINE bool
misses_physically(struct tf_cache *cache, const struct tr_page_map *pages, struct tf_bytes_at rest)
{
    bool misses = false;
    while (rest.nbytes) {
        struct tf_bytes_at part = tf_take_part(pages, &rest);
        misses |= tf_cache_misses(cache, 0, part.address, part.nbytes);
    }
    return misses;
}

static inline bool misses_in(const tf_simulator *simulator, struct tf_cache *cache,
                             uint32_t process, uint64_t vaddr, unsigned nbytes)
{
    if (G_UNLIKELY(simulator->pages))
        return misses_physically(cache, simulator->pages, (struct tf_bytes_at){ vaddr, nbytes });
    return !tf_cache_has_latest(cache, process, vaddr, nbytes) &&
           tf_cache_misses(cache, process, vaddr, nbytes);
}

/* `kind` is TF_IR, TF_DR or TF_DW. Only its misses are counted. */
static inline void refer(tf_simulator *simulator, struct account account, enum tf_counter kind,
                         uint64_t vaddr, unsigned nbytes)
{
    struct tf_cache *first = &simulator->caches[kind == TF_IR ? TF_CACHE_I1 : TF_CACHE_D1];
    if (!misses_in(simulator, first, account.process, vaddr, nbytes))
        return;
    count(account, kind + 1, 1);
    count(account, kind + 2,
          misses_in(simulator, &simulator->caches[TF_CACHE_LL], account.process, vaddr, nbytes));
}

/* The write of a modification cannot miss, so it counts as its read alone. */
static inline void access_data(tf_simulator *simulator, struct account account,
                               const struct tr_access *first, const struct tr_access *end)
{
    for (uint64_t turn = 0; turn < first->count; turn++) {
        for (const struct tr_access *access = first; access < end; access++) {
            enum tf_counter kind = access->kind & TR_ACCESS_READ ? TF_DR : TF_DW;
            count(account, kind, 1);
            refer(simulator, account, kind, tr_access_vaddr(access, turn), access->nbytes);
        }
    }
}

static inline void predict(tf_simulator *simulator, struct account account,
                           const struct tf_walk_event *event, const struct tr_insn *insn,
                           bool is_last)
{
    if (insn->kind == TR_INSN_BRANCH) {
        bool taken = is_last && tr_step_kind(event->step) == TR_STEP_BLOCK_TAKEN;
        struct tf_predictor *predictor = tf_predictor_of(simulator->predictors, event->process);
        count(account, TF_BC, 1);
        count(account, TF_BCM, tf_mispredicts_direction(predictor, insn->vaddr, taken));
    } else if (insn->kind == TR_INSN_JUMP_INDIRECT || insn->kind == TR_INSN_CALL_INDIRECT) {
        count(account, TF_BI, 1);
        simulator->threads[event->thread].branch = insn;
        simulator->threads[event->thread].is_branch_selected = event->selected;
        simulator->threads[event->thread].is_branch_kernel = event->is_kernel;
    }
}

static inline void run_block(tf_simulator *simulator, const struct tf_walk_event *event,
                             struct tf_counters *sum, struct tf_counters *const *rows)
{
    size_t naccesses, next = 0;
    const struct tr_access *accesses = tf_event_accesses(event, &naccesses);
    while (next < naccesses && accesses[next].insn < event->offset)
        next++;
    simulator->pages = simulator->is_physical ? event->batch->pages : NULL;
    sum->of[TF_IR] += event->ninsns;
    for (uint32_t i = 0; i < event->ninsns; i++) {
        const struct tr_insn *insn = tr_insn_at(simulator->tables, event->insns[i]);
        struct account account = { sum, rows ? rows[i] : NULL, event->process };
        if (rows)
            rows[i]->of[TF_IR]++;
        refer(simulator, account, TF_IR, insn->vaddr, insn->nbytes);
        size_t first = next;
        while (next < naccesses && accesses[next].insn == event->offset + i)
            next++;
        if (next > first && accesses[first].kind != TR_ACCESS_PREFETCH)
            access_data(simulator, account, &accesses[first], &accesses[next]);
        if (insn->kind == TR_INSN_REP && next > first)
            simulator->threads[event->thread].niterations += accesses[first].count;
        else if (insn->kind >= TR_INSN_BRANCH)
            predict(simulator, account, event, insn, i + 1 == event->ninsns);
    }
}

static void run_other(tf_simulator *simulator, const struct tf_walk_event *event,
                      struct tf_counters *sum)
{
    sum->of[TF_UNLOGGED_INSNS] += event->ninsns;
    if (tr_step_kind(event->step) != TR_STEP_REPS)
        return;
    uint64_t *nlogged = &simulator->threads[event->thread].niterations;
    uint64_t nknown = MIN(*nlogged, tr_step_operand(event->step));
    *nlogged -= nknown;
    sum->of[TF_UNLOGGED_ITERATIONS] += tr_step_operand(event->step) - nknown;
}

/* How much a walk shows before the window depends on where chunks end, so none of that counts. */
static bool is_in_window(const tf_simulator *simulator, const struct tf_walk_event *event)
{
    const struct tf_window *windows = simulator->windows;
    return !windows ||
           (event->at >= windows[event->process].start && event->at < windows[event->process].end);
}

void tf_simulator_run(tf_simulator *simulator, const struct tf_walk_event *event,
                      struct tf_counters *sum, struct tf_counters *const *rows)
{
    if (!event->selected) {
        if (!is_in_window(simulator, event))
            return;
        sum = &simulator->unselected;
        rows = NULL;
    }
    if (event->insns)
        run_block(simulator, event, sum, rows);
    else
        run_other(simulator, event, sum);
}
